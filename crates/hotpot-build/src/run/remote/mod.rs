//! Sharing a build's jobs with a remote cache and a farm.
//!
//! Whatever a server fails to give is cooked here, so none of its faults fails a build. Transfers have
//! threads of their own: the pool's are busy cooking, and would keep them waiting.

mod allowance;
mod cache;
mod farm;
mod orders;

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use self::allowance::Allowance;
use self::cache::SharedCache;
use super::execute::{Batch, Executor};
use super::{Pending, Reporter};
use crate::cache::Header;
use crate::job::{Blob, Product, Recipe};
use crate::remote::protocol::{self, Connection, Fault, Files, Server};
use crate::remote::worker::PRODUCTS;
use crate::remote::{Address, RemoteSettings, TRUST_VARIABLE, Traffic};
use crate::{Digest, Event, locked};

/// The longest list of products that is believed.
const LONGEST_LIST: u64 = 64 << 20;

/// The servers of one build.
pub struct Remote<'a> {
    settings: &'a RemoteSettings,
    reporter: &'a Reporter<'a>,
    cache: Option<SharedCache>,
    farm: OnceLock<Server>,
    /// For the files on their way to or from the farm, or from the cache.
    memory: Allowance,
    traffic: Mutex<Traffic>,
    /// The servers that a warning has been given of.
    warned: Mutex<HashSet<String>>,
}

impl<'a> Remote<'a> {
    /// Connects to the cache, unless there is no server to use.
    pub fn new(settings: &'a RemoteSettings, reporter: &'a Reporter<'a>) -> Option<Self> {
        settings.remote_cache.as_ref().or(settings.remote_exec.as_ref())?;
        let mut remote = Self {
            settings,
            reporter,
            cache: None,
            farm: OnceLock::new(),
            memory: Allowance::new(reporter.options.memory_limit.map_or(1 << 30, |limit| limit / 2)),
            traffic: Mutex::default(),
            warned: Mutex::default(),
        };
        if let Some(address) = address(&settings.remote_cache) {
            let writes = !reporter.options.dry_run && settings.remote_read_only != Some(true);
            remote.cache = remote.connect(&address).map(|server| SharedCache::new(server, address, writes));
        }
        Some(remote)
    }

    /// Does `batches`, which hold `pending`: from the cache, on the farm, or else here.
    pub(super) fn run<'p>(&self, executor: &Executor<'p>, pending: &[Pending], batches: Vec<Batch<'p>>) {
        let cook = |batches| match address(&self.settings.remote_exec) {
            Some(address) if !self.reporter.options.dry_run => farm::run(self, &address, executor, batches),
            _ => executor.run_here(batches),
        };
        match &self.cache {
            Some(cache) => cache.serve(self, executor, pending, batches, cook),
            None => cook(batches),
        }
        self.count(|_| {});
    }

    /// Adds a product to the remote cache, if that lacks it and may be written.
    pub(super) fn offer(&self, key: &Digest, product: &Product) {
        if let Some(cache) = &self.cache {
            cache.offer(key, product);
        }
    }

    fn connect(&self, address: &Address) -> Option<Server> {
        let options = &self.reporter.options.remote;
        let connection = Connection {
            address,
            instance: self.settings.remote_instance.as_deref().unwrap_or_default(),
            token: options.token.as_ref().filter(|_| options.names(address)),
            timeout: Duration::from_secs(
                self.settings.remote_timeout.map_or(10, |seconds| seconds.get().into()),
            ),
        };
        Server::connect(connection).inspect_err(|fault| self.warn(address, fault, "going on without it")).ok()
    }

    /// Tells of a server's first fault, which its others mostly repeat.
    fn warn(&self, address: &Address, fault: &Fault, consequence: &str) {
        if locked(&self.warned).insert(address.to_string()) {
            let options = &self.reporter.options.remote;
            let hint = match options.token.is_some() && !options.names(address) && fault.is_refusal() {
                true => format!(" (the token was not sent, as the server is not in {TRUST_VARIABLE})"),
                false => String::new(),
            };
            self.reporter.warn(&format!("{address}: {fault}{hint}; {consequence}"));
        }
    }

    /// Changes the totals, and reports them.
    fn count(&self, change: impl FnOnce(&mut Traffic)) {
        let mut traffic = locked(&self.traffic);
        change(&mut traffic);
        let servers = || self.cache.iter().map(|cache| &cache.server).chain(self.farm.get());
        let total =
            |of: fn(&Server) -> &AtomicU64| servers().map(|server| of(server).load(Ordering::Relaxed)).sum();
        traffic.calls = total(|server| &server.calls);
        traffic.downloaded = total(|server| &server.downloaded);
        traffic.uploaded = total(|server| &server.uploaded);
        (self.reporter.observer)(Event::Remote(&traffic));
    }
}

