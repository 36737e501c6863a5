//! The remote cache.
//!
//! Every job has an entry under its key. The protocol looks up one entry a call, so runs of some hundreds
//! of jobs have an entry too, which lists all their products. Where a run ends depends only on the keys,
//! so a change to one asset spoils one run, whose jobs are then looked up singly.

use std::collections::{HashMap, HashSet};
use std::sync::{Condvar, Mutex, PoisonError};

use super::{Remote, headers, on_threads, products, vet};
use crate::cache::Header;
use crate::digest::Hasher;
use crate::job::Product;
use crate::remote::protocol::{self, Blobs, Fault, Files, Key, PIECE, Server};
use crate::remote::worker::{OUTPUTS, PRODUCTS};
use crate::remote::{Address, bunches};
use crate::run::Pending;
use crate::run::execute::{Batch, Executor, Twins};
use crate::{Digest, Outcome, locked};

/// Names the code that lays out a list of products, on which the key of a copy does not depend.
const LABEL: &str = concat!("hotpot-products-", env!("CARGO_PKG_VERSION"), "+", env!("HOTPOT_CODE"));
/// The mean length of a run.
const RUN: usize = 512;
const DOWNLOAD_THREADS: usize = 8;
/// The bytes that may wait to be uploaded before cooking waits for them.
const BACKLOG: u64 = 128 << 20;

pub struct SharedCache {
    pub server: Server,
    address: Address,
    writes: bool,
    /// What the server holds, as far as this build knows.
    known: Mutex<HashMap<Digest, Header>>,
    outbox: Mutex<Outbox>,
    outbox_changed: Condvar,
}

#[derive(Default)]
struct Outbox {
    is_open: bool,
    headers: Vec<Header>,
    blobs: Blobs,
    bytes: u64,
}

/// Jobs that are next to each other in the plan.
struct Run {
    key: Digest,
    jobs: Vec<Digest>,
    /// How many of them its entry lists.
    listed: usize,
}

impl SharedCache {
    pub fn new(server: Server, address: Address, writes: bool) -> Self {
        Self {
            server,
            address,
            writes,
            known: Mutex::default(),
            outbox: Mutex::default(),
            outbox_changed: Condvar::new(),
        }
    }

