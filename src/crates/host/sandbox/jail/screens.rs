//! Shows a running jail a folder with some of its entries changed or left out.
//!
//! A mount over a single file would not do: it falls off when an editor or git replaces that file
//! by a rename. So the whole folder lies behind a screen, a folder of regraft's own, into which
//! each real entry is mounted. Nothing appears there unless a [`View`] has it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use rustix::io::Errno;
use rustix::process::Pid;
use tempfile::TempDir;

use super::mounter::{Mounter, Order};
use crate::sandbox::kernel::pin;
use crate::sandbox::{Entries, View};

/// Where the jail has the screens' folder.
pub const FOLDER: &str = "/.regraft/screens";
const PREFIX: &str = "screens-";
/// An entry is made under this name, so that it takes the old one's place all at once.
const DRAFT: &str = ".regraft-draft";

/// Holds the screens of one jail. Dropping it removes it.
pub struct ScreenFolder {
    folder: TempDir,
    _in_use: File,
}

impl ScreenFolder {
    /// Also removes what killed processes have left in `store`.
    pub fn new(store: &Path) -> io::Result<Self> {
        let one_at_a_time = File::open(store)?;
        one_at_a_time.lock()?;
        for entry in store.read_dir()?.flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX)
                && File::open(entry.path()).is_ok_and(|it| it.try_lock().is_ok())
            {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(store)?;
        let in_use = File::open(folder.path())?;
        in_use.lock().map(|()| Self { folder, _in_use: in_use })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

pub struct Screens {
    folder: ScreenFolder,
    /// One of the jail's processes, by which the mounter finds it.
    jailed: Pid,
    mounter: Option<Mounter>,
    raised: Vec<Raised>,
}

struct Raised {
    folder: PathBuf,
    shown: Entries,
    /// Where the machine has the screen, by the empty path, and each part that was added on top.
    /// There no entry is a mount point, so each can be replaced.
    parts: BTreeMap<PathBuf, PathBuf>,
    /// For each file that was covered in a real folder, where the machine has its cover.
    covers: BTreeMap<PathBuf, PathBuf>,
}

impl Screens {
    pub(super) fn new(folder: ScreenFolder, jailed: Pid) -> Self {
        Self { folder, jailed, mounter: None, raised: Vec::new() }
    }

    /// The first call for each `folder` must come before the command starts, outer folders first.
    pub fn show(&mut self, folder: &Path, wanted: Entries) -> io::Result<()> {
        let mounter = started(&mut self.mounter, self.jailed)?;
        let known = self.raised.iter().position(|it| it.folder == folder);
        let number = known.unwrap_or(self.raised.len());
        if known.is_none() {
            let top = self.folder.path().join(number.to_string());
            fs::create_dir(&top)?;
            let with = Path::new(FOLDER).join(number.to_string());
            mounter.order(&Order::Cover { folder: folder.into(), with: with.into() })?;
            let parts = [(PathBuf::new(), top)].into();
            let (shown, covers) = (Entries::new(), BTreeMap::new());
            self.raised.push(Raised { folder: folder.to_owned(), shown, parts, covers });
        }
        let Raised { shown, parts, covers, .. } = &mut self.raised[number];
        let here = Place { real: PathBuf::new(), on_screen: PathBuf::new() };
        let store = self.folder.path();
        Screen { mounter, number, folder, parts, covers, store }.update(&here, shown, wanted)
    }

    /// Lets the jail make entries in `folder`, which keeps those that it shows now.
    pub(super) fn open(&mut self, folder: &Path, room: &Path) -> io::Result<()> {
        let order = Order::Open { folder: folder.into(), room: room.into() };
        started(&mut self.mounter, self.jailed)?.order(&order)
    }
}

fn started(mounter: &mut Option<Mounter>, jailed: Pid) -> io::Result<&mut Mounter> {
    match mounter {
        Some(mounter) => Ok(mounter),
        none => Ok(none.insert(Mounter::in_jail_of(jailed)?)),
    }
}

struct Screen<'a> {
    mounter: &'a mut Mounter,
    number: usize,
    folder: &'a Path,
    parts: &'a mut BTreeMap<PathBuf, PathBuf>,
    covers: &'a mut BTreeMap<PathBuf, PathBuf>,
    store: &'a Path,
}

/// Both are relative. They differ within a draft.
struct Place {
    real: PathBuf,
    on_screen: PathBuf,
}

impl Place {
    fn child(&self, real: &OsStr, on_screen: &OsStr) -> Self {
        Self { real: self.real.join(real), on_screen: self.on_screen.join(on_screen) }
    }
}

impl Screen<'_> {
    fn update(&mut self, folder: &Place, shown: &mut Entries, wanted: Entries) -> io::Result<()> {
        for (name, _) in shown.extract_if(.., |name, _| !wanted.contains_key(name)) {
            self.remove(&folder.on_screen.join(name))?;
        }
        for (name, view) in wanted {
            match (shown.get_mut(&name), view) {
                (Some(View::Folder(shown)), View::Folder(wanted)) => {
                    self.update(&folder.child(&name, &name), shown, wanted)?;
                }
                (Some(old), view) if *old == view => {}
                (_, view) => {
                    let old = shown.remove(&name);
                    let new = self.replace(folder, &name, old, view)?;
                    shown.extend(new.map(|new| (name, new)));
                }
            }
        }
        Ok(())
    }

