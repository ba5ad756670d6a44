//! Chains of method calls.
//!
//! ```js
//! names                        // The head,
//!   .filter(isKnown)           // and then a stretch for each call.
//!   .map((name) => name.a);
//! ```

use regraft_base::edit::Range;

use super::Printer;
use super::arguments::{SIMPLE_DEPTH, is_simple};
use crate::layout::doc::{Doc, docs};
use crate::layout::tree::{At, Kind, Node, Role};

/// More calls than this get a line each, unless all their arguments are simple.
const MAX_INLINE_CALLS: usize = 2;

/// Its links from left to right: the head, and each member and call around it.
struct Chain<'t, 'a> {
    links: Vec<&'t Node<'a>>,
    /// The index of the first link of each stretch.
    starts: Vec<usize>,
    /// How many stretches share the first line.
    on_first_line: usize,
}

impl<'s, 'a: 's> Printer<'s, 'a> {
    pub(super) fn chain(self, at: At<'_, 'a>) -> Doc<'a> {
        let chain = Chain::of(at.node, at.role == Role::Statement, self.options.tab_width);
        let mut links = Vec::new();
        self.add_links(at, &mut links);
        let ends = chain.starts[1..].iter().copied().chain([links.len()]);
        let ranges: Vec<_> =
            chain.starts.iter().zip(ends).map(|(start, end)| *start..end).collect();
        let stretches: Vec<Doc<'a>> =
            ranges.iter().map(|range| links[range.clone()].iter().cloned().collect()).collect();
        let gaps = chain.starts.iter().map(|start| self.gap_before(&chain, *start));
        let gaps: Vec<_> = gaps.collect();
        let one_line: Doc<'a> = stretches.iter().cloned().collect();
        let is_spaced = gaps.iter().any(Option::is_some);
        if !chain.is_long() && !is_spaced {
            return one_line.group();
        }
        let first_line =
            if gaps.get(1).is_some_and(Option::is_some) { 1 } else { chain.on_first_line };
        let rest = stretches.iter().zip(gaps).skip(first_line);
        let rest = rest.map(|(stretch, gap)| docs![Doc::hard_line(), gap, stretch.clone()]);
        let head: Doc<'a> = stretches[..first_line].iter().cloned().collect();
        let expanded = docs![head, Doc::from_iter(rest).indent()];
        if is_spaced || chain.must_expand(&stretches) {
            return expanded.group();
        }
        let will_break = one_line.will_break;
        Doc::choice(vec![one_line, expanded]).broken_if(will_break)
    }

    /// Whether it may get a line for each call, with or without members after them.
    pub(super) fn is_long_chain(self, node: &Node<'a>) -> bool {
        match &node.kind {
            Kind::Member { object, .. } => self.is_long_chain(object),
            Kind::Call { callee, .. } if callee.is_member() => {
                Chain::of(node, false, self.options.tab_width).is_long()
            }
            _ => false,
        }
    }

    fn add_links(self, at: At<'_, 'a>, links: &mut Vec<Doc<'a>>) {
        let Some(inner) = inner_link(at.node) else { return };
        let inner = at.child(inner, if at.node.is_call() { Role::Callee } else { Role::Object });
        if is_link(inner.node) {
            self.add_links(inner, links);
        } else {
            links.push(self.node(inner));
        }
        links.push(match at.node.kind {
            Kind::Call { .. } => self.arguments(at),
            Kind::Postfix(_, operator) => operator.into(),
            _ => self.lookup(at),
        });
    }

    /// The empty line and the comments above the link at `index`, if there are any.
    fn gap_before(self, chain: &Chain<'_, 'a>, index: usize) -> Option<Doc<'a>> {
        let (source, previous) = (self.source(), chain.links[index.checked_sub(1)?].range);
        let dot = source.next_token(previous.end);
        let comments = source.comments_in(Range::new(previous.end, dot));
        let own_lines = comments.iter().filter(|it| source.starts_line(it.start));
        let own_lines = own_lines.map(|it| docs![it.of(self.text).trim_end(), Doc::hard_line()]);
        let is_empty = self.precedes_empty_line(previous);
        (is_empty || !comments.is_empty())
            .then(|| docs![is_empty.then(Doc::hard_line), Doc::from_iter(own_lines)])
    }
}

