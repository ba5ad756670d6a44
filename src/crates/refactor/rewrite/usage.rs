//! What the code around a node does with it, in the source or in a replacement.

use regraft_js::grammar::Node;

use super::bindings;
use super::jumps::Owners;
use super::kinds::{code_in, is_field};

#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// If a member access or a call goes on from it, the kind of node that holds the whole chain:
    /// `binary_expression` for the `a` of `a.b() + 1`.
    pub chain_holder: Option<String>,
    /// A list such as `a, b` would be misread here, as after `return` or `key:`.
    pub needs_one_value: bool,
    /// How many arguments or items follow it.
    pub items_after: usize,
    /// It is in one arm of an `if` or of `a ? b : c`.
    pub is_in_branch: bool,
    /// The names that are declared around it.
    pub bound: Vec<String>,
    pub owners: Owners,
}

impl Usage {
    /// `is_own` tells the replacement from the frame that it was parsed in.
    pub fn of(node: &Node<'_>, is_own: impl Fn(&Node<'_>) -> bool) -> Self {
        let outer = || std::iter::once(node.clone()).chain(node.ancestors());
        let is_branch = |it: Node<'_>| {
            let is = |field| it.parent().is_some_and(|parent| is_field(&parent, field, &it));
            is("consequence") || is("alternative")
        };
        let bound = bindings::around(node).into_iter().filter(|(_, by)| is_own(by));
        Self {
            chain_holder: chain_holder(node, &is_own),
            needs_one_value: needs_one_value(node),
            items_after: items_after(node),
            is_in_branch: outer().any(is_branch),
            owners: Owners::around(node, &is_own),
            bound: bound.map(|(name, _)| name).collect(),
        }
    }
}

pub fn items_after(node: &Node<'_>) -> usize {
    node.next_all().filter(|it| it.is_named() && !it.is_extra()).count()
}

fn needs_one_value(node: &Node<'_>) -> bool {
    node.parent().is_some_and(|parent| match &*parent.kind() {
        "jsx_expression" | "parenthesized_expression" | "sequence_expression" => false,
        "pair" | "rest_pattern" | "return_statement" | "spread_element" => true,
        "template_substitution" | "throw_statement" => true,
        "arrow_function" => is_field(&parent, "body", node),
        "variable_declarator" => is_field(&parent, "value", node),
        kind => kind.ends_with("_expression"),
    })
}

/// The `a` of `a.b`, `a[b]`, `a()` or `a!`.
fn chain_start<'a>(link: &Node<'a>) -> Option<Node<'a>> {
    match &*link.kind() {
        "member_expression" | "subscript_expression" => link.field("object"),
        "call_expression" => link.field("function"),
        "non_null_expression" => code_in(link).next(),
        _ => None,
    }
}

fn is_optional(link: &Node<'_>) -> bool {
    link.children().any(|it| matches!(&*it.kind(), "optional_chain" | "?."))
}

/// Whether a `?.` in the node would also skip what is written after it.
pub fn is_optional_chain(node: &Node<'_>) -> bool {
    std::iter::successors(Some(node.clone()), chain_start).any(|link| is_optional(&link))
}

/// See [`Usage::chain_holder`]. The kind is empty if the chain is the whole match or replacement.
pub fn chain_holder(node: &Node<'_>, is_own: impl Fn(&Node<'_>) -> bool) -> Option<String> {
    fn next_link<'a>(node: &Node<'a>) -> Option<Node<'a>> {
        node.parent().filter(|it| chain_start(it).is_some_and(|it| it.node_id() == node.node_id()))
    }
    let last = std::iter::successors(next_link(node), next_link).take_while(&is_own).last()?;
    let holder = last.parent().filter(|it| is_own(it) && it.kind() != "expression_statement");
    Some(holder.map(|it| it.kind().into_owned()).unwrap_or_default())
}

/// Whether `?.` follows the node, as it follows the `a?.b` of `a?.b?.c`.
pub fn is_guarded(node: &Node<'_>) -> bool {
    node.parent().is_some_and(|link| is_optional(&link))
}
