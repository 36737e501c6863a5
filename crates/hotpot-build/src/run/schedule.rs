//! Running work on the thread pool within a memory limit.
//!
//! No thread ever waits here. One that may not start more work returns to the pool, where it helps with
//! the stripes of the jobs that are running.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::sync::Mutex;

use crate::locked;

/// Work in two stages, as what the second needs is known only from the bytes that the first reads.
pub trait Work: Sync {
    type Item: Send;
    type Loaded: Send;

    /// The bytes that an item holds from the start of `load` to the end of `run`.
    fn size(&self, item: &Self::Item) -> u64;
    /// Gives what is left to do, if anything, and the further bytes that it needs.
    fn load(&self, item: Self::Item) -> Option<(Self::Loaded, u64)>;
    fn run(&self, loaded: Self::Loaded);
}

/// Does `items` in order, as many at once as there are threads and as fit in `limit`, but at least one.
pub fn run<W: Work>(work: &W, items: Vec<W::Item>, limit: u64) {
    let idle = rayon::current_num_threads();
    let state =
        State { queue: items.into_iter().peekable(), loaded: VecDeque::new(), used: 0, running: 0, idle };
    let scheduler = Scheduler { work, limit, state: Mutex::new(state) };
    rayon::scope(|scope| scheduler.start_more(scope, &mut locked(&scheduler.state)));
}

struct Scheduler<'a, W: Work> {
    work: &'a W,
    limit: u64,
    state: Mutex<State<W>>,
}

struct State<W: Work> {
    queue: Peekable<std::vec::IntoIter<W::Item>>,
    /// Each with the bytes that it holds and the further bytes that it needs.
    loaded: VecDeque<(W::Loaded, u64, u64)>,
    used: u64,
    running: usize,
    idle: usize,
}

impl<W: Work> Scheduler<'_, W> {
    /// Starts whatever fits.
    fn start_more<'s>(&'s self, scope: &rayon::Scope<'s>, state: &mut State<W>) {
        while state.idle > 0 {
            let room = self.limit.saturating_sub(state.used);
            if let Some((loaded, held, need)) =
                state.loaded.pop_front_if(|next| state.running == 0 || next.2 <= room)
            {
                (state.used, state.running) = (state.used + need, state.running + 1);
                scope.spawn(move |scope| {
                    self.work.run(loaded);
                    let state = &mut *locked(&self.state);
                    (state.used, state.running) = (state.used - held - need, state.running - 1);
                    state.idle += 1;
                    self.start_more(scope, state);
                });
            } else if state.loaded.is_empty()
                && let Some(item) =
                    state.queue.next_if(|item| state.used == 0 || self.work.size(item) <= room)
            {
                let held = self.work.size(&item);
                state.used += held;
                scope.spawn(move |scope| {
                    let loaded = self.work.load(item);
                    let state = &mut *locked(&self.state);
                    match loaded {
                        // Capped so that sums cannot overflow, whatever a file's header claims.
                        Some((loaded, need)) => state.loaded.push_back((loaded, held, need.min(1 << 48))),
                        None => state.used -= held,
                    }
                    state.idle += 1;
                    self.start_more(scope, state);
                });
            } else {
                break;
            }
            state.idle -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Items are their memory needs. Records what was running whenever one started.
    #[derive(Default)]
    struct Recorder {
        running: Mutex<Vec<u64>>,
        seen: Mutex<Vec<Vec<u64>>>,
    }

    impl Work for Recorder {
        type Item = u64;
        type Loaded = u64;

        fn size(&self, _: &u64) -> u64 {
            1
        }

        fn load(&self, need: u64) -> Option<(u64, u64)> {
            Some((need, need))
        }

        fn run(&self, need: u64) {
            let mut running = locked(&self.running);
            running.push(need);
            locked(&self.seen).push(running.clone());
            drop(running);
            std::thread::sleep(std::time::Duration::from_micros(200));
            locked(&self.running).retain(|&other| other != need);
        }
    }

    #[test]
    fn everything_runs_and_only_a_lone_job_passes_the_limit() {
        let recorder = Recorder::default();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        pool.install(|| run(&recorder, (1..=150).map(|index| index * 37 % 151).collect(), 100));
        let seen = recorder.seen.into_inner().unwrap();
        assert_eq!(seen.len(), 150);
        assert!(seen.iter().all(|running| running.len() == 1 || running.iter().sum::<u64>() <= 100));
    }
}
