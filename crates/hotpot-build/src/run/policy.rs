//! What a run lets a ledger overwrite, and how it tells of files that were kept.

use std::path::Path;

use super::{Reporter, Target};
use crate::error::Error;
use crate::sources::Sources;
use crate::state::{Policy, Removal};

/// Calls `write` with the policy of this run.
pub fn with_policy<T>(sources: &Sources, reporter: &Reporter, write: impl FnOnce(Policy) -> T) -> T {
    let (is_source, warn) = (|file: &Path| sources.is_source(file), |message: &str| reporter.warn(message));
    write(Policy { force: reporter.options.force, is_source: &is_source, warn: &warn })
}

pub fn report_removal(target: Target, removal: &Removal, reporter: &Reporter) {
    reporter.removed(target.platform, &removal.removed);
    for path in &removal.kept {
        let cause = "not removed, since it no longer holds what hotpot wrote";
        reporter.warn(&Error::at(&target.ledger.root.join(path), cause).to_string());
    }
}

/// For a dry run, which does not know what the output at `path` will hold.
pub fn warn_if_obstructed(target: Target, path: &str, reporter: &Reporter) {
    if target.ledger.is_obstructed(path) {
        let fate = if reporter.options.force { "overwrite" } else { "refuse to overwrite" };
        let cause =
            format!("hotpot did not write this file: unless its bytes are right, a build would {fate} it");
        reporter.warn(&Error::at(&target.ledger.root.join(path), cause).to_string());
    }
}
