//! The part of a file's hunks that has the lines of one group, or those of none.

use std::fmt::Write;

/// Lines around each that is wanted.
const CONTEXT: usize = 2;

struct Row<'a> {
    text: &'a str,
    /// The numbers that its line has, or the next one, on each side.
    lines: [u32; 2],
    mark: Option<char>,
}

/// Hunks again, and the marks of their changed lines. `marks` are those of `hunks`.
pub fn excerpt(hunks: &str, marks: &str, wanted: char) -> (String, String) {
    let (mut text, mut kept_marks, mut marks) = (String::new(), String::new(), marks.chars());
    let lines: Vec<_> = hunks.split_terminator('\n').collect();
    for hunk in lines.chunk_by(|_, next| !next.starts_with('@')) {
        let rows = rows(hunk, &mut marks);
        let is_near = |at: &usize| {
            let around = at.saturating_sub(CONTEXT)..rows.len().min(at + CONTEXT + 1);
            rows[around].iter().any(|row| row.mark == Some(wanted))
        };
        let near: Vec<_> = (0..rows.len()).filter(is_near).collect();
        for run in near.chunk_by(|a, b| a + 1 == *b) {
            let rows = &rows[run[0]..=run[run.len() - 1]];
            let [old, new] = rows[0].lines;
            let [removed, added] = ['-', '+']
                .map(|sign| rows.iter().filter(|it| it.text.starts_with([' ', sign])).count());
            writeln!(text, "@@ -{old},{removed} +{new},{added} @@")
                .expect("a string takes anything");
            text.extend(rows.iter().flat_map(|row| [row.text, "\n"]));
            kept_marks.extend(rows.iter().filter_map(|row| row.mark));
        }
    }
    (text, kept_marks)
}

fn rows<'a>(hunk: &[&'a str], marks: &mut impl Iterator<Item = char>) -> Vec<Row<'a>> {
    let start = |sign| hunk[0].split_once(sign)?.1.split([',', ' ']).next()?.parse().ok();
    let mut next = [" -", " +"].map(|sign| start(sign).unwrap_or(1));
    let row = |text: &&'a str| {
        let lines = next;
        next[0] += u32::from(text.starts_with([' ', '-']));
        next[1] += u32::from(text.starts_with([' ', '+']));
        Row { text, lines, mark: text.starts_with(['+', '-']).then(|| marks.next()).flatten() }
    };
    hunk[1..].iter().map(row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_wanted_lines_with_their_numbers() {
        let hunks = "@@ -1,6 +1,6 @@\n-a\n+b\n c\n d\n e\n f\n-g\n+h\n@@ -20 +20 @@\n-i\n+j\n";
        assert_eq!(
            excerpt(hunks, "aaa.aa", '.'),
            ("@@ -5,2 +5,2 @@\n f\n-g\n+h\n".into(), "a.".into())
        );
    }
}
