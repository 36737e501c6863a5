//! Huge pages for large blocks of memory, where the kernel gives them only on request.
//!
//! Images and meshes are filled once and read once, so faults on small pages take up to a third of a job.

#![cfg(all(target_os = "linux", target_env = "gnu"))]
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

const HUGE_PAGE: usize = 2 << 20;

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= 2 * HUGE_PAGE && !block.is_null() {
        // The whole of the mapping, since the C library can only grow one that the kernel has not split.
        let start = block.map_addr(|address| address & !4095);
        // SAFETY: the advice changes where memory comes from, never what it holds, and a refusal is harmless.
        unsafe { libc::madvise(start.cast(), block.addr() - start.addr() + size, libc::MADV_HUGEPAGE) };
    }
    block
}

// SAFETY: each method passes its arguments to `System`, and returns its result.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
