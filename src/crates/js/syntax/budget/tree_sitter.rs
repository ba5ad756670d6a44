//! tree-sitter's parser, on a budget.

use std::cell::Cell;
use std::ffi::c_void;
use std::ops::ControlFlow;
use std::process;
use std::sync::Once;

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc, mi_zalloc};
use tree_sitter::{Allocator, Language, ParseOptions, ParseState, Parser, Tree};

use super::memory::{self, Allowance};
use super::{Budget, Overspent};
use crate::syntax::SyntaxError;

/// The lexer gets the text in pieces, and what it asks for shows when it goes back.
const PIECE_BYTES: usize = 256;
/// Minified code takes about 70, and code that the grammar stumbles over twice that.
const MAX_ALLOCATED_PER_BYTE: usize = 1024;

/// It fails only past the budget. Syntax errors are in the tree.
pub fn parse(text: &str, language: &Language) -> Result<Tree, SyntaxError> {
    count_allocations();
    // A parser that was used before would allocate less, and the answer would depend on that.
    let mut parser = Parser::new();
    parser.set_language(language).expect("the grammars fit this tree-sitter");

    let (allowance, overspent) = (Allowance::new(text, MAX_ALLOCATED_PER_BYTE), Cell::new(None));
    let (mut budget, mut last_offset) = (Budget::FULL, 0);
    let mut read = |offset, _| {
        overspent.set(overspent.get().or(budget.go_back(last_offset, offset).err()));
        last_offset = offset;
        let rest = text.as_bytes().get(offset..).unwrap_or_default();
        &rest[..rest.len().min(PIECE_BYTES)]
    };
    let mut check = |state: &ParseState| {
        if allowance.is_spent() {
            overspent.set(Some(Overspent(state.current_byte_offset())));
        }
        if overspent.get().is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut check);
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    tree.ok_or_else(|| overspent.get().expect("nothing else breaks a parse off").in_text(text))
}

/// This also gives tree-sitter mimalloc, with which it parses faster.
fn count_allocations() {
    fn counted(block: *mut c_void, bytes: usize) -> *mut c_void {
        memory::count(bytes);
        if block.is_null() && bytes > 0 {
            process::abort();
        }
        block
    }
    unsafe extern "C" fn malloc(bytes: usize) -> *mut c_void {
        counted(unsafe { mi_malloc(bytes) }, bytes)
    }
    unsafe extern "C" fn calloc(items: usize, bytes: usize) -> *mut c_void {
        let bytes = items.saturating_mul(bytes);
        counted(unsafe { mi_zalloc(bytes) }, bytes)
    }
    unsafe extern "C" fn realloc(block: *mut c_void, bytes: usize) -> *mut c_void {
        counted(unsafe { mi_realloc(block, bytes) }, bytes)
    }
    static ONCE: Once = Once::new();
    // SAFETY: these keep the contracts of libc's functions, and never return null. Whatever else
    // allocates in tree-sitter needs a tree and so comes after this, so `mi_free` gets no block of libc's.
    ONCE.call_once(|| unsafe {
        tree_sitter::set_allocator(Some(Allocator { malloc, calloc, realloc, free: mi_free }));
    });
}
