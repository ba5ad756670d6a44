//! The arguments of a call.
//!
//! ```js
//! f(a, () => {   // A function or a literal at either end is hugged, if its start fits.
//!   b();
//! });
//! f(             // Otherwise each gets a line.
//!   a,
//!   b,
//! );
//! ```

use std::mem::discriminant;

use super::functions::{Hugged, body_of};
use super::{Printer, in_own_parens};
use crate::layout::TrailingCommas;
use crate::layout::doc::{Doc, docs};
use crate::layout::tree::{At, Kind, Node, Role};

/// How far calls and literals may nest in an argument that counts as simple.
pub const SIMPLE_DEPTH: usize = 2;
const MAX_SIMPLE_PATTERN: usize = 5;

impl<'s, 'a: 's> Printer<'s, 'a> {
    /// With their parentheses.
    pub(super) fn arguments(self, at: At<'_, 'a>) -> Doc<'a> {
        let is_optional = matches!(at.node.kind, Kind::Call { is_optional: true, .. });
        docs![is_optional.then_some("?."), self.types(at.node), self.argument_list(at)]
    }

    fn argument_list(self, at: At<'_, 'a>) -> Doc<'a> {
        let arguments = at.node.arguments();
        let Some((_, others)) = arguments.split_last() else { return "()".into() };
        let print =
            |it: &Node<'a>| self.with_comments(it.range, self.node(at.child(it, Role::Argument)));
        let printed: Vec<_> = arguments.iter().map(print).collect();
        if is_hook_with_dependencies(arguments) {
            return docs!["(", Doc::join(printed, &", ".into()), ")"];
        }
        let separators = others.iter().map(|it| Some(self.separator_after(it.range))).chain([None]);
        let list = printed.iter().zip(separators).map(|(doc, after)| docs![doc.clone(), after]);
        let comma = (!at.node.is_call_of("import")).then(|| self.last_comma(TrailingCommas::All));
        let list = docs!["(", docs![Doc::from_iter(list), comma].set_off(), ")"];
        let spread_out = list.clone().broken_if(true).group();
        if others.iter().any(|it| self.precedes_empty_line(it.range))
            || composes_functions(arguments)
        {
            return spread_out;
        }
        match self.hugged_end(arguments) {
            Some(end) => self.hug(at, end, printed, spread_out),
            None if is_curried(at) => list,
            None => list.broken_if(printed.iter().any(|it| it.will_break)).group(),
        }
    }

    fn hugged_end(self, arguments: &[Node<'a>]) -> Option<Hugged> {
        match arguments {
            [first, second] if first.has_block_body() && is_short_afterthought(second) => {
                (!self.has_comments(first.range)).then_some(Hugged::First)
            }
            [.., last] if !can_hug(last) || self.has_comments(last.range) => None,
            [.., previous, last] if discriminant(&previous.kind) == discriminant(&last.kind) => {
                None
            }
            [Node { kind: Kind::Arrow { .. }, .. }, Node { kind: Kind::Array(_), .. }] => None,
            [_, .., last] if self.is_list_of_numbers(last) => None,
            _ => Some(Hugged::Last),
        }
    }

    fn hug(
        self,
        at: At<'_, 'a>,
        end: Hugged,
        mut printed: Vec<Doc<'a>>,
        spread_out: Doc<'a>,
    ) -> Doc<'a> {
        let index = if end == Hugged::First { 0 } else { printed.len() - 1 };
        let argument = at.child(&at.node.arguments()[index], Role::Argument);
        let others_break =
            printed.iter().enumerate().any(|(place, it)| place != index && it.will_break);
        if others_break || self.parameters(argument, true).will_break {
            return spread_out;
        }
        let hugged = if argument.node.is_function() {
            in_own_parens(argument, self.function(argument, Some(end)))
        } else {
            printed[index].clone()
        };
        let mut with = |doc| {
            printed[index] = doc;
            docs!["(", Doc::join(printed.iter().cloned(), &", ".into()), ")"]
        };
        let opened = with(hugged.clone().broken_if(true).group());
        if hugged.will_break {
            return Doc::choice(vec![opened, spread_out]).broken_if(true);
        }
        Doc::choice(vec![with(hugged), opened, spread_out])
    }
}

