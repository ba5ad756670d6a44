//! The threads that parse, and the locks that threads share.

use std::num::NonZero;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{env, thread};

use crate::error::{Error, Result};

/// Parsers and tree walks recurse once for each level of nesting. Only the pages that are touched
/// take memory.
const STACK_BYTES: usize = 512 << 20;

pub const COUNT_VARIABLE: &str = "RAYON_NUM_THREADS";

/// How many threads parse. It is remembered, since a sandbox hides a container's share of the cores.
pub fn count() -> usize {
    static COUNT: OnceLock<usize> = OnceLock::new();
    *COUNT.get_or_init(|| {
        let chosen = env::var(COUNT_VARIABLE).ok().and_then(|text| text.parse().ok());
        chosen.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get)
    })
}

pub fn parser_pool() -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count()).stack_size(STACK_BYTES).build();
    pool.map_err(|error| Error::Threads(error.to_string()))
}

/// For data that stays whole if a thread panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
