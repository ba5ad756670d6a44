//! Counts how often a client's call has failed in the same way, so that a loop can be broken.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use lru::LruCache;
use regraft_base::error::{Blame, Failure};
use regraft_base::threads::lock;

use super::call::Call;

const REMEMBERED: NonZeroUsize = NonZeroUsize::new(1024).unwrap();
const REMEMBERED_FOR: Duration = Duration::from_mins(15);

#[derive(Debug)]
pub struct Retries {
    hasher: RandomState,
    failures: Mutex<LruCache<u64, Streak>>,
}

#[derive(Debug)]
struct Streak {
    cause: u64,
    times: usize,
    last: Instant,
}

impl Default for Retries {
    fn default() -> Self {
        Self { hasher: RandomState::new(), failures: Mutex::new(LruCache::new(REMEMBERED)) }
    }
}

impl Retries {
    /// How many times in a row the call has now had this failure.
    pub fn failed(&self, call: &Call, failure: &Failure) -> usize {
        // A busy server tells the agent to call again, so doing so is no loop.
        if failure.blame == Blame::Load {
            return 1;
        }
        let (key, cause) = (self.key(call), self.hasher.hash_one(&failure.cause));
        let mut failures = self.failures();
        let is_same = |it: &&Streak| it.cause == cause && it.last.elapsed() < REMEMBERED_FOR;
        let times = failures.get(&key).filter(is_same).map_or(1, |streak| streak.times + 1);
        failures.put(key, Streak { cause, times, last: Instant::now() });
        times
    }

    pub fn succeeded(&self, call: &Call) {
        let key = self.key(call);
        self.failures().pop(&key);
    }

    fn key(&self, call: &Call) -> u64 {
        self.hasher.hash_one((&call.client, call.identity()))
    }

    fn failures(&self) -> MutexGuard<'_, LruCache<u64, Streak>> {
        lock(&self.failures)
    }
}
