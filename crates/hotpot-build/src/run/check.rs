//! Finding the tasks that are out of date. On most builds this is nearly all of the work.

use rayon::prelude::*;

use super::{Pending, Reporter, Target};
use crate::error::Result;
use crate::event::Reason;
use crate::plan::Task;
use crate::sources::Sources;
use crate::stamp::Inspector;
use crate::state::{Cursor, Record};
use crate::{Digest, paths};

/// Checks `tasks`, reports those that are fresh or unreadable, and gives the rest, and how many of all
/// have a record. Outputs are taken to be as they were left unless `look_at_outputs`.
pub fn check<'a>(
    tasks: impl IndexedParallelIterator<Item = &'a Task>,
    target: Target<'a>,
    sources: &Sources,
    look_at_outputs: bool,
    reporter: &Reporter,
) -> Result<(Vec<Pending<'a>>, usize)> {
    let check_piece = |tasks: Vec<&'a Task>| {
        paths::prefetch(tasks.iter().flat_map(|task| [&task.output, task.name()]));
        let mut checker = Checker {
            target,
            sources,
            reporter,
            inputs: sources.inspector(),
            outputs: look_at_outputs.then(|| Inspector::new(&target.ledger.root)),
            cursor: Cursor::default(),
            fresh: 0,
            recorded: 0,
        };
        let pending = tasks.into_iter().filter_map(|task| checker.check(task).transpose());
        let pending = pending.collect::<Result<Vec<_>>>()?;
        reporter.count(|summary| summary.fresh += checker.fresh);
        Ok((pending, checker.recorded))
    };
    // A few tasks may have large files to hash, so they too are spread over the threads.
    let piece = (tasks.len() / rayon::current_num_threads() / 16).clamp(1, 256);
    let pieces = tasks.chunks(piece).with_max_len(1).map(check_piece).collect::<Result<Vec<_>>>()?;
    let recorded = pieces.iter().map(|piece| piece.1).sum();
    Ok((pieces.into_iter().flat_map(|piece| piece.0).collect(), recorded))
}

/// The check of some neighbouring tasks.
struct Checker<'a, 'b> {
    target: Target<'a>,
    sources: &'b Sources,
    reporter: &'b Reporter<'b>,
    inputs: Inspector<'b>,
    outputs: Option<Inspector<'a>>,
    cursor: Cursor,
    fresh: usize,
    recorded: usize,
}

impl<'a> Checker<'a, '_> {
    fn check(&mut self, task: &'a Task) -> Result<Option<Pending<'a>>> {
        let mut record = self.target.ledger.next_record(&task.output, &mut self.cursor);
        self.recorded += usize::from(record.is_some());
        let outdated = match super::key_of(task, self.sources, &mut self.inputs, |_, _| {}) {
            Ok(key) => self.staleness(task, &key, record.as_mut())?.map(Ok),
            Err(message) => Some(Err(message)),
        };
        if let Some(reason) = outdated {
            let pending = reason
                .and_then(|reason| Pending::new(self.target, task, reason, self.sources, &mut self.inputs));
            return Ok(pending
                .inspect_err(|message| self.reporter.failed(self.target, task, 0, message))
                .ok());
        }
        self.fresh += 1;
        if let Some(Record { made: Some(made), files, .. }) = &record {
            self.reporter.fresh(self.target, task, files, made);
        }
        Ok(None)
    }

    fn staleness(
        &mut self,
        task: &Task,
        key: &Digest,
        record: Option<&mut Record<'a>>,
    ) -> Result<Option<Reason>> {
        let Some(record) = record else { return Ok(Some(Reason::New)) };
        let Some(made) = &record.made else { return Ok(Some(Reason::Interrupted)) };
        if !made.is_by(key) {
            let changed = || {
                task.parts().filter(|part| part.1.has_changed()).map(|part| part.1.path.to_string()).collect()
            };
            return Ok(Some(
                match (made.version == task.step.parts[0], made.settings == task.step.parts[1]) {
                    (false, _) => Reason::Version,
                    (_, false) => Reason::Settings,
                    _ => Reason::Inputs(changed()),
                },
            ));
        }
        let ledger = self.target.ledger;
        let (intact, touched) =
            self.outputs.as_mut().map_or((true, false), |outputs| ledger.verify(record, outputs));
        if intact && (touched || !record.is_from(task.name())) {
            ledger.put(&task.output, task.name(), record.made.clone(), &record.files)?;
        }
        Ok((!intact).then_some(Reason::Output))
    }
}
