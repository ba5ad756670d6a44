//! Decides what a jail is shown of each entry of one folder.
//!
//! An editor may replace a file at any moment, so two looks at one name can find two files. All that
//! an [`Entry`] says therefore comes from one `stat`, or from one open file.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{DirEntry, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::SystemTime;

use rayon::prelude::*;
use regraft_base::edit::RelPath;
use regraft_base::os::{self, OpenOptionsExt};
use regraft_base::secrets::{holds_tokens, is_credential};
use regraft_base::workspace::Stamp;

use super::{Secret, Survey};
use crate::hiding::fixtures::{is_committed_fixture, is_fixture_path};
use crate::hiding::git;
use crate::hiding::harmless::Version;
use crate::hiding::stand_in::{Start, read_start, stand_in};
use crate::sandbox::View;

const EACCES: i32 = 13;

pub struct Listing {
    pub zone: Zone,
    /// Its files may still be open to whoever knows their names.
    pub is_closed: bool,
    pub entries: BTreeMap<OsString, Entry>,
    /// Before any of its files was read.
    started: SystemTime,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Zone {
    Plain,
    /// Other people's files, and too many to read. Only those with a telling name are.
    Packages,
    /// The top of a git folder, where git replaces files all the time.
    GitTop,
    Git,
    GitData,
}

#[derive(Clone, PartialEq)]
pub enum Entry {
    /// A file that was read, now or at an earlier start.
    Judged { version: Version, view: View, secret: Option<Box<Secret>> },
    /// One of the many files that are not worth a `stat` unless they come to lie on a screen. The
    /// number is the folder's word for it, which on some file systems is not the file's own inode.
    Unread { listed_inode: u64 },
    /// A folder, a link, a socket, or a file that cannot be read.
    Other(View),
}

impl Survey {
    /// A folder that cannot be listed counts as empty.
    pub(super) fn list(&self, folder: &Path, mut zone: Zone) -> Listing {
        let started = SystemTime::now();
        let listed = folder.read_dir();
        // The eBPF program answers with another error, and guards the files in it too.
        let is_closed = listed.as_ref().is_err_and(|it| it.raw_os_error() == Some(EACCES));
        let found: Vec<_> = listed.into_iter().flatten().flatten().collect();
        let has = |name: &str| found.iter().any(|entry| entry.file_name() == name);
        if zone != Zone::GitData && has("HEAD") && (has("objects") || has("commondir")) {
            zone = Zone::GitTop;
        }
        let earlier = self.listings.get(folder).filter(|it| it.zone == zone);
        let folder_name = self.name_of(folder);
        let judge = |found: &DirEntry| {
            let name = found.file_name();
            let known = earlier.and_then(|it| it.settled(&name));
            Some((name, self.judge(found, &folder_name, zone, known)?))
        };
        let mut entries: BTreeMap<_, _> = found.par_iter().filter_map(judge).collect();
        // The machine need not have a folder where a jail has one of its own.
        for own in self.skipped.iter().filter(|it| it.parent() == Some(folder)) {
            entries.extend(own.file_name().map(|name| (name.to_owned(), Entry::Other(View::Own))));
        }
        Listing { zone, is_closed, entries, started }
    }

