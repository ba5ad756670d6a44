//! Operators with one, two or three operands.
//!
//! ```js
//! const a =
//!   b &&      // Operators of one precedence break together.
//!   c
//!     ? d
//!     : e;
//! ```

use swc_ecma_ast::BinaryOp;

use super::Printer;
use crate::layout::doc::{Doc, Indent, docs};
use crate::layout::tree::{At, Kind, Node, Pairing, Role};

/// The width of `? ` and of `: `.
const BRANCH_OFFSET: usize = 2;

impl<'s, 'a: 's> Printer<'s, 'a> {
    pub(super) fn prefix(
        self,
        at: At<'_, 'a>,
        operator: &'static str,
        operand: &Node<'a>,
    ) -> Doc<'a> {
        let doc = docs![operator, self.node(at.child(operand, Role::Other))];
        let is_chain_head = |at: &&At<'_, 'a>| matches!(at.role, Role::Object | Role::Callee);
        if operator != "await " || !is_chain_head(&&at) {
            return doc;
        }
        // In `await (await a).b`, the outer one decides.
        let whole = at.ancestors().find(|at| !is_chain_head(at));
        let is_awaited = |node: &Node<'a>| matches!(node.kind, Kind::Prefix("await ", _));
        if whole.is_some_and(|it| it.parent_is(is_awaited)) {
            doc.set_off()
        } else {
            doc.set_off().group()
        }
    }

    pub(super) fn sequence(self, at: At<'_, 'a>, parts: &[Node<'a>]) -> Doc<'a> {
        let mut parts = parts.iter().map(|part| self.node(at.child(part, Role::Other)));
        let first = parts.next();
        let rest: Doc<'a> = parts.map(|part| docs![",", Doc::line(), part]).collect();
        let is_indented = matches!(at.role, Role::Statement | Role::LoopHead);
        docs![first, if is_indented { rest.indent() } else { rest }].group()
    }

    pub(super) fn binary(self, at: At<'_, 'a>) -> Doc<'a> {
        let (first, rest) = self.operands(at, at.role == Role::Condition);
        if at.role == Role::Condition {
            return docs![first, rest];
        }
        if at.role == Role::Callee
            || is_before_dot(at)
            || at.parent_is(|it| it.unary_operand().is_some())
        {
            return docs![first, rest].set_off().group();
        }
        let is_indented_already = match at.role {
            Role::Returned | Role::LoopHead | Role::Body | Role::Interpolated => true,
            Role::Test | Role::Consequent | Role::Alternate => at
                .parent
                .is_some_and(|it| it.role != Role::Returned && !it.parent_is(Node::is_call)),
            Role::Value => !ends_in_literal(at.node),
            _ => false,
        };
        let is_one_choice = ends_in_literal(at.node) && flattened_left(at.node).is_none();
        docs![first, if is_indented_already || is_one_choice { rest } else { rest.indent() }]
            .group()
    }

    /// The first operand of a run of like operators, and all the rest.
    fn operands(self, at: At<'_, 'a>, is_condition: bool) -> (Doc<'a>, Doc<'a>) {
        let Kind::Binary(left, operator, right) = &at.node.kind else {
            return (self.node(at).group(), "".into());
        };
        let (first, middle) = match flattened_left(at.node) {
            Some(left) => self.operands(at.child(left, Role::Other), is_condition),
            None => (self.node(at.child(left, Role::Other)).group(), "".into()),
        };
        let gap = if ends_in_literal(at.node) { " ".into() } else { Doc::line() };
        let last = docs![
            operator.as_str(),
            gap,
            self.leading_comments(right.range),
            self.node(at.child(right, Role::Other))
        ];
        let is_alike = |other: &Node<'a>| matches!(other.kind, Kind::Binary(_, it, _) if is_logical(it) == is_logical(*operator));
        let breaks_with_others = (is_condition && is_logical(*operator))
            || at.parent_is(is_alike)
            || is_alike(left)
            || is_alike(right);
        (first, docs![middle, " ", if breaks_with_others { last } else { last.group() }])
    }

    pub(super) fn conditional(
        self,
        at: At<'_, 'a>,
        test: &Node<'a>,
        consequent: &Node<'a>,
        alternate: &Node<'a>,
    ) -> Doc<'a> {
        let test = self.node(at.child(test, Role::Test));
        let branches = self.branches(at, consequent, alternate);
        match at.role {
            Role::Alternate => docs![test.indent_by(Indent::Spaces(BRANCH_OFFSET)), branches],
            Role::Consequent if self.options.uses_tabs => docs![test, branches],
            Role::Consequent => {
                let offset = self.options.tab_width.saturating_sub(BRANCH_OFFSET);
                docs![test, branches.indent_by(Indent::Spaces(offset))]
            }
            Role::Test => docs![test, branches.indent()].set_off().group(),
            _ if heads_assigned_chain(at) => {
                docs![test, branches.indent()].group().set_off().group()
            }
            _ => docs![test, branches.indent(), is_before_dot(at).then(Doc::soft_line)].group(),
        }
    }

    fn branches(self, at: At<'_, 'a>, consequent: &Node<'a>, alternate: &Node<'a>) -> Doc<'a> {
        let offset = |doc: Doc<'a>| {
            if self.options.uses_tabs {
                doc.indent()
            } else {
                doc.indent_by(Indent::Spaces(BRANCH_OFFSET))
            }
        };
        let first = at.child(consequent, Role::Consequent);
        let first = if consequent.is_conditional() {
            docs![
                Doc::if_broken("", "("),
                offset(self.without_parens(first)),
                Doc::if_broken("", ")")
            ]
        } else {
            offset(self.node(first))
        };
        let second = self.node(at.child(alternate, Role::Alternate));
        let is_flat_chain = alternate.is_conditional() && self.options.is_prettier_before((3, 1));
        docs![
            Doc::line(),
            "? ",
            first,
            Doc::line(),
            ": ",
            if is_flat_chain { second } else { offset(second) }
        ]
    }
}

fn is_before_dot(at: At<'_, '_>) -> bool {
    at.role == Role::Object && at.parent_is(|member| member.index().is_none())
}

/// `x = (a ? b : c).d()`
fn heads_assigned_chain(at: At<'_, '_>) -> bool {
    let is_head = |at: &At<'_, '_>| matches!(at.role, Role::Object | Role::Callee);
    let is_value = |whole: &At<'_, '_>| match whole.role {
        Role::Returned => true,
        Role::Value => !whole.parent_is(|it| it.pairing() == Some(Pairing::Property)),
        _ => whole.parent_is(|it| matches!(it.kind, Kind::Prefix(..)) && !it.is_rest()),
    };
    is_head(&at) && at.ancestors().find(|at| !is_head(at)).is_some_and(is_value)
}

fn is_logical(operator: BinaryOp) -> bool {
    matches!(operator, BinaryOp::LogicalAnd | BinaryOp::LogicalOr | BinaryOp::NullishCoalescing)
}

/// `a || { b }`, where the literal breaks and the operator does not.
pub fn ends_in_literal(node: &Node<'_>) -> bool {
    matches!(&node.kind, Kind::Binary(_, operator, right) if is_logical(*operator) && right.has_entries())
}

/// The left operand, if it continues the same run. Where it must not, it has parentheses.
fn flattened_left<'t, 'a>(node: &'t Node<'a>) -> Option<&'t Node<'a>> {
    let Kind::Binary(left, outer, _) = &node.kind else { return None };
    let Kind::Binary(_, inner, _) = &left.kind else { return None };
    (inner.precedence() == outer.precedence() && !left.has_parens).then_some(left)
}
