//! Which files go where.

use std::collections::BTreeMap;
use std::path::is_separator;

use regraft_base::edit::{Finding, Place, Position, RelPath};
use regraft_base::error::{Error, Result};
use regraft_base::secrets::is_credential;
use regraft_base::workspace::{Kind, Workspace, WorkspaceError};
use regraft_js::project::{module_stem, platforms};
use regraft_js::symbols::companions::{companions_of, declarations_of};
use regraft_js::symbols::files::language_as;
use regraft_js::symbols::findings;
use rustc_hash::FxHashSet;

use super::{Options, routes};
use crate::move_file::MoveError;

pub struct Moves {
    pub from: RelPath,
    pub to: RelPath,
    pub is_folder: bool,
    pub files: BTreeMap<RelPath, RelPath>,
}

impl Moves {
    pub fn plan(workspace: &Workspace, options: &Options) -> Result<(Self, Vec<Finding>)> {
        if RelPath::new(&options.from)
            .is_some_and(|it| workspace.kind(it.as_str()) == Some(Kind::Symlink))
        {
            let path = RelPath::new(&options.from).unwrap_or_default();
            return Err(MoveError::Immovable { path, reason: "it is a symbolic link" }.into());
        }
        let from = workspace.locate(&options.from)?;
        let to = destination(workspace, &from, options)?;
        let is_folder = workspace.kind(from.as_str()) == Some(Kind::Folder);
        if !is_folder {
            check_stays_a_script(workspace, &from, &to)?;
        }
        let mut moves = Self { from, to, is_folder, files: BTreeMap::new() };
        let findings =
            if is_folder { moves.add_folder(workspace)? } else { moves.add_file(workspace) };
        if moves.files.is_empty() {
            return Err(bad_move(options, "it holds no file that git would track"));
        }
        let mut places = FxHashSet::default();
        for (from, to) in &moves.files {
            check_place(workspace, from, to)?;
            // When `a.js` becomes `b.ts`, `__mocks__/a.js` and `__mocks__/a.ts` want the same place.
            if !places.insert(to) {
                return Err(bad_move(options, "two of its mocks would get the same name"));
            }
        }
        Ok((moves, findings))
    }

    /// Where a file ends up.
    pub fn file<'a>(&'a self, path: &'a RelPath) -> &'a RelPath {
        self.files.get(path).unwrap_or(path)
    }

    /// Like [`Self::file`], and also for a folder or for a path that does not exist.
    pub fn path(&self, path: &RelPath) -> RelPath {
        if self.is_folder
            && let Some(moved) = path.below(&self.from).and_then(|rest| self.to.join(rest))
        {
            return moved;
        }
        self.file(path).clone()
    }

    /// A file in `folder` whose path within that folder changes.
    pub fn displaced_in(&self, folder: &RelPath) -> Option<&RelPath> {
        let then = self.path(folder);
        let leaves = |(from, to): &(&RelPath, &RelPath)| {
            from.below(folder).is_some_and(|rest| to.below(&then) != Some(rest))
        };
        self.files.iter().find(leaves).map(|(from, _)| from)
    }

    fn add_folder(&mut self, workspace: &Workspace) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for (path, kind) in workspace.entries().iter().filter(|it| it.0.is_within(&self.from)) {
            let reason = match kind {
                Kind::File => {
                    self.files.insert(path.clone(), self.path(path));
                    continue;
                }
                Kind::Folder => continue,
                Kind::Symlink if path.file_name() != "node_modules" => "it is a symbolic link",
                Kind::UnreadableFolder => "it cannot be listed",
                Kind::Unusable => "it is not a regular file, or its name is not UTF-8",
                Kind::IgnoredFile | Kind::IgnoredFolder | Kind::Symlink => {
                    let reason =
                        "It is ignored, installed or a repository of its own, so it stays.";
                    findings.push(findings::LEFT_BEHIND.at(start_of(path), reason));
                    continue;
                }
            };
            return Err(MoveError::Immovable { path: path.clone(), reason }.into());
        }
        Ok(findings)
    }

    /// Declarations, mocks, snapshots, the files for other platforms and the rest of a page are found
    /// by where they lie, so they go along.
    fn add_file(&mut self, workspace: &Workspace) -> Vec<Finding> {
        let (from, to) = (&self.from, &self.to);
        self.files.insert(from.clone(), to.clone());
        let snapshot = |test: &RelPath| {
            test.parent().child("__snapshots__").child(&format!("{}.snap", test.file_name()))
        };
        let declarations = declarations_of(from);
        let place_of = |companion: &RelPath| match companion {
            _ if declarations.as_ref() == Some(companion) => declarations_of(to),
            _ if companion.extension() == from.extension() => {
                Some(to.parent().child("__mocks__").child(to.file_name()))
            }
            _ => Some(
                to.parent()
                    .child("__mocks__")
                    .child(to.file_name())
                    .with_extension(companion.extension()),
            ),
        };
        let is_there = |path: &RelPath| workspace.kind(path.as_str()) == Some(Kind::File);
        let companions = companions_of(from).into_iter().map(|it| (place_of(&it), it));
        // `a.d.css.ts` is the compiler's own spelling of `a.css.d.ts`.
        let typed = |it: &RelPath| it.with_extension(&format!("d.{}.ts", it.extension()));
        let others = [(Some(snapshot(to)), snapshot(from)), (Some(typed(to)), typed(from))];
        let siblings = platforms::siblings(from, to).chain(routes::siblings(workspace, from, to));
        let others = others.into_iter().chain(siblings.map(|(old, new)| (Some(new), old)));
        let mut findings = Vec::new();
        for (place, companion) in companions.chain(others) {
            if !is_there(&companion) || place.as_ref() == Some(&companion) {
                continue;
            }
            findings.push(match &place {
                Some(place) => {
                    findings::MOVED_ALONG.at(start_of(&companion), format!("It moves to {place}."))
                }
                None => findings::LEFT_BEHIND
                    .at(start_of(&companion), format!("{to} takes no declarations.")),
            });
            self.files.extend(place.map(|place| (companion, place)));
        }
        let stem = module_stem(from.file_name());
        let mut scripts = ["js", "jsx", "mjs", "cjs"]
            .iter()
            .map(|it| from.parent().child(&format!("{stem}.{it}")));
        if let Some(script) =
            scripts.find(|it| is_there(it) && declarations_of(it).as_ref() == Some(from))
        {
            findings.push(
                findings::LEFT_BEHIND.at(start_of(&script), "Its declarations move away from it."),
            );
        }
        findings
    }
}