fn can_hug(node: &Node<'_>) -> bool {
    let names_result =
        node.types.as_deref().is_some_and(|it| it.text.starts_with(char::is_uppercase));
    match body_of(node) {
        _ if let Kind::Assertion(value, ..) = &node.kind => can_hug(value),
        Some(body) if names_result => matches!(body.kind, Kind::Block(Some(_))),
        Some(body) => body.is_call() || body.is_conditional() || ends_in_brackets(body),
        None => node.is_function() || node.has_entries(),
    }
}

fn ends_in_brackets(body: &Node<'_>) -> bool {
    matches!(body.kind, Kind::Block(_))
        || body.entries().is_some()
        || body_of(body).is_some_and(ends_in_brackets)
}

/// The `100` of `setTimeout(() => {}, 100)`.
fn is_short_afterthought(node: &Node<'_>) -> bool {
    match &node.kind {
        Kind::Binary(left, _, right) => is_simple(left, 1) && is_simple(right, 1),
        Kind::Assertion(value, _, to) => matches!(to.kind, Kind::Name) && is_simple(value, 1),
        Kind::Regex => true,
        _ => node.arguments().len() <= 1 && !can_hug(node) && is_simple(node, SIMPLE_DEPTH),
    }
}

/// `useEffect(() => {}, [a])`
fn is_hook_with_dependencies(arguments: &[Node<'_>]) -> bool {
    matches!(arguments, [first @ Node { kind: Kind::Arrow { .. }, .. }, Node { kind: Kind::Array(_), .. }]
        if first.has_block_body() && first.parameters().is_empty())
}

/// `f(() => a, () => b)` or `f(a, g(() => b))`
fn composes_functions(arguments: &[Node<'_>]) -> bool {
    let takes_function =
        |it: &Node<'_>| it.is_call() && it.arguments().iter().any(Node::is_function);
    arguments.len() > 1
        && (arguments.iter().filter(|it| it.is_function()).count() > 1
            || arguments.iter().any(takes_function))
}

/// The first call of `connect(a, b)(c)`, which breaks before the second does.
fn is_curried(at: At<'_, '_>) -> bool {
    let has_fewer =
        |outer: &Node<'_>| (1..at.node.arguments().len()).contains(&outer.arguments().len());
    at.node.is_call() && at.role == Role::Callee && at.parent_is(|it| it.is_call() && has_fewer(it))
}

pub fn is_simple(node: &Node<'_>, depth: usize) -> bool {
    let are_simple = |parts: &[Node<'_>]| parts.iter().all(|it| is_simple(it, depth - 1));
    match &node.kind {
        _ if depth == 0 => false,
        Kind::Regex => node.pattern_length() <= MAX_SIMPLE_PATTERN,
        Kind::Name | Kind::This | Kind::Import => true,
        Kind::Template { tag: None, values, .. } => !node.text.contains('\n') && are_simple(values),
        Kind::Array(items) => are_simple(items),
        Kind::Object { properties, .. } => properties.iter().all(|property| match &property.kind {
            Kind::Pair { left, right, .. } => {
                !matches!(left.kind, Kind::Computed(_)) && is_simple(right, depth - 1)
            }
            kind => matches!(kind, Kind::Name),
        }),
        Kind::Call { callee, arguments, .. } | Kind::New { callee, arguments } => {
            is_simple(callee, depth) && arguments.len() <= depth && are_simple(arguments)
        }
        Kind::Member { object, .. } => {
            is_simple(object, depth) && node.index().is_none_or(|it| is_simple(it, depth))
        }
        Kind::Prefix("!" | "-" | "+" | "~" | "++" | "--", operand) | Kind::Postfix(operand, _) => {
            is_simple(operand, depth)
        }
        _ => node.is_literal(),
    }
}
