//! Refuses changes to protected files, unless the broker's settings allow them.

use std::collections::BTreeSet;
use std::path::Path;

use globset::GlobSet;
use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::patch::Mode;
use regraft_base::wording::list;
use regraft_base::workspace::{HOOK, protected_kind};

use super::{Code, Refusal};
use crate::Broker;
use crate::git::Snapshot;
use crate::record::Warning;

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
            let target = git.root().join(link.as_str()).canonicalize().ok();
            let target =
                target.and_then(|it| RelPath::new(it.strip_prefix(git.root()).ok()?.to_str()?));
            stand_ins.extend(target.map(|target| (target, kind)));
        }
        stand_ins.retain(|(path, _)| !path.is_root());
        Ok(Self { allowed: &broker.settings.allowed, stand_ins })
    }

    /// Returns a warning for each protected path that the settings allow.
    pub fn check<'p>(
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