pub fn start_of(file: &RelPath) -> Place {
    Place { file: file.clone(), position: Position::START }
}

fn bad_move(options: &Options, reason: &'static str) -> Error {
    MoveError::BadMove { from: options.from.clone(), to: options.to.clone(), reason }.into()
}

/// A pending patch may have emptied a folder that is still listed.
fn is_taken(workspace: &Workspace, path: &RelPath) -> bool {
    match workspace.kind(path.as_str()) {
        Some(Kind::Folder) => workspace.files().any(|file| file.is_within(path)),
        kind => kind.is_some(),
    }
}

/// As with `mv`, a destination that is a folder, or ends in a slash, is one to move into.
fn destination(workspace: &Workspace, from: &RelPath, options: &Options) -> Result<RelPath> {
    let mut to = workspace.confine(&options.to)?;
    if from.is_root() {
        return Err(bad_move(options, "that is the workspace itself"));
    }
    if options.to.is_empty()
        || options.to.contains(|it: char| it.is_control() || (it == '\\' && !is_separator(it)))
    {
        return Err(bad_move(
            options,
            "the path is empty, or has a backslash or a control character",
        ));
    }
    let is_folder = |path: &RelPath| workspace.kind(path.as_str()) == Some(Kind::Folder);
    let means_into = options.to.ends_with(is_separator) && !is_folder(from);
    if to != *from && (means_into || (is_folder(&to) && is_taken(workspace, &to))) {
        to = to.child(from.file_name());
    }
    if to == *from {
        Err(bad_move(options, "it is there already"))
    } else if to.is_within(from) {
        Err(bad_move(options, "that is inside itself"))
    } else if is_taken(workspace, &to) {
        Err(MoveError::Occupied { path: to }.into())
    } else {
        Ok(to)
    }
}

fn check_stays_a_script(workspace: &Workspace, from: &RelPath, to: &RelPath) -> Result<()> {
    let Some(language) = language_as(workspace, from, from) else { return Ok(()) };
    // With no extension, even a program is only read as JavaScript.
    let loses_types = language.is_typescript() && to.extension().is_empty();
    if language_as(workspace, from, to).is_some() && !loses_types {
        return Ok(());
    }
    let extension = match &from.file_name()[module_stem(from.file_name()).len()..] {
        "" => ".js",
        own => own,
    };
    Err(MoveError::NoScript { from: from.clone(), to: to.clone(), extension: extension.into() }
        .into())
}

fn check_place(workspace: &Workspace, from: &RelPath, to: &RelPath) -> Result<()> {
    if let Some(path) = [from, to].into_iter().find(|path| is_credential(path)) {
        let reason = "it is a place for credentials or for git's own files";
        return Err(MoveError::Immovable { path: path.clone(), reason }.into());
    }
    let is_installed =
        to.ancestors().any(|folder| folder.rsplit('/').next() == Some("node_modules"));
    let is_newly_ignored = workspace.would_ignore(to) && !workspace.would_ignore(from);
    if is_installed || workspace.is_ignored(to) || is_newly_ignored {
        return Err(WorkspaceError::IgnoredPath { path: to.to_string() }.into());
    }
    let in_the_way =
        to.ancestors().find(|it| workspace.kind(it).is_some_and(|kind| kind != Kind::Folder));
    match in_the_way.and_then(RelPath::new).or_else(|| is_taken(workspace, to).then(|| to.clone()))
    {
        Some(path) => Err(MoveError::Occupied { path }.into()),
        None => Ok(()),
    }
}
