//! The hunks between two texts. Only `\n` ends a line, so a `\r` is content like any other.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput, Token};
use serde::Serialize;

pub const CONTEXT_LINES: u32 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct LineCounts {
    pub added: usize,
    pub removed: usize,
}

pub fn count_lines(before: &[u8], after: &[u8]) -> LineCounts {
    let diff = Diff::compute(Algorithm::Histogram, &InternedInput::new(before, after));
    LineCounts { added: diff.count_additions() as usize, removed: diff.count_removals() as usize }
}

pub fn print(before: &str, after: &str, context: u32, out: &mut String) -> LineCounts {
    let input = InternedInput::new(before, after);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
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

/// Prints `changes`, whose contexts touch, under one `@@` line.
fn print_hunk(input: &InternedInput<&str>, changes: &[Hunk], context: u32, out: &mut String) {
    let (first, last) = (&changes[0], &changes[changes.len() - 1]);
    let leading = context.min(first.before.start);
    let trailing = context.min(input.before.len() as u32 - last.before.end);
    let old = first.before.start - leading..last.before.end + trailing;
    let new = first.after.start - leading..last.after.end + trailing;
    out.push_str(&format!("@@ -{} +{} @@\n", span(&old), span(&new)));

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
