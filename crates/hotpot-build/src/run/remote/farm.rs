//! Cooking on the farm and here at once.
//!
//! The farm starts from the longest jobs and local threads from the shortest, and whichever reaches a
//! batch first has it. Local threads that run out of work take back what is overdue, and they do whatever
//! the farm fails to.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hotpot_cook::texture::{self, Part};

use super::orders::{Estimate, Order, orders};
use super::{Remote, headers, on_threads, products, vet};
use crate::job::{Blob, Job, Method, Notes, Product, Recipe};
use crate::remote::Address;
use crate::remote::program::{self, Program};
use crate::remote::protocol::{self, Action, Blobs, Fault, Folder, Server};
use crate::remote::worker::{INPUTS, JOBS, OUTPUTS, PRODUCTS};
use crate::run::execute::{Batch, Executor};
use crate::run::schedule::Work;
use crate::{Digest, Event, Outcome, locked};

/// After this many actions in a row have failed, the farm is left alone.
const FAILURES: usize = 3;
/// An action is overdue after this, and three times its estimate.
const GRACE: Duration = Duration::from_secs(3);
/// How often idle local threads look for work that has come back.
const GLANCE: Duration = Duration::from_millis(10);

/// Does `batches`, on the farm as far as that helps.
pub fn run<'p>(remote: &Remote, address: &Address, executor: &Executor<'p>, batches: Vec<Batch<'p>>) {
    let options = remote.reporter.options;
    let slots: Vec<_> = batches.into_iter().flat_map(Slot::of).collect();
    let estimate = |slot: &Slot| {
        let is_cached = |key| options.cache.as_ref().is_some_and(|cache| cache.has(key));
        let is_cached = slot.batch.iter().all(|twins| is_cached(&twins[0].key));
        Estimate { may_travel: slot.estimate.may_travel && !is_cached, ..slot.estimate }
    };
    let estimates: Vec<_> = slots.iter().map(estimate).collect();
    let threads = if options.remote.send_everything { 0 } else { rayon::current_num_threads() };
    let orders = orders(&estimates, threads as u32);
    if orders.is_empty() && estimates.iter().any(|estimate| estimate.may_travel) {
        (remote.reporter.observer)(Event::Note(
            "No job is worth sending to the farm: cooking here is quicker",
        ));
    }
    let Some((server, program)) = (!orders.is_empty()).then(|| open(remote, address)).flatten() else {
        return executor.run_here(slots.into_iter().map(|slot| slot.batch).collect());
    };
    let farm = Farm {
        remote,
        address,
        executor,
        server,
        program,
        uploading_program: Mutex::new(()),
        places: Mutex::new(vec![Place::Waiting; slots.len()]),
        slots,
        failures: 0.into(),
    };
    let at_once = remote.settings.remote_jobs.map_or(64, |count| count.get().into());
    // Without this, local threads would be off with the longest jobs before the farm's had started.
    let reserved = if threads == 0 { &orders[..] } else { &orders[..orders.len().min(at_once)] };
    reserved.iter().for_each(|order| drop(farm.claim(order)));
    on_threads(&orders, at_once, |order| farm.send(order), || farm.work_here(&orders, threads));
}

/// The farm, and the program to run on it.
fn open<'r>(remote: &'r Remote, address: &Address) -> Option<(&'r Server, Program)> {
    if locked(&remote.warned).contains(&address.to_string())
        && remote.cache.as_ref().is_none_or(|cache| cache.server.is_closed())
    {
        // It is the cache too, and has had its retries.
        return None;
    }
    let server = remote.connect(address)?;
    let server = remote.farm.get_or_init(|| server);
    let program = match server.executes {
        true => Program::open(remote.settings.remote_worker.as_deref()).map_err(|error| error.to_string()),
        false => Err("it does not run actions".into()),
    };
    let program = program.map_err(|cause| remote.warn(address, &Fault::new(cause), "cooking here")).ok()?;
    if remote.reporter.options.remote.exit_on_interrupt {
        protocol::exit_on_interrupt(server);
    }
    Some((server, program))
}

/// A batch, which is cooked in one place.
struct Slot<'p> {
    batch: Batch<'p>,
    estimate: Estimate,
    /// Held while its inputs are sent, so that the parts of a texture send it once.
    uploading: Mutex<()>,
    /// The parts that have come back.
    parts: Mutex<Vec<Product>>,
}

