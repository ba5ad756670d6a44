//! Shows a folder, a file's outline, one definition, or lines.
//!
//! Must never know: any refactoring, how much fits in a reply.

mod definitions;
mod error;
mod folder;

use std::sync::Arc;

use regraft_base::edit::{Finding, Position, RelPath};
use regraft_base::error::Result;
use regraft_base::secrets::mask_file;
use regraft_base::workspace::{Kind, Workspace, WorkspaceError};
use serde::{Deserialize, Serialize};

pub use self::error::ReadError;
pub use definitions::Section;
pub use folder::Entry;

use crate::types::{Types, errors_in};

/// The outline of a shorter file would save its reader less than the second call costs.
const MIN_OUTLINED_BYTES: usize = 1400;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    pub path: String,
    /// Where to start, or which of several definitions of `symbol` is meant.
    pub line: Option<u32>,
    pub symbol: Option<String>,
    /// Its type errors, and not its text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub errors: bool,
}

#[derive(Debug, Serialize)]
pub struct Reading {
    pub path: RelPath,
    pub content: Content,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Content {
    Folder {
        entries: Vec<Entry>,
    },
    Outline {
        lines: usize,
        sections: Vec<Section>,
    },
    /// The definitions of a name that has several.
    Candidates {
        name: String,
        sections: Vec<(RelPath, Section)>,
    },
    Errors {
        errors: Vec<(Position, String)>,
    },
    /// `text` starts with line `first` of the file's `lines`.
    Lines {
        first: u32,
        lines: usize,
        text: String,
    },
}

pub fn read(workspace: &Arc<Workspace>, options: &Options, types: &Types) -> Result<Reading> {
    let (path, line) = locate(workspace, &options.path)?;
    let options = &Options { line: options.line.or(line), ..options.clone() };
    if options.errors {
        let content = Content::Errors { errors: errors_in(types, workspace, &path)? };
        return Ok(Reading { path, content, findings: Vec::new() });
    }
    let is_folder = workspace.kind(path.as_str()) == Some(Kind::Folder);
    if let Some(symbol) = &options.symbol {
        if !is_folder {
            shown_text(workspace, &path)?;
        }
        return definitions::find(workspace, &path, symbol, options.line);
    }
    if is_folder {
        let content = Content::Folder { entries: folder::list(workspace, &path) };
        return Ok(Reading { path, content, findings: Vec::new() });
    }
    if options.line.is_none()
        && shown_text(workspace, &path)?.len() >= MIN_OUTLINED_BYTES
        && let Some(outline) = definitions::outline(workspace, &path)
    {
        return Ok(outline);
    }
    let content = lines(workspace, &path, options.line.unwrap_or(1), u32::MAX)?;
    Ok(Reading { path, content, findings: Vec::new() })
}

/// Also takes a place, as other answers and stack traces give it: `a.js:3` or `a.js:3:14`.
fn locate(workspace: &Workspace, given: &str) -> Result<(RelPath, Option<u32>)> {
    let split = |text| {
        str::rsplit_once(text, ':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
    };
    let place = split(given.trim_end_matches(':')).map(|place| split(place.0).unwrap_or(place));
    match (workspace.locate(given), place) {
        (Err(_), Some((file, line))) => Ok((workspace.locate(file)?, Some(line))),
        (found, _) => Ok((found?, None)),
    }
}

fn shown_text<'a>(workspace: &'a Workspace, file: &RelPath) -> Result<&'a str> {
    let unreadable =
        |why: &str| WorkspaceError::Unreadable { file: file.clone(), reason: why.into() };
    let text = workspace.read(file).map_err(unreadable)?;
    // A script in another encoding is still worth reading.
    if text.invalid_at.is_some() && text.content.contains('\0') {
        return Err(WorkspaceError::NotText { file: file.clone() }.into());
    }
    Ok(text.content.strip_prefix('\u{feff}').unwrap_or(&text.content))
}

fn lines(workspace: &Workspace, file: &RelPath, first: u32, last: u32) -> Result<Content> {
    let whole = shown_text(workspace, file)?;
    let lines = whole.lines().count();
    if first == 0 || first as usize > lines.max(1) {
        return Err(ReadError::NoSuchLine { file: file.clone(), line: first, lines }.into());
    }
    let shown = mask_file(file, whole);
    let mut text = String::new();
    for line in shown.lines().take(last as usize).skip(first as usize - 1) {
        text.push_str(line);
        text.push('\n');
    }
    Ok(Content::Lines { first, lines, text })
}
