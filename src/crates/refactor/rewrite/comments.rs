//! Finds a place for the comments of a match that no capture or kept gap brings along.
//!
//! One goes with the capture that it stood beside. One that ended a line does so again.
//! Failing that, it goes above the statement.
//!
//! ```text
//! add(a /* cents */, b)      add($A, $B) -> $B + $A      b + a /* cents */
//! ```

use regraft_base::edit::Range;
use regraft_js::grammar::{Node, range};
use regraft_js::syntax::Source;

use super::kinds::{is_markup, is_text};
use super::site::Site;
use super::writer::Writer;

/// A comment such as `// eslint-disable-next-line` is about exactly the next line, so nothing may
/// come between the two.
const BINDING_MARKS: [&str; 4] = ["/**", "-ignore", "-next-line", "@ts-"];

/// What a comment stood beside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The capture that starts here.
    Before(u32),
    /// The capture that ends here.
    After(u32),
    None,
}

/// The comments of one match that still need a place.
pub struct Strays {
    unplaced: Vec<(Range, Owner)>,
    /// Those that go at the end of the current line.
    waiting: Vec<Range>,
}

impl Strays {
    /// `captures` are those that the replacement uses.
    pub fn new(
        comments: impl Iterator<Item = Range>,
        captures: &[Range],
        source: Source<'_>,
    ) -> Self {
        let unplaced = comments.map(|it| (it, owner(it, captures, source))).collect();
        Self { unplaced, waiting: Vec::new() }
    }

    pub fn write_leading(&mut self, out: &mut Writer<'_>, owner: Owner) {
        let (source, starts_line) = (out.file.source, out.starts_line());
        let fits = |comment: Range| starts_line || is_inline(comment, source);
        for (comment, _) in self.unplaced.extract_if(.., |(it, of)| *of == owner && fits(*it)) {
            let indentation = out.indentation().to_owned();
            out.comment(comment);
            if is_inline(comment, source) && !(starts_line && source.ends_line(comment.end)) {
                out.text.push(' ');
            } else {
                out.new_line(&indentation);
            }
        }
    }

    pub fn write_trailing(&mut self, out: &mut Writer<'_>, owner: Owner) {
        let source = out.file.source;
        for (comment, _) in self.unplaced.extract_if(.., |(_, of)| *of == owner) {
            if is_inline(comment, source) && !source.ends_line(comment.end) {
                out.text.push(' ');
                out.comment(comment);
            } else {
                self.waiting.push(comment);
            }
        }
    }

    pub fn needs_line_end(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Writes the comments that wait for the end of the line. A line break must follow.
    pub fn end_line(&mut self, out: &mut Writer<'_>) {
        let indentation = out.indentation().to_owned();
        for (index, comment) in self.waiting.drain(..).enumerate() {
            if index > 0 || out.file.source.starts_line(comment.start) {
                out.new_line(&indentation);
            } else {
                out.text.push(' ');
            }
            out.comment(comment);
        }
    }

    /// Writes the comments of deleted code in its place. A line break must follow.
    pub fn write_alone(&mut self, out: &mut Writer<'_>) {
        let indentation = out.indentation().to_owned();
        for (index, (comment, _)) in self.unplaced.drain(..).enumerate() {
            if index > 0 {
                out.new_line(&indentation);
            }
            out.comment(comment);
        }
    }

    pub fn finish(self, out: &mut Writer<'_>) {
        let unplaced = self.unplaced.into_iter().map(|(comment, _)| comment);
        let source = out.file.source;
        out.homeless.extend(unplaced);
        for comment in self.waiting {
            if is_trailing(comment, source) && !comment.of(source.text).contains('\n') {
                out.trailing.push((comment, out.line()));
            } else {
                out.homeless.push(comment);
            }
        }
    }
}

/// `/* a */`, which code can follow. A comment with a line break in it would end a `return`.
fn is_inline(comment: Range, source: Source<'_>) -> bool {
    let text = comment.of(source.text);
    text.starts_with("/*") && !text.contains('\n')
}

fn owner(comment: Range, captures: &[Range], source: Source<'_>) -> Owner {
    let next = source.next_token(comment.end);
    let previous = source.previous_token_end(comment.start);
    let before_separator = match source.slice(0, previous).ends_with([',', ';']) {
        true => source.previous_token_end(previous - 1),
        false => previous,
    };
    let before = captures.iter().find(|it| it.start == next).map(|it| Owner::Before(it.start));
    let after = captures.iter().find(|it| it.end == previous || it.end == before_separator);
    let after = after.map(|it| Owner::After(it.end));
    if !is_trailing(comment, source) {
        return before.or(after).unwrap_or(Owner::None);
    }
    // In `f(a.b), // why`, the comment goes with the last capture on its line.
    let line = source.line_start(comment.start)..=comment.start;
    if after.is_none()
        && source.ends_line(comment.end)
        && let Some(end) = captures.iter().map(|it| it.end).filter(|end| line.contains(end)).max()
    {
        return Owner::After(end);
    }
    after.or(before).unwrap_or(Owner::None)
}

/// `code(); // like this`
fn is_trailing(comment: Range, source: Source<'_>) -> bool {
    !source.starts_line(comment.start) && source.ends_line(source.trailing_end(comment.end))
}

/// The end of the site's last line, if only punctuation is left there, so that a comment can follow.
pub fn line_end_after(site: &Site<'_>, source: Source<'_>) -> Option<u32> {
    let end = source.line_end(site.range.end);
    let is_free = source.slice(site.range.end, end).chars().all(|it| " ;,)]{".contains(it));
    (is_free && !is_markup(&site.hit) && !site.is_deletion).then_some(end)
}

/// The nearest place above `node` where a line of comment can go.
pub fn line_above(node: &Node<'_>, source: Source<'_>) -> u32 {
    let mut start = range(node).start;
    let mut inner = node.clone();
    while let Some(outer) = inner.parent() {
        start = range(&inner).start;
        if source.starts_line(start) && !is_text(&outer.kind()) && !is_markup(&inner) {
            break;
        }
        inner = outer;
    }
    let attached = source.attached_start(start);
    let is_bound = BINDING_MARKS.iter().any(|mark| source.slice(attached, start).contains(mark));
    if is_bound { attached } else { start }
}
