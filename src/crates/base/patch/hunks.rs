//! The hunks between two texts. Only `\n` ends a line, so a `\r` is content like any other.

use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, Hunk, InternedInput, Token, sources};
use serde::Serialize;

pub const CONTEXT_LINES: u32 = 3;
const MAX_SLIDING_STEPS: u64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct LineCounts {
    pub added: usize,
    pub removed: usize,
}

/// The histogram's hunks read better, but its time grows with the square of their number.
fn compute<T>(input: &InternedInput<T>) -> Diff {
    const MAX_HISTOGRAM_LINES: usize = 10_000;
    let is_long = input.before.len() > MAX_HISTOGRAM_LINES;
    Diff::compute(if is_long { Algorithm::Myers } else { Algorithm::Histogram }, input)
}

pub fn count_lines(before: &[u8], after: &[u8]) -> LineCounts {
    let diff = compute(&InternedInput::new(before, after));
    LineCounts { added: diff.count_additions() as usize, removed: diff.count_removals() as usize }
}

/// Where each line of `before` is in `after`, counted from 1. One that changes is where the text
/// that replaces it has the same distance from its start.
pub fn line_map(before: &str, after: &str) -> impl Fn(u32) -> u32 + use<> {
    let hunks: Vec<Hunk> = compute(&intern(before, after)).hunks().collect();
    move |line| match hunks.iter().rfind(|hunk| hunk.before.start < line) {
        Some(Hunk { before, after }) if line <= before.end => {
            (after.start + line - before.start).min(after.end).max(1)
        }
        Some(Hunk { before, after }) => after.end + line - before.end,
        None => line,
    }
}

pub fn print(before: &str, after: &str, context: u32, out: &mut String) -> LineCounts {
    let input = intern(before, after);
    let mut diff = compute(&input);
    // This only slides hunks to where they read better, and may search the whole file for each.
    let changed = u64::from(diff.count_additions() + diff.count_removals());
    if changed * input.before.len() as u64 <= MAX_SLIDING_STEPS {
        diff.postprocess_lines(&input);
    }
    let changes: Vec<Hunk> = diff.hunks().collect();
    for nearby in
        changes.chunk_by(|a, b| b.before.start - a.before.end <= context.saturating_mul(2))
    {
        print_hunk(&input, nearby, context, out);
    }
    LineCounts {
        added: changes.iter().map(|change| change.after.len()).sum(),
        removed: changes.iter().map(|change| change.before.len()).sum(),
    }
}

/// As `InternedInput::new`. Most lines of `after` follow the same line as before, so they are
/// compared with that one, and neither searched for their end nor hashed.
fn intern<'a>(before: &'a str, mut after: &'a str) -> InternedInput<&'a str> {
    let lines = memchr::memchr_iter(b'\n', before.as_bytes()).count() as u32 + 1;
    let mut input = InternedInput::default();
    input.reserve(lines, lines / 8);
    input.update_before(sources::lines(before));
    let mut last_place = vec![0; input.interner.num_tokens() as usize];
    input.before.iter().enumerate().for_each(|(place, token)| last_place[token.0 as usize] = place);

    let mut expected = 0;
    input.after.reserve(input.before.len());
    while !after.is_empty() {
        let is_next = |token: &&Token| {
            let line = input.interner[**token];
            line.ends_with('\n') && after.starts_with(line)
        };
        let token = if let Some(token) = input.before.get(expected).filter(is_next) {
            expected += 1;
            *token
        } else {
            let token = input.interner.intern(sources::lines(after).next().unwrap_or(after));
            expected = last_place.get(token.0 as usize).map_or(expected, |place| place + 1);
            token
        };
        after = &after[input.interner[token].len()..];
        input.after.push(token);
    }
    input
}

/// Prints `changes`, whose contexts touch, under one `@@` line.
fn print_hunk(input: &InternedInput<&str>, changes: &[Hunk], context: u32, out: &mut String) {
    let (first, last) = (&changes[0], &changes[changes.len() - 1]);
    let leading = context.min(first.before.start);
    let trailing = context.min(input.before.len() as u32 - last.before.end);
    let old = first.before.start - leading..last.before.end + trailing;
    let new = first.after.start - leading..last.after.end + trailing;
    out.extend(["@@ -", &span(&old), " +", &span(&new), " @@\n"]);

    let mut print_lines = |sign: char, side: &[Token], lines: Range<u32>| {
        for &token in &side[lines.start as usize..lines.end as usize] {
            let line = input.interner[token];
            out.push(sign);
            out.push_str(line);
            if !line.ends_with('\n') {
                out.push_str("\n\\ No newline at end of file\n");
            }
        }
    };
    let mut printed = old.start;
    for change in changes {
        print_lines(' ', &input.before, printed..change.before.start);
        print_lines('-', &input.before, change.before.clone());
        print_lines('+', &input.after, change.after.clone());
        printed = change.before.end;
    }
    print_lines(' ', &input.before, printed..old.end);
}

fn span(lines: &Range<u32>) -> String {
    match lines.len() {
        // An empty span names the line before it.
        0 => format!("{},0", lines.start),
        1 => format!("{}", lines.start + 1),
        length => format!("{},{length}", lines.start + 1),
    }
}
