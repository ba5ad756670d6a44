//! What git needs of the machine in one repository, which a sandbox has to leave to it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use regraft_base::error::Result;

use super::Git;

/// It keeps its files in the git folder, unless one of these settings says otherwise.
const LFS: &str = "lfs";
const LFS_ELSEWHERE: &str = r"^lfs\.(storage|extension\..*)$";

impl Git {
    /// Where git keeps this checkout's data. Tools such as `repo` link parts of it away.
    pub fn storage(&self) -> Vec<PathBuf> {
        let folders = [&self.folder, &self.common_folder];
        let entries = folders.iter().flat_map(|it| it.read_dir().into_iter().flatten().flatten());
        let links = entries.map(|entry| entry.path()).filter(|path| path.is_symlink());
        links.chain(folders.map(PathBuf::clone)).collect()
    }

    /// Why git may start a program of the user's, such as ssh or gpg, whose needs are unknown.
    pub fn why_it_needs_more(&self) -> Result<Option<String>> {
        if !self.keys_like(r"^(extensions\.partialclone|remote\..*\.promisor)$")?.is_empty() {
            return Ok(Some("git fetches the files that a partial clone lacks".into()));
        }
        let keys = self.keys_like(r"^filter\..*\.(clean|smudge|process)$")?;
        let filters: BTreeSet<_> = keys
            .iter()
            .filter_map(|key| Some(key.strip_prefix("filter.")?.rsplit_once('.')?.0))
            .collect();
        for filter in filters {
            if (filter != LFS || !self.keys_like(LFS_ELSEWHERE)?.is_empty()) && self.uses(filter)? {
                return Ok(Some(format!("git runs the filter {filter:?} on some files")));
            }
        }
        Ok(None)
    }

    fn keys_like(&self, regex: &str) -> Result<Vec<String>> {
        let keys = self.call(&["config", "--name-only", "--get-regexp", regex]).line_if_any()?;
        Ok(keys.iter().flat_map(|it| it.lines()).map(str::to_owned).collect())
    }

    /// Also if git cannot be asked, as for a name with a dot.
    fn uses(&self, filter: &str) -> Result<bool> {
        let files = self.call(&["ls-files", "--", &format!(":(attr:filter={filter})")]);
        Ok(files.line_if_any()?.is_none_or(|it| !it.is_empty()))
    }
}
