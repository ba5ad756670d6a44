//! `source_read`.

use std::sync::Arc;

use regraft_base::edit::{Finding, RelPath};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::wording::count;
use regraft_base::workspace::Workspace;
use regraft_js::read::{Content, Entry, Options, Reading, Section, read};
use regraft_js::types::Types;

use super::shared::{Line, PATH};
use crate::engine::{Listing, Lookup, Row};
use crate::toolkit::{Action, Flatten, TRUE_OR_FALSE, ToOptions, Tool, arguments, give};

pub const TOOL: Tool = Tool {
    name: "source_read",
    purpose: "List a folder or read a file (path), from a line, or one symbol. errors: true lists \
              its type errors.",
    example: r#"{"path":"a.js","line":1}"#,
    action: Action::looks_up::<Read>(),
    command: None,
};

arguments! {
    struct Read {
        path: Option<String> => PATH,
        #[command(flatten)]
        line: Line => Flatten,
        symbol: Option<String> => give("a name, such as parse or Cart.total"),
        errors: bool => TRUE_OR_FALSE,
    }
}

impl ToOptions for Read {
    type Options = Options;

    fn options(self) -> Result<Options> {
        let path = self.path.unwrap_or_else(|| ".".to_owned());
        Ok(Options { path, line: self.line.number(), symbol: self.symbol, errors: self.errors })
    }
}

impl Lookup for Options {
    type Found = Reading;

    fn may_ask_for_types(&self) -> bool {
        self.errors
    }

    fn run(&self, tree: &Arc<Workspace>, types: &Types, _progress: &Progress) -> Result<Reading> {
        read(tree, self, types)
    }
}

impl Listing for Reading {
    fn headline(&self) -> String {
        let path = &self.path;
        match &self.content {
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
            Content::Errors { errors } => {
                format!("{path} has {}.", count(errors.len(), "type error"))
            }
            Content::Lines { lines: 0, .. } => format!("{path} is empty."),
            Content::Lines { first, lines, text } => {
                let last = *first as usize + text.lines().count().saturating_sub(1);
                format!("{path}, lines {first}-{last} of {lines}.")
            }
        }
    }

    fn rows(&self) -> Vec<Row> {
        let span = |section: &Section| match section.first == section.last {
            true => section.first.to_string(),
            false => format!("{}-{}", section.first, section.last),
        };
        match &self.content {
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
            Content::Errors { errors } => {
                errors.iter().map(|(at, text)| Row::at(&self.path, *at, text.clone())).collect()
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

    fn findings(&self) -> &[Finding] {
        &self.findings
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
