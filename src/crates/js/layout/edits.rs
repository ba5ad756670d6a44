//! Which parts of a text an edit has touched, told from the texts before and after it.

use memchr::{memchr_iter, memmem};
use regraft_base::edit::Range;
use rustc_hash::FxHashSet;

use super::Before;

/// A shorter statement is parsed sooner than it is found. This much of its start is searched for.
const MIN_SKIPPED_BYTES: usize = 128;
const LINES_TO_LOOK_AHEAD: usize = 256;

pub struct Edits {
    /// Those of the new text that the old one does not have below the same line.
    lines: Vec<Range>,
}

/// Each line, after the one above it.
fn pairs(text: &str) -> Vec<(&str, &str)> {
    let ends = memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain([text.len()]);
    let (mut above, mut start) = ("", 0);
    let pairs = ends.map(move |end| {
        let pair = (above, &text[start..end]);
        (above, start) = (pair.1, end);
        pair
    });
    let mut all = Vec::with_capacity(bytecount::count(text.as_bytes(), b'\n') + 1);
    all.extend(pairs.filter(|(_, line)| !line.is_empty()));
    all
}

/// For each of `new`, whether `old` lacks it. Most follow one another in both, and so are not hashed.
fn missing_from(old: &[(&str, &str)], new: &[(&str, &str)]) -> Vec<bool> {
    let mut rest = old;
    let is_out_of_step = |pair| {
        let found = rest.iter().take(LINES_TO_LOOK_AHEAD).position(|it| it == pair);
        rest = &rest[found.map_or(0, |at| at + 1)..];
        found.is_none()
    };
    let mut missing: Vec<_> = new.iter().map(is_out_of_step).collect();
    let mut doubtful: FxHashSet<_> =
        new.iter().zip(&missing).filter(|it| *it.1).map(|it| it.0).collect();
    let lengths = |pair: &(&str, &str)| (pair.0.len(), pair.1.len());
    let their_lengths: FxHashSet<_> = doubtful.iter().map(|it| lengths(it)).collect();
    for pair in old.iter().filter(|it| their_lengths.contains(&lengths(it))) {
        doubtful.remove(pair);
    }
    new.iter().zip(&mut missing).for_each(|(pair, it)| *it = *it && doubtful.contains(pair));
    missing
}

impl Edits {
    pub fn between<'a>(before: &'a str, after: &'a str) -> Self {
        let (old, new) = (pairs(before), pairs(after));
        let doubled = |pairs: &[(&'a str, &'a str)]| {
            FxHashSet::from_iter(pairs.iter().filter(|it| it.0 == it.1).map(|it| it.0))
        };
        // Losing one of two equal lines makes no new pair.
        let halved = &doubled(&old) - &doubled(&new);
        let unknown = missing_from(&old, &new);
        let mut end = 0;
        let edited = new.iter().zip(unknown).filter_map(|((_, text), is_unknown)| {
            let line = Range::new(end, end + text.len() as u32);
            end = line.end;
            (is_unknown || halved.contains(text)).then_some(line)
        });
        Self { lines: edited.collect() }
    }

    pub fn touch(&self, range: Range) -> bool {
        let first = self.lines.partition_point(|line| line.end <= range.start);
        self.lines.get(first).is_some_and(|line| line.start < range.end)
    }

    /// `after` without the long statements that it has from `before`. If one of those is no longer at
    /// the top level, the parts around it do not parse.
    pub fn parts_to_parse(&self, before: Before<'_>, after: &str) -> Vec<Range> {
        let (mut parts, mut parsed_from, mut searched_to) = (Vec::new(), 0, 0);
        for statement in before.statements.iter().map(|it| it.of(before.text)) {
            let Some(opening) = statement.as_bytes().get(..MIN_SKIPPED_BYTES) else { continue };
            let Some(found) = memmem::find(&after.as_bytes()[searched_to..], opening) else {
                continue;
            };
            let start = searched_to + found;
            let Some(rest) = after[start..].strip_prefix(statement) else { continue };
            let range = Range::new(start as u32, (start + statement.len()) as u32);
            searched_to = range.end as usize;
            if after[..start].ends_with('\n')
                && statement.starts_with(char::is_alphabetic)
                && statement.ends_with([';', '}'])
                && rest.starts_with(['\r', '\n'])
                && !self.touch(range)
            {
                parts.push(Range::new(parsed_from, range.start));
                parsed_from = range.end;
            }
        }
        parts.push(Range::new(parsed_from, after.len() as u32));
        parts.retain(|part| !part.of(after).trim().is_empty());
        parts
    }
}
