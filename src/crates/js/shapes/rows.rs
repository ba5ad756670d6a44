//! The lines of a file's hunks, and which of them a shape has claimed.

use super::Occurrence;
use super::tokens::tokens;

const MAX_STATEMENT_LINES: usize = 400;
/// Lines are paired only with one of this many that follow.
const MAX_DISTANCE: usize = 60;
const STATEMENT_STARTS: &[&str] =
    &["const ", "export", "import", "let ", "module.", "require(", "var "];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

pub struct Row<'a> {
    /// `None` for one that both sides have.
    pub side: Option<Side>,
    pub text: &'a str,
    /// Its place among the changed ones.
    number: usize,
    is_claimed: bool,
    starts_hunk: bool,
}

/// One at the top level, of which at least a line changes.
pub struct Statement<'a> {
    pub tokens: Vec<&'a str>,
    /// Those that change.
    pub rows: Vec<usize>,
}

pub struct Rows<'a> {
    pub all: Vec<Row<'a>>,
    pub found: Vec<Occurrence>,
}

impl<'a> Rows<'a> {
    pub fn parse(hunks: &'a str) -> Self {
        let (mut all, mut number, mut starts_hunk) = (Vec::new(), 0, false);
        for line in hunks.split_terminator('\n') {
            let side = match line.as_bytes().first() {
                Some(b'-') => Some(Side::Old),
                Some(b'+') => Some(Side::New),
                Some(b' ') => None,
                other => {
                    starts_hunk |= other == Some(&b'@');
                    continue;
                }
            };
            let text = line[1..].strip_suffix('\r').unwrap_or(&line[1..]);
            all.push(Row { side, text, number, is_claimed: false, starts_hunk });
            (number, starts_hunk) = (number + usize::from(side.is_some()), false);
        }
        Self { all, found: Vec::new() }
    }

    pub fn is_free(&self, rows: &[usize]) -> bool {
        rows.iter().all(|row| !self.all[*row].is_claimed)
    }

    pub fn claim(&mut self, title: impl Into<String>, rows: &[&[usize]]) {
        let rows = rows.concat();
        rows.iter().for_each(|row| self.all[*row].is_claimed = true);
        let lines = rows.iter().map(|row| self.all[*row].number).collect();
        self.found.push(Occurrence { title: title.into(), lines, is_sequel: false });
    }

    pub fn claim_as_sequel(&mut self, title: &str, rows: &[usize]) {
        self.claim(title, &[rows]);
        self.found.last_mut().expect("it was just added").is_sequel = true;
    }

    /// The changed rows of one side that no shape has yet.
    pub fn free(&self, side: Side) -> impl Iterator<Item = usize> + use<'_, 'a> {
        (0..self.all.len())
            .filter(move |at| self.all[*at].side == Some(side) && !self.all[*at].is_claimed)
    }

    pub fn statements(&self, side: Side) -> Vec<Statement<'a>> {
        let on_side: Vec<_> = (0..self.all.len())
            .filter(|at| self.all[*at].side.is_none_or(|it| it == side))
            .collect();
        let statement = |start: usize| {
            let first = self.all[on_side[start]].text;
            STATEMENT_STARTS.iter().find(|it| first.starts_with(**it))?;
            let (mut depth, mut lines) = (0, Vec::new());
            for row in on_side[start..].iter().take(MAX_STATEMENT_LINES).map(|at| &self.all[*at]) {
                // A function's body is of no interest, and the lines between two hunks are unknown.
                if !lines.is_empty()
                    && (row.starts_hunk || lines.last().is_some_and(|it: &&str| it.ends_with(';')))
                {
                    return None;
                }
                lines.push(row.text);
                depth += row.text.matches(['{', '(']).count() as isize
                    - row.text.matches(['}', ')']).count() as isize;
                if depth <= 0 && !row.text.ends_with('=') {
                    let rows = on_side[start..start + lines.len()].iter().copied();
                    let rows: Vec<_> = rows.filter(|at| self.all[*at].side.is_some()).collect();
                    return (!rows.is_empty()).then(|| Statement { tokens: tokens(&lines), rows });
                }
            }
            None
        };
        (0..on_side.len()).filter_map(statement).collect()
    }

    /// The free rows of each run of changed lines, removed and added.
    pub fn blocks(&self) -> Vec<[Vec<usize>; 2]> {
        let indexes: Vec<_> = (0..self.all.len()).collect();
        let runs =
            indexes.chunk_by(|a, b| self.all[*a].side.is_some() && self.all[*b].side.is_some());
        let free = |run: &[usize], side| {
            run.iter()
                .copied()
                .filter(|at| self.all[*at].side == Some(side) && self.is_free(&[*at]))
                .collect()
        };
        let blocks = runs.map(|run| [free(run, Side::Old), free(run, Side::New)]);
        blocks.filter(|[old, new]: &[Vec<_>; 2]| !old.is_empty() && !new.is_empty()).collect()
    }

    /// Pairs removed lines with added ones that stand in their place, and in the same order, so that
    /// no pair hides a move.
    pub fn pairs<T>(
        &self,
        mut relate: impl FnMut(&'a str, &'a str) -> Option<T>,
    ) -> Vec<([usize; 2], T)> {
        let mut pairs = Vec::new();
        for [old, new] in self.blocks() {
            let mut rest = &new[..];
            for removed in old {
                let mut near = rest.iter().take(MAX_DISTANCE).enumerate();
                if let Some((at, relation)) = near.find_map(|(at, added)| {
                    Some((at, relate(self.all[removed].text, self.all[*added].text)?))
                }) {
                    pairs.push(([removed, rest[at]], relation));
                    rest = &rest[at + 1..];
                }
            }
        }
        pairs
    }
}