impl<'p> Slot<'p> {
    /// Gives each heavy job a slot of its own: decoding its source again costs little beside it.
    fn of(batch: Batch<'p>) -> Vec<Self> {
        let mut slots: Vec<Self> = Vec::new();
        for twins in batch {
            let estimate = Estimate::of(&twins[0].job, twins[0].task.name());
            match slots.iter_mut().find(|slot| !estimate.is_heavy() && !slot.estimate.is_heavy()) {
                Some(slot) => {
                    slot.batch.push(twins);
                    slot.estimate =
                        Estimate { time: slot.estimate.time + estimate.time, may_split: false, ..estimate };
                }
                None => slots.push(Self {
                    batch: vec![twins],
                    estimate,
                    uploading: Mutex::default(),
                    parts: Mutex::default(),
                }),
            }
        }
        slots
    }

    fn jobs(&self, part: Option<Part>) -> Vec<Job> {
        let jobs = self.batch.iter().map(|twins| twins[0].job.clone());
        let narrow = |mut job: Job| {
            if let (Some(_), Recipe::Texture(recipe)) = (part, &job.method.recipe) {
                let recipe = Recipe::Texture(texture::Recipe { part, ..recipe.clone() });
                job.method = Arc::new(Method { version: job.method.version.clone(), recipe });
            }
            job
        };
        jobs.map(narrow).collect()
    }

    /// Takes in one part of its texture, and gives the whole once all have come.
    fn gather(&self, part: Product, count: u32) -> Option<Option<Product>> {
        let mut parts = locked(&self.parts);
        parts.push(part);
        let parts = (parts.len() == count as usize).then(|| std::mem::take(&mut *parts))?;
        let cook_micros = parts.iter().fold(0, |sum, part| part.notes.cook_micros.saturating_add(sum));
        let notes = Notes { cook_micros, ..parts[0].notes.clone() };
        let whole =
            texture::join_parts(parts.iter().flat_map(|part| &part.outputs).map(|blob| &blob.bytes[..]));
        Some(whole.ok().map(|bytes| Product { outputs: vec![Blob::new("", bytes)], notes }))
    }
}

/// Where a batch is.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Waiting,
    /// On the farm, and overdue from this time.
    Away(Instant),
    /// The farm did not cook all of it.
    Returned,
    /// Local threads have it.
    Here,
    /// The farm's products are being installed.
    Arriving,
    Done,
}

struct Farm<'a, 'p> {
    remote: &'a Remote<'a>,
    address: &'a Address,
    executor: &'a Executor<'p>,
    server: &'a Server,
    program: Program,
    uploading_program: Mutex<()>,
    slots: Vec<Slot<'p>>,
    places: Mutex<Vec<Place>>,
    /// How many actions in a row have failed.
    failures: AtomicUsize,
}

/// The side of the farm.
impl Farm<'_, '_> {
    /// Marks as away the order's batches that nobody else has, and gives them.
    fn claim(&self, order: &Order) -> Vec<usize> {
        // To take back one part of a texture is to cook all of it here.
        let whole = self.slots[order.batches[0]].estimate.time;
        let (mut places, overdue) =
            (locked(&self.places), Instant::now() + GRACE + whole.max(order.time * 3));
        let mut batches = order.batches.clone();
        batches.retain(|&index| matches!(places[index], Place::Waiting | Place::Away(_)));
        batches.iter().for_each(|&index| places[index] = Place::Away(overdue));
        batches
    }

    /// Moves a batch that is still away.
    fn recall(&self, index: usize, to: Place) -> bool {
        let mut places = locked(&self.places);
        let is_away = matches!(places[index], Place::Away(_));
        if is_away {
            places[index] = to;
        }
        is_away
    }

