//! Lists and reads the inbox, where anything at all may lie.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use regraft_base::os::{self, OpenOptionsExt};
use regraft_base::patch::{Patch, PatchId};

use super::record::Review;
use super::validate::{Code, MAX_PATCH_BYTES, Refusal};

/// How long a file has to stay the same before its writer is taken to be done.
const QUIET: Duration = Duration::from_secs(1);
/// A shell makes the file before the command that fills it has even started.
const QUIET_IF_EMPTY: Duration = Duration::from_secs(10);

pub struct Arrival {
    path: PathBuf,
    metadata: Metadata,
}

/// The entries that are complete, oldest first. Hidden ones are drafts.
pub fn list(inbox: &Path) -> io::Result<Vec<Arrival>> {
    let mut arrivals = entries(inbox)?;
    arrivals.retain(|it| !it.name().starts_with('.') && !it.awaits_content());
    // A share's clock may differ from ours, so a young file is looked at twice.
    if arrivals.iter().any(|it| !it.came_by_rename() && it.age().is_none_or(|age| age < QUIET)) {
        thread::sleep(QUIET);
    }
    arrivals.retain(Arrival::is_unchanged);
    arrivals.sort_by_key(|it| (os::modified(&it.metadata), it.path.clone()));
    Ok(arrivals)
}

pub fn named(inbox: &Path, name: &str) -> io::Result<Option<Arrival>> {
    Ok(entries(inbox)?.into_iter().find(|entry| entry.name() == name))
}

fn entries(inbox: &Path) -> io::Result<Vec<Arrival>> {
    let entries = fs::read_dir(inbox)?.collect::<io::Result<Vec<_>>>()?.into_iter();
    Ok(entries
        .filter_map(|it| {
            Some(Arrival { metadata: it.path().symlink_metadata().ok()?, path: it.path() })
        })
        .collect())
}

impl Arrival {
    /// Its sender may have put another diff under the same name.
    pub fn holds(&self, review: &Review) -> bool {
        self.read().is_ok_and(|bytes| PatchId::of(Patch::diff_of(&bytes)) == review.id)
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Differs once the entry is replaced, written to, or given another mode.
    pub fn identity(&self) -> String {
        identity(&self.metadata)
    }

    pub fn is_unchanged(&self) -> bool {
        self.path.symlink_metadata().is_ok_and(|now| identity(&now) == self.identity())
    }

    pub fn is_gone(&self) -> bool {
        self.path.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    }

    pub fn read(&self) -> Result<Vec<u8>, Refusal> {
        let unreadable =
            |error: io::Error| Code::Unreadable.because(format!("It cannot be read: {error}."));
        require_regular(&self.metadata)?;
        // It may have become a symlink or a FIFO since it was listed.
        let file =
            File::options().read(true).custom_flags(os::NO_FOLLOW | os::NO_WAIT).open(&self.path);
        let file = file.map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        require_regular(&metadata)?;
        let mut bytes = Vec::new();
        file.take(metadata.len()).read_to_end(&mut bytes).map_err(unreadable)?;
        Ok(bytes)
    }

    /// Leaves alone whatever has taken the entry's place.
    pub fn remove(&self) -> io::Result<()> {
        if self.is_unchanged() { fs::remove_file(&self.path) } else { Ok(()) }
    }

    /// As regraft's own patches do, which are whole from the start.
    fn came_by_rename(&self) -> bool {
        self.name().strip_suffix(".patch").and_then(PatchId::parse).is_some()
    }

    fn awaits_content(&self) -> bool {
        let is_empty = self.metadata.is_file() && self.metadata.len() == 0;
        is_empty && self.age().is_none_or(|age| age < QUIET_IF_EMPTY)
    }

    fn age(&self) -> Option<Duration> {
        SystemTime::now().duration_since(self.metadata.modified().ok()?).ok()
    }
}

fn identity(metadata: &Metadata) -> String {
    let (inode, time) = (os::inode(metadata), os::changed(metadata));
    format!("{inode} {} {}.{}", metadata.len(), time.as_secs(), time.subsec_nanos())
}

fn require_regular(metadata: &Metadata) -> Result<(), Refusal> {
    if !metadata.is_file() {
        return Err(Code::Unreadable.because("It is not a regular file."));
    }
    if metadata.len() > MAX_PATCH_BYTES {
        return Err(Code::TooLarge.because(format!("It is over {} MiB.", MAX_PATCH_BYTES >> 20)));
    }
    Ok(())
}
