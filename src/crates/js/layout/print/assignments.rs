//! Assignments, declarators and properties: what gives way when the two sides are too long.
//!
//! ```js
//! const a = f(     // The right side, if it has a place to break early enough.
//!   b,
//! );
//! const c =        // Otherwise the line after the operator.
//!   d.e.f;
//! ```

use super::Printer;
use super::operators::ends_in_literal;
use super::types::{has_complex_annotation, has_complex_type_arguments};
use crate::layout::doc::{Doc, Indent, docs};
use crate::layout::tree::{At, Kind, Node, Pairing, Role};

/// A key that is shorter than an indentation and this would gain nothing by a break after it.
const SHORT_KEY_SLACK: usize = 3;

enum Layout {
    /// The right side goes on the next line unless all of it fits.
    BreakAfterOperator,
    NeverAfterOperator,
    /// It goes on the next line unless its start fits.
    Fluid,
    BreakLeft,
    /// One of the middle links of `a = b = c = d`.
    Chain,
    ChainEnd,
}

impl<'s, 'a: 's> Printer<'s, 'a> {
    pub(super) fn pair(
        self,
        at: At<'_, 'a>,
        left: &Node<'a>,
        pairing: Pairing,
        right: &Node<'a>,
    ) -> Doc<'a> {
        let role = if pairing == Pairing::Property { Role::Other } else { Role::Target };
        let target = self.node(at.child(left, role));
        let layout = self.layout(at, left, &target, right);
        let operator = match pairing {
            Pairing::Property => docs![":"],
            Pairing::Assignment(operator) => docs![" ", operator],
            Pairing::Declarator | Pairing::ClassField => docs![" ="],
        };
        let value = self.node(at.child(right, Role::Value));
        let on_next_line = |value| docs![Doc::line(), value].indent();
        match layout {
            Layout::BreakAfterOperator => {
                docs![target.group(), operator, on_next_line(value).group()].group()
            }
            Layout::NeverAfterOperator => docs![target.group(), operator, " ", value].group(),
            Layout::Fluid => {
                let gap = Doc::line().indent().group();
                let value = value.indent_by(Indent::After(gap.clone()));
                docs![target.group(), operator, gap, value].group()
            }
            Layout::BreakLeft => docs![target, operator, " ", value.group()].group(),
            Layout::Chain => docs![target.group(), operator, Doc::line(), value],
            Layout::ChainEnd => docs![target.group(), operator, on_next_line(value)],
        }
    }

    fn layout(self, at: At<'_, 'a>, left: &Node<'a>, target: &Doc<'a>, right: &Node<'a>) -> Layout {
        let is_in_chain = at.node.is_assignment() && at.is_in_assignment();
        let is_third = at.parent.is_some_and(|parent| {
            parent.parent.is_some()
                || (parent.node.is_assignment() && parent.role != Role::Statement)
        });
        let is_arrow_variable = at.node.pairing() == Some(Pairing::Declarator)
            && matches!(right.kind, Kind::Arrow { .. });
        let has_short_key = at.node.pairing() == Some(Pairing::Property)
            && left.text.chars().count() < self.options.tab_width + SHORT_KEY_SLACK
            && !target.can_break;
        let stays_with_operator = has_short_key
            || matches!(
                right.kind,
                Kind::Template { .. } | Kind::Boolean | Kind::Number | Kind::Class { .. }
            );
        match &right.kind {
            _ if is_in_chain && right.is_assignment() => Layout::Chain,
            _ if is_in_chain && is_third => Layout::ChainEnd,
            Kind::Pair { right: third, .. } if third.is_assignment() => Layout::BreakAfterOperator,
            _ if right.is_call_of("require") || self.options.is_json => Layout::NeverAfterOperator,
            _ if is_complex_pattern(at, left)
                || has_complex_annotation(left)
                || (is_arrow_variable && target.can_break) =>
            {
                Layout::BreakLeft
            }
            _ if is_list_of_operands(right) => Layout::BreakAfterOperator,
            _ if !has_short_key && self.breaks_poorly(right) => Layout::BreakAfterOperator,
            _ if stays_with_operator
                && (!target.can_break || self.options.is_prettier_before((3, 0))) =>
            {
                Layout::NeverAfterOperator
            }
            _ => Layout::Fluid,
        }
    }

    fn breaks_poorly(self, node: &Node<'a>) -> bool {
        match &node.kind {
            Kind::Prefix("await " | "yield " | "yield* ", operand) => {
                !self.options.is_prettier_before((3, 0)) && self.breaks_poorly(operand)
            }
            _ if let Some(operand) = node.unary_operand() => self.breaks_poorly(operand),
            Kind::Postfix(operand, "!") => self.breaks_poorly(operand),
            Kind::String => true,
            Kind::Member { .. } | Kind::Call { .. } => self.is_short_chain(node),
            _ => false,
        }
    }

    /// `a.b(c).d`, with no call that has much to put on lines of its own.
    fn is_short_chain(self, node: &Node<'a>) -> bool {
        match &node.kind {
            Kind::Member { object, .. } | Kind::Postfix(object, "!") => self.is_short_chain(object),
            Kind::Call { callee, .. } if self.loads_by_name(node, callee) => true,
            Kind::Call { callee, arguments, .. } => {
                arguments.len() <= 1
                    && arguments.iter().all(|it| self.is_short_argument(it))
                    && !self.is_long_chain(node)
                    && !has_complex_type_arguments(node)
                    && self.is_short_chain(callee)
            }
            kind => matches!(kind, Kind::Name | Kind::This),
        }
    }

    fn is_short_argument(self, node: &Node<'a>) -> bool {
        let is_short = |length: usize| length * 4 <= self.options.width;
        match &node.kind {
            _ if self.has_comments(node.range) => false,
            _ if let Some(operand) = node.unary_operand() => self.is_short_argument(operand),
            Kind::Name | Kind::String => is_short(node.text.chars().count()),
            Kind::Regex => is_short(node.pattern_length()),
            Kind::Template { tag: None, values, .. } => {
                values.is_empty() && is_short(node.text.len() - 2) && !node.text.contains('\n')
            }
            kind => matches!(kind, Kind::This) || node.is_literal(),
        }
    }
}

/// `a + b`, `a, b` or `a && b ? c : d`, whose parts line up below one another.
fn is_list_of_operands(node: &Node<'_>) -> bool {
    match &node.kind {
        Kind::Conditional { test, .. } => test.is_binary() && !ends_in_literal(test),
        Kind::Binary(..) => !ends_in_literal(node),
        kind => matches!(kind, Kind::Sequence(_)),
    }
}

/// Three properties or more, of which one is renamed or has a default.
fn is_complex_pattern(at: At<'_, '_>, left: &Node<'_>) -> bool {
    let is_plain = |it: &Node<'_>| matches!(it.kind, Kind::Name) || it.is_rest();
    at.node.pairing() != Some(Pairing::Property)
        && matches!(&left.kind, Kind::Object { properties, .. }
            if properties.len() > 2 && !properties.iter().all(is_plain))
}
