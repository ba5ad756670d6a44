//! mimalloc, since parsing is bound by allocation.
//!
//! The `mimalloc` crate asks for every block by its alignment. Unless the size is a power of two,
//! that can take a slow path and a larger block.

use std::alloc::{GlobalAlloc, Layout};

use libmimalloc_sys::{
    mi_free, mi_malloc, mi_malloc_aligned, mi_realloc, mi_realloc_aligned, mi_zalloc,
    mi_zalloc_aligned,
};

/// The sizes of mimalloc's blocks are whole words, so each has this alignment without asking.
const WORD: usize = size_of::<usize>();

pub struct Mimalloc;

// SAFETY: each block has the size and the alignment of its layout, and goes back to mimalloc.
unsafe impl GlobalAlloc for Mimalloc {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match layout.align() {
            ..=WORD => unsafe { mi_malloc(layout.size()).cast() },
            alignment => unsafe { mi_malloc_aligned(layout.size(), alignment).cast() },
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        match layout.align() {
            ..=WORD => unsafe { mi_zalloc(layout.size()).cast() },
            alignment => unsafe { mi_zalloc_aligned(layout.size(), alignment).cast() },
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        match layout.align() {
            ..=WORD => unsafe { mi_realloc(block.cast(), bytes).cast() },
            alignment => unsafe { mi_realloc_aligned(block.cast(), bytes, alignment).cast() },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        unsafe { mi_free(block.cast()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_has_the_alignment_and_the_bytes_that_are_asked_for() {
        for alignment in [1, 2, 4, 8, 16, 64, 4096] {
            for size in (1..200).chain([1000, 70_000]) {
                let layout = |size| Layout::from_size_align(size, alignment).unwrap();
                unsafe {
                    let block = Mimalloc.alloc(layout(size));
                    assert_eq!(block.addr() % alignment, 0, "{size}");
                    block.write_bytes(7, size);
                    let grown = Mimalloc.realloc(block, layout(size), size * 3);
                    assert_eq!(grown.addr() % alignment, 0, "{size}");
                    assert_eq!(std::slice::from_raw_parts(grown, size), vec![7; size]);
                    Mimalloc.dealloc(grown, layout(size * 3));

                    let zeroed = Mimalloc.alloc_zeroed(layout(size));
                    assert_eq!(zeroed.addr() % alignment, 0, "{size}");
                    assert_eq!(std::slice::from_raw_parts(zeroed, size), vec![0; size]);
                    Mimalloc.dealloc(zeroed, layout(size));
                }
            }
        }
    }
}