    /// Returns what is there afterwards.
    fn replace(
        &mut self,
        folder: &Place,
        name: &OsStr,
        old: Option<View>,
        view: View,
    ) -> io::Result<Option<View>> {
        let (draft, place) = (folder.child(name, DRAFT.as_ref()), folder.child(name, name));
        let (from, to) = (self.on_machine(&draft.on_screen), self.on_machine(&place.on_screen));
        let Some(made) = self.make(&draft, view)? else {
            // The old one stays until the survey has caught up, so that no reader finds it missing.
            return remove(&from).map(|()| old);
        };
        // A shell that is in the real folder would lose its way if that were unmounted.
        if let (Some(View::Real { is_folder: true, .. }), View::Folder(_)) = (old, &made) {
            self.cover_for_those_inside(&made, &place.on_screen)?;
            if self.repeat(&draft.on_screen, &place.on_screen)? {
                let part = tempfile::tempdir_in(self.store)?.keep();
                fs::rename(from, &part)?;
                self.parts.insert(place.on_screen, part);
                return Ok(Some(made));
            }
        }
        // A rename cannot replace a full folder, nor put a file in a folder's place.
        if is_folder(&from) || is_folder(&to) {
            self.remove(&place.on_screen)?;
        }
        fs::rename(from, to)?;
        if let View::Bytes(bytes) | View::Script(bytes) = &made
            && let Some(cover) = self.covers.get(&place.on_screen)
        {
            // Its folder is out of reach now, so it is written in place. That fails while it runs.
            let _ = fs::write(cover, bytes);
        }
        Ok(Some(made))
    }

    /// `None` if the real entry has changed since it was looked at.
    fn make(&mut self, place: &Place, view: View) -> io::Result<Option<View>> {
        let path = self.on_machine(&place.on_screen);
        let is_made = match view {
            View::Real { inode, is_folder } => {
                if is_folder { fs::create_dir(path) } else { fs::write(path, "") }?;
                mount_if_same(&self.folder.join(&place.real), inode, || self.let_through(place))?
            }
            View::Own => fs::create_dir(path).and_then(|()| self.let_through(place))?,
            View::Symlink(ref target) => symlink(target, path).map(|()| true)?,
            View::Bytes(ref bytes) => fs::write(path, bytes).map(|()| true)?,
            View::Script(ref bytes) => write_script(&path, bytes).map(|()| true)?,
            View::Stored(ref file) => fs::hard_link(file, path).map(|()| true)?,
            View::Folder(wanted) => {
                fs::create_dir(path)?;
                let mut shown = Entries::new();
                self.update(place, &mut shown, wanted)?;
                return Ok(Some(View::Folder(shown)));
            }
        };
        Ok(is_made.then_some(view))
    }

