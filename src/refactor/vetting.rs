//! Verifies changes whose new code was written by the caller, and says where it goes wrong.

use std::sync::Arc;

use crate::edit::{ChangeSet, FileChange, Finding, Level, Lines, Position, RelPath};
use crate::error::Result;
use crate::error::tools::Obstacle;
use crate::progress::Progress;
use crate::syntax::{Goal, Language, json, parse};
use crate::verify::{Fault, Stricter, Verifier};
use crate::wording::excerpt;
use crate::workspace::Workspace;

const MAX_LINE_BYTES: usize = 160;

/// Refuses a new parse or link error. A new `require` or `module` in an ES module is only reported,
/// since a test may guard it or a bundler provide it.
pub fn vet(
    workspace: &Arc<Workspace>,
    changes: &ChangeSet,
    progress: &Progress,
) -> Result<Vec<Finding>> {
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    changes.files().iter().try_for_each(vet_json)?;
    let mut verifier = Verifier::new(workspace);
    let mut check = |no_commonjs_names| {
        verifier.check(changes, Stricter { no_commonjs_names, comments_of: &|_| None }, progress)
    };
    let doubts = check(true);
    let faults = if doubts.is_empty() { Vec::new() } else { check(false) };
    let first = faults.into_iter().next();
    if let Some(fault) = first.or_else(|| verifier.check_new_code(changes).into_iter().next()) {
        return Err(explain(fault, changes).into());
    }
    let finding = |Fault { file, message, .. }| Finding {
        level: Level::Review,
        file,
        position: Position::START,
        code: "commonjs-name",
        reason: format!("{message}."),
        next_step: "Use `import`, `export` or `import.meta`, unless something provides the name.",
    };
    Ok(doubts.into_iter().map(finding).collect())
}

fn new_text(change: &FileChange) -> Option<&str> {
    match change {
        FileChange::Create { text, .. } | FileChange::Edit { after: text, .. } => Some(text),
        FileChange::Delete { .. } | FileChange::Rename { .. } => None,
    }
}

/// JSON must stay as valid as it was. A new file may have comments, unless Node has to read it.
fn vet_json(change: &FileChange) -> Result<()> {
    let path = change.path();
    let Some(after) = new_text(change).filter(|_| path.extension() == "json") else {
        return Ok(());
    };
    let strict = |text| json::read_strict(text).map_err(|error| error.to_string());
    let allows_comments =
        ["tsconfig", "jsconfig", ".eslintrc"].iter().any(|name| path.file_name().starts_with(name));
    let result = match change {
        FileChange::Edit { before, .. } if json::read_lenient(before).is_err() => return Ok(()),
        FileChange::Edit { before, .. } if !allows_comments && strict(before).is_ok() => {
            strict(after)
        }
        FileChange::Create { .. } if path.file_name() == "package.json" => strict(after),
        _ => json::read_lenient(after),
    };
    Ok(result
        .map(drop)
        .map_err(|reason| Obstacle::WouldBreak { place: path.to_string(), reason })?)
}

/// A fault has no position, so a syntax error is looked for again, with its line to show.
fn explain(fault: Fault, changes: &ChangeSet) -> Obstacle {
    let change = changes.files().iter().find(|change| *change.path() == fault.file);
    let reason = fault.message.trim_end_matches('.');
    match change.and_then(new_text).and_then(|text| faulty_line(&fault.file, text)) {
        Some((number, line)) => Obstacle::WouldBreak {
            place: format!("{}:{number}", fault.file),
            reason: format!("{reason}, in `{}`", excerpt(line.trim(), MAX_LINE_BYTES)),
        },
        None => Obstacle::WouldBreak { place: fault.file.to_string(), reason: reason.to_owned() },
    }
}

fn faulty_line<'a>(path: &RelPath, text: &'a str) -> Option<(u32, &'a str)> {
    let error = parse(text, Language::of(path)?, Goal::CommonJs).err()?;
    let number = Lines::new(text).position(error.offset).line;
    Some((number, text.lines().nth(number as usize - 1)?))
}
