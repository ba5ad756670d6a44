//! The words of an answer that lists things, for a person and an agent alike.

use std::collections::BTreeSet;

use regraft_base::edit::{Finding, Position, RelPath};
use regraft_base::wording::count;
use regraft_js::read::{Content, Entry, Section};
use serde::{Deserialize, Serialize};

use crate::engine::Listing;

/// One line of a list. Neither part is escaped yet.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Row {
    /// A place, or a line number.
    pub label: String,
    pub text: String,
}

impl Listing {
    pub fn headline(&self) -> String {
        match self {
            Self::Matches(found) if found.matches.is_empty() => {
                format!("No match in {}.", count(found.files_searched, "file"))
            }
            Self::Matches(found) => {
                let total = found.matches.len();
                let noun = if total == 1 { "match" } else { "matches" };
                let files = files(found.matches.iter().map(|it| &it.file));
                format!("{total} {noun} in {files}, of {} searched.", found.files_searched)
            }
            Self::References(found) => {
                let places = count(found.references.len(), "reference");
                let files = files(found.references.iter().map(|it| &it.file));
                format!("{places} to the {} {} in {files}.", found.kind, found.name)
            }
            Self::Reading(reading) => reading_headline(&reading.path, &reading.content),
        }
    }

    /// For a search with no match, how its pattern was understood.
    pub fn parsed_as(&self) -> Option<&str> {
        match self {
            Self::Matches(found) => found.parsed_as.as_deref(),
            Self::References(_) | Self::Reading(_) => None,
        }
    }

    pub fn rows(&self) -> Vec<Row> {
        match self {
            Self::Matches(found) => {
                let matches = found.matches.iter();
                matches.map(|it| row_at(&it.file, it.position, it.in_context())).collect()
            }
            Self::References(found) => {
                let text = |role: &str, text: &str| format!("[{role}] {text}");
                let references = found.references.iter();
                references
                    .map(|it| row_at(&it.file, it.position, text(it.role.as_str(), &it.text)))
                    .collect()
            }
            Self::Reading(reading) => reading_rows(&reading.content),
        }
    }

    pub fn findings(&self) -> &[Finding] {
        match self {
            Self::Matches(found) => &found.findings,
            Self::References(found) => &found.findings,
            Self::Reading(reading) => &reading.findings,
        }
    }
}

fn files<'a>(paths: impl Iterator<Item = &'a RelPath>) -> String {
    count(paths.collect::<BTreeSet<_>>().len(), "file")
}

fn row_at(file: &RelPath, position: Position, text: String) -> Row {
    Row { label: format!("{file}:{}:{}:", position.line, position.column), text }
}

fn reading_headline(path: &RelPath, content: &Content) -> String {
    match content {
        Content::Folder { entries } => {
            format!("The folder {path} has {}.", count(entries.len(), "item"))
        }
        Content::Outline { lines, .. } => format!(
            "Outline of {path}, which has {}. Give symbol or line to read its code.",
            count(*lines, "line")
        ),
        Content::Candidates { name, sections } => format!(
            "{name} has {} in {path}. Give the path and line of one.",
            count(sections.len(), "definition")
        ),
        Content::Lines { lines: 0, .. } => format!("{path} is empty."),
        Content::Lines { first, lines, text } => {
            let last = *first as usize + text.lines().count().saturating_sub(1);
            format!("{path}, lines {first}-{last} of {lines}.")
        }
    }
}

fn reading_rows(content: &Content) -> Vec<Row> {
    let span = |section: &Section| match section.first == section.last {
        true => section.first.to_string(),
        false => format!("{}-{}", section.first, section.last),
    };
    match content {
        Content::Folder { entries } => entries.iter().map(entry_row).collect(),
        Content::Outline { sections, .. } => {
            let text = |it: &Section| "  ".repeat(it.depth) + &it.heading;
            sections.iter().map(|it| Row { label: span(it) + ":", text: text(it) }).collect()
        }
        Content::Candidates { sections, .. } => {
            let row = |(file, section): &(RelPath, Section)| Row {
                label: format!("{file}:{}:", span(section)),
                text: section.heading.clone(),
            };
            sections.iter().map(row).collect()
        }
        Content::Lines { first, text, .. } => {
            let row = |(number, text): (u32, &str)| Row {
                label: format!("{number}:"),
                text: text.to_owned(),
            };
            (*first..).zip(text.lines()).map(row).collect()
        }
    }
}

fn entry_row(entry: &Entry) -> Row {
    let (label, text) = match entry {
        Entry::File { name } => (name.clone(), String::new()),
        Entry::Folder { name, files } => {
            (format!("{name}/"), format!("({})", count(*files, "file")))
        }
        Entry::Closed { name, why } => (name.clone(), format!("({why})")),
    };
    Row { label, text }
}
