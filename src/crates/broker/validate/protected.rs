//! Refuses changes to protected files, unless the broker's settings allow them. A workflow may
//! change its versions of Node without that.

use std::collections::BTreeSet;
use std::path::Path;

use globset::GlobSet;
use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::patch::Mode;
use regraft_base::real_path::RealPath;
use regraft_base::wording::list;
use regraft_base::workspace::{CI, HOOK, protected_kind};
use regraft_js::tools::workflows::{differs_only_in_node_versions, has_node_versions};

use super::{Code, Refusal};
use crate::Broker;
use crate::git::Snapshot;
use crate::record::{Change, Content, Warning};

pub struct Protection<'a> {
    allowed: &'a GlobSet,
    /// What this repository uses as a protected file, under a name of its own choosing.
    stand_ins: Vec<(RelPath, &'static str)>,
}

impl<'a> Protection<'a> {
    pub fn of(broker: &'a Broker, head: &Snapshot) -> Result<Self> {
        let git = &broker.git;
        let hook_folders = git.config("core.hooksPath")?.into_iter().filter_map(|folder| {
            let folder = Path::new(&folder);
            RelPath::new(folder.strip_prefix(git.root()).unwrap_or(folder).to_str()?)
        });
        let mut stand_ins: Vec<_> = hook_folders.map(|folder| (folder, HOOK)).collect();

        // As when AGENTS.md is a link to a page of the docs.
        let links = head.files.iter().filter(|(_, entry)| entry.mode == Mode::Symlink);
        for (link, kind) in links.filter_map(|(link, _)| Some((link, protected_kind(link)?))) {
            let target = git.root().join(link.as_str()).real().ok();
            let target =
                target.and_then(|it| RelPath::new(it.strip_prefix(git.root()).ok()?.to_str()?));
            stand_ins.extend(target.map(|target| (target, kind)));
        }
        stand_ins.retain(|(path, _)| !path.is_root());
        Ok(Self { allowed: &broker.settings.allowed, stand_ins })
    }

    /// Refuses what can be refused before any file is read.
    pub fn check_names<'p>(
        &self,
        paths: impl Iterator<Item = &'p RelPath>,
    ) -> std::result::Result<(), Refusal> {
        self.check_paths(paths.filter(|path| !has_node_versions(path))).map(drop)
    }

    /// Returns a warning for each protected file that may change.
    pub fn check(&self, content: &Content) -> std::result::Result<Vec<Warning>, Refusal> {
        let (versions, others): (Vec<_>, Vec<_>) = content
            .changes
            .iter()
            .partition(|change| self.changes_only_node_versions(change, content));
        let mut warnings =
            self.check_paths(others.into_iter().flat_map(Change::sides).map(|side| &side.path))?;
        let text = "This is a CI file, in which only the versions of Node change.";
        warnings
            .extend(versions.iter().map(|it| Warning::new("protected", it.path(), text.into())));
        Ok(warnings)
    }

    fn changes_only_node_versions(&self, change: &Change, content: &Content) -> bool {
        let (Some(old), Some(new)) = (&change.old, &change.new) else { return false };
        let has_one_role = || {
            protected_kind(&new.path) == Some(CI)
                && !self.stand_ins.iter().any(|(place, _)| new.path.is_within(place))
        };
        has_node_versions(&new.path)
            && (&old.path, old.executable) == (&new.path, new.executable)
            && has_one_role()
            && matches!(content.texts(change).map(str::from_utf8), [Ok(before), Ok(after)]
                if differs_only_in_node_versions(&new.path, before, after))
    }

    fn check_paths<'p>(
        &self,
        paths: impl Iterator<Item = &'p RelPath>,
    ) -> std::result::Result<Vec<Warning>, Refusal> {
        let protected: BTreeSet<_> =
            paths.filter_map(|path| Some((path, self.kind(path)?))).collect();
        let (allowed, refused): (Vec<_>, Vec<_>) =
            protected.into_iter().partition(|(path, _)| self.allowed.is_match(path.as_str()));
        if !refused.is_empty() {
            let files = list(refused.iter().map(|(path, kind)| format!("{path} ({kind})")));
            return Err(Code::Protected.because(format!("It touches what is protected: {files}.")));
        }
        let warn = |(path, kind)| {
            Warning::new(
                "protected",
                path,
                format!("This is {kind}, which the broker's settings allow."),
            )
        };
        Ok(allowed.into_iter().map(warn).collect())
    }

    fn kind(&self, path: &RelPath) -> Option<&'static str> {
        let stand_in = || self.stand_ins.iter().find(|(place, _)| path.is_within(place));
        protected_kind(path).or_else(|| Some(stand_in()?.1))
    }
}
