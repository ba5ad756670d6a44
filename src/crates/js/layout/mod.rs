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
mod edits;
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
mod writer;
mod yaml;

use regraft_base::edit::Range;
use rustc_hash::FxHashSet;

use self::edits::Edits;
pub use self::markdown::markdown;
pub use self::options::{Dialect, Options, TrailingCommas, Wrapping};
use self::statements::Statements;
use self::writer::Writer;
pub use self::yaml::yaml;
use crate::syntax::Language;

/// A text before its edit.
#[derive(Clone, Copy)]
pub struct Before<'a> {
    pub text: &'a str,
    /// Any of those at its top level, in their order. They only save parsing what has not changed.
    pub statements: &'a [Range],
}

impl<'a> From<&'a str> for Before<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, statements: &[] }
    }
}

/// `after` with its edited statements laid out. `None` if that would change a file that did not follow
/// `options` before.
pub fn code(
    before: Before<'_>,
    after: &str,
    language: Language,
    options: &Options,
) -> Option<String> {
    let edits = Edits::between(before.text, after);
    let read = |parts: &[Range]| {
        Statements::read_where(after, parts, language, options, &|it| edits.touch(it))
    };
    let whole = [Range::new(0, after.len() as u32)];
    let edited = read(&edits.parts_to_parse(before, after)).or_else(|| read(&whole))?;
    // Most edits leave their lines as they should be, and then nothing else need be read.
    let mut written = Writer::of(&edited, options, &|_| true);
    if written.out == after {
        return Some(written.out);
    }
    let exceptions =
        Exceptions::in_text(before.text, language, options).filter(|it| !it.are_the_rule())?;
    let is_wanted = |own_text: &str| !exceptions.cover(own_text);
    if exceptions.count > 0 {
        written = Writer::of(&edited, options, &is_wanted);
    }
    // The statements in a block that moves have more room, or less.
    if written.has_moved_a_block {
        return code_where(after, language, options, &is_wanted);
    }
    Some(written.out)
}

/// `text` with the statements laid out that `is_wanted` picks. It is given each with its
/// indentation, and without the insides of its blocks.
pub fn code_where(
    text: &str,
    language: Language,
    options: &Options,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Option<String> {
    Some(Writer::of(&Statements::read(text, language, options)?, options, is_wanted).out)
}

/// Like [`code`]. Formatters lay out JSON as they do an object literal.
pub fn json(before: &str, after: &str, options: &Options) -> Option<String> {
    let as_code = |text: &str| format!("({})", text.trim_end());
    let before = if before.is_empty() { String::new() } else { as_code(before) };
    let laid_out = code(before.as_str().into(), &as_code(after), Language::JavaScript, options)?;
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
