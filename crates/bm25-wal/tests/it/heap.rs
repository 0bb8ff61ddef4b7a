//! An allocator that measures each thread's heap, and refuses a runaway request.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static HELD_BYTES: Cell<isize> = const { Cell::new(0) };
    static CAP_BYTES: Cell<isize> = const { Cell::new(isize::MAX) };
}

struct Capped;

#[global_allocator]
static ALLOCATOR: Capped = Capped;

// SAFETY: each call goes to the system allocator unchanged, or fails with null.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let held_bytes = HELD_BYTES.get().saturating_add(layout.size() as isize);
        if held_bytes > CAP_BYTES.get() && !std::thread::panicking() {
            return std::ptr::null_mut();
        }
        HELD_BYTES.set(held_bytes);
        // SAFETY: the caller upholds this method's contract, which is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD_BYTES.set(HELD_BYTES.get() - layout.size() as isize);
        // SAFETY: the pointer came from `System.alloc` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Runs `work` with at most this much more heap on this thread. Past that, allocation fails.
pub(crate) fn capped<T>(cap_bytes: isize, work: impl FnOnce() -> T) -> T {
    CAP_BYTES.set(HELD_BYTES.get() + cap_bytes);
    let result = work();
    CAP_BYTES.set(isize::MAX);
    result
}

#[test]
fn the_cap_bites() {
    assert!(capped(1 << 20, || Vec::<u8>::new().try_reserve(2 << 20)).is_err());
    assert!(Vec::<u8>::new().try_reserve(2 << 20).is_ok());
}
