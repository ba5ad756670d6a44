//! Limits the rate of tool calls.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use regraft_base::threads::lock;

/// This much of the allowance can be spent at once.
const BURST: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct Throttle {
    /// What one call costs.
    interval: Duration,
    /// When the calls so far will have been paid for.
    paid_until: Mutex<Instant>,
}

impl Throttle {
    pub fn new(per_second: u32) -> Self {
        Self {
            interval: Duration::from_secs(1) / per_second,
            paid_until: Mutex::new(Instant::now()),
        }
    }

    pub fn admits(&self, now: Instant) -> bool {
        let mut paid_until = lock(&self.paid_until);
        let next = paid_until.max(now) + self.interval;
        let admits = next <= now + BURST;
        if admits {
            *paid_until = next;
        }
        admits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn admits_a_burst_and_then_the_rate() {
        let (throttle, start) = (Throttle::new(2), Instant::now());
        let admitted_after = |seconds| {
            let times = [start + Duration::from_secs(seconds); 100];
            times.into_iter().filter(|now| throttle.admits(*now)).count()
        };
        assert_eq!([0, 0, 1, 4, 1000].map(admitted_after), [20, 0, 2, 6, 20]);
    }
}
