//! The credential files that a user has allowed by name.

use std::io;
use std::path::{self, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use regraft_base::error::Result;
use regraft_base::real_path::RealPath;

use crate::sandbox::SandboxError;
use crate::sandbox::resolve_allowed;

/// What was given with `--allow-read`. A folder allows no secret in it; a file or a glob does.
#[derive(Clone, Debug, Default)]
pub struct Allowed {
    /// The real paths of the files and folders.
    pub paths: Vec<PathBuf>,
    /// Those of the files, and of the symlinks that they were named by.
    pub files: Vec<PathBuf>,
    globs: Vec<Glob>,
}

#[derive(Clone, Debug)]
struct Glob {
    /// Its name may well hold a `[`, so it is no part of the pattern.
    folder: PathBuf,
    pattern: GlobMatcher,
}

impl Allowed {
    pub fn new(given: &[PathBuf]) -> Result<Self> {
        let (globs, named): (Vec<_>, Vec<_>) =
            given.iter().cloned().partition(|path| has_star(path) && !path.exists());
        let paths = resolve_allowed(&named)?;
        let in_real_folder = |path: &PathBuf| {
            let folder = path::absolute(path).ok()?.parent()?.real().ok()?;
            Some(folder.join(path.file_name()?))
        };
        let mut files: Vec<_> =
            named.iter().filter_map(in_real_folder).chain(paths.clone()).collect();
        files.retain(|file| !file.is_dir());
        let globs = globs.into_iter().map(Glob::new).collect::<Result<_>>()?;
        Ok(Self { paths, files, globs })
    }

    pub fn has_globs(&self) -> bool {
        !self.globs.is_empty()
    }

    pub fn allows(&self, file: &Path) -> bool {
        self.files.iter().any(|it| it == file) || self.globs.iter().any(|it| it.matches(file))
    }
}

impl Glob {
    fn new(given: PathBuf) -> Result<Self> {
        let parse = || {
            let path = path::absolute(&given)?;
            let folder = path.ancestors().find(|it| !has_star(it)).expect("the root has no star");
            let rest = path.strip_prefix(folder).expect("it is an ancestor").to_string_lossy();
            let glob = GlobBuilder::new(&rest).literal_separator(true).build();
            let pattern = glob.map_err(io::Error::other)?.compile_matcher();
            Ok(Self { folder: folder.real()?, pattern })
        };
        Ok(parse().map_err(|source| SandboxError::AllowRead { path: given, source })?)
    }

    fn matches(&self, file: &Path) -> bool {
        file.strip_prefix(&self.folder).is_ok_and(|rest| self.pattern.is_match(rest))
    }
}

fn has_star(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().contains(&b'*')
}
