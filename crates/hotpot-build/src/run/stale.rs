//! Removing the outputs that a plan no longer has.

use std::collections::HashSet;

use super::policy::report_removal;
use super::{Pending, Reporter, Target};
use crate::error::Result;
use crate::paths::fold;
use crate::plan::Plan;

/// Removes the outputs of tasks that are gone, before new ones may need their names.
///
/// Gives those that must wait: the last good outputs of a source that is about to be cooked to another
/// name, or that cannot be cooked at present.
pub fn remove_stale(
    target: Target,
    plan: &Plan,
    pending: &[Pending],
    reporter: &Reporter,
) -> Result<Vec<String>> {
    let planned: HashSet<_> = plan.tasks.iter().map(|task| &*task.output).collect();
    let stale = target.ledger.journal.keys().filter(|id| !planned.contains(id));
    let needed: HashSet<_> = pending.iter().map(|pending| fold(&pending.task.output)).collect();
    let cooking: HashSet<_> = pending.iter().map(|pending| pending.task.name()).collect();
    let refused: HashSet<_> = plan.refusals.iter().map(|refusal| &*refusal.name).collect();
    let (mut gone, mut waiting) = (Vec::new(), Vec::new());
    for id in stale {
        let source = target.ledger.record(id).map(|record| record.source()).unwrap_or_default();
        let source = source.as_str();
        // A refusal may be of a whole folder that could not be read.
        let mut folders = source.match_indices('/').map(|(end, _)| &source[..end]);
        if needed.contains(&fold(id)) {
            gone.push(id);
        } else if cooking.contains(source) {
            waiting.push(id.into());
        } else if !refused.contains(source) && !folders.any(|folder| refused.contains(folder)) {
            gone.push(id);
        }
    }
    remove(target, gone, reporter).map(|()| waiting)
}

/// Removes the outputs of the jobs with these IDs.
pub fn remove<'a>(target: Target, ids: impl IntoIterator<Item = &'a str>, reporter: &Reporter) -> Result<()> {
    report_removal(target, &target.ledger.remove(&Vec::from_iter(ids))?, reporter);
    Ok(())
}
