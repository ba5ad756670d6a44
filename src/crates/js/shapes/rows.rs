//! The lines of a file's diff, and which of them a shape has claimed.

use std::ops::RangeInclusive;

use super::Occurrence;
use super::anatomy::Anatomy;
use super::tokens::{is_name, tokens};
use crate::syntax::Language;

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
    /// Its line on each side, or the next one on a side that lacks it.
    lines: [usize; 2],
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
    pub is_script: bool,
    anatomies: [Anatomy; 2],
}

impl<'a> Rows<'a> {
    /// `None` if a side does not parse.
    pub fn parse(diff: &'a str, language: Option<Language>) -> Option<Self> {
        let (mut all, mut number, mut lines) = (Vec::new(), 0, [0, 0]);
        let mut texts = [String::new(), String::new()];
        for line in diff.split_terminator('\n') {
            let side = match line.as_bytes().first() {
                Some(b'-') => Some(Side::Old),
                Some(b'+') => Some(Side::New),
                Some(b' ') => None,
                _ => continue,
            };
            let text = line[1..].strip_suffix('\r').unwrap_or(&line[1..]);
            all.push(Row { side, text, number, is_claimed: false, lines });
            number += usize::from(side.is_some());
            for on in
                [Side::Old, Side::New].into_iter().filter(|it| side.is_none_or(|own| own == *it))
            {
                lines[on as usize] += 1;
                texts[on as usize].extend([text, "\n"]);
            }
        }
        let [old, new] = texts
            .map(|text| language.map_or(Some(Anatomy::default()), |it| Anatomy::of(&text, it)));
        Some(Self {
            all,
            found: Vec::new(),
            is_script: language.is_some(),
            anatomies: [old?, new?],
        })
    }

    pub fn anatomy(&self, side: Side) -> &Anatomy {
        &self.anatomies[side as usize]
    }

    /// Asks about a changed row, on the side that has it.
    pub fn ask<'s, T>(&'s self, row: usize, question: impl FnOnce(&'s Anatomy, usize) -> T) -> T {
        let side = self.all[row].side.unwrap_or(Side::Old);
        question(self.anatomy(side), self.all[row].lines[side as usize])
    }

    pub fn starts_statement(&self, row: usize) -> bool {
        self.ask(row, Anatomy::statement_from).is_some()
    }

    /// Whether the top level can declare `name` without taking over the uses of a global.
    pub fn may_declare(&self, name: &str) -> bool {
        is_name(name) && !self.anatomy(Side::Old).uses_global(name)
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
        let statement = |lines: &RangeInclusive<usize>| {
            let own = on_side.get(lines.clone()).filter(|it| it.len() <= MAX_STATEMENT_LINES)?;
            let texts: Vec<_> = own.iter().map(|at| self.all[*at].text).collect();
            STATEMENT_STARTS.iter().find(|it| texts[0].starts_with(**it))?;
            let rows: Vec<_> =
                own.iter().copied().filter(|at| self.all[*at].side.is_some()).collect();
            let is_code = self.anatomy(side).is_code(*lines.start());
            (is_code && !rows.is_empty()).then(|| Statement { tokens: tokens(&texts), rows })
        };
        self.anatomy(side).statements.iter().filter_map(statement).collect()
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

    /// Pairs removed lines of code with added ones that stand in their place, and in the same order, so that
    /// no pair hides a move.
    pub fn pairs<T>(&self, relate: impl Fn(&'a str, &'a str) -> Option<T>) -> Vec<([usize; 2], T)> {
        let mut pairs = Vec::new();
        for mut block in self.blocks() {
            block.iter_mut().for_each(|rows| rows.retain(|row| self.ask(*row, Anatomy::is_code)));
            let [old, new] = block;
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
