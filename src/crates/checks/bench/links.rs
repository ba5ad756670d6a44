//! Stands in for mounts where there are none: the copy gets symlinks to what it lacks.

use std::path::{Path, PathBuf};
use std::{fs, io};

use regraft_base::os::symlink;

use super::copy::make_way_for;

/// Folders of `node_modules` whose entries may be links to the project's own packages.
const HOLDERS: [&str; 2] = ["@", ".bin"];

pub fn add(
    tree: &Path,
    repository: &Path,
    installed: &[PathBuf],
    readable: &[PathBuf],
) -> io::Result<()> {
    let in_copy = |path: &Path| Some(tree.join(path.strip_prefix(repository).ok()?));
    for folder in installed {
        link_entries(folder, &in_copy)?;
    }
    for path in readable {
        // It may lie in a folder that is linked already.
        if let Some(place) = in_copy(path).filter(|place| !place.exists()) {
            make_way_for(&place).and_then(|()| symlink(path, place))?;
        }
    }
    Ok(())
}

/// One by one, so that a workspace's link leads to the patched package, and a cache stays in the copy.
fn link_entries(folder: &Path, in_copy: &dyn Fn(&Path) -> Option<PathBuf>) -> io::Result<()> {
    let Some(place) = in_copy(folder).filter(|place| !place.exists()) else { return Ok(()) };
    fs::create_dir_all(&place)?;
    for entry in folder.read_dir()? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if let Ok(target) = path.read_link() {
            symlink(in_copy(&target).unwrap_or(target), place.join(name))?;
        } else if path.is_dir() && HOLDERS.iter().any(|it| name.starts_with(it)) {
            link_entries(&path, in_copy)?;
        } else if !regraft_host::sandbox::CACHES.contains(&&*name) {
            symlink(path, place.join(name))?;
        }
    }
    Ok(())
}

/// Corepack, Volta and the like find their programs through `HOME`, which is a check's own.
pub fn add_toolchain(home: &Path) -> io::Result<()> {
    for (inner, installation) in regraft_host::sandbox::installations_in_home() {
        let place = home.join(inner);
        // It may lie in a folder that is linked already.
        if !place.exists() {
            make_way_for(&place).and_then(|()| symlink(installation, place))?;
        }
    }
    Ok(())
}
