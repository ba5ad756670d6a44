//! The files that a search covers, and those in its way that it cannot read.

use rayon::prelude::*;
use regraft_base::edit::{Finding, Position, RelPath, Unseen};
use regraft_base::secrets::is_credential;
use regraft_base::wording::count;
use regraft_base::workspace::{Kind, Workspace};

use crate::components::{self, is_component};
use crate::grammar::Grammar;

const SHEBANG_BYTES: u64 = 128;

pub struct Scope<'a> {
    workspace: &'a Workspace,
    /// Empty means everything.
    only: Vec<RelPath>,
}

pub fn grammar_of(workspace: &Workspace, path: &RelPath) -> Option<Grammar> {
    if is_component(path) {
        let text = workspace.read(path).map_or("", |it| &it.content);
        return Some(Grammar::of_language(components::language(path, text)));
    }
    Grammar::of(path, || workspace.peek(path, SHEBANG_BYTES).unwrap_or_default())
}

impl<'a> Scope<'a> {
    pub fn new(workspace: &'a Workspace, only: Vec<RelPath>) -> Self {
        Self { workspace, only }
    }

    /// Sorted by path.
    pub fn scripts(&self) -> Vec<(&'a RelPath, Grammar)> {
        let files = self.entries().filter(|(_, kind)| *kind == Kind::File);
        files.filter_map(|(path, _)| Some((path, grammar_of(self.workspace, path)?))).collect()
    }

    /// Of any kind, sorted by path.
    pub fn files(&self) -> Vec<&'a RelPath> {
        self.entries().filter(|(_, kind)| *kind == Kind::File).map(|(path, _)| path).collect()
    }

    /// Findings for the files that cannot be read.
    pub fn unseen(&self) -> Vec<Finding> {
        let unseen = self.entries().filter_map(|(path, kind)| {
            let is_code = is_component(path) || Grammar::for_extension(path.extension()).is_some();
            let reason = match kind {
                Kind::UnreadableFolder => "The folder cannot be read.".into(),
                Kind::Unusable if is_code => "It is no usable file.".into(),
                Kind::File if is_code => {
                    format!("It cannot be read: {}.", self.workspace.read(path).err()?)
                }
                _ => return None,
            };
            Some(Unseen::Unreadable.at(path.clone(), Position::START, reason))
        });
        unseen.chain(self.not_checked_out()).collect()
    }

    /// One finding for them all, since a sparse checkout may leave out most of a repository.
    fn not_checked_out(&self) -> Option<Finding> {
        let is_script = |path: &RelPath| Grammar::for_extension(path.extension()).is_some();
        let scripts =
            self.chosen().filter(|(path, _)| self.is_left_out(path) && is_script(path)).count();
        let reason = format!(
            "The sparse checkout leaves out {}. Name a folder to cover it.",
            count(scripts, "script")
        );
        (scripts > 0).then(|| Unseen::Unreadable.at(RelPath::root(), Position::START, reason))
    }

    /// Like `git grep`, a search keeps to a sparse checkout unless it is given other paths.
    fn is_left_out(&self, path: &RelPath) -> bool {
        !self.workspace.is_checked_out(path) && self.only.iter().all(RelPath::is_root)
    }

    fn entries(&self) -> impl ParallelIterator<Item = &'a (RelPath, Kind)> {
        self.chosen().filter(|(path, _)| !self.is_left_out(path))
    }

    fn chosen(&self) -> impl ParallelIterator<Item = &'a (RelPath, Kind)> {
        self.workspace.entries().par_iter().filter(|(path, _)| {
            let is_chosen = self.only.is_empty() || self.only.iter().any(|it| path.is_within(it));
            is_chosen && !is_credential(path)
        })
    }
}
