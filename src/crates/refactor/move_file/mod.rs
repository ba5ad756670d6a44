//! Moves a file or a folder, and updates every path that leads to it or from it.
//!
//! ```text
//! src/a.ts -> src/core/a.ts
//! import { b } from './b.js';   ->  import { b } from '../b.js';        in the file itself
//! import { a } from '@/a';      ->  import { a } from '@/core/a';       in its importers
//! ```
//!
//! Refuses a destination that is taken, ignored or outside; what a patch cannot carry; a file that
//! would change its module format, or that a framework would no longer find; and an import that
//! nothing could make resolve again.

mod commands;
mod configuration;
mod conventions;
mod error;
mod frameworks;
mod manifest;
mod mentions;
mod moves;
mod parameters;
mod path_site;
mod paths;
mod registered;
mod route_tree;
mod routes;
mod scripts;
mod settings;
mod sites;
mod source_root;
mod specifiers;
pub(crate) mod spelling;
mod urls;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, FileChange, Finding, Range, RelPath, TextEditBuilder};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::{View, Workspace};
use regraft_js::project::Project;
use regraft_js::symbols::blind_spots::unread_files;
use regraft_js::symbols::files::Files;
use regraft_js::verify::Fault;
use serde::{Deserialize, Serialize};

pub use self::error::MoveError;
use self::moves::Moves;
use self::registered::Registration;
use crate::verified::{splice, verify};

/// As the user gave them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    pub from: String,
    pub to: String,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub from: RelPath,
    pub to: RelPath,
    pub moved: usize,
    pub paths_updated: usize,
}

/// What becomes of one file's text.
#[derive(Default)]
struct Update {
    edit: TextEditBuilder,
    paths: usize,
    findings: Vec<Finding>,
    /// The old paths that need no finding, since they are updated.
    settled: Vec<Range>,
    /// New specifiers that only a bundler resolves, like the old ones: `import './a'` in an ES module.
    lenient: Vec<String>,
    /// The file does not parse. Its findings say so, and verification skips it.
    is_unparsed: bool,
}

impl Update {
    fn replace(&mut self, range: Range, text: String) {
        self.edit.replace(range, text);
        self.paths += 1;
    }

    /// `range` is the inside of a string in `source`.
    fn replace_string(&mut self, range: Range, source: &str, text: &str) {
        let quote = source[..range.start as usize].chars().next_back();
        self.settled.push(range);
        self.replace(range, spelling::escaped(text, quote.unwrap_or('\'')));
    }
}

/// The tree before and after the move.
struct Trees<'a> {
    moves: &'a Moves,
    files: &'a Files<'a>,
    after: Project,
    registrations: Vec<Registration>,
}

pub fn move_file(
    workspace: &Arc<Workspace>,
    options: &Options,
    progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    progress.begin("finding importers", 0);
    let (moves, findings) = Moves::plan(workspace, options)?;
    let files = Files::new(workspace);
    conventions::check(&files, &moves)?;
    route_tree::check(&files, &moves)?;
    let mut patch = Patch { findings, ..Patch::default() };
    for (from, to) in &moves.files {
        patch
            .changes
            .insert(from.clone(), FileChange::Rename { from: from.clone(), to: to.clone() });
    }

    // Configuration goes first: a specifier can stay as it is if its alias has followed the file.
    for (path, update) in configuration::updates(&files, &moves) {
        patch.add(workspace, &moves, &path, update)?;
    }
    let after = |patch: &Patch| {
        let view = View::after(workspace, &patch.change_set());
        Project::new(view, workspace.files().map(|path| moves.file(path)))
    };
    let registrations = Registration::all(&files, &moves)?;
    let mut trees = Trees { moves: &moves, files: &files, after: after(&patch), registrations };
    let is_settings = |file: &_| settings::is_settings(&files, &moves, files.path(*file));
    let (settings, others): (Vec<_>, _) =
        trees.affected_scripts().into_iter().partition(is_settings);
    for scripts in [settings, others] {
        let updates: Vec<_> = scripts.par_iter().map(|file| trees.update_script(*file)).collect();
        for (file, update) in scripts.iter().zip(updates) {
            patch.add(workspace, &moves, files.path(*file), update?)?;
        }
        trees.after = after(&patch);
    }
    for (path, update) in trees.update_urls() {
        patch.add(workspace, &moves, path, update)?;
    }

    let changes = patch.change_set();
    let was_there = |Fault { file, message, .. }: &Fault| {
        let mut known = patch.lenient.iter().filter(|(path, _)| path == file);
        patch.unparsed.contains(file)
            || known.any(|(_, specifier)| *message == format!("{specifier:?} does not resolve"))
    };
    verify(workspace, &changes, was_there, progress)?;

    let Patch { mut findings, paths_updated, settled, .. } = patch;
    findings.extend(trees.mentions_in_other_files(&settled));
    findings.extend(trees.broken_links());
    findings.extend(unread_files(&files));
    findings.sort();
    findings.dedup();
    let (from, to) = (moves.from.clone(), moves.to.clone());
    Ok((changes, findings, Report { from, to, moved: moves.files.len(), paths_updated }))
}

#[derive(Default)]
struct Patch {
    /// By the old path.
    changes: BTreeMap<RelPath, FileChange>,
    findings: Vec<Finding>,
    lenient: Vec<(RelPath, String)>,
    unparsed: Vec<RelPath>,
    settled: BTreeMap<RelPath, Vec<Range>>,
    paths_updated: usize,
}

impl Patch {
    fn add(
        &mut self,
        workspace: &Workspace,
        moves: &Moves,
        path: &RelPath,
        Update { edit, paths, findings, settled, lenient, is_unparsed }: Update,
    ) -> Result<()> {
        let change = splice(workspace, path, moves.file(path), edit)?;
        self.changes.extend(change.map(|change| (path.clone(), change)));
        self.findings.extend(findings);
        self.lenient.extend(lenient.into_iter().map(|specifier| (path.clone(), specifier)));
        if is_unparsed {
            self.unparsed.push(path.clone());
        }
        self.settled.insert(path.clone(), settled);
        self.paths_updated += paths;
        Ok(())
    }

    fn change_set(&self) -> ChangeSet {
        ChangeSet::new(self.changes.values().cloned().collect())
    }
}
