//! Runs contestants in turn, and keeps each one's best time and its count of allocations.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // There is one thread, and an atomic add would slow the peers.
        ALLOCATIONS.store(ALLOCATIONS.load(Relaxed) + 1, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// A name, and a job that returns a sum of what it read.
pub type Contestant<'a> = (&'static str, &'a dyn Fn() -> u64);

#[derive(Clone, Copy)]
pub struct Score {
    pub name: &'static str,
    pub seconds: f64,
    /// Those made in Rust.
    pub allocations: usize,
    pub sum: u64,
}

pub fn race<const N: usize>(rounds: usize, contestants: [Contestant; N]) -> [Score; N] {
    let mut scores = contestants.map(|(name, _)| Score { name, seconds: f64::MAX, allocations: 0, sum: 0 });
    for _ in 0..rounds {
        for ((_, job), score) in contestants.iter().zip(&mut scores) {
            let (before, started) = (ALLOCATIONS.load(Relaxed), Instant::now());
            score.sum = job();
            score.seconds = score.seconds.min(started.elapsed().as_secs_f64());
            score.allocations = ALLOCATIONS.load(Relaxed) - before;
        }
    }
    scores
}

pub fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}
