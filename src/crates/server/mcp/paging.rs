//! Cuts a list into pages that fit a reply.

use regraft_base::error::Result;
use regraft_base::wording::{count, excerpt, printable};

use crate::engine::Row;
use crate::toolkit::{self, Given, Parameter};

pub const CURSOR: Parameter = Parameter::of::<String>("cursor", toolkit::CURSOR);

const MAX_LABEL_BYTES: usize = 200;
/// A longer text goes on in another line, so that all of it can be read.
const MAX_TEXT_BYTES: usize = 400;
/// A longer call is not spelled out.
const MAX_CALL_BYTES: usize = 200;

/// Where a page starts, and the call that gets another.
#[derive(Debug)]
pub struct Cursor {
    start: usize,
    tool: &'static str,
    arguments: Given,
}

impl Cursor {
    pub fn new(tool: &'static str, arguments: Given) -> Result<Self> {
        let start = arguments.read(&CURSOR)?.unwrap_or(0);
        Ok(Self { start, tool, arguments })
    }

    pub fn at_start(tool: &'static str, arguments: Given) -> Self {
        Self { start: 0, tool, arguments }
    }

    /// At most `bytes`, which must leave room for one line and the footer.
    pub fn page(&self, rows: &[Row], bytes: usize) -> Result<String> {
        let lines: Vec<String> = rows.iter().flat_map(lines_of).collect();
        if self.start > 0 && self.start >= lines.len() {
            return Err(CURSOR.refuse(&self.start.to_string().into()));
        }
        let rest = &lines[self.start..];
        if rest.iter().map(String::len).sum::<usize>() <= bytes {
            return Ok(rest.concat());
        }
        let mut page = String::new();
        let mut footer = self.footer(self.start, lines.len());
        for (next, line) in (self.start + 1..).zip(rest) {
            let next_footer = self.footer(next, lines.len());
            if page.len() + line.len() + next_footer.len() > bytes {
                break;
            }
            page.push_str(line);
            footer = next_footer;
        }
        Ok(page + &footer)
    }

    fn footer(&self, next: usize, total: usize) -> String {
        let arguments = self.arguments.with(&CURSOR, next.to_string().into());
        let call = format!("{} {}", self.tool, printable(&arguments));
        let call = match call.len() > MAX_CALL_BYTES {
            true => format!("the same call with \"cursor\":\"{next}\""),
            false => call,
        };
        format!("Left out: {}. Next: {call}\n", count(total - next, "more line"))
    }
}

/// A line that goes on from the one above has `+` for its label.
fn lines_of(row: &Row) -> Vec<String> {
    let (label, text) = (excerpt(&row.label, MAX_LABEL_BYTES), printable(&row.text));
    if text.is_empty() {
        return vec![label + "\n"];
    }
    let (mut lines, mut rest) = (Vec::new(), &*text);
    while !rest.is_empty() {
        let (piece, more) = rest.split_at(rest.floor_char_boundary(MAX_TEXT_BYTES));
        lines.push(format!("{} {piece}\n", if lines.is_empty() { &label } else { "+" }));
        rest = more;
    }
    lines
}
