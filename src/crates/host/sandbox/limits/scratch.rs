//! Measures the room that a command's files take.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::fstatvfs;
use rustix::process::Pid;

use super::processes;

/// About what the kernel needs for a file, even an empty one.
const BYTES_PER_FILE: u64 = 1 << 10;
const PAGE_BYTES: u64 = 4 << 10;

/// Only what is added after [`Scratch::new`] counts.
pub struct Scratch {
    /// File systems of the command's own. Held open, they can be measured after its end.
    mounts: Vec<File>,
    /// A folder of the machine's that it writes to.
    folder: Option<PathBuf>,
    /// For a command that can write anywhere: the files elsewhere that it was seen to write.
    strays: Option<BTreeSet<PathBuf>>,
    at_start: u64,
    start: SystemTime,
}

impl Scratch {
    pub(in crate::sandbox) fn new(mounts: Vec<File>, folder: Option<PathBuf>) -> Self {
        let mut this = Self { mounts, folder, strays: None, at_start: 0, start: now_by_files() };
        this.at_start = this.in_own_places();
        this
    }

    /// For a command that is given `folder`, but that nothing keeps there.
    pub fn unconfined(folder: PathBuf) -> Self {
        Self { strays: Some(BTreeSet::new()), ..Self::new(Vec::new(), Some(folder)) }
    }

    pub(super) fn used_by(&mut self, root: Pid) -> u64 {
        let elsewhere = self.elsewhere(root);
        self.in_own_places().saturating_sub(self.at_start) + elsewhere
    }

    fn in_own_places(&self) -> u64 {
        let used = self.mounts.iter().flat_map(fstatvfs).map(|it| {
            (it.f_blocks - it.f_bfree) * it.f_frsize + (it.f_files - it.f_ffree) * BYTES_PER_FILE
        });
        used.chain(self.folder.as_deref().map(size_of_folder)).sum()
    }

    /// The strays, and open files with no name: deleted ones, and those of `memfd_create`.
    fn elsewhere(&mut self, root: Pid) -> u64 {
        let mounts: Vec<_> =
            self.mounts.iter().flat_map(File::metadata).map(|it| it.dev()).collect();
        let mut nameless = BTreeMap::new();
        for descriptor in processes::below(root).flat_map(|process| descriptors(&process.threads)) {
            let Ok(file) = descriptor.metadata() else { continue };
            let is_old = file.created().is_ok_and(|created| created < self.start);
            if !file.is_file() || is_old || mounts.contains(&file.dev()) {
                continue;
            }
            if file.nlink() == 0 {
                nameless.insert((file.dev(), file.ino()), size_of(&file));
            } else if let (Some(strays), Some(folder)) = (&mut self.strays, &self.folder)
                && is_open_for_writing(&descriptor)
            {
                strays.extend(descriptor.read_link().ok().filter(|it| !it.starts_with(folder)));
            }
        }
        let strays = self.strays.iter().flatten().flat_map(fs::metadata);
        strays.map(|file| size_of(&file)).chain(nameless.into_values()).sum()
    }
}

/// With all that is below it, and as much as that would take in memory.
pub fn size_of_folder(top: &Path) -> u64 {
    let (mut folders, mut total) = (vec![top.to_owned()], 0);
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            total += size_of(&metadata);
            if metadata.is_dir() {
                folders.push(entry.path());
            }
        }
    }
    total
}

fn size_of(file: &Metadata) -> u64 {
    (file.blocks() * 512).next_multiple_of(PAGE_BYTES) + BYTES_PER_FILE
}

/// The links in `/proc/PID/fd`. Threads share them, but one that has ended shows none.
fn descriptors(threads: &[PathBuf]) -> Vec<PathBuf> {
    let list = |thread: &PathBuf| -> io::Result<Vec<_>> {
        Ok(thread.join("fd").read_dir()?.flatten().map(|entry| entry.path()).collect())
    };
    threads.iter().flat_map(list).find(|links| !links.is_empty()).unwrap_or_default()
}

/// The link's own mode says how the file was opened.
fn is_open_for_writing(descriptor: &Path) -> bool {
    descriptor.symlink_metadata().is_ok_and(|link| link.mode() & 0o200 != 0)
}

/// Files get their times from a clock that lags by up to a tick.
fn now_by_files() -> SystemTime {
    SystemTime::now() - std::time::Duration::from_millis(20)
}
