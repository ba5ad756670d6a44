//! The few of git's settings that decide which files are a project's own.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use crate::os::path_from_bytes;

/// Git is asked before a sandbox is entered, and a confined child is told: the files that have
/// these settings can hold tokens too.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct GitSettings {
    pub(in crate::workspace) global_ignore_file: Option<PathBuf>,
    pub(in crate::workspace) ignores_case: bool,
    uses_sha256: bool,
}

impl GitSettings {
    pub fn of(repository: &Path) -> Self {
        if !repository.join(".git").exists() {
            return Self::default();
        }
        let ask = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.arg("-C").arg(repository).args(["config", "-z"]).args(arguments);
            git.stdin(Stdio::null()).output().map(|output| output.stdout).unwrap_or_default()
        };
        let chosen = ask(&["--type=path", "core.excludesFile"]);
        let chosen = chosen.strip_suffix(b"\0").map(|path| repository.join(path_from_bytes(path)));
        let names = r"^(core\.ignorecase|extensions\.objectformat)$";
        let others = ask(&["--type=bool-or-str", "--get-regexp", names]);
        let last = |name: &str| {
            let mut entries = others.rsplit(|byte| *byte == 0);
            entries.find_map(|entry| entry.strip_prefix(name.as_bytes())?.strip_prefix(b"\n"))
        };
        Self {
            global_ignore_file: chosen.or_else(default_ignore_file),
            ignores_case: last("core.ignorecase") == Some(b"true"),
            uses_sha256: last("extensions.objectformat") == Some(b"sha256"),
        }
    }

    pub(super) fn hash(&self) -> gix_hash::Kind {
        if self.uses_sha256 { gix_hash::Kind::Sha256 } else { gix_hash::Kind::Sha1 }
    }
}

fn default_ignore_file() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    let folder = chosen.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".config")))?;
    Some(folder.join("git/ignore"))
}
