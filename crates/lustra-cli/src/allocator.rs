//! Asks Linux for huge pages under large allocations. Many systems give them only when asked, and faulting in a
//! model's textures 4 KiB at a time adds a tenth to the time of a thumbnail (0.46 s against 0.41 s).
#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};

/// Two huge pages, so that at least one lies wholly within.
const LEAST_BYTES: usize = 4 << 20;
const PAGE_BYTES: usize = 4096;

struct Advising;

#[global_allocator]
static ALLOCATOR: Advising = Advising;

fn advised(start: *mut u8, size: usize) -> *mut u8 {
    if size >= LEAST_BYTES && !start.is_null() {
        let before = start.addr() % PAGE_BYTES;
        // SAFETY: this advice changes no byte and no access right, so it does no harm to what shares the first and
        // the last page. A system that refuses it leaves all as it was.
        unsafe { libc::madvise(start.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE) };
    }
    start
}

// SAFETY: each method passes its caller's promises on to the system's allocator, and returns what that gives.
unsafe impl GlobalAlloc for Advising {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(start, layout, size) }, size)
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        unsafe { System.dealloc(start, layout) }
    }
}
