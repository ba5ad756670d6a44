//! What `stat` says of a file, as evidence that its bytes are the same as before.

use std::time::{Duration, SystemTime};

use rustix::fs::Stat;

/// Several ticks of a kernel's coarsest clock.
const FINE_TICK: Duration = Duration::from_millis(100);
/// For file systems that keep whole seconds, or even ones.
const COARSE_TICK: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    device: i128,
    inode: u64,
    size: i128,
    mode: u32,
    modified: i128,
    /// Unlike `modified`, no program can set it.
    changed: i128,
}

const NANOSECONDS: i128 = 1_000_000_000;

impl Stamp {
    // The widths of these fields differ between platforms.
    #[allow(clippy::useless_conversion)]
    pub fn of(stat: &Stat) -> Self {
        Self {
            device: stat.st_dev.into(),
            inode: stat.st_ino.into(),
            size: stat.st_size.into(),
            mode: stat.st_mode.into(),
            modified: i128::from(stat.st_mtime) * NANOSECONDS + i128::from(stat.st_mtime_nsec),
            changed: i128::from(stat.st_ctime) * NANOSECONDS + i128::from(stat.st_ctime_nsec),
        }
    }

    pub fn inode(&self) -> u64 {
        self.inode
    }

    pub fn size(&self) -> u64 {
        self.size as u64
    }

    pub fn is_executable(&self) -> bool {
        self.mode & 0o100 != 0
    }

    /// Whether any write after `now` has to change the stamp. One that falls in the same tick of
    /// the file system's clock as the last does not.
    pub fn has_settled(&self, now: SystemTime) -> bool {
        let tick = if self.changed % NANOSECONDS == 0 { COARSE_TICK } else { FINE_TICK };
        let since_epoch = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        self.changed < since_epoch.saturating_sub(tick).as_nanos() as i128
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_settles_once_its_tick_has_passed() {
        let settled = |changed_ms: i128, now_ms| {
            let changed = changed_ms * 1_000_000;
            let stamp = Stamp { device: 0, inode: 0, size: 0, mode: 0, modified: 0, changed };
            stamp.has_settled(SystemTime::UNIX_EPOCH + Duration::from_millis(now_ms))
        };
        assert!(!settled(10_001, 10_004) && settled(10_001, 10_200));
        assert!(!settled(10_000, 11_999) && settled(10_000, 14_000), "whole seconds");
        assert!(!settled(20_001, 10_000), "a change in the future");
    }
}
