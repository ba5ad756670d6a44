//! Pairs each token of a pattern with the source that it matched.
//!
//! ast-grep only says that a node matches. It passes over keywords and trailing code that the
//! pattern does not have, and a rewrite must know of those.
//!
//! ```text
//! function $F() { $$$ }      async function f() {}     `async` is unmentioned
//! if ($A) $B                 if (a) b; else c;         `else c;` is the rest
//! ```

use std::borrow::Cow;

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::{Matcher, Pattern};
use regraft_base::edit::Range;
use regraft_js::grammar::{Node, is_comment, range};
use regraft_js::search::{Hit, is_ellipsis};

use super::kinds::code_range;

/// The source that one token or capture of the pattern matched. `f($A)` has four parts in
/// `f(a + b)`, and an empty `$$$` has none.
pub struct Part<'tree> {
    pub range: Range,
    pub nodes: Vec<Node<'tree>>,
    /// `None` for a token. The name of `$_` and `$$$` is empty.
    pub capture: Option<String>,
}

#[derive(Default)]
pub struct Alignment<'tree> {
    /// In text order. Between them are only white space, comments and separators.
    pub parts: Vec<Part<'tree>>,
    /// The first code inside the match that no part stands for.
    pub unmentioned: Option<Node<'tree>>,
    /// The first child of the match after its last part, such as an `else`.
    pub rest: Option<Node<'tree>>,
}

struct Aligner<'a, 'tree> {
    hit: &'a Hit<'tree>,
    result: Alignment<'tree>,
}

impl<'tree> Alignment<'tree> {
    /// A rule can match with no pattern, as `kind: call_expression` does. Then there are no parts.
    pub fn of(hit: &Hit<'tree>, patterns: &[Pattern], is_rule: bool) -> Self {
        let aligned =
            patterns.iter().filter(|it| !is_rule || fits(it, hit, hit)).find_map(|pattern| {
                let mut aligner = Aligner { hit, result: Self::default() };
                aligner.node(&pattern.node, hit).map(|()| aligner.result)
            });
        aligned.unwrap_or_default()
    }
}

/// Without the commas and comments at either end, which belong to the list.
pub fn items<'a, 'tree>(nodes: &'a [Node<'tree>]) -> &'a [Node<'tree>] {
    let is_item = |node: &Node<'_>| !is_comment(node) && node.kind() != ",";
    match nodes.iter().position(is_item).zip(nodes.iter().rposition(is_item)) {
        Some((first, last)) => &nodes[first..=last],
        None => &[],
    }
}

pub fn span(nodes: &[Node<'_>]) -> Option<Range> {
    Some(Range::new(range(nodes.first()?).start, code_range(nodes.last()?).end))
}

fn fits<'tree>(pattern: &Pattern, node: &Node<'tree>, hit: &Hit<'tree>) -> bool {
    pattern.match_node_with_env(node.clone(), &mut Cow::Borrowed(hit.get_env())).is_some()
}

fn is_separator(node: &Node<'_>) -> bool {
    is_comment(node) || matches!(&*node.kind(), "," | ";") || node.range().is_empty()
}

fn is_token(goal: &PatternNode, node: &Node<'_>) -> bool {
    let PatternNode::Terminal { kind_id, is_named, text } = goal else { return false };
    *kind_id == node.kind_id() && !is_named || *text == node.text()
}

impl<'tree> Aligner<'_, 'tree> {
    fn node(&mut self, goal: &PatternNode, node: &Node<'tree>) -> Option<()> {
        match goal {
            PatternNode::Internal { children, .. } => return self.children(children, node),
            _ => self.push(goal, std::slice::from_ref(node)),
        }
        Some(())
    }

    fn push(&mut self, goal: &PatternNode, nodes: &[Node<'tree>]) {
        let capture = match goal {
            PatternNode::MetaVar {
                meta_var: MetaVariable::Capture(name, _) | MetaVariable::MultiCapture(name),
            } => Some(name.clone()),
            PatternNode::MetaVar { .. } => Some(String::new()),
            _ => None,
        };
        let range = span(nodes).filter(|range| range.start < range.end);
        self.result.parts.extend(range.map(|range| Part { range, nodes: nodes.to_vec(), capture }));
    }

    fn children(&mut self, mut goals: &[PatternNode], parent: &Node<'tree>) -> Option<()> {
        let all: Vec<_> = parent.children().collect();
        let mut nodes = &all[..];
        while let [goal, later @ ..] = goals {
            if is_ellipsis(goal) {
                let (tokens, later) =
                    later.split_at(later.iter().take_while(|it| it.is_trivial()).count());
                let (run, after) = nodes.split_at(self.run_length(later, nodes)?);
                self.run(goal, tokens, run);
                (goals, nodes) = (later, after);
                continue;
            }
            let is_partner = |node: &Node<'_>| match goal {
                PatternNode::Terminal { .. } => is_token(goal, node),
                _ => !is_comment(node),
            };
            let at = nodes.iter().position(is_partner)?;
            self.pass_over(&nodes[..at]);
            self.node(goal, &nodes[at])?;
            (goals, nodes) = (later, &nodes[at + 1..]);
        }
        if parent.node_id() == self.hit.node_id() {
            self.result.rest = nodes.iter().find(|node| !is_separator(node)).cloned();
        } else {
            self.pass_over(nodes);
        }
        Some(())
    }

    /// How many nodes a `$$$` takes before the `later` goals: in `f($$$, g())`, those up to the last
    /// argument.
    fn run_length(&self, later: &[PatternNode], nodes: &[Node<'tree>]) -> Option<usize> {
        let Some(next) = later.first() else { return Some(nodes.len()) };
        if is_ellipsis(next) {
            return Some(nodes.len().min(1));
        }
        // A pattern can only be made from a node, and any leaf is the cheapest.
        let mut probe = Pattern::from(self.hit.dfs().find(Node::is_leaf)?);
        probe.node = next.clone();
        let starts = |at: &usize| !is_comment(&nodes[*at]) && fits(&probe, &nodes[*at], self.hit);
        let mut items =
            (0..nodes.len()).filter(|at| nodes[*at].is_named() && !is_comment(&nodes[*at]));
        let from_end = items.nth_back(later.iter().filter(|it| !it.is_trivial()).count() - 1);
        let from_end = from_end.filter(|at| !later.iter().any(is_ellipsis) && starts(at));
        from_end.or_else(|| (0..nodes.len()).find(starts))
    }

    /// Adds the parts for a `$$$` and the punctuation after it, such as the `)` of `f($$$)`.
    /// `nodes` are the source of both.
    fn run(&mut self, ellipsis: &PatternNode, tokens: &[PatternNode], mut nodes: &[Node<'tree>]) {
        let mut found = Vec::new();
        for token in tokens.iter().rev() {
            let last = nodes.iter().rposition(|node| !is_comment(node));
            if let Some(last) = last.filter(|last| is_token(token, &nodes[*last])) {
                found.push((token, &nodes[last..=last]));
                nodes = &nodes[..last];
            }
        }
        self.push(ellipsis, items(nodes));
        found.into_iter().rev().for_each(|(token, node)| self.push(token, node));
    }

    fn pass_over(&mut self, nodes: &[Node<'tree>]) {
        let first = || nodes.iter().find(|node| !is_separator(node)).cloned();
        self.result.unmentioned = self.result.unmentioned.take().or_else(first);
    }
}
