//! Lets a caller lend its threads.

/// One of some jobs, by its number.
pub type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// Calls a job once with each number under a count, in any order and on any threads, and returns when all
/// are done. How it does so never changes the bytes.
#[derive(Clone, Copy)]
pub struct Pool<'a>(pub &'a dyn Fn(usize, Job<'_>));

impl Pool<'_> {
    /// Runs everything on the caller's thread.
    pub const NONE: Self = Self(&|count, job| (0..count).for_each(job));

    #[cfg(feature = "basis")]
    pub(super) fn map<'i, T: Sync, U: Send + Sync>(
        self,
        items: &'i [T],
        job: impl Fn(&'i T) -> U + Sync,
    ) -> Vec<U> {
        let results: Vec<_> = items.iter().map(|_| std::sync::OnceLock::new()).collect();
        self.0(items.len(), &|number| _ = results[number].get_or_init(|| job(&items[number])));
        results.into_iter().map(|result| result.into_inner().expect("a pool runs every job")).collect()
    }
}