    /// Restores what the server has of `batches`, and stores what `cook` makes of the rest.
    pub fn serve<'p>(
        &self,
        remote: &Remote,
        executor: &Executor<'p>,
        pending: &[Pending],
        mut batches: Vec<Batch<'p>>,
        cook: impl FnOnce(Vec<Batch<'p>>),
    ) {
        let local = remote.reporter.options.cache.as_ref();
        let mut wanted: Vec<_> = batches.iter().flatten().collect();
        wanted.retain(|twins| !local.is_some_and(|cache| cache.has(&twins[0].key)));
        // A writer asks after what it has too, to learn what the server lacks.
        let asked = match self.writes {
            true => pending.iter().map(|pending| pending.key).collect(),
            false => wanted.iter().map(|twins| twins[0].key).collect(),
        };
        let mut runs = runs(pending.iter().map(|pending| pending.key));
        if let Err(fault) = remote.reporter.time("look up remotely", || self.look_up(&mut runs, asked)) {
            self.give_up(remote, &fault);
        }
        let restored = remote.reporter.time("download", || self.restore(remote, executor, wanted));
        batches.iter_mut().for_each(|batch| batch.retain(|twins| !restored.contains(&twins[0].key)));
        batches.retain(|batch| !batch.is_empty());
        if !self.writes || self.server.is_closed() {
            return cook(batches);
        }

        locked(&self.outbox).is_open = true;
        let outcome = std::thread::scope(|scope| {
            let uploader = scope.spawn(|| {
                let _closer = Closer(self);
                self.upload(remote)
            });
            let closer = Closer(self);
            cook(batches);
            drop(closer);
            uploader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        if let Err(fault) = outcome.and_then(|()| self.store_runs(&runs)) {
            remote.warn(&self.address, &fault, "not all of this build is in the remote cache");
        }
    }

    fn give_up(&self, remote: &Remote, fault: &Fault) {
        remote.warn(&self.address, fault, "going on without it");
        self.server.close(fault);
    }

    /// Learns which of the `asked` jobs the server has.
    fn look_up(&self, runs: &mut Vec<Run>, asked: HashSet<Digest>) -> protocol::Result<()> {
        let entries = |keys: &mut dyn Iterator<Item = Digest>| {
            headers(&self.server, &self.server.look_up(&keys.map(key).collect::<Vec<_>>())?)
        };
        let mut known = locked(&self.known);
        runs.retain(|run| run.jobs.iter().any(|job| asked.contains(job)));
        let listed = entries(&mut runs.iter().map(|run| run.key))?;
        for (run, headers) in runs.iter_mut().zip(listed) {
            run.listed = headers.len();
            known.extend(headers.into_iter().map(|header| (header.key, header)));
        }
        let singles = entries(&mut asked.into_iter().filter(|job| !known.contains_key(job)))?;
        known.extend(singles.into_iter().flatten().map(|header| (header.key, header)));
        Ok(())
    }

    /// Installs those of `wanted` that the server can supply, and gives their keys.
    fn restore<'p>(
        &self,
        remote: &Remote,
        executor: &Executor<'p>,
        wanted: Vec<&Twins<'p>>,
    ) -> HashSet<Digest> {
        let known = locked(&self.known);
        let hits = wanted.into_iter().filter_map(|twins| Some((twins, known.get(&twins[0].key)?.clone())));
        let loads = bunches(hits, PIECE, |(_, header)| header.size().saturating_add(1024));
        drop(known);
        let restored = Mutex::new(HashSet::new());
        let restore = |load: &Vec<(&Twins<'p>, Header)>| {
            load.iter().try_for_each(|(twins, header)| vet(header, twins[0]))?;
            let headers: Vec<_> = load.iter().map(|(_, header)| header).collect();
            let _held = remote.memory.take(headers.iter().map(|header| header.size()).sum());
            let products = match remote.reporter.options.dry_run {
                true => headers
                    .iter()
                    .map(|header| Some(Product { outputs: Vec::new(), notes: header.notes.clone() }))
                    .collect(),
                false => products(&self.server, &headers)?,
            };
            for ((twins, header), product) in load.iter().zip(products) {
                if let Some(product) = product {
                    remote.count(|traffic| traffic.cached += twins.len());
                    executor.keep(twins, &product, Outcome::Cached);
                    locked(&restored).insert(header.key);
                } else {
                    locked(&self.known).remove(&header.key);
                    remote.warn(
                        &self.address,
                        &Fault::new("it has dropped files that it still lists"),
                        "cooking them again",
                    );
                }
            }
            Ok(())
        };
        on_threads(
            &loads,
            DOWNLOAD_THREADS,
            |load| restore(load).unwrap_or_else(|fault| self.give_up(remote, &fault)),
            || {},
        );
        restored.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues a product for upload, unless the server has it.
    pub fn offer(&self, key: &Digest, product: &Product) {
        if locked(&self.known).contains_key(key) {
            return;
        }
        let is_full = |outbox: &mut Outbox| outbox.is_open && outbox.bytes > BACKLOG;
        let outbox = self.outbox_changed.wait_while(locked(&self.outbox), is_full);
        let mut outbox = outbox.unwrap_or_else(PoisonError::into_inner);
        if outbox.is_open {
            for blob in &product.outputs {
                outbox.blobs.insert(blob.digest, blob.bytes.clone());
                outbox.bytes += blob.digest.size;
            }
            outbox.headers.push(Header::new(key, product));
            self.outbox_changed.notify_all();
        }
    }

    /// Sends all that has gathered in the outbox, over and over until it is closed.
    fn upload(&self, remote: &Remote) -> protocol::Result<()> {
        loop {
            let is_idle = |outbox: &mut Outbox| outbox.is_open && outbox.headers.is_empty();
            let outbox = self.outbox_changed.wait_while(locked(&self.outbox), is_idle);
            let mut outbox = outbox.unwrap_or_else(PoisonError::into_inner);
            let emptied = Outbox { is_open: outbox.is_open, ..Outbox::default() };
            let Outbox { headers, mut blobs, .. } = std::mem::replace(&mut *outbox, emptied);
            drop(outbox);
            self.outbox_changed.notify_all();
            if headers.is_empty() {
                return Ok(());
            }
            let entries: Vec<_> =
                headers.iter().map(|header| entry(header.key, &[header], &mut blobs)).collect();
            let stored = self.server.store(&entries, blobs)?;
            remote.count(|traffic| traffic.stored += stored);
            locked(&self.known).extend(headers.into_iter().map(|header| (header.key, header)));
        }
    }

    /// Writes the entry of each run of which the server has more than the entry lists.
    fn store_runs(&self, runs: &[Run]) -> protocol::Result<()> {
        let (known, mut blobs) = (locked(&self.known), Blobs::default());
        let improved = |run: &Run| {
            let headers: Vec<_> = run.jobs.iter().filter_map(|job| known.get(job)).collect();
            (headers.len() > run.listed).then(|| entry(run.key, &headers, &mut blobs))
        };
        let entries: Vec<_> = runs.iter().filter_map(improved).collect();
        self.server.store(&entries, blobs).map(drop)
    }
}

/// Closes the outbox however its thread ends, so that the other never waits in vain.
struct Closer<'a>(&'a SharedCache);

impl Drop for Closer<'_> {
    fn drop(&mut self) {
        locked(&self.0.outbox).is_open = false;
        self.0.outbox_changed.notify_all();
    }
}

