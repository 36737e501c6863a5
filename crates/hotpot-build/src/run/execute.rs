//! Getting the products of pending jobs, from the cache or by cooking, and installing them.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::policy::{report_removal, warn_if_obstructed, with_policy};
use super::schedule::{self, Work};
use super::{Pending, Remote, Reporter};
use crate::event::{Event, Outcome};
use crate::job::{Input, Job, Product};
use crate::plan::{Embedded, Reader};
use crate::remote::RemoteSettings;
use crate::sources::{Source, Sources};
use crate::state::{Content, Made, Removal};
use crate::{Cache, Digest, locked};

/// How many times a task is tried while its source keeps changing under it.
const ATTEMPTS: usize = 3;

/// The weight under which writing a job's files takes longer than cooking them.
const TINY: u64 = 16 << 10;

/// Brings each of `pending` up to date, or reports why not.
pub fn execute(pending: &[Pending], sources: &Sources, remote: &RemoteSettings, reporter: &Reporter) {
    (reporter.observer)(Event::Started {
        jobs: pending.len(),
        weight: pending.iter().map(Pending::weight).sum(),
    });
    let remote = pending.first().and_then(|_| Remote::new(remote, reporter));
    attempt(pending, sources, remote.as_ref(), reporter, ATTEMPTS);
    if let Some(cache) = &reporter.options.cache {
        warn_of_cache(cache, cache.trim(), reporter);
    }
}

fn attempt(
    pending: &[Pending],
    sources: &Sources,
    remote: Option<&Remote>,
    reporter: &Reporter,
    attempts: usize,
) {
    let executor =
        Executor { sources, remote, reporter, changed: Mutex::default(), reader: Reader::new(sources) };
    match remote {
        Some(remote) => remote.run(&executor, pending, batches(pending)),
        None => executor.run_here(batches(pending)),
    }

    let mut again = Vec::new();
    for &old in locked(&executor.changed).iter() {
        old.task.parts().for_each(|(_, source, _)| source.forget());
        match Pending::new(old.target, old.task, old.reason.clone(), sources, &mut sources.inspector()) {
            Ok(new) if attempts > 1 => again.push(new),
            Ok(_) => {
                executor.fail(old, &format!("{}: changed during the build: build again", old.task.name()))
            }
            Err(message) => executor.fail(old, &message),
        }
    }
    if !again.is_empty() {
        attempt(&again, sources, None, reporter, attempts - 1);
    }
}

/// A cache that cannot be written costs time, and nothing else.
fn warn_of_cache(cache: &Cache, result: std::io::Result<()>, reporter: &Reporter) {
    if let Err(error) = result {
        reporter.warn(&format!("{}: cannot write to the cache: {}", cache.folder().display(), error.kind()));
    }
}

/// Tasks whose jobs have one key, and so one product.
pub(super) type Twins<'a> = Vec<&'a Pending<'a>>;
/// Jobs with the same inputs, which are read and decoded once for all of them.
pub(super) type Batch<'a> = Vec<Twins<'a>>;

fn batches<'a>(pending: &'a [Pending<'a>]) -> Vec<Batch<'a>> {
    let mut batches: Vec<Batch> = Vec::new();
    let mut by_inputs = HashMap::new();
    for task in pending {
        let index = *by_inputs.entry((task.is_copy(), &task.job.inputs)).or_insert(batches.len());
        if index == batches.len() {
            batches.push(Vec::with_capacity(1));
        }
        match batches[index].iter_mut().find(|twins| twins[0].key == task.key) {
            Some(twins) => twins.push(task),
            None => batches[index].push(vec![task]),
        }
    }
    // The longest start first, so that none is left running alone at the end. Those of a like size
    // stay in the order of their paths, which file systems prefer, and a model's images stay together.
    // Tiny jobs are all file-system work, which threads do best in different folders, so they are dealt
    // from as many parts of the list as there are threads.
    let (part, mut indices) = (batches.len().div_ceil(rayon::current_num_threads()), 0..);
    batches.sort_by_cached_key(|batch| {
        let model = batch[0][0].task.parts().next().and_then(|(.., embedded)| embedded);
        let weight = model.map_or(batch[0][0].weight() * batch.len() as u64, |image| image.model.size());
        let index = indices.next().filter(|_| model.is_none() && weight < TINY).unwrap_or(0usize);
        (Reverse(weight.checked_ilog2()), index % part)
    });
    batches
}

pub(super) struct Executor<'a> {
    sources: &'a Sources,
    remote: Option<&'a Remote<'a>>,
    reporter: &'a Reporter<'a>,
    /// Tasks whose sources were no longer what the check had seen.
    changed: Mutex<Vec<&'a Pending<'a>>>,
    reader: Reader<'a>,
}