impl<'t, 'a> Chain<'t, 'a> {
    fn of(call: &'t Node<'a>, is_statement: bool, tab_width: usize) -> Self {
        let mut links = vec![call];
        while let Some(inner) = inner_link(links[links.len() - 1]) {
            links.push(inner);
            if !is_link(inner) {
                break;
            }
        }
        links.reverse();
        let head_end = head_end(&links);
        let mut starts = vec![0];
        let mut has_call = true;
        for (index, link) in links.iter().enumerate().skip(head_end) {
            if index == head_end || (has_call && link.is_member() && link.index().is_none()) {
                starts.push(index);
                has_call = false;
            }
            has_call |= link.is_call();
        }
        let is_indexed =
            links.get(head_end).and_then(|it| it.index()).is_some_and(Node::is_literal);
        let head = links[head_end - 1];
        let joins_next = match &head.kind {
            Kind::This => true,
            Kind::Name => {
                is_indexed
                    || is_factory(head.text)
                    || (is_statement && head.text.len() <= tab_width)
            }
            Kind::Member { property, .. } if head_end > 1 => {
                is_indexed || is_factory(property.text)
            }
            _ => false,
        };
        let on_first_line = starts.len().min(1 + usize::from(joins_next));
        Self { links, starts, on_first_line }
    }

    fn is_long(&self) -> bool {
        self.starts.len() > self.on_first_line + 1
    }

    fn must_expand(&self, stretches: &[Doc<'a>]) -> bool {
        let calls: Vec<_> =
            self.links.iter().filter(|it| it.is_call()).map(|it| it.arguments()).collect();
        let (last, others) = stretches.split_last().expect("a chain has a head");
        let is_complex = || calls.iter().copied().flatten().any(|it| !is_simple(it, SIMPLE_DEPTH));
        let has_earlier_callback =
            || calls.iter().rev().skip(1).copied().flatten().any(Node::is_function);
        (calls.len() > MAX_INLINE_CALLS && is_complex())
            || others.iter().any(|it| it.will_break)
            || (last.will_break && has_earlier_callback())
    }
}

fn inner_link<'t, 'a>(node: &'t Node<'a>) -> Option<&'t Node<'a>> {
    match &node.kind {
        Kind::Member { object: inner, .. } | Kind::Call { callee: inner, .. } => Some(inner),
        Kind::Postfix(inner, "!") => Some(inner),
        _ => None,
    }
}

/// Whether it adds to what is inside it. If not, it is the head.
fn is_link(node: &Node<'_>) -> bool {
    let continues = |callee: &Node<'_>| callee.is_member() || callee.is_call();
    !node.has_parens && inner_link(node).is_some_and(|inner| !node.is_call() || continues(inner))
}

/// The head takes the calls and numeric indexes after it, and all members but the last of a run.
fn head_end(links: &[&Node<'_>]) -> usize {
    let is_attached = |it: &&&Node<'_>| {
        !it.is_member() || it.index().is_some_and(|it| matches!(it.kind, Kind::Number))
    };
    let end = 1 + links[1..].iter().take_while(is_attached).count();
    if links[0].is_call() {
        return end;
    }
    end + links[end..].windows(2).take_while(|pair| pair.iter().all(|it| it.is_member())).count()
}

/// `Object`, `$` or `_`, which mean little without the call that follows.
fn is_factory(name: &str) -> bool {
    name.starts_with(|it: char| it.is_ascii_uppercase()) || name.chars().all(|it| "$_".contains(it))
}
