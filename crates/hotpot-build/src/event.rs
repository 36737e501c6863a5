//! What a build tells its caller as it goes.

use std::fmt;
use std::time::Duration;

use crate::job::Notes;

/// Receives events, from any of the build's threads.
pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

/// Something that happened in a build.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Another build is using the output folder, and this one waits for it.
    Waiting,
    /// Assets are about to be measured, so that they can be fitted to a budget.
    Surveying {
        /// The platform's name.
        platform: &'a str,
        /// How many there are.
        jobs: usize,
    },
    /// The jobs that are out of date are known, and about to run.
    Started {
        /// How many there are.
        jobs: usize,
        /// The sum of their [`Report::weight`]s.
        weight: u64,
    },
    /// A job has ended. One that was up to date is reported only under [`Options::explain`](crate::Options).
    Job(&'a Report<'a>),
    /// An output whose source is gone was removed or, in a dry run, would be.
    Removed {
        /// The platform's name, which is empty for the report.
        platform: &'a str,
        /// The path within the platform's folder or, for a generated file, the output folder.
        path: &'a str,
    },
    /// The totals of what has passed to and from servers have changed.
    Remote(&'a crate::remote::Traffic),
    /// Something that the user may like to know.
    Note(&'a str),
    /// Something that the user may not have meant. The text names the file.
    Warning(&'a str),
    /// Why an asset failed. The text names the file.
    Error(&'a str),
    /// How long a stage took.
    Timing(&'static str, Duration),
}

/// How a job ended or, in a dry run, would.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It ran.
    Cooked,
    /// Its outputs came from a cache.
    Cached,
    /// Its outputs were up to date.
    Fresh,
    /// It failed, and any earlier outputs are still there.
    Failed,
}

/// One job on one platform.
#[derive(Debug)]
pub struct Report<'a> {
    /// The platform's name.
    pub platform: &'a str,
    /// The source's path, or the name of an asset made of several.
    pub source: &'a str,
    /// The paths of its outputs within the platform's folder.
    pub outputs: &'a [&'a str],
    /// How it ended.
    pub outcome: Outcome,
    /// Why it was out of date, if it was.
    pub reason: Option<&'a Reason>,
    /// Its settings. A texture in a `Resources.xml` has them only under [`Options::explain`](crate::Options).
    pub settings: &'a [Origin],
    /// Its warnings and facts.
    pub notes: &'a Notes,
    /// A guess at its share of the work, for progress.
    pub weight: u64,
}

/// Why a job was out of date.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Its output has not been built here before.
    New,
    /// A build was stopped while writing its outputs.
    Interrupted,
    /// The code that cooks it is another version.
    Version,
    /// Its settings or its platform's limits differ.
    Settings,
    /// These inputs differ; with none, the list of inputs does, or an earlier attempt failed.
    Inputs(Vec<String>),
    /// An output is missing or was altered.
    Output,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::New => "it is new",
            Self::Interrupted => "the last build did not finish writing it",
            Self::Version => "hotpot's version changed",
            Self::Settings => "its settings changed",
            Self::Inputs(paths) if paths.is_empty() => "its inputs changed",
            Self::Inputs(paths) if paths.len() > 3 => {
                return write!(f, "{} and {} more changed", paths[0], paths.len() - 1);
            }
            Self::Inputs(paths) => return write!(f, "{} changed", paths.join(", ")),
            Self::Output => "an output is missing or was altered",
        })
    }
}

/// A setting's value, and where it came from.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Origin {
    /// The setting's name.
    pub key: String,
    /// Its value.
    pub value: serde_json::Value,
    /// A line of the manifest, a preset, the file's name or a model's material.
    pub from: String,
}

/// The totals of a build, counted in jobs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Jobs that ran.
    pub cooked: usize,
    /// Jobs restored from a cache.
    pub cached: usize,
    /// Jobs that were up to date.
    pub fresh: usize,
    /// Jobs that failed.
    pub failed: usize,
    /// Outputs removed.
    pub removed: usize,
    /// The GPU memory of what was cooked or restored.
    pub gpu_bytes: u64,
    /// The same, were it uncooked.
    pub uncooked_bytes: u64,
    /// Authoring programs' own files, such as `.psd` and `.blend`, which are not shipped.
    pub working_files: usize,
    /// Images that were resized or padded because their platform loads no texture of their size.
    pub resized: usize,
    /// Images that are not compressed because their size is not whole blocks.
    pub uncompressed: usize,
    /// The GPU memory that `resize = "blocks"` would save on those.
    pub blocks_would_save: u64,
}