    fn send(&self, order: &Order) {
        let batches = self.claim(order);
        if batches.is_empty() {
            return;
        }
        let outcome =
            if self.server.is_closed() { Err(None) } else { self.act(&batches, order.part).map_err(Some) };
        let Err(fault) = outcome else { return self.failures.store(0, Ordering::Relaxed) };
        let returned = batches.iter().filter(|&&index| self.recall(index, Place::Returned)).count();
        // What goes wrong with work that is no longer wanted is of no interest.
        if let Some(fault) = fault.filter(|_| returned > 0) {
            self.remote.warn(self.address, &fault, "cooking here what it does not");
            if !fault.is_refusal() || self.failures.fetch_add(1, Ordering::Relaxed) + 1 >= FAILURES {
                self.server.close(&fault);
            }
        }
    }

    /// Runs one action, and installs what it gives.
    fn act(&self, batches: &[usize], part: Option<Part>) -> protocol::Result<()> {
        let jobs: Vec<_> = batches.iter().map(|&index| self.slots[index].jobs(part)).collect();
        let limit = self.remote.settings.remote_action_timeout.map_or(300, |seconds| seconds.get().into());
        let (limit, mut description) = (Duration::from_secs(limit), Blobs::default());
        let action = self.describe(&jobs, limit, &mut description);
        let upload = || self.upload(batches, &description);
        let wanted = || {
            let places = locked(&self.places);
            batches.iter().any(|&index| matches!(places[index], Place::Away(_)))
        };
        self.remote
            .count(|traffic| (traffic.actions, traffic.running) = (traffic.actions + 1, traffic.running + 1));
        let files = self.server.execute(action, limit, upload, wanted);
        self.remote.count(|traffic| traffic.running -= 1);
        let Some(files) = files? else { return Ok(()) };
        if !files.iter().any(|(path, _)| path == PRODUCTS) {
            return Err(Fault::new("an action gave no products"));
        }

        let listed = headers(self.server, &[Some(files)])?.concat();
        let listed: HashMap<_, _> = listed.iter().map(|header| (header.key, header)).collect();
        let (mut complete, mut headers) = (Vec::new(), Vec::new());
        for (&index, jobs) in batches.iter().zip(&jobs) {
            // A job that failed there is run here, which also tells the user why.
            let Some(own) =
                jobs.iter().map(|job| listed.get(&job.key()).copied()).collect::<Option<Vec<_>>>()
            else {
                self.recall(index, Place::Returned);
                continue;
            };
            own.iter().zip(&self.slots[index].batch).try_for_each(|(header, twins)| vet(header, twins[0]))?;
            complete.push(index);
            headers.extend(own);
        }
        let _held = self
            .remote
            .memory
            .take(headers.iter().fold(0, |size, header| header.size().saturating_add(size)));
        let products = products(self.server, &headers)?.into_iter().collect::<Option<Vec<_>>>();
        let mut products =
            products.ok_or_else(|| Fault::new("it dropped the outputs of an action"))?.into_iter();
        for index in complete {
            let slot = &self.slots[index];
            let mut own: Vec<_> = products.by_ref().take(slot.batch.len()).collect();
            if let Some(Part { count, .. }) = part {
                let Some(whole) = slot.gather(own.remove(0), count) else { continue };
                own.push(whole.ok_or_else(|| Fault::new("the parts of a texture do not fit together"))?);
            }
            self.install(index, &own);
        }
        Ok(())
    }

    fn install(&self, index: usize, products: &[Product]) {
        if self.recall(index, Place::Arriving) {
            for (twins, product) in self.slots[index].batch.iter().zip(products) {
                self.remote.count(|traffic| traffic.cooked += twins.len());
                self.executor.keep(twins, product, Outcome::Cooked);
            }
            locked(&self.places)[index] = Place::Done;
        }
    }

    /// Puts all of an action but its sources and its program in `blobs`, and gives its digest.
    fn describe(&self, jobs: &[Vec<Job>], limit: Duration, blobs: &mut Blobs) -> Digest {
        let inputs = jobs
            .iter()
            .flat_map(|jobs| &jobs[0].inputs)
            .map(|input| (input.digest.to_string(), input.digest));
        let inputs = Folder { files: inputs.collect(), ..Folder::default() };
        let root = Folder {
            files: [(JOBS.into(), blobs.add(serde_json::to_vec(jobs).expect("jobs are plain data")))].into(),
            folders: [(INPUTS.into(), inputs), (program::FOLDER.into(), self.program.folder.clone())].into(),
            is_executable: false,
        };
        let properties =
            self.remote.settings.remote_property.iter().flatten().filter_map(|text| text.split_once('='));
        let mut properties: Vec<_> = properties.map(|(name, value)| (name.trim(), value.trim())).collect();
        properties.sort_unstable();
        properties.dedup();
        let (arguments, outputs) = (self.program.arguments(), &[OUTPUTS, PRODUCTS]);
        Action { arguments, outputs, root: &root, properties: &properties, timeout: Some(limit) }.store(blobs)
    }

