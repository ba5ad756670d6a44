//! What deleting a match does to the code around it: separators, positions, lines and blank lines.

use regraft_base::edit::Range;
use regraft_js::grammar::{Node, is_comment, range};
use regraft_js::syntax::Source;
use rustc_hash::FxHashSet;

use super::kinds::{
    code_in, code_range, holds_statements, is_list, is_statement, is_text, takes_semicolon,
};
use super::site::{Site, statement_of};

/// What goes when the node is deleted: `b,` for the `b` of `[a, b, c]`. `None` if its parent cannot
/// do without it, as in `a + b`.
pub fn extent(node: &Node<'_>, source: Source<'_>) -> Option<Range> {
    let parent = node.parent()?;
    let (kind, own) = (parent.kind(), source.own_part(code_range(node)));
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

/// Takes out the deletions that would move a later item up: without `a`, the `b` of `f(a, b)` would
/// be the first argument.
pub fn take_shifting<'a>(sites: &mut Vec<Site<'a>>) -> Vec<Site<'a>> {
    let deleted: FxHashSet<_> =
        sites.iter().filter(|it| it.is_deletion).map(|it| it.hit.node_id()).collect();
    let shifts = |site: &mut Site<'_>| {
        if !site.is_deletion || is_comment(&site.hit) {
            return false;
        }
        let Some(list) = site.hit.parent() else { return false };
        let mut kept = site
            .hit
            .next_all()
            .filter(|it| it.is_named() && !is_comment(it) && !deleted.contains(&it.node_id()));
        match &*list.kind() {
            "arguments" | "array" | "array_pattern" | "formal_parameters" | "tuple_type" => {
                kept.next().is_some()
            }
            "enum_body" => kept.next().is_some_and(|it| it.kind() != "enum_assignment"),
            _ => false,
        }
    };
    sites.extract_if(.., shifts).collect()
}

/// Notes where a deletion needs a semicolon. Without the line between them, `a = b` and `[c] = d`
/// would read as `a = b[c] = d`.
pub fn keep_neighbours_apart(sites: &mut [Site<'_>], source: Source<'_>) {
    // A statement that is rewritten may come to need a semicolon.
    let rewritten_ends: FxHashSet<_> =
        sites.iter().filter(|it| !it.is_deletion).map(|it| it.range.end).collect();
    let is_open = |it: Node<'_>| {
        let can_go_on = takes_semicolon(&it)
            || it.kind().ends_with("field_definition")
            || (is_statement(&it) && rewritten_ends.contains(&code_range(&it).end));
        can_go_on && !code_range(&it).of(source.text).ends_with(';')
    };
    // The code after the last deletion, and whether its run follows an open statement.
    let (mut next, mut follows_open) = (0, false);
    for index in 0..sites.len() {
        let site = &sites[index];
        if !site.is_deletion || is_comment(&site.hit) || site.range.start < next {
            continue;
        }
        if site.range.start > next {
            let node = statement_of(&site.hit).unwrap_or(site.hit.get_node().clone());
            follows_open = node.prev_all().find(|it| !is_comment(it)).is_some_and(is_open);
        }
        let end = site.range.end;
        next = source.next_token(end);
        let continues =
            source.continues_statement(end) || source.slice(next, source.end()).starts_with('*');
        let following = sites.partition_point(|it| it.core.start < next);
        match sites.get_mut(following).filter(|it| it.core.start == next) {
            Some(following) => following.follows_open = follows_open,
            None => sites[index].guard = (follows_open && continues).then_some(next),
        }
    }
}

/// Widens each deletion over the white space that it would leave behind.
pub fn take_space(sites: &mut [Site<'_>], source: Source<'_>) {
    // The first site of the current run of deleted lines, and where that run ends.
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
