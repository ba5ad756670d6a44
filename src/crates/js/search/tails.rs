//! Matches a `$$$` that further items follow, by counting those from the end.
//!
//! ast-grep ends the `$$$A` of `f($$$A, $B)` at the first argument that `$B` could be, and does not
//! go back when the rest fails.

use std::borrow::Cow;

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::{MetaVarEnv, MetaVariable};
use ast_grep_core::{Matcher, NodeMatch, Pattern};

use super::{Hit, is_ellipsis};
use crate::grammar::{Node, is_comment};

pub struct Tails {
    /// With one `$$$` for each such list.
    relaxed: Pattern,
    lists: Vec<List>,
}

struct List {
    /// That of the one `$$$`, which no pattern can have.
    whole: String,
    head: Option<String>,
    tail: Vec<PatternNode>,
}

impl Tails {
    pub fn of(pattern: &Pattern) -> Option<Self> {
        let (mut relaxed, mut lists) = (pattern.clone(), Vec::new());
        relax(&mut relaxed.node, &mut lists);
        (!lists.is_empty()).then_some(Self { relaxed, lists })
    }

    pub fn match_node<'tree>(&self, node: Node<'tree>) -> Option<Hit<'tree>> {
        let mut env = Cow::Owned(MetaVarEnv::new());
        let node = self.relaxed.match_node_with_env(node, &mut env)?;
        // A pattern can only be made from a node, and any leaf is the cheapest.
        let mut probe = Pattern::from(node.dfs().find(Node::is_leaf)?);
        for List { whole, head, tail } in &self.lists {
            let mut nodes = env.get_multiple_matches(whole);
            let is_item = |it: &Node<'_>| it.is_named() && !is_comment(it);
            for goal in tail.iter().rev() {
                nodes.truncate(nodes.iter().rposition(is_item)? + 1);
                probe.node = goal.clone();
                probe.match_node_with_env(nodes.pop()?, &mut env)?;
            }
            nodes.truncate(nodes.iter().rposition(is_item).map_or(0, |last| last + 1));
            if let Some(name) = head {
                env.to_mut().insert_multi(name, nodes)?;
            }
        }
        Some(NodeMatch::new(node, env.into_owned()))
    }
}

fn relax(node: &mut PatternNode, lists: &mut Vec<List>) {
    let PatternNode::Internal { children, .. } = node else { return };
    if let Some(at) = children.iter().rposition(is_ellipsis)
        && children.last().is_some_and(PatternNode::is_trivial)
        && children[at + 1..].iter().any(|it| !it.is_trivial())
    {
        let tail =
            children.drain(at + 1..children.len() - 1).filter(|it| !it.is_trivial()).collect();
        let whole = format!("-{}", lists.len());
        let all = PatternNode::MetaVar { meta_var: MetaVariable::MultiCapture(whole.clone()) };
        let head = match std::mem::replace(&mut children[at], all) {
            PatternNode::MetaVar { meta_var: MetaVariable::MultiCapture(name) } => Some(name),
            _ => None,
        };
        lists.push(List { whole, head, tail });
    }
    children.iter_mut().for_each(|child| relax(child, lists));
}