impl<'a> Work for Executor<'a> {
    type Item = Batch<'a>;
    type Loaded = (Batch<'a>, Vec<Vec<u8>>);

    fn size(&self, batch: &Batch) -> u64 {
        if batch[0][0].is_copy() { 0 } else { batch[0][0].input_size() }
    }

    fn load(&self, mut batch: Batch<'a>) -> Option<(Self::Loaded, u64)> {
        let options = self.reporter.options;
        batch.retain(|twins| {
            let product = options.cache.as_ref().and_then(|cache| cache.get(&twins[0].key));
            product.map(|product| self.install(twins, &product, &[], Outcome::Cached)).is_none()
        });
        // A copy streams from its source. Its entry in the cache holds no bytes, and says only that
        // this content has been built before.
        batch.retain(|twins| {
            let is_needed = !options.dry_run || twins.iter().any(|pending| pending.target.is_measured);
            let runs = is_needed && !twins[0].is_copy();
            if !runs {
                self.keep(twins, &Product::default(), Outcome::Cooked);
            }
            runs
        });
        let inputs = loop {
            let twins = batch.first_mut()?;
            if let Some(inputs) = self.read(twins[0]) {
                break inputs;
            }
            // The others may have files of their own with the same content.
            locked(&self.changed).push(twins.swap_remove(0));
            batch.retain(|twins| !twins.is_empty());
        };
        let bytes: Vec<_> = inputs.iter().map(Vec::as_slice).collect();
        let need =
            batch.iter().map(|twins| twins[0].job.memory_estimate(&bytes)).fold(0, u64::saturating_add);
        Some(((batch, inputs), need))
    }

    fn run(&self, (batch, inputs): Self::Loaded) {
        let jobs = batch.iter().map(|twins| &twins[0].job);
        let hasty =
            self.reporter.options.dry_run.then(|| Vec::from_iter(jobs.clone().map(Job::for_size_alone)));
        let jobs: Vec<_> = hasty.as_ref().map_or_else(|| jobs.collect(), Vec::from_iter);
        let results = Job::run_each(&jobs, &inputs.iter().map(Vec::as_slice).collect::<Vec<_>>());
        drop(inputs);
        for (twins, result) in batch.iter().zip(results) {
            match result {
                Ok(product) => self.keep(twins, &product, Outcome::Cooked),
                Err(error) => {
                    twins.iter().for_each(|pending| self.fail(pending, &pending.task.locate(error.clone())))
                }
            }
        }
    }
}

impl<'a> Executor<'a> {
    pub fn run_here(&self, batches: Vec<Batch<'a>>) {
        self.schedule(self, batches);
    }

    /// Does `items` on the local threads, within the memory limit.
    pub fn schedule<W: Work>(&self, work: &W, items: Vec<W::Item>) {
        let default_limit = (rayon::current_num_threads() as u64).max(8) << 28;
        schedule::run(work, items, self.reporter.options.memory_limit.unwrap_or(default_limit));
    }

