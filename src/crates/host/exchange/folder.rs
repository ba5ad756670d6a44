//! A folder that regraft may write to, because it lies outside the repository.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use regraft_base::error::{Error, Result};
use regraft_base::os;
use regraft_base::real_path::resolve_existing_part;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::exchange::FolderError;
use crate::sandbox::Secrets;

/// A folder name that is the same for one repository, and differs between any two.
pub fn folder_name(repository: &Path) -> String {
    let name = repository.file_name().unwrap_or_default().to_string_lossy();
    let is_plain = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let readable: String = name.chars().filter(is_plain).take(32).collect();
    format!("{readable}-{:.12x}", Sha256::digest(repository.as_os_str().as_encoded_bytes()))
}

/// The default folder in which `owner` keeps its state for a repository. `None` without a home.
pub fn state_home(owner: &str, repository: &Path) -> Option<PathBuf> {
    Some(state_homes(owner)?.join(folder_name(repository)))
}

/// What every sandbox keeps closed. Among it are these, and each default store of a broker.
pub fn secrets(of_broker: impl IntoIterator<Item = impl Into<PathBuf>>) -> Secrets {
    Secrets::of_user(of_broker.into_iter().map(Into::into).chain(state_homes("broker")))
}

fn state_homes(owner: &str) -> Option<PathBuf> {
    // The XDG specification has relative paths ignored.
    let xdg = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let base = xdg.or_else(|| Some(env::home_dir()?.join(".local/state")))?;
    Some(base.join("regraft").join(owner))
}

#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    /// The flag that moves this folder, for errors to name.
    flag: &'static str,
}

impl Folder {
    /// Refuses a path that leads into `repository`. Creates nothing.
    pub fn outside(repository: &Path, path: &Path, flag: &'static str) -> Result<Self> {
        let absolute = std::path::absolute(path).map_err(|source| FolderError::Storage {
            path: path.to_owned(),
            source,
            flag,
        })?;
        let path = resolve_existing_part(&absolute);
        if path.starts_with(repository) {
            return Err(FolderError::InsideRepository {
                path,
                repository: repository.to_owned(),
                flag,
            }
            .into());
        }
        Ok(Self { path, flag })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Makes whatever is missing of the path, for this user alone.
    pub fn create(&self) -> Result<()> {
        os::create_private_folder(&self.path).map_err(|source| self.failure(&self.path, source))
    }

    /// Closes to other users a folder that was made for us, as by `mkdir`. One that anyone could
    /// have written to is refused instead.
    pub fn make_private(&self) -> Result<()> {
        if self
            .path
            .metadata()
            .is_ok_and(|it| os::why_not_private(&it).is_some() && !os::is_writable_by_all(&it))
        {
            // If it is not ours to change, the check says so.
            let _ = os::reserve_for_owner(&self.path);
        }
        self.require_private(&self.path)
    }

    /// Refuses `path` unless it is this user's, closed to all others, and no symlink.
    pub fn require_private(&self, path: &Path) -> Result<()> {
        let metadata = fs::symlink_metadata(path).map_err(|source| self.failure(path, source))?;
        let reason = if metadata.is_symlink() {
            Some("it is a symlink")
        } else {
            os::why_not_private(&metadata)
        };
        let Some(reason) = reason else { return Ok(()) };
        Err(FolderError::NotPrivate { path: path.to_owned(), reason, flag: self.flag }.into())
    }

    /// Writes `parts` to disk under a hidden name, for the caller to rename. A draft that is
    /// dropped is removed. Needs no right to read the folder or its files.
    pub fn draft(&self, mode: u32, parts: &[&str]) -> io::Result<NamedTempFile> {
        let create = |path: &Path| os::create_new(path, mode);
        let draft = tempfile::Builder::new().prefix(".draft-").make_in(&self.path, create)?;
        for part in parts {
            draft.as_file().write_all(part.as_bytes())?;
        }
        // Some file systems report a full disk only now.
        draft.as_file().sync_all()?;
        Ok(draft)
    }

    pub fn failure(&self, path: &Path, source: io::Error) -> Error {
        FolderError::Storage { path: path.to_owned(), source, flag: self.flag }.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repositories_of_one_name_get_different_folders() {
        let [one, other] = ["/a/my app", "/b/my app"].map(|path| folder_name(Path::new(path)));
        assert!(one.starts_with("myapp-"), "{one}");
        assert_ne!(one, other);
    }

    #[test]
    fn refuses_what_another_user_owns() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder::outside(Path::new("/repository"), scratch.path(), "--dir").unwrap();
        let foreign = if rustix::process::geteuid().is_root() {
            std::os::unix::fs::chown(scratch.path(), Some(1), None).unwrap();
            scratch.path()
        } else {
            Path::new("/")
        };
        let error = folder.require_private(foreign).unwrap_err();
        assert!(error.to_string().ends_with("it belongs to another user"), "{error}");
    }
}
