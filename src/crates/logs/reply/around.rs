//! The lines around `FILE:LINE`, or from `FILE:LINE+` on.

use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::secrets;
use regraft_base::wording::{count, list, printable};

use serde_json::json;

use super::example::cut;
use super::{Answer, MAX_TEXT_BYTES, More};
use crate::abridge::{GAP, abridge};
use crate::input::{Blocks, LogFile, Logs};
use crate::query::Query;
use crate::record;
use crate::sift::count_lines;
use crate::{LogsError, Unreadable};

const LINES_BEFORE: u64 = 5;
const BYTES_BEFORE: usize = 500;
/// More than fit.
const LINES_AFTER: u64 = 400;
const MAX_LINE_BYTES: usize = 240;
const MAX_HIT_BYTES: usize = 1000;

pub fn lines_around(
    logs: &Logs,
    query: &Query,
    cursor: &str,
    progress: &Progress,
) -> Result<Answer> {
    let refuse = |reason: String| LogsError::Cursor { given: cursor.into(), reason };
    let place = cursor.trim_end_matches('+').rsplit_once(':');
    let place = place
        .and_then(|(name, line)| Some((name, line.parse().ok().filter(|line: &u64| *line > 0)?)));
    let (name, hit) = place.ok_or_else(|| refuse("is neither a number nor a FILE:LINE".into()))?;
    let known = || list(logs.files.iter().map(|file| &file.label));
    let file = logs
        .find(name)
        .ok_or_else(|| refuse(format!("names none of the logs, which are {}", known())))?;

    progress.begin("reading up to that line", 0);
    let first = if cursor.ends_with('+') { hit } else { hit.saturating_sub(LINES_BEFORE).max(1) };
    let show = |(number, text): (u64, &str)| {
        let text = text.trim_end().replace(['\r', '\0'], " ");
        format!(
            "{number}: {}\n",
            cut(
                &printable(&text),
                if number == hit { MAX_HIT_BYTES } else { MAX_LINE_BYTES },
                query
            )
        )
    };
    let read = read_lines(file, first..hit.saturating_add(LINES_AFTER), query);
    let (text, seen) =
        read.map_err(|reason| LogsError::Unreadable { path: file.label.clone(), reason })?;
    let text = String::from_utf8_lossy(&text);
    let lines: Vec<_> = (first..=u64::MAX).zip(text.lines()).map(show).collect();
    let (before, after) = lines.split_at(lines.len().min((hit - first) as usize));
    if after.is_empty() {
        return Err(refuse(format!("lies past the end of {}", count(seen as usize, "line"))).into());
    }

    let before = &before[before.len() - fitting(before.iter().rev(), BYTES_BEFORE)..];
    let heading =
        |last: u64| format!("{}, lines {}-{last}.\n", file.label, hit - before.len() as u64);
    let room = MAX_TEXT_BYTES - heading(u64::MAX).len() - before.concat().len();
    let shown = fitting(after.iter(), room);
    let next = hit + shown as u64;
    let more = (shown < after.len()).then(|| More {
        left_out: "the lines after".into(),
        cursor: format!("{}:{next}+", file.label),
    });
    let numbered = (first..).zip(text.lines()).take((next - first) as usize);
    let numbered: Vec<_> =
        numbered.map(|(line, text)| json!({ "line": line, "text": text })).collect();
    let next_cursor = more.as_ref().map(|it| &it.cursor);
    Ok(Answer {
        data: Some(json!({ "file": file.label, "around": numbered, "cursor": next_cursor })),
        text: heading(next - 1) + &before.concat() + &after[..shown].concat(),
        has_match: true,
        more,
    })
}

fn fitting<'a>(lines: impl Iterator<Item = &'a String>, mut room: usize) -> usize {
    lines.take_while(|line| room.checked_sub(line.len()).map(|rest| room = rest).is_some()).count()
}

/// Those of the `wanted` lines that exist, and how many lines were read to find them.
fn read_lines(
    file: &LogFile,
    wanted: std::ops::Range<u64>,
    query: &Query,
) -> std::result::Result<(Vec<u8>, u64), Unreadable> {
    let (mut lines, mut ended, mut buffer) = (Vec::<Vec<u8>>::new(), 0, Vec::new());
    for block in Blocks::open(file)? {
        let text = block?.text(&mut buffer)?;
        let in_block = count_lines(text);
        if ended + in_block + 1 >= wanted.start {
            // A secret's name may stand on a line that is not wanted.
            let text = secrets::mask_log(text);
            for (number, line) in (ended + 1..wanted.end).zip(record::lines(&text)) {
                let Some(index) = number.checked_sub(wanted.start) else { continue };
                let mut short = Vec::new();
                abridge(line, query, &mut short);
                short.pop_if(|byte| *byte == b'\n');
                // The rest of a line that is longer than a block has its number too.
                match lines.get_mut(index as usize) {
                    Some(start)
                        if query.focus(start).is_none() && query.focus(&short).is_some() =>
                    {
                        start.extend([GAP.as_bytes(), &short].concat());
                    }
                    Some(_) => {}
                    None => lines.push(short),
                }
            }
        }
        ended += in_block;
        if ended >= wanted.end {
            break;
        }
    }
    Ok((lines.iter().flat_map(|line| line.iter().chain(b"\n")).copied().collect(), ended))
}
