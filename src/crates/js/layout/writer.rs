//! Writes a text again, with some of its statements laid out.

use regraft_base::edit::Range;

use super::Options;
use super::render::Rendered;
use super::statements::{Statement, Statements};
use crate::syntax::Source;

/// A block has moved, so each of its lines trades one indentation for another.
#[derive(Clone, Copy)]
struct Shift<'a> {
    from: &'a str,
    to: &'a str,
}

impl Shift<'_> {
    const NONE: Self = Self { from: "", to: "" };
}

pub struct Writer<'a> {
    statements: &'a Statements<'a>,
    options: &'a Options,
    is_wanted: &'a dyn Fn(&str) -> bool,
    pub out: String,
    pub has_moved_a_block: bool,
}

impl<'a> Writer<'a> {
    /// One that has written all of the text.
    pub fn of(
        statements: &'a Statements<'a>,
        options: &'a Options,
        is_wanted: &'a dyn Fn(&str) -> bool,
    ) -> Self {
        let end = statements.source().end();
        let out = String::with_capacity(end as usize);
        let mut writer = Self { statements, options, is_wanted, out, has_moved_a_block: false };
        writer.write(Range::new(0, end), &statements.all, Shift::NONE);
        writer
    }

    /// `candidates` are in text order, and include all the statements inside `range`.
    fn write(&mut self, range: Range, candidates: &[Statement<'_>], shift: Shift<'_>) {
        let mut rest = &candidates[candidates.partition_point(|it| it.range.start < range.start)..];
        let mut copied = range.start;
        while let [statement, after @ ..] = rest
            && range.contains(statement.range)
        {
            let nested;
            (nested, rest) =
                after.split_at(after.partition_point(|it| it.range.start < statement.range.end));
            self.copy(Range::new(copied, statement.range.start), shift);
            match self.lay_out(statement) {
                Some(rendered) => self.write_rendered(&rendered, nested),
                None => self.write(statement.range, nested, shift),
            }
            copied = statement.range.end;
        }
        self.copy(Range::new(copied, range.end), shift);
    }

    fn lay_out(&self, statement: &Statement<'_>) -> Option<Rendered> {
        let line = self.out.rsplit('\n').next()?.trim_start_matches('\u{feff}');
        let (rendered, own_text) =
            statement.render(self.statements.source(), line, self.options)?;
        (self.is_wanted)(&[line, &own_text].concat()).then_some(rendered)
    }

    fn write_rendered(&mut self, rendered: &Rendered, nested: &[Statement<'_>]) {
        let mut copied = 0;
        for block in &rendered.blocks {
            self.out.push_str(&rendered.text[copied..block.gap.start as usize]);
            let from = self.statements.source().indentation(block.inside.end);
            let to = block.gap.of(&rendered.text).trim_start_matches(['\r', '\n']);
            self.has_moved_a_block |= from != to;
            self.write(block.inside, nested, Shift { from, to });
            copied = block.gap.end as usize;
        }
        self.out.push_str(&rendered.text[copied..]);
    }

    fn copy(&mut self, range: Range, shift: Shift<'_>) {
        let source: Source<'_> = self.statements.source();
        if shift.from == shift.to {
            return self.out.push_str(range.of(source.text));
        }
        let mut start = range.start;
        // An empty last piece is the start of a line whose code lies past `range`.
        for (index, line) in range.of(source.text).split('\n').enumerate() {
            let is_empty = source.slice(start, source.end()).starts_with(['\r', '\n']);
            self.out.push_str(if index > 0 { "\n" } else { "" });
            match line.strip_prefix(shift.from) {
                Some(code) if index > 0 && !is_empty && !self.statements.is_in_string(start) => {
                    self.out.extend([shift.to, code]);
                }
                _ => self.out.push_str(line),
            }
            start += line.len() as u32 + 1;
        }
    }
}
