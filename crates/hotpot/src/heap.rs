//! Tuning the C library's heap, which Rust and the C++ libraries share.

/// Asks for the next few dozen MiB of the heap to come in huge pages, and to be reused once freed.
///
/// A job that takes ten milliseconds otherwise spends a fifth of them on page faults. It has most
/// effect before any thread starts, and is not for long jobs, whose threads would share one arena.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn tune_for_short_job() {
    const RESERVE: usize = 64 << 20;
    const HUGE_PAGE: usize = 2 << 20;
    // More than the heap has spare, so that it grows by the padding.
    const PROBE: usize = 256 << 10;
    // SAFETY: the options and the advice change where memory comes from, never what it holds, and a
    // refusal is harmless. The block is only used for its address, and is never freed.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, RESERVE as i32 / 2);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_TOP_PAD, RESERVE as i32);
        let block = libc::malloc(PROBE);
        // A huge page must be aligned and untouched, so the block is stretched to take up what lies before.
        let boundary = block.map_addr(|address| (address + PROBE + 64).next_multiple_of(HUGE_PAGE));
        libc::madvise(boundary, RESERVE, libc::MADV_HUGEPAGE);
        std::hint::black_box(libc::realloc(block, boundary.addr() - block.addr()));
    }
}

/// Other systems' heaps are left as they are.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn tune_for_short_job() {}
