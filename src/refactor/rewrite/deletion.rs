//! What goes with a match that is deleted: its separator, its line, and a blank line too many.

use super::kinds::{code_in, holds_statements, is_list, is_statement, is_text};
use super::site::Site;
use crate::edit::Range;
use crate::grammar::{Node, is_comment, range};
use crate::syntax::Source;

/// `None` if what holds the node cannot do without it.
pub fn extent(node: &Node<'_>, source: Source<'_>) -> Option<Range> {
    let parent = node.parent()?;
    let (kind, own) = (parent.kind(), source.own_part(range(node)));
    let has_commas = is_list(&kind)
        || (node.kind() == "variable_declarator" && code_in(&parent).nth(1).is_some());
    let has_members = matches!(&*kind, "class_body" | "interface_body" | "object_type");
    let is_optional = (holds_statements(&kind) && is_statement(node))
        || (is_text(&node.kind()) && node.is_leaf())
        || matches!(&*kind, "jsx_element" | "switch_body")
        || matches!(&*node.kind(), "decorator" | "else_clause" | "jsx_attribute");
    if is_optional {
        return Some(own);
    }
    if !has_commas && !has_members {
        return None;
    }
    let is_separator = |it: &Node<'_>| it.kind() == "," || (has_members && it.kind() == ";");
    let next = node.next_all().find(|it| !is_comment(it)).filter(is_separator);
    let previous = node.prev_all().find(|it| !is_comment(it)).filter(is_separator);
    Some(match (next, previous) {
        (Some(next), _) => Range::new(own.start, range(&next).end),
        (None, Some(previous)) if has_commas => Range::new(range(&previous).start, own.end),
        (None, _) => own,
    })
}

/// Widens each deletion over the white space that it would leave behind.
pub fn take_space(sites: &mut [Site<'_>], source: Source<'_>) {
    // The first of the deleted lines that follow each other up to here.
    let (mut run, mut end) = (0, 0);
    for index in 0..sites.len() {
        let site = &mut sites[index];
        let is_text = site.hit.is_leaf() && is_text(&site.hit.kind()) && !is_comment(&site.hit);
        if !site.is_deletion || is_text || site.range.start < end {
            continue;
        }
        let keeps_comments = site.template.final_comment.is_some()
            || (!is_comment(&site.hit) && !source.comments_in(site.range).is_empty());
        if !site.ends_line {
            site.range = with_spaces(site.range, source);
        } else if !keeps_comments {
            site.range =
                Range::new(source.line_start(site.range.start), source.next_line(site.range.end));
            site.ends_line = false;
            run = if site.range.start == end && end > 0 { run } else { index };
            let lines = without_blank_line(sites[run].range.start, sites[index].range.end, source);
            (sites[run].range.start, sites[index].range.end) = (lines.start, lines.end);
            end = lines.end;
        }
    }
}

/// The spaces after it, or those before it if it is the last thing in its line or its brackets.
fn with_spaces(own: Range, source: Source<'_>) -> Range {
    let end = source.skip_spaces(own.end);
    let is_last =
        source.ends_line(end) || source.slice(end, source.end()).starts_with(['>', ')', ']']);
    if own.of(source.text).starts_with(',') {
        own
    } else if is_last && !source.starts_line(own.start) {
        Range::new(source.slice(0, own.start).trim_end_matches([' ', '\t']).len() as u32, end)
    } else {
        Range::new(own.start, end)
    }
}

/// Takes in a blank line that would end up next to another, or at the edge of a block.
fn without_blank_line(start: u32, end: u32, source: Source<'_>) -> Range {
    let (above, below) = (source.slice(0, start).trim_end(), source.slice(end, source.end()));
    let is_blank_above = source.follows_blank_line(start);
    let is_blank_below = !below.is_empty() && source.ends_line(end);
    if is_blank_below && (is_blank_above || above.is_empty() || above.ends_with('{')) {
        Range::new(start, source.next_line(end))
    } else if is_blank_above && (below.is_empty() || below.trim_start().starts_with('}')) {
        Range::new(source.line_start(start - 1), end)
    } else {
        Range::new(start, end)
    }
}
