//! Which files may be read.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use regraft_base::edit::RelPath;
use regraft_base::error::{Error, Result};
use regraft_base::real_path::RealPath;
use regraft_base::real_path::resolve_existing_part;
use regraft_base::secrets::{holds_tokens, is_credential, is_safe_as_log};
use regraft_base::workspace::{MAX_FILE_BYTES, denied_by_sandbox, means_home};

use super::listing::{LogFile, Logs, STDIN, label};
use super::names::looks_like_log;
use crate::{LogsError, Unreadable};

/// Entered only when they are named.
const FOREIGN_FOLDERS: &[&str] = &[".git", "node_modules"];

#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub workspace: &'a Path,
    /// Whether a file of the workspace is its own, and not ignored.
    pub is_own: &'a dyn Fn(&RelPath) -> bool,
    pub scope: &'a Scope,
}

#[derive(Clone, Debug)]
pub enum Scope {
    /// Whatever a user names. `-` is stdin.
    Named(Vec<PathBuf>),
    /// For an agent: these real folders and the workspace, without their credentials.
    Confined(Vec<PathBuf>),
}

impl Sources<'_> {
    /// Fails unless there is a file to read.
    pub(crate) fn list(&self, path: Option<&str>) -> Result<Logs> {
        let places = match (self.scope, path) {
            (Scope::Named(paths), _) => paths.clone(),
            (Scope::Confined(_), Some(given)) => vec![self.confine(given)?],
            (Scope::Confined(_), None) => self.roots().map(Path::to_owned).collect(),
        };
        let mut logs = Logs::default();
        for place in &places {
            self.add_place(place, &mut logs)?;
        }
        logs.arrange();
        if !logs.files.is_empty() {
            return Ok(logs);
        }
        Err(Error::from(match logs.skipped.pop() {
            Some(file) => LogsError::Unreadable { path: file.label, reason: file.reason },
            None => LogsError::NoLogs { places: places.iter().map(|it| label(it)).collect() },
        }))
    }

    fn log_folders(&self) -> &[PathBuf] {
        match self.scope {
            Scope::Named(_) => &[],
            Scope::Confined(folders) => folders,
        }
    }

    fn roots(&self) -> impl Iterator<Item = &Path> {
        iter::once(self.workspace).chain(self.log_folders().iter().map(PathBuf::as_path))
    }

    fn root_of(&self, real: &Path) -> Option<&Path> {
        self.roots().find(|root| real.starts_with(root))
    }

    /// No refusal tells whether the path exists.
    fn confine(&self, given: &str) -> Result<PathBuf> {
        let path = label(Path::new(given));
        // An agent may start a path with the name of a log folder.
        let by_name = self.log_folders().iter().filter_map(|folder| {
            Some(folder.join(Path::new(given).strip_prefix(folder.file_name()?).ok()?))
        });
        let candidates = self.roots().map(|root| root.join(given)).chain(by_name);
        let mut inside: Vec<_> = candidates.map(|it| resolve_existing_part(&it)).collect();
        let tried = inside.len();
        inside.retain(|real| self.root_of(real).is_some());
        if inside.iter().any(|real| is_closed(real)) {
            return Err(LogsError::Credential { path }.into());
        }
        let stays_inside = inside.len() == tried && !means_home(given);
        match inside.into_iter().find(|real| real.exists()) {
            Some(real) => Ok(real),
            None if stays_inside => {
                let files = self.list(None).map(|logs| logs.files).unwrap_or_default();
                let known = files.into_iter().map(|file| file.label).collect();
                Err(LogsError::Missing { path, known }.into())
            }
            None => {
                Err(LogsError::Outside { path, allowed: self.roots().map(label).collect() }.into())
            }
        }
    }

    fn add_place(&self, place: &Path, logs: &mut Logs) -> Result<()> {
        if place == Path::new(STDIN) {
            logs.files.push(LogFile::stdin());
            return Ok(());
        }
        let is_own_folder = self.log_folders().iter().any(|folder| folder == place);
        if is_own_folder && let Err(error) = place.metadata() {
            logs.skip(place, error.into());
            return Ok(());
        }
        let metadata = place.metadata().map_err(|error| match error.kind() {
            ErrorKind::NotFound => LogsError::Missing { path: label(place), known: Vec::new() },
            _ => LogsError::Unreadable { path: label(place), reason: error.into() },
        })?;
        if metadata.is_dir() {
            self.add_folder(place, logs);
        } else if let Scope::Named(_) = self.scope {
            let path = place.real().unwrap_or_else(|_| place.to_owned());
            let label = self.label(place, place.parent().unwrap_or(place));
            logs.files.push(LogFile::new(label, path, None, &metadata));
        } else {
            self.add_entry(place, place, logs);
        }
        Ok(())
    }

    /// In a project, only the files that look like logs are taken.
    fn add_folder(&self, top: &Path, logs: &mut Logs) {
        let is_workspace = matches!(self.scope, Scope::Confined(_)) && top == self.workspace;
        let is_project = (is_workspace || top.join(".git").exists())
            && !self.log_folders().iter().any(|folder| top.starts_with(folder));
        let mut folders = vec![top.to_owned()];
        while let Some(folder) = folders.pop() {
            let entries = fs::read_dir(&folder).and_then(Iterator::collect);
            let mut entries: Vec<fs::DirEntry> = entries.unwrap_or_else(|error| {
                let is_new = denied_by_sandbox(&folder, &error).is_some();
                logs.skip(&folder, if is_new { Unreadable::Sandboxed } else { error.into() });
                Vec::new()
            });
            entries.sort_by_cached_key(fs::DirEntry::file_name);
            for entry in entries {
                let path = entry.path();
                if FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == *name) {
                    continue;
                } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(path);
                } else if !is_project || path.strip_prefix(top).is_ok_and(looks_like_log) {
                    self.add_entry(&path, top, logs);
                }
            }
        }
    }

    fn add_entry(&self, path: &Path, top: &Path, logs: &mut Logs) {
        let label = self.label(path, top);
        match self.admit(path, label.clone()) {
            Ok(file) => logs.files.push(file),
            Err(reason) => logs.skip(Path::new(&label), reason),
        }
    }

    fn admit(&self, path: &Path, label: String) -> std::result::Result<LogFile, Unreadable> {
        let real = path.real()?;
        let confined_to = match self.scope {
            Scope::Named(_) => None,
            Scope::Confined(_) => Some(self.root_of(&real).ok_or(Unreadable::LinksOut)?.to_owned()),
        };
        if is_closed(&real) {
            return Err(Unreadable::Credential);
        }
        if confined_to.is_some() && self.is_ignored_and_no_log(&real) {
            return Err(Unreadable::Ignored);
        }
        let metadata = Some(real.metadata()?).filter(fs::Metadata::is_file);
        let inner = confined_to.as_ref().and_then(|_| self.as_other_file(&real));
        let file = LogFile::new(label, real, confined_to, &metadata.ok_or(Unreadable::Special)?);
        if let Some(path) = inner {
            let mut bytes = Vec::new();
            file.open()?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
            if !is_safe_as_log(&path, &String::from_utf8_lossy(&bytes)) {
                return Err(Unreadable::Credential);
            }
        }
        Ok(file)
    }

    /// The path of a file of the workspace that is no log, and so has secrets in other forms.
    fn as_other_file(&self, real: &Path) -> Option<RelPath> {
        let path = real.strip_prefix(self.workspace).ok()?;
        let is_log =
            looks_like_log(path) || self.log_folders().iter().any(|it| real.starts_with(it));
        if is_log { None } else { RelPath::new(&path.to_string_lossy()) }
    }

    /// Local settings are often ignored because they hold secrets, and no other tool reads them.
    fn is_ignored_and_no_log(&self, real: &Path) -> bool {
        let is_own =
            |path: &Path| path.to_str().and_then(RelPath::new).is_some_and(|it| (self.is_own)(&it));
        !self.log_folders().iter().any(|folder| real.starts_with(folder))
            && real
                .strip_prefix(self.workspace)
                .is_ok_and(|path| !looks_like_log(path) && !is_own(path))
    }

    /// Short, since an answer repeats it. A server takes it back as a `path`.
    fn label(&self, path: &Path, top: &Path) -> String {
        let base = match self.scope {
            Scope::Named(_) if path.is_relative() => Path::new("."),
            Scope::Named(_) => top,
            Scope::Confined(_) => self.root_of(path).unwrap_or(top),
        };
        label(path.strip_prefix(base).unwrap_or(path))
    }
}

fn is_closed(real: &Path) -> bool {
    let path = RelPath::from_top(real);
    is_credential(&path) || holds_tokens(&path)
}

#[cfg(test)]
mod tests;
