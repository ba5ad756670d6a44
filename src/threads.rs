//! The threads that parse, and the locks that threads share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};

/// Parsers and tree walks recurse once for each level of nesting. Only the pages that are touched
/// take memory.
const STACK_BYTES: usize = 512 << 20;

pub fn parser_pool() -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    pool.map_err(|error| Error::Threads(error.to_string()))
}

/// For data that stays whole if a thread panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
