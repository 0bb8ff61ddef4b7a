//! The system allocator, with a gauge that is off while anything is timed.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

use anyhow::Result;

static COUNTING: AtomicBool = AtomicBool::new(false);
static BYTES: AtomicIsize = AtomicIsize::new(0);
static PEAK_BYTES: AtomicIsize = AtomicIsize::new(0);

#[global_allocator]
static ALLOCATOR: Gauged = Gauged;

/// The most that the heap grew by, on all threads, while `work` ran.
pub fn peak_bytes(work: impl FnOnce() -> Result<()>) -> Result<u64> {
    BYTES.store(0, Relaxed);
    PEAK_BYTES.store(0, Relaxed);
    COUNTING.store(true, Relaxed);
    let result = work();
    COUNTING.store(false, Relaxed);
    result.map(|()| PEAK_BYTES.load(Relaxed) as u64)
}

fn resized(old_bytes: usize, new_bytes: usize) {
    if COUNTING.load(Relaxed) {
        let growth = new_bytes as isize - old_bytes as isize;
        PEAK_BYTES.fetch_max(BYTES.fetch_add(growth, Relaxed) + growth, Relaxed);
    }
}

struct Gauged;

// SAFETY: each call goes on to `System` unchanged, under the contract that its own caller upholds.
unsafe impl GlobalAlloc for Gauged {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        resized(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        resized(0, layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        resized(layout.size(), new_size);
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        resized(layout.size(), 0);
        unsafe { System.dealloc(block, layout) }
    }
}
