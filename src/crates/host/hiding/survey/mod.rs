//! Lists some folders to any depth, whatever git ignores, and judges each file in them.

mod listing;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::RelPath;
use regraft_base::real_path::resolve;

pub use self::listing::has_telling_name;
use self::listing::{Entry, Listing, Zone};
use super::Allowed;
use super::harmless::Harmless;
use crate::sandbox::{Entries, View};

const PACKAGE_FOLDERS: &[&str] = &[".pnpm-store", "node_modules", "site-packages"];
/// In a git folder, these hold no text of the user's, or none that can be read as it lies.
const GIT_DATA: &[&str] = &["lfs", "objects", "refs", "reftable"];

pub struct Survey {
    /// Outer ones first.
    roots: Vec<PathBuf>,
    /// What a jail has there is not what the machine has.
    skipped: BTreeSet<PathBuf>,
    allowed: Allowed,
    harmless: Option<Harmless>,
    listings: BTreeMap<PathBuf, Listing>,
    /// After `ln -s config/values .env`, that file is judged as `.env`. This leads to the link.
    aliases: BTreeMap<PathBuf, PathBuf>,
}

/// A file that holds one.
#[derive(Clone, Debug, PartialEq)]
pub struct Secret {
    /// What it was judged as.
    pub name: RelPath,
    pub stand_in: Arc<[u8]>,
    pub is_allowed: bool,
}

impl Survey {
    /// It knows nothing until [`Self::update`].
    pub fn new(folders: &[PathBuf], skipped: BTreeSet<PathBuf>, allowed: Allowed) -> Self {
        let mut roots: Vec<PathBuf> = Vec::new();
        for folder in BTreeSet::from_iter(folders).into_iter().filter(|it| it.is_dir()) {
            let mut way = folder.ancestors().take_while(|it| !skipped.contains(*it));
            if !way.any(|above| roots.iter().any(|root| root == above)) {
                roots.push(folder.clone());
            }
        }
        Self {
            roots,
            skipped,
            allowed,
            harmless: None,
            listings: BTreeMap::new(),
            aliases: BTreeMap::new(),
        }
    }

    pub fn of_folder(folder: &Path) -> Self {
        Self::of_folders(&[folder.to_owned()], Allowed::default())
    }

    pub fn of_folders(folders: &[PathBuf], allowed: Allowed) -> Self {
        let mut this = Self::new(folders, BTreeSet::new(), allowed);
        this.update(None, |_| {});
        this
    }

    /// Lists these folders again, or all, and any new ones in them. Returns those that have changed.
    pub(super) fn update(
        &mut self,
        folders: Option<BTreeSet<PathBuf>>,
        mut watch: impl FnMut(&Path),
    ) -> BTreeSet<PathBuf> {
        let mut due: BTreeSet<_> = match folders {
            Some(folders) => self.affected_by(folders),
            None => self.roots.iter().chain(self.listings.keys()).cloned().collect(),
        };
        let mut changed = BTreeSet::new();
        while !due.is_empty() {
            let zoned: Vec<_> =
                due.into_iter().filter_map(|it| Some((self.zone_of(&it)?, it))).collect();
            // Before the listing, so that no change can fall between the two.
            zoned.iter().filter(|(zone, _)| *zone != Zone::Packages).for_each(|(_, it)| watch(it));
            let listed: Vec<_> =
                zoned.into_par_iter().map(|(zone, it)| (self.list(&it, zone), it)).collect();
            due = BTreeSet::new();
            for (listing, folder) in listed {
                if let Some(known) = self.listings.get_mut(&folder)
                    && !listing.differs_from(known)
                {
                    // Its files may have settled since.
                    *known = listing;
                } else if self.zone_of(&folder).is_some() {
                    due.extend(self.take_in(&folder, listing));
                    changed.insert(folder);
                }
            }
        }
        changed
    }

    /// Before the first update, which then need not read the files that were harmless the last time.
    pub(super) fn recall(&mut self, store: &Path) {
        self.harmless = Some(Harmless::load(store, &self.roots));
    }

    pub(super) fn remember(&self) {
        let Some(harmless) = &self.harmless else { return };
        let plain = self.listings.values().filter(|listing| listing.zone == Zone::Plain);
        let entries = plain.flat_map(|listing| listing.entries.values());
        harmless.save(entries.filter_map(|entry| match entry {
            Entry::Judged { version, secret: None, .. } if !has_telling_name(&version.name) => {
                Some(version)
            }
            _ => None,
        }));
    }

    pub fn secrets(&self) -> impl Iterator<Item = (PathBuf, &Secret)> {
        self.secrets_below(Path::new(""))
    }

    pub(super) fn secrets_below(&self, top: &Path) -> impl Iterator<Item = (PathBuf, &Secret)> {
        self.listings_below(top).flat_map(|(folder, listing)| {
            let entries = listing.entries.iter();
            entries.filter_map(|(name, it)| it.secret().map(|it| (folder.join(name), it)))
        })
    }

    pub(super) fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    pub(super) fn allowed(&self) -> &Allowed {
        &self.allowed
    }

    pub(super) fn is_listed(&self, folder: &Path) -> bool {
        self.listings.contains_key(folder)
    }

