//! Decides what a jail is shown of each entry of one folder.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::DirEntry;
use std::io::ErrorKind;
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::path::Path;

use rayon::prelude::*;
use regraft_base::edit::RelPath;
use regraft_base::secrets::{holds_tokens, is_credential};
use rustix::io::Errno;

use super::{Secret, Survey};
use crate::hiding::fixtures::{is_committed_fixture, is_fixture_path};
use crate::hiding::git;
use crate::hiding::harmless::Stamp;
use crate::hiding::stand_in::{read_start, stand_in};
use crate::sandbox::View;

#[derive(PartialEq)]
pub struct Listing {
    pub zone: Zone,
    /// Its files may still be open to whoever knows their names.
    pub is_closed: bool,
    pub entries: BTreeMap<OsString, Entry>,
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
pub struct Entry {
    pub view: View,
    pub secret: Option<Box<Secret>>,
    /// For a file that was read.
    pub stamp: Option<Stamp>,
}

impl Survey {
    /// A folder that cannot be listed counts as empty.
    pub(super) fn list(&self, folder: &Path, mut zone: Zone) -> Listing {
        let listed = folder.read_dir();
        // The eBPF program answers with another error, and guards the files in it too.
        let is_closed =
            listed.as_ref().is_err_and(|it| Errno::from_io_error(it) == Some(Errno::ACCESS));
        let found: Vec<_> = listed.into_iter().flatten().flatten().collect();
        let has = |name: &str| found.iter().any(|entry| entry.file_name() == name);
        if zone != Zone::GitData && has("HEAD") && (has("objects") || has("commondir")) {
            zone = Zone::GitTop;
        }
        let (known, folder_name) = (self.listings.get(folder), self.name_of(folder));
        let judge = |found: &DirEntry| {
            let name = found.file_name();
            let known = known.filter(|it| it.zone == zone).and_then(|it| it.entries.get(&name));
            Some((name, self.judge(found, &folder_name, zone, known)?))
        };
        let mut entries: BTreeMap<_, _> = found.par_iter().filter_map(judge).collect();
        // The machine need not have a folder where a jail has one of its own.
        for own in self.skipped.iter().filter(|it| it.parent() == Some(folder)) {
            let view = View::Real { inode: 0, is_folder: true };
            entries.extend(own.file_name().map(|name| (name.to_owned(), Entry::of(view))));
        }
        Listing { zone, is_closed, entries }
    }

    /// `None` for an entry that is not to be shown at all.
    fn judge(
        &self,
        found: &DirEntry,
        folder_name: &RelPath,
        zone: Zone,
        known: Option<&Entry>,
    ) -> Option<Entry> {
        let (kind, path) = (found.file_type().ok()?, found.path());
        let real = View::Real { inode: found.ino(), is_folder: kind.is_dir() };
        if kind.is_symlink() {
            return Some(Entry::of(View::Symlink(path.read_link().ok()?)));
        }
        if kind.is_dir() || zone == Zone::GitData {
            return Some(Entry::of(real));
        }
        // A socket would lead to a program outside.
        if !kind.is_file() {
            let view = if self.allowed.allows(&path) { real } else { View::Bytes([].into()) };
            return Some(Entry::of(view));
        }
        let own_name = found.file_name().to_string_lossy().into_owned();
        let name = match zone {
            Zone::GitTop if own_name.ends_with(".lock") => return None,
            Zone::GitTop | Zone::Git => RelPath::root().child(&own_name),
            // This one only says where the git folder is.
            _ if own_name == ".git" => return Some(Entry::of(real)),
            _ => match folder_name.child(&own_name) {
                name if self.aliases.contains_key(&path) && !is_credential(&name) => {
                    self.name_of(&path)
                }
                name => name,
            },
        };
        if zone == Zone::Packages && !has_telling_name(&name) {
            return Some(Entry::of(real));
        }

        let now = found.metadata().ok()?;
        let changed = (now.ctime(), now.ctime_nsec());
        let stamp = Stamp { inode: now.ino(), length: now.len(), changed, name: name.clone() };
        if let Some(known) = known.filter(|known| known.stamp.as_ref() == Some(&stamp))
            // A commit or a checkout can make it a fixture without touching it.
            && !(zone == Zone::Plain && known.secret.is_some() && is_fixture_path(&name))
        {
            return Some(known.clone());
        }
        if zone == Zone::Plain && self.harmless.has(&stamp) {
            return Some(Entry { stamp: Some(stamp), ..Entry::of(real) });
        }
        let bytes = match read_start(&path) {
            Ok(bytes) => bytes,
            // What this process may not read, a jail may not either.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                return Some(Entry::of(real));
            }
            Err(_) => return Some(Entry::of(View::Bytes([].into()))),
        };
        let stand_in = match zone {
            Zone::GitTop if git::is_config(&name, &bytes) => git::masked_config(&bytes),
            Zone::GitTop | Zone::Git => git::stand_in(&name, &bytes),
            Zone::Plain => match stand_in(&name, &bytes) {
                Some(_) if is_committed_fixture(&path, &name, &bytes) => None,
                stand_in => stand_in,
            },
            _ => stand_in(&name, &bytes),
        };
        let is_allowed = self.allowed.allows(&path);
        // A secret may be written into these at any time, so even a harmless one is only a copy.
        let is_exposed = has_telling_name(&name)
            || (zone == Zone::GitTop && git::may_name_remote(&name, &bytes));
        let secret = stand_in.map(|it| Box::new(Secret { name, stand_in: it.into(), is_allowed }));
        let copy = if now.mode() & 0o100 == 0 { View::Bytes } else { View::Script };
        let view = match &secret {
            _ if is_allowed => real,
            Some(secret) => copy(secret.stand_in.clone()),
            None if is_exposed && bytes.len() as u64 == now.len() => copy(bytes.into()),
            None => real,
        };
        Some(Entry { view, secret, stamp: Some(stamp) })
    }
}

impl Entry {
    fn of(view: View) -> Self {
        Self { view, secret: None, stamp: None }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.view, View::Real { is_folder: true, .. })
    }
}

pub fn has_telling_name(name: &RelPath) -> bool {
    is_credential(name) || holds_tokens(name)
}
