//! A file's type errors, and those that a change adds.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};
use regraft_base::edit::{
    ChangeSet, Code, FileChange, Finding, Level, Lines, Place, Position, Range, RelPath,
};
use regraft_base::error::Result;
use regraft_base::secrets::{mask_blanks, mask_file};
use regraft_base::wording::{count, excerpt};
use regraft_base::workspace::Workspace;

use super::Types;
use crate::project::Project;
use crate::symbols::SymbolError;
use crate::symbols::files::Files;
use crate::syntax::Language;

pub const TYPE_ERROR: Code = Code {
    name: "type-error",
    level: Level::Review,
    meaning: "**TypeScript finds an error that the project did not have**",
    next_step: "Correct it in another step, with on_patch.",
};

/// Of the changed files and their importers, the nearest are checked.
const MAX_FILES: usize = 1000;
const MAX_MESSAGE_BYTES: usize = 300;
const MAX_CODE_BYTES: usize = 80;

static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""([^"\n]+)""#).expect("it is valid"));

#[derive(Clone, Debug)]
pub struct TypeError {
    pub file: RelPath,
    pub range: Range,
    pub code: u32,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Checked {
    /// In the tree as the change leaves it.
    pub errors: Vec<TypeError>,
    /// The same, at their places before the change.
    pub findings: Vec<Finding>,
    pub files: usize,
    /// Some of the importers were too many steps away.
    pub is_partial: bool,
}

impl Checked {
    pub fn summary(&self) -> String {
        let nearest = if self.is_partial { "the nearest " } else { "" };
        format!(
            "{} in {nearest}{}",
            count(self.errors.len(), "new error"),
            count(self.files, "file")
        )
    }
}

impl TypeError {
    /// As `noUnusedLocals` and `noUnusedParameters` give.
    pub fn is_about_unused_code(&self) -> bool {
        matches!(self.code, 6133 | 6196)
    }

    /// A string's value may come from an ignored file, so only one that the project's text has is shown.
    fn describe(&self, workspace: &Workspace) -> String {
        let is_shown = |value: &str| {
            let texts = workspace
                .files()
                .filter(|it| Language::of(it).is_some())
                .filter_map(|it| Some((it, workspace.read_whole(it).ok()?)));
            texts
                .into_iter()
                .any(|(path, text)| text.contains(value) && mask_file(path, text).contains(value))
        };
        let unescaped = self.message.replace("\\u001A", "\u{1a}");
        let message = mask_blanks(&unescaped).split_whitespace().collect::<Vec<_>>().join(" ");
        let message = LITERAL.replace_all(&message, |it: &Captures<'_>| {
            if is_shown(&it[1]) { it[0].to_owned() } else { "\"...\"".to_owned() }
        });
        format!("TS{}: {}", self.code, excerpt(&message, MAX_MESSAGE_BYTES))
    }
}

pub fn errors_in(
    types: &Types,
    workspace: &Arc<Workspace>,
    file: &RelPath,
) -> Result<Vec<(Position, String)>> {
    let text = workspace.read_whole(file).ok().filter(|_| Language::of(file).is_some());
    let lines = Lines::new(text.ok_or_else(|| SymbolError::NotSource { file: file.clone() })?);
    let mut errors = types.look_at(workspace)?.errors(file)?;
    errors.sort_by_key(|it| it.range);
    Ok(errors.iter().map(|it| (lines.position(it.range.start), it.describe(workspace))).collect())
}

/// Whether a compiler checks one of the scripts that change.
pub fn is_typed(workspace: &Arc<Workspace>, changes: &ChangeSet) -> bool {
    let languages: Vec<_> =
        changes.files().iter().filter_map(|it| Language::of(it.path())).collect();
    let has_typescript = languages.iter().any(|it| it.is_typescript());
    !languages.is_empty()
        && Project::of(workspace)
            .read_tsconfigs()
            .any(|it| has_typescript || it.is_on("checkJs") || it.is_on("allowJs"))
}

pub fn new_errors(
    types: &Types,
    workspace: &Arc<Workspace>,
    changes: &ChangeSet,
) -> Result<Checked> {
    let (files, is_partial) = affected(workspace, changes);
    Ok(Checked { is_partial, ..new_errors_in(&files, types, workspace, changes)? })
}

pub fn all_errors_in(
    files: &[RelPath],
    types: &Types,
    tree: &Arc<Workspace>,
) -> Result<Vec<TypeError>> {
    let (mut session, mut errors) = (types.look_at(tree)?, Vec::new());
    files.iter().try_for_each(|file| session.open(file).map(drop))?;
    for file in files {
        errors.extend(session.errors(file)?);
    }
    Ok(errors)
}

pub fn new_errors_in(
    files: &[RelPath],
    types: &Types,
    workspace: &Arc<Workspace>,
    changes: &ChangeSet,
) -> Result<Checked> {
    let after = workspace.fork().after(changes);
    let mut errors = all_errors_in(files, types, &after)?;
    let origin = |file: &RelPath| {
        let change = changes.files().iter().find(|it| it.new_path() == Some(file));
        change.map_or(file, FileChange::path).clone()
    };
    if !errors.is_empty() {
        // An old error may have moved with its code.
        let changed = changes.files().iter().filter_map(FileChange::old_path).cloned();
        let earlier: BTreeSet<_> =
            errors.iter().map(|it| origin(&it.file)).chain(changed).collect();
        let earlier = earlier
            .into_iter()
            .filter(|it| Language::of(it).is_some() && workspace.read(it).is_ok());
        let mut old = all_errors_in(&Vec::from_iter(earlier), types, workspace)?;
        let is_same_file = |old: &TypeError, new: &TypeError| old.file == origin(&new.file);
        cancel(&mut old, &mut errors, |old, new| {
            is_same_file(old, new) && old.message == new.message
        });
        cancel(&mut old, &mut errors, |old, new| old.message == new.message);
        // Its message has a name or a path that has changed.
        cancel(&mut old, &mut errors, |old, new| is_same_file(old, new) && old.code == new.code);
    }
    let findings =
        errors.iter().map(|it| finding(it, origin(&it.file), workspace, &after)).collect();
    Ok(Checked { errors, findings, files: files.len(), is_partial: false })
}

fn cancel(
    old: &mut Vec<TypeError>,
    new: &mut Vec<TypeError>,
    is_same: impl Fn(&TypeError, &TypeError) -> bool,
) {
    new.retain(|error| {
        old.iter().position(|it| is_same(it, error)).map(|at| old.remove(at)).is_none()
    });
}

/// The changed scripts and all that import them, nearest first, and whether there are more.
pub fn affected(workspace: &Arc<Workspace>, changes: &ChangeSet) -> (Vec<RelPath>, bool) {
    let files = Files::new(workspace);
    let mut fresh: Vec<_> = changes.files().iter().filter_map(FileChange::old_path).collect();
    let mut seen: BTreeSet<_> = fresh.iter().copied().collect();
    let mut all: Vec<_> = changes.files().iter().filter_map(FileChange::new_path).collect();
    while !fresh.is_empty() && all.len() <= MAX_FILES {
        let importers = files.importing(&fresh.into_iter().collect(), |_| true);
        fresh =
            importers.into_iter().map(|it| files.path(it)).filter(|it| seen.insert(it)).collect();
        all.extend(&fresh);
    }
    all.retain(|it| Language::of(it).is_some());
    (all.iter().copied().take(MAX_FILES).cloned().collect(), all.len() > MAX_FILES)
}

fn finding(error: &TypeError, origin: RelPath, before: &Workspace, after: &Workspace) -> Finding {
    let text = after.read_whole(&error.file).unwrap_or_default();
    let Position { line, column } = Lines::new(text).position(error.range.start);
    let shown = mask_file(&error.file, text);
    let code = shown.lines().nth(line as usize - 1).unwrap_or_default();
    let old_lines = (1..).zip(before.read_whole(&origin).unwrap_or(text).lines());
    let nearest =
        old_lines.min_by_key(|(number, old): &(u32, _)| (*old != code, number.abs_diff(line)));
    let position = Position { line: nearest.map_or(1, |it| it.0), column };
    let reason = format!("{} In `{}`", error.describe(after), excerpt(code.trim(), MAX_CODE_BYTES));
    TYPE_ERROR.at(Place { file: origin, position }, reason)
}
