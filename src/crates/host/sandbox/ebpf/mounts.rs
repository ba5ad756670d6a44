//! The mounts of this process, and folders as the kernel numbers them. On btrfs and overlays,
//! `stat` gives other numbers.

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

const MINOR_BITS: u32 = 20;

#[derive(Debug, PartialEq, Eq)]
pub struct Mount {
    id: u64,
    device: u64,
    pub point: PathBuf,
    pub file_system: String,
}

pub fn all() -> Vec<Mount> {
    let table = fs::read("/proc/self/mountinfo").unwrap_or_default();
    table.split(|byte| *byte == b'\n').filter_map(parse).collect()
}

/// Its inode and its device.
pub fn identity(path: &Path, mounts: &[Mount]) -> Option<[u64; 2]> {
    let handle = File::options().read(true).custom_flags(libc::O_PATH).open(path).ok()?;
    let facts = fs::read_to_string(format!("/proc/self/fdinfo/{}", handle.as_raw_fd())).ok()?;
    let number = |name| facts.lines().find_map(|it| it.strip_prefix(name)?.trim().parse().ok());
    let mount = mounts.iter().find(|mount| Some(mount.id) == number("mnt_id:"))?;
    Some([number("ino:")?, mount.device])
}

/// `ID PARENT MAJOR:MINOR ROOT POINT OPTIONS... - TYPE ...`
fn parse(line: &[u8]) -> Option<Mount> {
    let fields: Vec<_> = line.split(|byte| *byte == b' ').collect();
    let text = |index: usize| str::from_utf8(fields.get(index)?).ok();
    let (major, minor) = text(2)?.split_once(':')?;
    Some(Mount {
        id: text(0)?.parse().ok()?,
        device: major.parse::<u64>().ok()? << MINOR_BITS | minor.parse::<u64>().ok()?,
        point: unescape(fields.get(4)?)?,
        file_system: text(fields.iter().position(|field| field == b"-")? + 1)?.to_owned(),
    })
}

/// White space and backslashes are written as three octal digits.
fn unescape(field: &[u8]) -> Option<PathBuf> {
    let mut parts = field.split(|byte| *byte == b'\\');
    let mut bytes = parts.next()?.to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(3)?;
        bytes.push(u8::from_str_radix(str::from_utf8(digits).ok()?, 8).ok()?);
        bytes.extend(rest);
    }
    Some(OsString::from_vec(bytes).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_mount_with_a_space_in_its_path() {
        let mount = parse(br"36 35 8:1 / /my\040app rw shared:1 - ext4 /dev/sda1 rw");
        let (point, file_system) = ("/my app".into(), "ext4".into());
        assert_eq!(mount, Some(Mount { id: 36, device: 0x80_0001, point, file_system }));
    }
}