fn address(url: &Option<String>) -> Option<Address> {
    Address::parse(url.as_ref()?).ok()
}

/// The products that each of `results` lists. One whose list is gone or unreadable has none.
fn headers(server: &Server, results: &[Option<Files>]) -> protocol::Result<Vec<Vec<Header>>> {
    let list = |files: &Option<Files>| {
        let list =
            files.iter().flatten().find(|(path, digest)| path == PRODUCTS && digest.size <= LONGEST_LIST);
        list.map_or(Digest::of(&[]), |(_, digest)| *digest)
    };
    let lists = server.read(&results.iter().map(list).collect::<Vec<_>>())?;
    Ok(lists
        .into_iter()
        .map(|list| list.and_then(|list| postcard::from_bytes(&list).ok()).unwrap_or_default())
        .collect())
}

/// Downloads products. One is `None` if the server has dropped a file of it.
fn products(server: &Server, headers: &[&Header]) -> protocol::Result<Vec<Option<Product>>> {
    let digests: Vec<_> = headers.iter().flat_map(|header| &header.outputs).map(|output| output.1).collect();
    let mut contents = server.read(&digests)?.into_iter();
    let product = |header: &&Header| {
        let blob = |(name, digest): &(String, Digest)| {
            contents.next().flatten().map(|bytes| Blob { name: name.clone(), bytes, digest: *digest })
        };
        // All are taken before any is judged, to stay in step with `digests`.
        let blobs: Vec<_> = header.outputs.iter().map(blob).collect();
        Some(Product { outputs: blobs.into_iter().collect::<Option<_>>()?, notes: header.notes.clone() })
    };
    Ok(headers.iter().map(product).collect())
}

/// Refuses a product unless its files are the task's main output and others that the plan allows it.
fn vet(header: &Header, pending: &Pending) -> protocol::Result<()> {
    let names: HashSet<_> = header.outputs.iter().map(|(name, _)| name.as_str()).collect();
    let is_allowed =
        |name: &&str| name.is_empty() || *name != &*pending.task.output && pending.task.may_write(name);
    let has_no_files = matches!(pending.job.method.recipe, Recipe::Copy | Recipe::Survey { .. });
    let is_whole = if has_no_files { names.is_empty() } else { names.contains("") };
    match is_whole && names.len() == header.outputs.len() && names.iter().all(is_allowed) {
        true => Ok(()),
        false => Err(Fault::new(format!(
            "its result for {} names files that are not that job's",
            pending.task.name()
        ))),
    }
}

/// Works through `items` in order on up to `threads` threads, while this one does `meanwhile`.
fn on_threads<T: Sync>(items: &[T], threads: usize, work: impl Fn(&T) + Sync, meanwhile: impl FnOnce()) {
    let next = AtomicUsize::new(0);
    let take = || std::iter::from_fn(|| items.get(next.fetch_add(1, Ordering::Relaxed))).for_each(&work);
    std::thread::scope(|scope| {
        // A system that allows fewer threads only makes this slower.
        let start = |_: &usize| std::thread::Builder::new().spawn_scoped(scope, take).is_ok();
        if (0..threads.min(items.len())).take_while(start).count() == 0 {
            take();
        }
        meanwhile();
    });
}
