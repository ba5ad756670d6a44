//! The threads that parse, and the locks that threads share.

use std::num::NonZero;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{env, thread};

use rayon::prelude::*;

use crate::error::{ProcessError, Result};
use crate::{memory, os};

/// Parsers and tree walks recurse once for each level of nesting. Only the pages that are touched
/// take memory.
const STACK_BYTES: usize = 512 << 20;

/// A file of more bytes is worth starting on early.
pub const LARGE_BYTES: usize = 64 << 10;

pub const COUNT_VARIABLE: &str = "RAYON_NUM_THREADS";

/// How many threads parse. It is remembered, since a sandbox hides a container's share of the cores.
pub fn count() -> usize {
    static COUNT: OnceLock<usize> = OnceLock::new();
    *COUNT.get_or_init(|| {
        let chosen = env::var(COUNT_VARIABLE).ok().and_then(|text| text.parse().ok());
        chosen.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get)
    })
}

/// Every process that parses calls this once it is confined, so a parent's limit starts here too.
pub fn parser_pool() -> Result<rayon::ThreadPool> {
    memory::keep_within_limit().map_err(|error| ProcessError::Threads(error.to_string()))?;
    // Under a limit on address space, there may be no room for a stack for each core.
    let limit =
        os::address_space_limit().map_or(usize::MAX, |bytes| bytes as usize / 3 / STACK_BYTES);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count().min(limit.max(1)));
    Ok(pool
        .stack_size(STACK_BYTES)
        .build()
        .map_err(|error| ProcessError::Threads(error.to_string()))?)
}

/// Maps in parallel and keeps the order. Taken up last, a large item would keep one thread busy
/// while the others wait, so those start first.
pub fn map_large_first<T: Sync, U: Send>(
    items: &[T],
    is_large: impl Fn(&T) -> bool + Sync,
    map: impl Fn(&T) -> U + Sync,
) -> Vec<U> {
    let large: Vec<_> =
        (0..items.len()).into_par_iter().filter(|it| is_large(&items[*it])).collect();
    let mut results: Vec<Option<U>> = items.iter().map(|_| None).collect();
    let (of_large, ()): (Vec<_>, _) = rayon::join(
        || large.iter().par_bridge().map(|index| (*index, map(&items[*index]))).collect(),
        || {
            let all = results.par_iter_mut().enumerate().with_max_len(16);
            let small = all.filter(|(index, _)| large.binary_search(index).is_err());
            small.for_each(|(index, result)| *result = Some(map(&items[index])));
        },
    );
    of_large.into_iter().for_each(|(index, result)| results[index] = Some(result));
    results.into_iter().map(|it| it.expect("each item is large or small")).collect()
}

/// For data that stays whole if a thread panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