    /// A process that is in a real folder stays there when a screen comes to lie on top. So each
    /// file that the screen changes gets a cover there too.
    fn cover_for_those_inside(&mut self, view: &View, real: &Path) -> io::Result<()> {
        match view {
            View::Bytes(bytes) | View::Script(bytes) => {
                let name = format!("cover-{}-{}", self.number, self.covers.len());
                let cover = self.covers.entry(real.to_owned()).or_insert(self.store.join(name));
                match view {
                    View::Script(_) => write_script(cover, bytes)?,
                    _ => fs::write(&cover, bytes)?,
                }
                let in_jail = Path::new(FOLDER).join(cover.file_name().expect("it was given one"));
                self.repeat(&in_jail, real).map(drop)
            }
            View::Folder(entries) => entries
                .iter()
                .try_for_each(|(name, view)| self.cover_for_those_inside(view, &real.join(name))),
            View::Real { .. } | View::Own | View::Symlink(_) | View::Stored(_) => Ok(()),
        }
    }

    /// `false` if there is no such real entry any more.
    fn let_through(&mut self, place: &Place) -> io::Result<bool> {
        let (from, to) = (place.real.clone().into(), place.on_screen.clone().into());
        is_mounted(self.mounter.order(&Order::LetThrough { covered: self.number, from, to }))
    }

    /// `false` if `to` is a real entry that is gone.
    fn repeat(&mut self, from: &Path, to: &Path) -> io::Result<bool> {
        let (from, to) = (from.into(), to.into());
        is_mounted(self.mounter.order(&Order::Repeat { covered: self.number, from, to }))
    }

    fn remove(&mut self, on_screen: &Path) -> io::Result<()> {
        remove(&self.on_machine(on_screen))?;
        let mut below = self.parts.extract_if(.., |place, _| place.starts_with(on_screen));
        below.try_for_each(|(_, part)| remove(&part))
    }

    /// The entry, in the part that has its folder.
    fn on_machine(&self, on_screen: &Path) -> PathBuf {
        let in_part = |top| Some(self.parts.get(top)?.join(on_screen.strip_prefix(top).ok()?));
        on_screen.ancestors().skip(1).find_map(in_part).expect("the empty path has a part")
    }
}

/// A mount goes by name, so it catches whatever has that name by then, judged or not. This returns
/// whether the name meant the file with `inode` both before `mount` and after it.
fn mount_if_same(
    path: &Path,
    inode: u64,
    mount: impl FnOnce() -> io::Result<bool>,
) -> io::Result<bool> {
    let is_it = |found: io::Result<fs::Metadata>| found.is_ok_and(|it| it.ino() == inode);
    let Ok(pinned) = pin(path) else { return Ok(false) };
    Ok(is_it(pinned.metadata()) && mount()? && is_it(path.symlink_metadata()))
}

/// It is no failure if the entry is gone, or of another kind, or has been closed to this user.
fn is_mounted(outcome: io::Result<()>) -> io::Result<bool> {
    let Err(error) = outcome else { return Ok(true) };
    match Errno::from_io_error(&error) {
        Some(Errno::NOENT | Errno::NOTDIR | Errno::INVAL | Errno::ACCESS) => Ok(false),
        _ => Err(error),
    }
}

fn write_script(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::write(path, bytes)?;
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mount_counts_only_if_it_caught_the_file_that_was_judged() {
        let folder = tempfile::tempdir().unwrap();
        let (file, draft) = (folder.path().join("a.js"), folder.path().join("draft"));
        let save = || fs::write(&draft, "").and_then(|()| fs::rename(&draft, &file)).map(|()| true);
        let inode = || file.metadata().unwrap().ino();
        save().unwrap();
        assert!(mount_if_same(&file, inode(), || Ok(true)).unwrap());

        let judged = inode();
        save().unwrap();
        assert!(!mount_if_same(&file, judged, || unreachable!("it is another file")).unwrap());
        assert!(!mount_if_same(&file, inode(), save).unwrap());
        // ext4 would give the second new file the first inode again, if that were free.
        assert!(!mount_if_same(&file, inode(), || save().and_then(|_| save())).unwrap());
    }
}
