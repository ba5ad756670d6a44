//! The best groups, each with its count, its places and an example.

use regraft_base::error::Result;
use regraft_base::wording::{count, excerpt};

use super::differences::differences;
use super::example::Example;
use super::{Answer, Frames, MAX_TEXT_BYTES, More};
use crate::LogsError;
use crate::group::{Group, Place, Tally};
use crate::input::Logs;
use crate::query::Query;
use crate::record::LOCAL_ZONE;
use crate::scan::Found;

/// What an example gets at least. Bytes that are left over go to the best ones.
const FIRST_EXAMPLE_BYTES: usize = 420;
const EXAMPLE_BYTES: usize = 210;
const MAX_NOT_READ_BYTES: usize = 240;
const ADVICE: &str = "For the lines around a hit, add its FILE:LINE as the cursor.\n";

pub fn groups(
    logs: &Logs,
    query: &Query,
    found: &Found,
    skipped: usize,
    frames: &Frames<'_>,
) -> Result<Answer> {
    let total = found.groups.len();
    if skipped > 0 && skipped >= total {
        let reason = format!("lies past the end of {}", count(total, "group"));
        return Err(LogsError::Cursor { given: skipped.to_string(), reason }.into());
    }
    let mut text = headline(logs, query, found);
    let mut room = MAX_TEXT_BYTES - text.len() - ADVICE.len();

    let mut shown = Vec::new();
    for (number, group) in (skipped + 1..).zip(&found.groups[skipped..]) {
        let (heading, example) =
            (heading(number, group, logs), Example::new(&group.example, query, frames));
        let least =
            example.in_bytes(if shown.is_empty() { FIRST_EXAMPLE_BYTES } else { EXAMPLE_BYTES });
        let Some(rest) = room.checked_sub(heading.len() + least.len()) else { break };
        room = rest;
        shown.push((heading, example, least, String::new()));
    }
    let next = skipped + shown.len();
    for most in [FIRST_EXAMPLE_BYTES, MAX_TEXT_BYTES] {
        for ((_, example, lines, others), group) in shown.iter_mut().zip(&found.groups[skipped..]) {
            room += lines.len() + others.len();
            let longer = example.in_bytes((room - others.len()).min(most));
            if longer.len() > lines.len() {
                *lines = longer;
            }
            *others = differences(group, logs, frames, room - lines.len());
            room -= lines.len() + others.len();
        }
    }
    text.extend(shown.into_iter().flat_map(|(heading, _, lines, others)| [heading, lines, others]));
    text.extend((total > 0).then_some(ADVICE));
    let more = (next < total)
        .then(|| More { left_out: count(total - next, "more group"), cursor: next.to_string() });
    Ok(Answer { text, has_match: total > 0, more, data: None })
}

fn headline(logs: &Logs, query: &Query, found: &Found) -> String {
    let records = found.records();
    let files = match &logs.files[..] {
        [only] => only.label.clone(),
        files => count(files.len(), "file"),
    };
    let searched = format!("{} of {files}", count(found.lines as usize, "line"));
    let matches =
        format!("{} in {}", count(records as usize, "record"), count(found.groups.len(), "group"));
    let mut text = match query {
        Query::Words(words) if found.groups.is_empty() && words.takes_any_failure() => {
            format!("No failure in {searched}.\n")
        }
        _ if found.groups.is_empty() => format!("No match in {searched}.\n"),
        _ if found.is_partial => {
            format!("No record has all those words. With some: {matches}, from {searched}.\n")
        }
        _ => format!("{matches}, from {searched}.\n"),
    };
    if let Some(time) = found.last_time
        && found.groups.is_empty()
    {
        text += &format!(
            "Only the period that was given counts. The latest time in the logs is {time}.\n"
        );
        let offset = LOCAL_ZONE.to_offset(time.timestamp());
        if !offset.is_zero() {
            text += &format!("A time with no offset is taken to be local, at UTC{offset}.\n");
        }
    }
    if found.ungrouped > 0 {
        text += &format!(
            "{} of them are in no group: there are too many kinds. Narrow the query.\n",
            found.ungrouped
        );
    }
    if found.undated > 0 {
        text += &format!(
            "{} with no time, which since and until cannot narrow.\n",
            count(found.undated as usize, "record")
        );
    }
    if logs.unnamed_rotations > 0 {
        text += &format!(
            "Not read: {} of its set. Name their folder.\n",
            count(logs.unnamed_rotations, "older file")
        );
    }
    let unread: Vec<_> = found.failed.iter().chain(&logs.skipped).collect();
    if !unread.is_empty() {
        let reasons: Vec<_> =
            unread.iter().take(3).map(|it| format!("{}: {}", it.label, it.reason)).collect();
        let reasons = excerpt(&reasons.join("; "), MAX_NOT_READ_BYTES);
        text += &format!("Not read in full: {} ({reasons}).\n", count(unread.len(), "file"));
    }
    text
}

fn heading(number: usize, Group { kind, tally, .. }: &Group, logs: &Logs) -> String {
    let place = |Place { file, line, time }: Place| {
        let time = time.map(|time| format!(" at {time}")).unwrap_or_default();
        format!("{}:{line}{time}", logs.files[file as usize].label)
    };
    let places = match *tally {
        Tally { count: 1, first, .. } => format!("once, {}", place(first)),
        Tally { count, first, last } => {
            format!("{count} times, first {}, last {}", place(first), place(last))
        }
    };
    format!("{number}. {}, {places}\n", kind.severity.name())
}
