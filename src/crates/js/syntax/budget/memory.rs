//! Counts the bytes that each thread allocates, which shows work that reads no text: swc copies
//! trees and piles up errors, and tree-sitter moves its stack around to recover from one.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

use regraft_base::allocator::Mimalloc;

/// What any parse may allocate, however short its text is.
const FREE_BYTES: usize = 64 << 20;

thread_local! {
    /// What is freed again still counts.
    static ALLOCATED: Cell<Allocated> = const { Cell::new(Allocated { bytes: 0, blocks: 0 }) };
}

#[derive(Clone, Copy, Debug)]
pub struct Allocated {
    pub bytes: usize,
    pub blocks: usize,
}

/// By this thread, since it started.
pub fn allocated() -> Allocated {
    ALLOCATED.get()
}

#[inline(always)]
pub fn count(bytes: usize) {
    let so_far = ALLOCATED.get();
    let (bytes, blocks) = (so_far.bytes.wrapping_add(bytes), so_far.blocks.wrapping_add(1));
    ALLOCATED.set(Allocated { bytes, blocks });
}

/// How much this thread may allocate while it parses one text.
#[derive(Clone, Copy)]
pub struct Allowance {
    start: usize,
    bytes: usize,
}

impl Allowance {
    pub fn new(text: &str, bytes_per_byte: usize) -> Self {
        let bytes = text.len().saturating_mul(bytes_per_byte).saturating_add(FREE_BYTES);
        Self { start: allocated().bytes, bytes }
    }

    #[inline(always)]
    pub fn is_spent(self) -> bool {
        allocated().bytes.wrapping_sub(self.start) > self.bytes
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call is passed on as it is, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size());
        unsafe { Mimalloc.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size());
        unsafe { Mimalloc.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        count(bytes.saturating_sub(layout.size()));
        unsafe { Mimalloc.realloc(block, layout, bytes) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { Mimalloc.dealloc(block, layout) }
    }
}
