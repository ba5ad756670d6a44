//! What `stat` says of a file, as evidence that its bytes are the same as before.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

use crate::os;

/// Several ticks of a kernel's coarsest clock.
const FINE_TICK: Duration = Duration::from_millis(100);
/// For file systems that keep whole seconds, or even ones.
const COARSE_TICK: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    device: u64,
    inode: u64,
    size: u64,
    is_executable: bool,
    modified: Duration,
    changed: Duration,
}

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        Self {
            device: os::device(file),
            inode: os::inode(file),
            size: file.len(),
            is_executable: os::is_executable(file),
            modified: os::modified(file),
            changed: os::changed(file),
        }
    }

    pub fn inode(&self) -> u64 {
        self.inode
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn is_executable(&self) -> bool {
        self.is_executable
    }

    /// Whether any write after `now` has to change the stamp. One that falls in the same tick of
    /// the file system's clock as the last does not.
    pub fn has_settled(&self, now: SystemTime) -> bool {
        let tick = if self.changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        let since_epoch = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        self.changed < since_epoch.saturating_sub(tick)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_settles_once_its_tick_has_passed() {
        let settled = |changed_ms, now_ms| {
            let changed = Duration::from_millis(changed_ms);
            let stamp = Stamp {
                device: 0,
                inode: 0,
                size: 0,
                is_executable: false,
                modified: changed,
                changed,
            };
            stamp.has_settled(SystemTime::UNIX_EPOCH + Duration::from_millis(now_ms))
        };
        assert!(!settled(10_001, 10_004) && settled(10_001, 10_200));
        assert!(!settled(10_000, 11_999) && settled(10_000, 14_000), "whole seconds");
        assert!(!settled(20_001, 10_000), "a change in the future");
    }
}
