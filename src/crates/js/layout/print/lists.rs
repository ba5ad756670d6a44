//! Arrays and objects, and the comments and empty lines between the entries of any list.
//!
//! ```js
//! const a = {
//!   // The first key is on a new line, so they all stay on their own.
//!   b: [1, 2], // An array goes on one line if it fits.
//! };
//! ```

use std::mem::discriminant;

use regraft_base::edit::Range;

use super::Printer;
use super::functions::is_hugged_parameter;
use crate::layout::doc::{Doc, docs};
use crate::layout::lower::cast_before;
use crate::layout::tree::{At, Kind, Node, Role};
use crate::layout::{TrailingCommas, Wrapping};

impl<'s, 'a: 's> Printer<'s, 'a> {
    pub(super) fn array(self, at: At<'_, 'a>, items: &[Node<'a>]) -> Doc<'a> {
        let Some(last) = items.last() else { return "[]".into() };
        let is_filled = self.is_list_of_numbers(at.node);
        let parts = items.iter().enumerate().map(|(index, item)| {
            let doc = self.node(at.child(item, Role::Other));
            let doc = self.with_comments(item.range, doc).group();
            let Some(previous) = index.checked_sub(1).map(|it| &items[it]) else { return doc };
            match (self.precedes_empty_line(previous.range), is_filled) {
                (true, true) => docs![",", Doc::hard_line(), Doc::hard_line(), doc],
                (true, false) => docs![",", Doc::line(), Doc::soft_line(), doc],
                (false, true) => docs![",", docs![Doc::line(), doc].group()],
                (false, false) => docs![",", Doc::line(), doc],
            }
        });
        let is_like_last = |item: &Node<'a>| {
            discriminant(&item.kind) == discriminant(&last.kind)
                && item.entries().is_some_and(|entries| entries.len() > 1)
        };
        let is_table = items.len() > 1 && items.iter().all(is_like_last);
        let comma =
            (!last.is_rest() || !is_pattern(at)).then(|| self.last_comma(TrailingCommas::Es5));
        let inside = docs![Doc::from_iter(parts), comma].set_off();
        let is_broken = is_table || self.options.wrapping == Wrapping::Always;
        docs!["[", inside, "]"].broken_if(is_broken).group()
    }

    /// Those fill their lines.
    pub(super) fn is_list_of_numbers(self, node: &Node<'a>) -> bool {
        matches!(&node.kind, Kind::Array(items) if items.len() > 1
            && self.options.wrapping != Wrapping::Always
            && items.iter().all(|it| it.is_number() && self.comments_after(it.range).is_empty()))
    }

    pub(super) fn object(
        self,
        at: At<'_, 'a>,
        properties: &[Node<'a>],
        is_pattern: bool,
    ) -> Doc<'a> {
        let (Some(first), Some(last)) = (properties.first(), properties.last()) else {
            return "{}".into();
        };
        let entries = properties.iter().map(|it| (it.range, self.node(at.child(it, Role::Other))));
        let braces = self.braces(self.separated(entries), !(is_pattern && last.is_rest()));
        let is_broken = match self.options.wrapping {
            _ if is_pattern => has_nested_pattern(at, properties),
            Wrapping::Never => false,
            Wrapping::AsWritten => {
                self.source().line_breaks(at.node.range.start, first.range.start) > 0
            }
            Wrapping::Always => true,
        };
        // These break when the parameters or the left side around them do.
        let is_part_of_parent = is_pattern
            && !is_broken
            && (is_hugged_parameter(at) || (at.role == Role::Target && at.is_in_assignment()));
        if is_part_of_parent { braces } else { braces.broken_if(is_broken).group() }
    }

    pub(super) fn braces(self, inside: Doc<'a>, may_end_in_comma: bool) -> Doc<'a> {
        let edge = if self.options.brace_spaces { Doc::line() } else { Doc::soft_line() };
        let comma = may_end_in_comma.then(|| self.last_comma(TrailingCommas::Es5));
        docs!["{", docs![edge.clone(), inside].indent(), comma, edge, "}"]
    }

    /// The entries with their comments, commas between them, and the empty lines that they had.
    pub(super) fn separated(self, entries: impl Iterator<Item = (Range, Doc<'a>)>) -> Doc<'a> {
        let mut previous = None;
        entries
            .map(|(range, doc)| {
                let separator = previous.replace(range).map(|it| self.separator_after(it));
                docs![separator, self.with_comments(range, doc).group()]
            })
            .collect()
    }

    pub(super) fn separator_after(self, entry: Range) -> Doc<'a> {
        docs![",", Doc::line(), self.precedes_empty_line(entry).then(Doc::hard_line)]
    }

    pub(super) fn precedes_empty_line(self, entry: Range) -> bool {
        let source = self.source();
        let end = source.trailing_end(self.comma_after(entry).unwrap_or(entry.end));
        source.ends_line(end) && source.ends_line(source.next_line(end))
    }

    /// Where it ends.
    fn comma_after(self, entry: Range) -> Option<u32> {
        let next = self.source().next_token(entry.end);
        self.text[next as usize..].starts_with(',').then_some(next + 1)
    }

    pub(super) fn has_comments(self, entry: Range) -> bool {
        !self.comments_before(entry).is_empty() || !self.comments_after(entry).is_empty()
    }

    fn comments_before(self, entry: Range) -> &'s [Range] {
        let source = self.source();
        let start = source.previous_token_end(entry.start);
        let follows_comma = source.slice(0, start).ends_with(',');
        let start = if follows_comma { source.trailing_end(start) } else { start };
        let end = cast_before(source, entry.start).map_or(entry.start, |cast| cast.start);
        source.comments_in(Range::new(start, end))
    }

    /// Those up to the end of its line, and for the last entry all the rest.
    fn comments_after(self, entry: Range) -> &'s [Range] {
        let source = self.source();
        let comma = self.comma_after(entry);
        let next = source.next_token(comma.unwrap_or(entry.end));
        let is_last = self.text[next as usize..].starts_with([')', ']', '}']);
        let end = match comma {
            _ if is_last => next,
            Some(comma) => source.trailing_end(comma),
            None => entry.end,
        };
        source.comments_in(Range::new(entry.end, end))
    }

    pub(super) fn with_comments(self, entry: Range, doc: Doc<'a>) -> Doc<'a> {
        let after = self.comments_after(entry).iter().map(|it| self.trailing_comment(*it));
        docs![self.leading_comments(entry), doc, Doc::from_iter(after)]
    }

    pub(super) fn leading_comments(self, entry: Range) -> Doc<'a> {
        self.comments_before(entry).iter().map(|it| self.leading_comment(*it)).collect()
    }

    fn leading_comment(self, comment: Range) -> Doc<'a> {
        let source = self.source();
        if !source.ends_line(comment.end) {
            return docs![self.comment(comment), " "];
        }
        let has_gap = source.ends_line(source.next_line(comment.end));
        docs![self.comment(comment), Doc::hard_line(), has_gap.then(Doc::hard_line)]
    }

    fn trailing_comment(self, comment: Range) -> Doc<'a> {
        let (source, text) = (self.source(), self.comment(comment));
        if source.starts_line(comment.start) {
            let gap = source.follows_blank_line(comment.start).then(Doc::hard_line);
            docs![Doc::hard_line(), gap, text].at_line_end()
        } else if comment.of(self.text).starts_with("//") {
            docs![" ", text].at_line_end().broken_if(true)
        } else {
            docs![" ", text]
        }
    }

    /// One with a star on each line is indented anew.
    fn comment(self, comment: Range) -> Doc<'a> {
        let text = comment.of(self.text).trim_end();
        let mut lines = text.lines().map(str::trim);
        if !lines.clone().skip(1).all(|line| line.starts_with('*')) {
            return text.into();
        }
        docs![lines.next(), Doc::from_iter(lines.map(|line| docs![Doc::hard_line(), " ", line]))]
    }
}

/// Whether an array is one that is assigned to.
fn is_pattern(at: At<'_, '_>) -> bool {
    let is_target = |at: &At<'_, '_>| matches!(at.role, Role::Target | Role::Parameter);
    at.ancestors().any(is_target)
}

/// `const { a: { b } } = c` gets a line for each property, though not as a parameter.
fn has_nested_pattern(at: At<'_, '_>, properties: &[Node<'_>]) -> bool {
    let is_nested =
        |it: &Node<'_>| matches!(&it.kind, Kind::Pair { right, .. } if right.entries().is_some());
    at.role != Role::Parameter
        && !at.parent_is(|parent| matches!(parent.kind, Kind::Defaulted(..)))
        && properties.iter().any(is_nested)
}
