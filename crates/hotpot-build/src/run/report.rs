//! Turning what happens to tasks into events and totals.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Instant;

use super::{Pending, Target};
use crate::event::{Event, Observer, Outcome, Report, Summary};
use crate::job::{Facts, Notes};
use crate::plan::{Plan, Task};
use crate::state::{Made, OwnedFile};
use crate::{Options, locked};

pub struct Reporter<'a> {
    pub options: &'a Options,
    pub observer: Observer<'a>,
    summary: Mutex<Summary>,
    /// What has been said, so that a fault in a source is told once and not once a platform.
    said: Mutex<HashSet<String>>,
    /// The platform and name of each task that failed.
    failures: Mutex<HashSet<(String, String)>>,
}

impl<'a> Reporter<'a> {
    pub fn new(options: &'a Options, observer: Observer<'a>) -> Self {
        Self {
            options,
            observer,
            summary: Mutex::default(),
            said: Mutex::default(),
            failures: Mutex::default(),
        }
    }

    pub fn summary(&self) -> Summary {
        *locked(&self.summary)
    }

    pub fn count(&self, change: impl FnOnce(&mut Summary)) {
        change(&mut locked(&self.summary));
    }

    /// Reports how long `stage` takes.
    pub fn time<T>(&self, name: &'static str, stage: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = stage();
        (self.observer)(Event::Timing(name, started.elapsed()));
        result
    }

    pub fn warn(&self, message: &str) {
        if locked(&self.said).insert(message.into()) {
            (self.observer)(Event::Warning(message));
        }
    }

    /// Reports what planning found wrong, or left out.
    pub fn plan(&self, platform: &str, plan: &Plan) {
        self.count(|summary| summary.working_files = summary.working_files.max(plan.working_files));
        plan.warnings.iter().for_each(|warning| self.warn(warning));
        plan.refusals.iter().for_each(|refusal| self.refuse(platform, &refusal.name, &refusal.message));
    }

    /// Repeats what a job had to say, whether or not it ran just now.
    fn warn_of(&self, task: &Task, notes: &Notes) {
        if let Facts::Size(cost) = notes.facts {
            self.count(|summary| {
                summary.resized += usize::from(cost.is_resized);
                summary.uncompressed += usize::from(cost.blocks_would_save > 0);
                summary.blocks_would_save += cost.blocks_would_save;
            });
        }
        notes.warnings.iter().for_each(|warning| self.warn(&format!("{}: {warning}", task.name())));
    }

    /// Counts the failure of whatever is called `name`.
    pub fn refuse(&self, platform: &str, name: &str, message: &str) {
        self.count(|summary| summary.failed += 1);
        locked(&self.failures).insert((platform.into(), name.into()));
        if locked(&self.said).insert(message.into()) {
            (self.observer)(Event::Error(message));
        }
    }

    pub fn failed(&self, target: Target, task: &Task, weight: u64, message: &str) {
        self.refuse(target.platform, task.name(), message);
        (self.observer)(Event::Job(&Report {
            weight,
            ..report(target, task, Outcome::Failed, &Notes::default())
        }));
    }

    /// The names of what has failed on `platform`.
    pub fn failures(&self, platform: &str) -> HashSet<String> {
        locked(&self.failures)
            .iter()
            .filter(|failure| failure.0 == platform)
            .map(|failure| failure.1.clone())
            .collect()
    }

    /// Reports a task that was cooked or restored.
    pub fn done(&self, pending: &Pending, outcome: Outcome, outputs: &[&str], notes: &Notes) {
        self.count(|summary| {
            *if outcome == Outcome::Cached { &mut summary.cached } else { &mut summary.cooked } += 1;
            summary.gpu_bytes += notes.gpu_bytes;
            summary.uncooked_bytes += notes.uncooked_bytes;
        });
        self.warn_of(pending.task, notes);
        let (reason, weight) = (Some(&pending.reason), pending.weight());
        (self.observer)(Event::Job(&Report {
            outputs,
            reason,
            weight,
            ..report(pending.target, pending.task, outcome, notes)
        }));
    }

    /// Reports a task that was up to date, which the caller counts.
    pub fn fresh(&self, target: Target, task: &Task, files: &[OwnedFile], made: &Made) {
        self.warn_of(task, &made.notes);
        if self.options.explain {
            let notes = &Notes { choices: target.ledger.choices(made), ..made.notes.clone() };
            let outputs: Vec<_> = files.iter().map(|file| file.path).collect();
            (self.observer)(Event::Job(&Report {
                outputs: &outputs,
                ..report(target, task, Outcome::Fresh, notes)
            }));
        }
    }

    pub fn removed(&self, platform: &str, paths: &[impl AsRef<str>]) {
        self.count(|summary| summary.removed += paths.len());
        paths.iter().for_each(|path| (self.observer)(Event::Removed { platform, path: path.as_ref() }));
    }
}

fn report<'a>(target: Target<'a>, task: &'a Task, outcome: Outcome, notes: &'a Notes) -> Report<'a> {
    let (platform, source, settings) = (target.platform, task.name(), &task.step.origins);
    Report { platform, source, outputs: &[], outcome, reason: None, settings, notes, weight: 0 }
}