    /// Whether `folder` has an entry `.git`.
    pub(super) fn is_checkout(&self, folder: &Path) -> bool {
        let listing = self.listings.get(folder);
        listing
            .is_some_and(|it| it.zone == Zone::Plain && it.entries.contains_key(OsStr::new(".git")))
    }

    /// Whether a jail must not be given `folder` as it is.
    pub(super) fn needs_screen(&self, folder: &Path) -> bool {
        self.listings.get(folder).is_some_and(|listing| {
            listing.zone == Zone::GitTop
                || listing.is_closed
                || listing.entries.values().any(Entry::is_copy)
        })
    }

    pub(super) fn entries_of(&self, folder: &Path) -> Entries {
        let entries = self.listings.get(folder).into_iter().flat_map(|it| &it.entries);
        entries
            .filter_map(|(name, it)| Some((name.clone(), it.view_at(&folder.join(name))?)))
            .collect()
    }

    /// The listed folders that may look different after changes in `folders`.
    fn affected_by(&self, mut folders: BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        folders.retain(|it| self.listings.contains_key(it));
        let is_in_git = |it: &Listing| matches!(it.zone, Zone::GitTop | Zone::Git | Zone::GitData);
        if folders.iter().any(|folder| is_in_git(&self.listings[folder])) {
            for (folder, listing) in &self.listings {
                if listing.entries.values().any(|entry| entry.awaits_commit(listing.zone)) {
                    folders.insert(folder.clone());
                }
            }
        }
        folders
    }

    fn listings_below(&self, top: &Path) -> impl Iterator<Item = (&PathBuf, &Listing)> {
        let from_top = self.listings.range::<Path, _>((Bound::Included(top), Bound::Unbounded));
        from_top.take_while(move |(folder, _)| folder.starts_with(top))
    }

    /// Returns the folders that have to be listed in turn.
    fn take_in(&mut self, folder: &Path, listing: Listing) -> Vec<PathBuf> {
        let old = self.listings.remove(folder);
        let is_kept = |name: &OsString| match &old {
            Some(old) => {
                old.zone == listing.zone && old.entries.get(name) == listing.entries.get(name)
            }
            None => false,
        };
        for (name, entry) in old.iter().flat_map(|old| &old.entries) {
            if entry.is_folder() && !is_kept(name) {
                self.forget(&folder.join(name));
            }
        }
        let mut due = Vec::new();
        for (name, entry) in listing.entries.iter().filter(|(name, _)| !is_kept(name)) {
            if entry.is_folder() {
                due.push(folder.join(name));
            } else if let Entry::Other(View::Symlink(_)) = entry {
                due.extend(self.note_alias(folder.join(name)));
            }
        }
        self.listings.insert(folder.to_owned(), listing);
        due
    }

    fn forget(&mut self, top: &Path) {
        let below: Vec<_> = self.listings_below(top).map(|(folder, _)| folder.clone()).collect();
        below.iter().for_each(|folder| drop(self.listings.remove(folder)));
    }

    /// Returns the folders whose files now have another name.
    fn note_alias(&mut self, link: PathBuf) -> Vec<PathBuf> {
        let name = self.name_of(&link);
        if !has_telling_name(&name) || name.file_name() == ".git" {
            return Vec::new();
        }
        // The file that it leads to may be yet to come.
        let written = link.with_file_name(link.read_link().unwrap_or_default());
        let target = resolve(&written);
        let below = self.listings_below(&target).map(|(folder, _)| &**folder);
        let due: Vec<_> = below.chain(target.parent()).map(Path::to_owned).collect();
        self.aliases.insert(target, link);
        due
    }

    /// `None` if the survey does not lead there.
    fn zone_of(&self, folder: &Path) -> Option<Zone> {
        let is_named = |names: &[&str]| names.iter().any(|name| folder.ends_with(name));
        let outer = if self.roots.iter().any(|root| root == folder) {
            let is_in_packages =
                folder.iter().any(|it| PACKAGE_FOLDERS.iter().any(|name| it == *name));
            if is_in_packages { Zone::Packages } else { Zone::Plain }
        } else {
            let parent = self.listings.get(folder.parent()?)?;
            if !parent.entries.get(folder.file_name()?)?.is_folder()
                || self.skipped.contains(folder)
            {
                return None;
            }
            parent.zone
        };
        Some(match outer {
            Zone::Plain if is_named(&[".git"]) => Zone::GitTop,
            Zone::Plain if is_named(PACKAGE_FOLDERS) => Zone::Packages,
            Zone::GitTop if is_named(GIT_DATA) => Zone::GitData,
            Zone::GitTop => Zone::Git,
            zone => zone,
        })
    }

    /// From its root on. That may be a `.aws` itself, but any other name of it means nothing.
    fn name_of(&self, path: &Path) -> RelPath {
        let by_alias =
            |target| Some(self.aliases.get(target)?.join(path.strip_prefix(target).ok()?));
        let path = path.ancestors().find_map(by_alias).unwrap_or_else(|| path.to_owned());
        let root = self.roots.iter().rfind(|root| path.starts_with(root));
        let is_hidden = |root: &Path| {
            root.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."))
        };
        let base =
            root.and_then(|root| if is_hidden(root) { root.parent() } else { Some(&**root) });
        let inner = base.and_then(|base| path.strip_prefix(base).ok()).unwrap_or(Path::new(""));
        inner.iter().fold(RelPath::root(), |name, part| name.child(&part.to_string_lossy()))
    }
}