    /// `None` for an entry that is not to be shown at all.
    fn judge(
        &self,
        found: &DirEntry,
        folder_name: &RelPath,
        zone: Zone,
        known: Option<&Entry>,
    ) -> Option<Entry> {
        let path = found.path();
        if !found.file_type().ok()?.is_file() {
            return self.view_of_other(&path).map(Entry::Other);
        }
        #[cfg(unix)]
        let unread = Entry::Unread { listed_inode: std::os::unix::fs::DirEntryExt::ino(found) };
        #[cfg(windows)]
        let unread = Entry::Unread { listed_inode: 0 };
        let own_name = found.file_name().to_string_lossy().into_owned();
        let name = match zone {
            Zone::GitData => return Some(unread),
            Zone::GitTop if own_name.ends_with(".lock") => return None,
            Zone::GitTop | Zone::Git => RelPath::root().child(&own_name),
            // This one only says where the git folder is.
            _ if own_name == ".git" => return Some(unread),
            _ => match folder_name.child(&own_name) {
                name if self.aliases.contains_key(&path) && !is_credential(&name) => {
                    self.name_of(&path)
                }
                name => name,
            },
        };
        if zone == Zone::Packages && !has_telling_name(&name) {
            return Some(unread);
        }

        let version = Version { stamp: Stamp::of(&path.symlink_metadata().ok()?), name };
        if let Some(known @ Entry::Judged { version: judged, .. }) = known
            && *judged == version
            && !known.awaits_commit(zone)
        {
            return Some(known.clone());
        }
        let real = View::Real { inode: version.stamp.inode(), is_folder: false };
        if zone == Zone::Plain && self.harmless.as_ref().is_some_and(|it| it.has(&version)) {
            return Some(Entry::Judged { version, view: real, secret: None });
        }
        match read_file(&path) {
            Ok((stamp, start)) => {
                Some(self.judge_content(&path, Version { stamp, ..version }, start, zone))
            }
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            // What this process may not read, a jail may not either.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Some(Entry::Other(real)),
            Err(_) => Some(Entry::Other(View::Bytes([].into()))),
        }
    }

    /// For what is no file. `None` if it is gone, or a file has taken its place.
    fn view_of_other(&self, path: &Path) -> Option<View> {
        let found = path.symlink_metadata().ok()?;
        if found.is_file() {
            None
        } else if found.is_symlink() {
            path.read_link().ok().map(View::Symlink)
        } else if found.is_dir() || self.allowed.allows(path) {
            Some(View::Real { inode: os::inode(&found), is_folder: found.is_dir() })
        } else {
            // A socket would lead to a program outside.
            Some(View::Bytes([].into()))
        }
    }

    fn judge_content(&self, path: &Path, version: Version, start: Start, zone: Zone) -> Entry {
        let (Version { stamp, name }, Start { bytes, is_whole }) = (&version, start);
        let stand_in = match zone {
            Zone::GitTop if git::is_config(name, &bytes) => git::masked_config(&bytes),
            Zone::GitTop | Zone::Git => git::stand_in(name, &bytes),
            Zone::Plain => match stand_in(name, &bytes) {
                Some(_) if is_committed_fixture(path, name, &bytes) => None,
                stand_in => stand_in,
            },
            Zone::Packages | Zone::GitData => stand_in(name, &bytes),
        };
        let is_allowed = self.allowed.allows(path);
        // A secret may be written into these at any time, so even a harmless one is only a copy.
        let is_exposed =
            has_telling_name(name) || (zone == Zone::GitTop && git::may_name_remote(name, &bytes));
        let secret = stand_in
            .map(|it| Box::new(Secret { name: name.clone(), stand_in: it.into(), is_allowed }));
        let real = View::Real { inode: stamp.inode(), is_folder: false };
        let copy = if stamp.is_executable() { View::Script } else { View::Bytes };
        let view = match &secret {
            _ if is_allowed => real,
            Some(secret) => copy(secret.stand_in.clone()),
            None if is_exposed && is_whole => copy(bytes.into()),
            None => real,
        };
        Entry::Judged { version, view, secret }
    }
}

/// It neither follows a link nor waits for a pipe that has taken the file's place.
fn read_file(path: &Path) -> io::Result<(Stamp, Start)> {
    let file = File::options().read(true).custom_flags(os::NO_FOLLOW | os::NO_WAIT).open(path)?;
    let stat = file.metadata()?;
    if !stat.is_file() {
        return Err(ErrorKind::InvalidInput.into());
    }
    Ok((Stamp::of(&stat), read_start(&file)?))
}

impl Listing {
    pub fn differs_from(&self, other: &Self) -> bool {
        (self.zone, self.is_closed, &self.entries) != (other.zone, other.is_closed, &other.entries)
    }

