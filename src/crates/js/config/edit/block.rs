//! Edits YAML that is laid out by indentation.
//!
//! ```text
//! steps:
//!   - uses: actions/setup-node    # a list's first key can share the line of its dash
//!     with:
//!       node-version: 20
//! ```

use regraft_base::edit::Range;
use serde_json::Value as Json;

use super::print::Printer;
use super::{Added, List, Splice, brackets};
use crate::config::Value;
use crate::syntax::Source;

/// For any value of a YAML file.
pub fn replacement(source: Source<'_>, printer: &Printer, old: &Value, new: &Json) -> Splice {
    let Range { start, end } = old.range;
    if let Some(splice) = in_literal_block(source, printer, old, new) {
        return splice;
    }
    let is_block = (old.is_object() || old.is_array()) && printer.is_block(old.range, source.text);
    if is_block && has_entries(new) && old.is_array() == new.is_array() {
        return (old.range, block(printer, new, &margin(source, start)));
    }
    let (_, text) = brackets::replacement(source, printer, old, new);
    // It goes on the line of its `key:` or its dash, if it has one.
    let owner_end = source.previous_token_end(start);
    if (is_block || start == end) && !source.slice(0, owner_end).trim_matches('\u{feff}').is_empty()
    {
        return (Range::new(owner_end, end), format!(" {}", printer.value(new, None)));
    }
    (old.range, text)
}

/// Keeps the `|` of `run: |`, if the new text can be written below it.
fn in_literal_block(
    source: Source<'_>,
    printer: &Printer,
    old: &Value,
    new: &Json,
) -> Option<Splice> {
    let (old_text, new_text) = (old.as_str()?, new.as_str()?);
    let written = old.range.of(source.text);
    let (header, body) = written.split_once('\n')?;
    let ending = |text: &str| text.len() - text.trim_end_matches('\n').len();
    let fits = matches!(header.split_whitespace().next(), Some("|" | "|-"))
        && ending(old_text) == ending(new_text)
        && new_text.starts_with(|it: char| !it.is_whitespace())
        && !new_text.contains(|it: char| it.is_control() && !matches!(it, '\n' | '\t'));
    if !fits {
        return None;
    }
    let margin = source.indentation(old.range.end - body.trim_start().len() as u32);
    let indent =
        |line: &str| if line.is_empty() { String::new() } else { format!("{margin}{line}") };
    let lines: Vec<_> = new_text.lines().map(indent).collect();
    let body = Range::new(old.range.end - body.len() as u32, old.range.end);
    Some((body, lines.join(printer.style.newline)))
}

pub fn write(source: Source<'_>, printer: &Printer, list: &List) -> Vec<Splice> {
    let margin = margin(source, list.range.start);
    let line = format!("{}{margin}", printer.style.newline);
    let print = |added: &Added| entry(printer, added.key.as_deref(), &added.value, &margin);
    let first_kept = list.kept().next();
    let mut splices = Vec::new();
    for &entry in &list.entries {
        let Range { start, end } = entry;
        if !list.removed.contains(&entry) {
            let new = list.added_after(entry).map(|added| format!("{line}{}", print(added)));
            splices.extend(new.map(|text| (Range::empty(source.line_end(end)), text)));
        } else if first_kept.is_none() && start == list.range.start {
            // With nothing there, the mapping would become null.
            let new: Vec<_> = list.added.iter().map(print).collect();
            splices.push((entry, if new.is_empty() { "{}".to_owned() } else { new.join(&line) }));
        } else if first_kept > Some(entry) && !source.starts_line(list.range.start) {
            // What follows moves up, to the line of the dash.
            let next = source.end() - source.slice(end, source.end()).trim_start().len() as u32;
            splices.push((Range::new(start, next), String::new()));
        } else if source.ends_line(end) {
            splices
                .push((Range::new(source.line_start(start), source.next_line(end)), String::new()));
        } else {
            splices.push((Range::new(start, source.skip_spaces(end)), String::new()));
        }
    }
    splices
}

/// The spaces that reach to `offset` on its line.
fn margin(source: Source<'_>, offset: u32) -> String {
    " ".repeat((offset - source.line_start(offset)) as usize)
}

fn has_entries(value: &Json) -> bool {
    value.as_object().is_some_and(|it| !it.is_empty())
        || value.as_array().is_some_and(|it| !it.is_empty())
}

/// The first line comes without its margin.
fn block(printer: &Printer, value: &Json, margin: &str) -> String {
    let lines: Vec<_> = match value {
        _ if !has_entries(value) => return printer.value(value, None),
        Json::Object(it) => {
            it.iter().map(|(key, it)| entry(printer, Some(key), it, margin)).collect()
        }
        _ => value
            .as_array()
            .into_iter()
            .flatten()
            .map(|it| entry(printer, None, it, margin))
            .collect(),
    };
    lines.join(&format!("{}{margin}", printer.style.newline))
}

fn entry(printer: &Printer, key: Option<&str>, value: &Json, margin: &str) -> String {
    match key {
        None => format!("- {}", block(printer, value, &format!("{margin}  "))),
        Some(key) if has_entries(value) => {
            let is_flush = value.is_array() && !printer.indents_items;
            // YAML cannot be indented with tabs, though a comment can.
            let indent = if is_flush { "" } else { &printer.style.indent.replace('\t', "  ") };
            let (inner, newline) = (format!("{margin}{indent}"), printer.style.newline);
            format!("{}:{newline}{inner}{}", printer.key(key), block(printer, value, &inner))
        }
        Some(_) => printer.entry(key, value, None),
    }
}
