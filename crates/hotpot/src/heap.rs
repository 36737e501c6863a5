//! Tuning the C library's heap, which Rust and the C++ libraries share. Other systems' are left as they are.
//!
//! A job that takes ten milliseconds otherwise spends a fifth of them on page faults.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub use glibc::{tune_for_build, tune_for_cooking, tune_for_short_job};

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub use self::{leave as tune_for_build, leave as tune_for_cooking, leave as tune_for_short_job};

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn leave() {}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
mod glibc {
    const RESERVE: usize = 64 << 20;

    /// Asks for the next few dozen MiB of the heap to come in huge pages, and to be reused once freed.
    ///
    /// It has most effect before any thread starts, and is not for long jobs, whose threads would share
    /// one arena.
    pub fn tune_for_short_job() {
        set(libc::M_ARENA_MAX, 1);
        set(libc::M_MMAP_THRESHOLD, RESERVE / 2);
        set(libc::M_TRIM_THRESHOLD, i32::MAX as usize);
        set(libc::M_TOP_PAD, RESERVE);
        use_huge_pages(RESERVE);
    }

    /// Has each thread's arena start with room to grow, where it would make a system call for every page.
    pub fn tune_for_build() {
        set(libc::M_TOP_PAD, RESERVE / 2);
    }

    /// After [`tune_for_build`], gives huge pages to the arena of each thread of the pool, and has threads
    /// that start later share those arenas. It costs up to 2 MiB a thread.
    pub fn tune_for_cooking() {
        static DONE: std::sync::Once = std::sync::Once::new();
        DONE.call_once(|| {
            set(libc::M_ARENA_MAX, rayon::current_num_threads() + 1);
            set(libc::M_MMAP_THRESHOLD, RESERVE / 4);
            use_huge_pages(RESERVE / 2);
            rayon::spawn_broadcast(|_| use_huge_pages(RESERVE / 2));
        });
    }

    fn set(option: libc::c_int, value: usize) {
        // SAFETY: the options change where memory comes from, never what it holds.
        unsafe { libc::mallopt(option, value as libc::c_int) };
    }

    /// Advises huge pages for the next `bytes` of this thread's arena.
    fn use_huge_pages(bytes: usize) {
        const HUGE_PAGE: usize = 2 << 20;
        // More than the arena has spare, so that it comes from its end.
        const PROBE: usize = 256 << 10;
        // SAFETY: the advice never changes what memory holds, and a refusal is harmless. The block is only
        // used for its address, and is never freed.
        unsafe {
            let block = libc::malloc(PROBE);
            // A huge page must be aligned and untouched, so the block is stretched to take up what lies before.
            let boundary = block.map_addr(|address| (address + PROBE + 64).next_multiple_of(HUGE_PAGE));
            libc::madvise(boundary, bytes, libc::MADV_HUGEPAGE);
            std::hint::black_box(libc::realloc(block, boundary.addr() - block.addr()));
        }
    }
}