    /// The entry of a file that was read, unless a write since then could have left it its stamp.
    fn settled(&self, name: &OsString) -> Option<&Entry> {
        let entry = self.entries.get(name)?;
        let Entry::Judged { version, .. } = entry else { return None };
        version.stamp.has_settled(self.started).then_some(entry)
    }
}

impl Entry {
    /// What a screen shows for it at `path`. `None` if it is no longer there.
    pub fn view_at(&self, path: &Path) -> Option<View> {
        match self {
            Self::Judged { view, .. } | Self::Other(view) => Some(view.clone()),
            Self::Unread { .. } => {
                let found = path.symlink_metadata().ok()?;
                found.is_file().then(|| View::Real { inode: os::inode(&found), is_folder: false })
            }
        }
    }

    pub fn secret(&self) -> Option<&Secret> {
        match self {
            Self::Judged { secret, .. } => secret.as_deref(),
            Self::Unread { .. } | Self::Other(_) => None,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Other(View::Real { is_folder: true, .. }))
    }

    /// Whether a jail gets other bytes than the real file's.
    pub fn is_copy(&self) -> bool {
        let (Self::Judged { view, .. } | Self::Other(view)) = self else { return false };
        matches!(view, View::Bytes(_) | View::Script(_))
    }

    /// A commit or a checkout can make a hidden `test/key.pem` a fixture without touching it.
    pub fn awaits_commit(&self, zone: Zone) -> bool {
        zone == Zone::Plain && self.secret().is_some_and(|secret| is_fixture_path(&secret.name))
    }
}

pub fn has_telling_name(name: &RelPath) -> bool {
    is_credential(name) || holds_tokens(name)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn real(file: &Path) -> Option<View> {
        Some(View::Real { inode: os::inode(&file.metadata().unwrap()), is_folder: false })
    }

    #[test]
    fn a_file_that_is_replaced_while_its_folder_is_listed_is_shown_as_the_new_one() {
        for zone in [Zone::Plain, Zone::Packages] {
            let folder = tempfile::tempdir().unwrap();
            let (file, draft) = (folder.path().join("a.js"), folder.path().join("draft"));
            fs::write(&file, "old").unwrap();
            let survey = Survey::of_folder(folder.path());
            let found = folder.path().read_dir().unwrap().next().unwrap().unwrap();

            fs::write(&draft, "new").unwrap();
            fs::rename(draft, &file).unwrap();
            let entry = survey.judge(&found, &RelPath::root(), zone, None).unwrap();
            assert_eq!(entry.view_at(&file), real(&file));
        }
    }

    #[test]
    fn a_pipe_that_takes_a_files_place_is_neither_waited_for_nor_shown() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.js");
        fs::write(&file, "old").unwrap();
        let survey = Survey::of_folder(folder.path());
        let found = folder.path().read_dir().unwrap().next().unwrap().unwrap();

        fs::remove_file(&file).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(&file).status().unwrap().success());
        let entry = survey.judge(&found, &RelPath::root(), Zone::Plain, None).unwrap();
        assert_eq!(entry.view_at(&file), Some(View::Bytes([].into())));
    }

    #[test]
    fn a_file_that_is_emptied_for_the_next_secret_is_shown_as_a_copy() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(".env");
        fs::write(&file, "A=madeup\n").unwrap();
        let stamp = Stamp::of(&file.metadata().unwrap());

        let start = read_start(&File::create(&file).and_then(|_| File::open(&file)).unwrap());
        let version = Version { stamp, name: RelPath::root().child(".env") };
        let survey = Survey::of_folder(folder.path());
        assert!(survey.judge_content(&file, version, start.unwrap(), Zone::Plain).is_copy());
    }

    #[test]
    fn a_file_that_was_read_as_it_changed_is_read_again() {
        let folder = tempfile::tempdir().unwrap();
        let (before, name) = (SystemTime::now(), OsString::from("a.js"));
        fs::write(folder.path().join(&name), "new").unwrap();
        let listing = Survey::of_folder(folder.path()).list(folder.path(), Zone::Plain);

        let listing = Listing { started: before, ..listing };
        assert!(listing.settled(&name).is_none());
        let listing = Listing { started: before + std::time::Duration::from_secs(3600), ..listing };
        assert!(listing.settled(&name).is_some());
    }
}