    /// Sends what the server lacks of an action. Sources that it has are not even read.
    fn upload(&self, batches: &[usize], description: &Blobs) -> protocol::Result<()> {
        let first = |index: usize| self.slots[index].batch[0][0];
        let inputs = |index: usize| first(index).job.inputs.iter().map(|input| input.digest);
        let _alone = locked(&self.slots[batches[0]].uploading);
        let program = &self.program.blobs;
        let all = batches.iter().flat_map(|&index| inputs(index)).chain(description.digests());
        let missing = self.server.missing(all.chain(program.digests()))?;
        if program.digests().any(|digest| missing.contains(&digest)) {
            // Whoever comes second finds it there.
            let _alone = locked(&self.uploading_program);
            self.server.upload(program)?;
        }
        let unsent =
            || batches.iter().copied().filter(|&index| inputs(index).any(|input| missing.contains(&input)));
        let _held = self.remote.memory.take(unsent().map(|index| first(index).input_size()).sum());
        let mut blobs = description.clone();
        for index in unsent() {
            let Some(contents) = self.executor.read(first(index)) else {
                // The source has changed, which is for the local run to sort out.
                batches.iter().for_each(|&index| _ = self.recall(index, Place::Returned));
                return Ok(());
            };
            inputs(index).zip(contents).for_each(|(digest, bytes)| _ = blobs.insert(digest, bytes));
        }
        self.server.write(&blobs, &missing)
    }
}

/// The side of this machine.
impl Farm<'_, '_> {
    /// Cooks all that the farm does not, and returns when every batch is done.
    fn work_here(&self, orders: &[Order], threads: usize) {
        let ordered: HashSet<_> = orders.iter().flat_map(|order| &order.batches).collect();
        let kept = (0..self.slots.len()).filter(|index| !ordered.contains(index));
        let mut next: Vec<_> =
            kept.chain(orders.iter().rev().flat_map(|order| order.batches.clone())).collect();
        while !next.is_empty() {
            self.executor.schedule(self, next);
            next = self.wait_for_work(threads);
        }
        // Stops any upload for an action that is no longer wanted.
        self.server.close(&Fault::new("the build is over"));
    }

    /// The next batches for local threads, or none once all are done.
    fn wait_for_work(&self, threads: usize) -> Vec<usize> {
        loop {
            let (mut places, now) = (locked(&self.places), Instant::now());
            let is_overdue = |place: &&mut Place| matches!(**place, Place::Away(overdue) if overdue < now);
            // The last were sent last, and so are the least likely to have started.
            for place in places.iter_mut().rev().filter(is_overdue).take(threads) {
                *place = Place::Returned;
                self.remote.warn(
                    self.address,
                    &Fault::new("an action is overdue"),
                    "idle local threads take over",
                );
            }
            let returned: Vec<_> =
                (0..places.len()).filter(|&index| places[index] == Place::Returned).collect();
            if !returned.is_empty() || places.iter().all(|place| matches!(place, Place::Here | Place::Done)) {
                return returned;
            }
            drop(places);
            std::thread::sleep(GLANCE);
        }
    }
}

impl<'p> Work for Farm<'_, 'p> {
    type Item = usize;
    type Loaded = <Executor<'p> as Work>::Loaded;

    fn size(&self, &index: &usize) -> u64 {
        self.executor.size(&self.slots[index].batch)
    }

    fn load(&self, index: usize) -> Option<(Self::Loaded, u64)> {
        let mut places = locked(&self.places);
        if !matches!(places[index], Place::Waiting | Place::Returned) {
            return None;
        }
        places[index] = Place::Here;
        drop(places);
        self.executor.load(self.slots[index].batch.clone())
    }

    fn run(&self, loaded: Self::Loaded) {
        self.executor.run(loaded);
    }
}
