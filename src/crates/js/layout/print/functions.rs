//! Functions, arrows and their parameters.
//!
//! ```js
//! const a = (b) =>     // The body goes on the next line, unless it is a block or a literal.
//!   c(b);
//! const d =
//!   (e) =>             // A chain of arrows breaks together.
//!   (f) => {};
//! ```

use super::calls::is_test_call;
use super::{Printer, in_own_parens};
use crate::layout::TrailingCommas;
use crate::layout::doc::{Doc, Indent, docs};
use crate::layout::tree::{At, Kind, Node, Role};

/// An argument that starts on the line of its call, and so cannot break among its parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hugged {
    First,
    Last,
}

impl<'s, 'a: 's> Printer<'s, 'a> {
    pub(super) fn function(self, at: At<'_, 'a>, hugged: Option<Hugged>) -> Doc<'a> {
        match &at.node.kind {
            Kind::Function { head, parameters, body } => {
                let is_flat = hugged.is_some()
                    && at.parent_is(|it| {
                        it.is_call() && (it.arguments().len() > 1 || are_names(parameters))
                    });
                docs![
                    Doc::from_iter(head.iter().copied().map(Doc::from)),
                    self.parameters_and_result(at, is_flat),
                    " ",
                    self.node(at.child(body, Role::Body)),
                ]
            }
            Kind::Arrow { body, .. } if is_arrow(body) && hugged != Some(Hugged::Last) => {
                self.arrow_chain(at)
            }
            Kind::Arrow { body, .. } => {
                let body = self.arrow_body(at.child(body, Role::Body), hugged);
                docs![self.signature(at, hugged.is_some()).group(), " =>", body.group()].group()
            }
            _ => self.without_parens(at),
        }
    }

    pub(super) fn parameters(self, at: At<'_, 'a>, is_flat: bool) -> Doc<'a> {
        let parameters = at.node.parameters();
        let Some(last) = parameters.last() else { return "()".into() };
        let entry = |it| self.node(at.child(it, Role::Parameter));
        let is_hugged =
            is_hugged_parameter(at.child(last, Role::Parameter)) && !self.has_comments(last.range);
        if (is_hugged || at.parent_is(is_test_call)) && !is_flat {
            let entries = parameters.iter().map(|it| self.with_comments(it.range, entry(it)));
            return docs!["(", Doc::join(entries, &", ".into()), ")"];
        }
        let list = self.separated(parameters.iter().map(|it| (it.range, entry(it))));
        if is_flat {
            return docs!["(", list.flattened(), ")"].broken_if(list.will_break);
        }
        let comma = (!last.is_rest()).then(|| self.last_comma(TrailingCommas::All));
        docs!["(", docs![list, comma].set_off(), ")"]
    }

    /// They break together, unless a lone parameter can leave that to an object type.
    pub(super) fn parameters_and_result(self, at: At<'_, 'a>, is_flat: bool) -> Doc<'a> {
        let (list, result) = (self.parameters(at, is_flat), self.types(at.node));
        let is_property = |it: &Node<'a>| matches!(it.kind, Kind::Adorned { modifiers, .. } if !modifiers.is_empty());
        let returns_object = at.node.types.as_deref().is_some_and(Node::is_object_type);
        let list = match at.node.parameters() {
            [_] if returns_object || result.will_break => list.group(),
            all => list.broken_if(all.len() > 1 && all.iter().any(is_property)),
        };
        docs![list, if is_flat { result.flattened() } else { result }].group()
    }

    fn signature(self, at: At<'_, 'a>, is_flat: bool) -> Doc<'a> {
        let Kind::Arrow { head, parameters, .. } = &at.node.kind else { return "".into() };
        let has_types = at.node.types.is_some() || head.iter().any(|it| it.starts_with('<'));
        let head = Doc::from_iter(head.iter().copied().map(Doc::from));
        if parameters.len() == 1
            && are_names(parameters)
            && !has_types
            && !self.options.arrow_parens
        {
            return docs![head, parameters[0].text];
        }
        docs![head, self.parameters_and_result(at, is_flat)]
    }

    /// With the space or the break after the arrow.
    fn arrow_body(self, at: At<'_, 'a>, hugged: Option<Hugged>) -> Doc<'a> {
        let closing = (hugged == Some(Hugged::Last))
            .then(|| docs![self.last_comma(TrailingCommas::All), Doc::soft_line()]);
        match at.node.kind {
            Kind::Conditional { .. } if !at.node.text.starts_with('{') => {
                let value = docs![Doc::soft_line(), self.without_parens(at)].indent();
                let (open, close) = (Doc::if_broken("", "("), Doc::if_broken("", ")"));
                docs![" ", docs![open, value, close, closing].group()]
            }
            Kind::Sequence(_) => {
                docs![" ", docs!["(", self.without_parens(at).set_off(), ")"].group()]
            }
            Kind::Arrow { .. } => docs![" ", in_own_parens(at, self.function(at, hugged))],
            _ if self.opens_on_same_line(at.node) => docs![" ", self.node(at)],
            _ => docs![docs![Doc::line(), self.node(at)].indent(), closing],
        }
    }

    fn opens_on_same_line(self, body: &Node<'a>) -> bool {
        matches!(body.kind, Kind::Block(_))
            || body.entries().is_some()
            || self.is_hanging_template(body)
    }

    fn arrow_chain(self, at: At<'_, 'a>) -> Doc<'a> {
        let arrows: Vec<_> = std::iter::successors(Some(at.node), |it| body_of(it))
            .take_while(|it| is_arrow(it))
            .collect();
        let last = At { node: arrows[arrows.len() - 1], ..at };
        let body = body_of(last.node).expect("an arrow has a body");
        let mut signatures = arrows.iter().map(|node| self.signature(At { node, ..at }, false));
        let first = signatures.next();
        let rest: Doc<'a> = signatures.map(|it| docs![" =>", Doc::line(), it]).collect();
        let is_complex = arrows.iter().any(|it| !is_plain(it));
        let head = if matches!(at.role, Role::Callee | Role::Value) {
            let signatures = docs![first, rest].broken_if(is_complex).group();
            let is_broken = at.role == Role::Callee && !self.opens_on_same_line(body);
            docs![Doc::soft_line(), signatures].indent().broken_if(is_broken).group()
        } else {
            docs![first, rest.indent()].broken_if(is_complex).group()
        };
        let body = self.arrow_body(last.child(body, Role::Body), None);
        let body = body.indent_by(Indent::After(head.clone()));
        docs![head, " =>", body, (at.role == Role::Callee).then(Doc::soft_line)].group()
    }
}

