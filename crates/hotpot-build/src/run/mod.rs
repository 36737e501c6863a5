//! Bringing outputs up to date with a plan.

mod check;
mod execute;
pub mod generate;
pub mod pack;
mod policy;
#[cfg_attr(not(feature = "remote"), path = "no_remote.rs")]
mod remote;
mod report;
mod schedule;
mod stale;

pub use check::check;
pub use execute::execute;
pub use policy::with_policy;
use remote::Remote;
pub use report::Reporter;
pub use stale::{remove, remove_stale};

use crate::Digest;
use crate::event::Reason;
use crate::job::{Input, Job, KeyHasher};
use crate::plan::Task;
use crate::sources::Sources;
use crate::stamp::Inspector;
use crate::state::Ledger;

/// Where a task's outputs go.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub platform: &'a str,
    pub ledger: &'a Ledger,
    /// Whether a budget depends on what its jobs give, so that even a dry run must run them.
    pub is_measured: bool,
}

impl<'a> Target<'a> {
    pub fn new(platform: &'a str, ledger: &'a Ledger) -> Self {
        Self { platform, ledger, is_measured: false }
    }
}

/// A task that is out of date, with the job that would bring it up to date.
pub struct Pending<'a> {
    pub target: Target<'a>,
    pub task: &'a Task,
    pub job: Job,
    pub key: Digest,
    pub reason: Reason,
}

impl<'a> Pending<'a> {
    fn new(
        target: Target<'a>,
        task: &'a Task,
        reason: Reason,
        sources: &Sources,
        inspector: &mut Inspector,
    ) -> Result<Self, String> {
        let mut inputs = Vec::with_capacity(1);
        let key = key_of(task, sources, inspector, |name, digest| {
            inputs.push(Input { name: name.into(), digest })
        })?;
        Ok(Self { target, task, job: Job { method: task.step.method.clone(), inputs }, key, reason })
    }

    fn input_size(&self) -> u64 {
        self.job.inputs.iter().map(|input| input.digest.size).sum()
    }

    /// Roughly how long the job takes, in the time that cooking one byte of source does.
    pub fn weight(&self) -> u64 {
        2048 + if self.is_copy() { self.input_size() / 32 } else { self.input_size() }
    }

    fn is_copy(&self) -> bool {
        matches!(self.job.method.recipe, crate::job::Recipe::Copy)
    }
}

/// The key of the task's job, whose inputs are shown to `visit`, or why one of them cannot be read.
fn key_of(
    task: &Task,
    sources: &Sources,
    inspector: &mut Inspector,
    mut visit: impl FnMut(&str, Digest),
) -> Result<Digest, String> {
    let mut hasher = KeyHasher::new(&task.step.key);
    for (name, source, embedded) in task.parts() {
        let digest =
            sources.digest(source, inspector).map_err(|cause| format!("{}: {cause}", source.path))?;
        let digest = embedded.map_or(digest, |image| image.digest);
        hasher.input(name, &digest);
        visit(name, digest);
    }
    Ok(hasher.finish())
}