fn key(digest: Digest) -> Key<'static> {
    Key { label: LABEL, outputs: &[OUTPUTS, PRODUCTS], digest }
}

/// An entry as a worker would leave it. It names every file, so that the server keeps them with it.
fn entry(digest: Digest, headers: &[&Header], blobs: &mut Blobs) -> (Key<'static>, Files) {
    let list = blobs.add(postcard::to_stdvec(headers).expect("headers are plain data"));
    let outputs = headers.iter().flat_map(|header| &header.outputs);
    let mut files: Files = outputs.map(|(_, digest)| (format!("{OUTPUTS}/{digest}"), *digest)).collect();
    files.push((PRODUCTS.into(), list));
    files.sort_unstable();
    files.dedup();
    (key(digest), files)
}

/// The runs among `keys` that are long enough to be worth an entry.
fn runs(keys: impl Iterator<Item = Digest>) -> Vec<Run> {
    let mut seen = HashSet::new();
    let keys: Vec<_> = keys.filter(|key| seen.insert(*key)).collect();
    let is_last =
        |key: &Digest| usize::from(u16::from_le_bytes([key.hash[0], key.hash[1]])).is_multiple_of(RUN);
    let run = |jobs: &[Digest]| {
        let mut hasher = Hasher::default();
        jobs.iter().for_each(|job| hasher.update(&job.hash));
        Run { key: hasher.finish(), jobs: jobs.to_vec(), listed: 0 }
    };
    keys.split_inclusive(is_last)
        .flat_map(|jobs| jobs.chunks(4 * RUN))
        .filter(|jobs| jobs.len() >= 8)
        .map(run)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_thousand_jobs_make_tens_of_runs_and_a_new_job_spoils_only_its_own() {
        let mut keys: Vec<_> = (0..10_000_u32).map(|number| Digest::of(&number.to_le_bytes())).collect();
        let before: HashSet<_> = runs(keys.iter().copied()).iter().map(|run| run.key).collect();
        assert!((10..40).contains(&before.len()), "{}", before.len());
        keys.insert(100, Digest::of(b"new"));
        assert_eq!(runs(keys.into_iter()).iter().filter(|run| !before.contains(&run.key)).count(), 1);
    }
}