    /// The task's inputs, unless they are not the bytes that its key stands for.
    pub fn read(&self, pending: &Pending) -> Option<Vec<Vec<u8>>> {
        let read = |((_, source, embedded), input): ((_, &Arc<Source>, Option<&Embedded>), &Input)| {
            self.reader.read(source, embedded).filter(|bytes| Digest::of(bytes) == input.digest)
        };
        pending.task.parts().zip(&pending.job.inputs).map(read).collect()
    }

    /// Installs a product that is new to this machine, and adds it to the local cache.
    pub fn keep(&self, twins: &Twins<'a>, product: &Product, outcome: Outcome) {
        let mut links = Vec::new();
        if let Some(cache) = self.reporter.options.cache.as_ref().filter(|_| !self.reporter.options.dry_run) {
            // An edit of a linked output spoils the entry, which is a small loss only if a server has it too.
            let stored = cache.store(&twins[0].key, product, outcome == Outcome::Cached);
            warn_of_cache(cache, stored.map(|own_files| links = own_files), self.reporter);
        }
        self.install(twins, product, &links, outcome);
    }

    /// `links` has, for some outputs, a file that the first of the twins may share.
    fn install(&self, twins: &Twins<'a>, product: &Product, links: &[Option<PathBuf>], outcome: Outcome) {
        twins.par_iter().enumerate().with_min_len(16).for_each(|(index, pending)| {
            self.install_one(pending, product, if index == 0 { links } else { &[] }, outcome)
        });
        if let Some(remote) = self.remote {
            remote.offer(&twins[0].key, product);
        }
    }

    fn install_one(
        &self,
        pending: &'a Pending<'a>,
        product: &Product,
        links: &[Option<PathBuf>],
        outcome: Outcome,
    ) {
        let Pending { task, target, .. } = *pending;
        let copied = task.parts().next().filter(|_| pending.is_copy());
        let copied = copied.map(|(_, source, _)| (self.sources.file(source), pending.job.inputs[0].digest));
        let copy = copied.iter().map(|(file, digest)| (&*task.output, Content::File(file, *digest)));
        let blobs = product.outputs.iter().enumerate().map(|(index, blob)| {
            (
                if blob.name.is_empty() { &*task.output } else { &*blob.name },
                match links.get(index) {
                    Some(Some(file)) => Content::Linked(&blob.bytes, blob.digest, file),
                    _ => Content::Bytes(&blob.bytes, blob.digest),
                },
            )
        });
        let files: Vec<_> = copy.chain(blobs).collect();
        let mut paths: Vec<_> = files.iter().map(|file| file.0).collect();
        if self.reporter.options.dry_run && paths.is_empty() {
            paths.push(&task.output);
        }
        if let Some(path) = paths.iter().find(|path| !task.may_write(path)) {
            return self
                .fail(pending, &format!("{}: its cached result has a foreign output, {path}", task.name()));
        }
        let made = Made::new(&pending.key, task.step.parts, product.notes.clone());
        let installed = if self.reporter.options.dry_run && outcome == Outcome::Cooked && copied.is_none() {
            // A dry run cooks nothing, or only for the size, so the bytes are not the real ones.
            if !product.outputs.is_empty() || !target.is_measured {
                paths.iter().for_each(|path| warn_if_obstructed(target, path, self.reporter));
            }
            target.ledger.pretend(&task.output, task.name(), made).map(|()| Removal::default())
        } else {
            with_policy(self.sources, self.reporter, |policy| {
                target.ledger.install(&task.output, task.name(), made, &files, policy)
            })
        };
        match installed {
            Ok(removal) => {
                report_removal(target, &removal, self.reporter);
                self.reporter.done(pending, outcome, &paths, &product.notes);
            }
            Err(_)
                if copied
                    .as_ref()
                    .is_some_and(|(file, digest)| Digest::of_file(file).ok() != Some(*digest)) =>
            {
                locked(&self.changed).push(pending);
            }
            Err(error) => self.fail(pending, &format!("{}: {error}", task.name())),
        }
    }

    fn fail(&self, pending: &Pending, message: &str) {
        self.reporter.failed(pending.target, pending.task, pending.weight(), message);
    }
}
