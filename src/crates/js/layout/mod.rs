//! Breaks the lines of edited statements where Prettier and Biome would, and changes no others.
//!
//! ```js
//! const views = path.join(__dirname, 'views', name);   // const views = path.join(
//!                                                      //   import.meta.dirname,
//!                                                      //   'views',
//!                                                      //   name,
//!                                                      // );
//! ```
//!
//! This is no whole formatter. It takes code that was formatted before an edit, so it keeps the
//! tokens and decides only what lies between them. The text before the edit is its test: a statement
//! that it would have laid out differently, or cannot read, stays as it is.
//!
//! Must never know: other files, or why the text changed.

mod doc;
mod lower;
mod markdown;
mod options;
mod print;
mod render;
mod statements;
#[cfg(test)]
mod tests;
mod tree;
mod types;
mod yaml;

use regraft_base::edit::Range;
use rustc_hash::FxHashSet;

pub use self::markdown::markdown;
pub use self::options::{Dialect, Options, TrailingCommas, Wrapping};
use self::render::Rendered;
use self::statements::{Statement, Statements};
pub use self::yaml::yaml;
use crate::syntax::{Language, Source};

/// `after` with its edited statements laid out. `None` if that would change a file that did not follow
/// `options` before.
pub fn code(before: &str, after: &str, language: Language, options: &Options) -> Option<String> {
    let lines = edited_lines(before, after);
    let is_edited = |statement: Range| {
        let first = lines.partition_point(|line| line.end <= statement.start);
        lines.get(first).is_some_and(|line| line.start < statement.end)
    };
    // Most edits leave their lines as they should be, and then nothing else need be read.
    let edited = Statements::read_where(after, language, options, &is_edited)?;
    if Writer::text_of(&edited, options, &|_| true) == after {
        return Some(after.to_owned());
    }
    let exceptions =
        Exceptions::in_text(before, language, options).filter(|it| !it.are_the_rule())?;
    code_where(after, language, options, &|own_text| !exceptions.cover(own_text))
}

/// The lines of `after` that `before` does not have below the same line.
fn edited_lines(before: &str, after: &str) -> Vec<Range> {
    fn pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
        [""].into_iter().chain(text.split_inclusive('\n')).zip(text.split_inclusive('\n'))
    }
    let known: FxHashSet<_> = pairs(before).collect();
    let doubled = |text| FxHashSet::from_iter(pairs(text).filter(|it| it.0 == it.1).map(|it| it.0));
    // Losing one of two equal lines makes no new pair.
    let halved = &doubled(before) - &doubled(after);
    let mut end = 0;
    let edited = pairs(after).filter_map(|pair| {
        let line = Range::new(end, end + pair.1.len() as u32);
        end = line.end;
        (!known.contains(&pair) || halved.contains(pair.1)).then_some(line)
    });
    edited.collect()
}

/// `text` with the statements laid out that `is_wanted` picks. It is given each with its
/// indentation, and without the insides of its blocks.
pub fn code_where(
    text: &str,
    language: Language,
    options: &Options,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Option<String> {
    Some(Writer::text_of(&Statements::read(text, language, options)?, options, is_wanted))
}

/// Like [`code`]. Formatters lay out JSON as they do an object literal.
pub fn json(before: &str, after: &str, options: &Options) -> Option<String> {
    let as_code = |text: &str| format!("({})", text.trim_end());
    let before = if before.is_empty() { String::new() } else { as_code(before) };
    let laid_out = code(&before, &as_code(after), Language::JavaScript, options)?;
    let value = laid_out.strip_prefix('(')?.strip_suffix(')')?;
    Some([value, &after[after.trim_end().len()..]].concat())
}

/// The statements of a text that are not as they would be laid out here.
#[derive(Default)]
struct Exceptions {
    lines: FxHashSet<String>,
    count: usize,
    out_of: usize,
}

impl Exceptions {
    fn in_text(text: &str, language: Language, options: &Options) -> Option<Self> {
        let statements = Statements::read(text, language, options)?;
        let (source, mut found) = (statements.source(), Self::default());
        for statement in &statements.all {
            let start = statement.range.start;
            let line = source.slice(source.line_start(start), start);
            let Some((rendered, own_text)) = statement.render(source, line, options) else {
                continue;
            };
            found.out_of += 1;
            if rendered.text != own_text {
                found.count += 1;
                found.lines.extend(telling_lines(&own_text).map(str::to_owned));
            }
        }
        Some(found)
    }

    fn are_the_rule(&self) -> bool {
        self.count > 1 && self.count * 4 > self.out_of
    }

    /// Whether a statement has kept a line of one of them.
    fn cover(&self, own_text: &str) -> bool {
        telling_lines(own_text).any(|line| self.lines.contains(line))
    }
}

/// Those that are more than brackets.
fn telling_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric))
}

/// A block has moved, so each of its lines trades one indentation for another.
#[derive(Clone, Copy)]
struct Shift<'a> {
    from: &'a str,
    to: &'a str,
}

impl Shift<'_> {
    const NONE: Self = Self { from: "", to: "" };
}

struct Writer<'a> {
    statements: &'a Statements<'a>,
    options: &'a Options,
    is_wanted: &'a dyn Fn(&str) -> bool,
    out: String,
}

impl Writer<'_> {
    fn text_of(
        statements: &Statements<'_>,
        options: &Options,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> String {
        let mut writer = Writer { statements, options, is_wanted, out: String::new() };
        writer.write(Range::new(0, statements.source().end()), &statements.all, Shift::NONE);
        writer.out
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
            self.write(block.inside, nested, Shift { from, to });
            copied = block.gap.end as usize;
        }
        self.out.push_str(&rendered.text[copied..]);
    }

    fn copy(&mut self, range: Range, shift: Shift<'_>) {
        let source: Source<'_> = self.statements.source();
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
