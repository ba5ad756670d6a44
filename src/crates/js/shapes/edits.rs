//! Shapes of any refactoring: the same words replaced on many lines, and the
//! same line added to or removed from many files.

use regraft_base::wording::printable;
use rustc_hash::FxHashSet;

use super::anatomy::Anatomy;
use super::rows::{Rows, Side};
use super::tokens::pieces;

const BLANK: &str = "A blank line was added or removed";
const INDENTED: &str = "Only the indentation changed";
/// A title shows its text in full, so a longer one is not grouped.
const MAX_TEXT_BYTES: usize = 160;
/// Two lines that differ in more ways only happen to stand in the same place.
const MAX_CLAUSES: usize = 2;
const MAX_PIECES: usize = 200;

pub fn claim(rows: &mut Rows<'_>) {
    let changed: Vec<_> = [Side::Old, Side::New].into_iter().flat_map(|it| rows.free(it)).collect();
    for row in changed {
        let is_blank = rows.all[row].text.trim_matches([' ', '\t']).is_empty();
        if is_blank && !rows.ask(row, Anatomy::is_in_string) {
            rows.claim(BLANK, &[&[row]]);
        }
    }
    for [old, new] in rows.blocks().into_iter().filter(|[old, new]| old.len() == new.len()) {
        for pair in old.into_iter().zip(new).map(<[usize; 2]>::from) {
            let title = replacement(rows.all[pair[0]].text, rows.all[pair[1]].text);
            if let Some(title) = title.filter(|it| tells_all(it, pair, rows)) {
                rows.claim(title, &[&pair]);
            }
        }
    }
    let texts = |side| rows.free(side).map(|row| rows.all[row].text).collect::<FxHashSet<_>>();
    let moved = &texts(Side::Old) & &texts(Side::New);
    for (side, verb) in [(Side::Old, "removed"), (Side::New, "added")] {
        for row in rows.free(side).collect::<Vec<_>>() {
            let text = rows.all[row].text;
            if stands_alone(row, rows) && !moved.contains(text) && can_be_quoted(text) {
                rows.claim(format!("The line `{}` was {verb}", printable(text)), &[&[row]]);
            }
        }
    }
}

/// White space counts in a string, and a semicolon may decide where a statement ends.
fn tells_all(title: &str, pair: [usize; 2], rows: &Rows<'_>) -> bool {
    if title == INDENTED {
        return rows.is_script && !pair.iter().any(|row| rows.ask(*row, Anatomy::is_in_string));
    }
    let [old, new] = pair.map(|row| rows.ask(row, Anatomy::endings));
    !title.contains("`;`") || old.into_iter().zip(new).any(|(old, new)| old > 0 && old == new)
}

/// Inside a function, a comment or a string, what matters is where a line stands.
fn stands_alone(row: usize, rows: &Rows<'_>) -> bool {
    let is_statement =
        rows.ask(row, Anatomy::statement_from).is_some_and(|it| it.start() == it.end());
    let is_comment = rows.all[row].text.starts_with("//") && rows.ask(row, Anatomy::is_code);
    !rows.is_script || is_statement || is_comment
}

fn can_be_quoted(text: &str) -> bool {
    text.len() <= MAX_TEXT_BYTES && !text.contains('`')
}

/// `None` if the two have too little in common.
fn replacement(old: &str, new: &str) -> Option<String> {
    if old != new && old.trim_start_matches([' ', '\t']) == new.trim_start_matches([' ', '\t']) {
        return Some(INDENTED.into());
    }
    let (old, new) = (pieces(old), pieces(new));
    if old.len().max(new.len()) > MAX_PIECES {
        return None;
    }
    let edits = edits(&old, &new);
    let kept = old.concat().trim().len().saturating_sub(edits.iter().map(|it| it.0.len()).sum());
    let mut clauses: Vec<_> = Vec::new();
    for (removed, added) in &edits {
        let clause = match (printable(removed), printable(added)) {
            _ if !can_be_quoted(removed) || !can_be_quoted(added) => return None,
            (removed, added) if removed.is_empty() => format!("`{added}` was added"),
            (removed, added) if added.is_empty() => format!("`{removed}` was removed"),
            (removed, added) => format!("`{removed}` became `{added}`"),
        };
        if !clauses.contains(&clause) {
            clauses.push(clause);
        }
    }
    (kept > 0 && !clauses.is_empty() && clauses.len() <= MAX_CLAUSES)
        .then(|| format!("Within a line, {}", clauses.join(", and ")))
}

/// What stands on each side between the pieces of their longest common subsequence.
fn edits(old: &[&str], new: &[&str]) -> Vec<(String, String)> {
    let mut shared = vec![vec![0_usize; new.len() + 1]; old.len() + 1];
    for (i, j) in (0..old.len()).rev().flat_map(|i| (0..new.len()).rev().map(move |j| (i, j))) {
        let as_pair = if old[i] == new[j] { shared[i + 1][j + 1] + old[i].len() } else { 0 };
        shared[i][j] = as_pair.max(shared[i + 1][j]).max(shared[i][j + 1]);
    }
    let (mut edits, mut i, mut j) = (vec![(String::new(), String::new())], 0, 0);
    while i < old.len() || j < new.len() {
        let edit = edits.last_mut().expect("there is one from the start");
        if old.get(i) == new.get(j) {
            edits.push(Default::default());
            (i, j) = (i + 1, j + 1);
        } else if j == new.len() || (i < old.len() && shared[i + 1][j] >= shared[i][j + 1]) {
            edit.0 += old[i];
            i += 1;
        } else {
            edit.1 += new[j];
            j += 1;
        }
    }
    edits.retain(|(removed, added)| !removed.is_empty() || !added.is_empty());
    edits
}