fn is_arrow(node: &Node<'_>) -> bool {
    matches!(node.kind, Kind::Arrow { .. })
}

pub fn body_of<'t, 'a>(node: &'t Node<'a>) -> Option<&'t Node<'a>> {
    if let Kind::Arrow { body, .. } = &node.kind { Some(body) } else { None }
}

fn are_names(parameters: &[Node<'_>]) -> bool {
    parameters.iter().all(|it| matches!(it.kind, Kind::Name) && it.types.is_none())
}

/// Whether the parameters of an arrow are names, and it has no type for its result.
fn is_plain(arrow: &Node<'_>) -> bool {
    let parameters = arrow.parameters();
    parameters.iter().all(|it| matches!(it.kind, Kind::Name))
        && (arrow.types.is_none() || parameters.is_empty())
}

/// A function's only parameter, if that is a pattern, breaks inside its own brackets.
pub fn is_hugged_parameter(at: At<'_, '_>) -> bool {
    let is_pattern = match &at.node.kind {
        Kind::Defaulted(target, default) => {
            target.entries().is_some()
                && (matches!(default.kind, Kind::Name)
                    || default.entries().is_some_and(<[_]>::is_empty))
        }
        Kind::Name => at.node.types.as_deref().is_some_and(Node::is_object_type),
        _ => at.node.entries().is_some(),
    };
    is_pattern && at.role == Role::Parameter && at.parent_is(|it| it.parameters().len() == 1)
}
