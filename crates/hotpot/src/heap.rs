//! Tuning the C library's heap, which Rust and the C++ libraries share.

/// Asks for the next few dozen MiB of the heap to come in huge pages, and to be reused once freed.
///
/// A job that takes ten milliseconds otherwise spends a fifth of them on page faults. It has most
/// effect before any thread starts, and is not for long jobs, whose threads would share one arena.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn tune_for_short_job() {
    const RESERVE: usize = 64 << 20;
    // SAFETY: the options and the advice change where memory comes from, never what it holds, and a
    // refusal is harmless. The block is only used for its address, and is freed once.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, RESERVE as i32 / 2);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_TOP_PAD, RESERVE as i32);
        // More than the heap has spare, so that it grows by the padding.
        let block = std::hint::black_box(libc::malloc(1 << 20));
        libc::madvise(
            block.map_addr(|address| address.next_multiple_of(1 << 16)),
            RESERVE,
            libc::MADV_HUGEPAGE,
        );
        libc::free(block);
    }
}

/// Other systems' heaps are left as they are.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn tune_for_short_job() {}
