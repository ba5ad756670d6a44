//! Says where each kind of code may break, and in which order of preference.
//!
//! The choices are Prettier's, which Biome follows. None is ours to improve on.

mod arguments;
mod assignments;
mod calls;
mod chains;
mod functions;
mod lists;
mod modules;
mod operators;
mod statements;
mod strings;
mod types;

use regraft_base::edit::Range;

use super::doc::{Doc, docs};
use super::lower::Lowering;
use super::tree::{At, Kind, Role};
use super::{Options, TrailingCommas};
use crate::syntax::Source;

#[derive(Clone, Copy)]
pub struct Printer<'s, 'a> {
    pub text: &'a str,
    pub comments: &'s [Range],
    pub options: &'s Options,
}

impl<'s, 'a: 's> Printer<'s, 'a> {
    pub fn source(self) -> Source<'s> {
        Source { text: self.text, comments: self.comments }
    }

    fn lowering(self) -> Lowering<'s, 'a> {
        Lowering { text: self.text, source: self.source(), depth: 0 }
    }

    fn node(self, at: At<'_, 'a>) -> Doc<'a> {
        let doc = self.without_parens(at);
        // Calls and functions have their types in the middle.
        let is_done = at.node.types.is_none()
            || at.node.is_function()
            || matches!(
                at.node.kind,
                Kind::Call { .. } | Kind::New { .. } | Kind::Signature { .. }
            );
        in_own_parens(at, if is_done { doc } else { docs![doc, self.types(at.node)] })
    }

    fn without_parens(self, at: At<'_, 'a>) -> Doc<'a> {
        let part = |node| self.node(at.child(node, Role::Other));
        match &at.node.kind {
            Kind::Name | Kind::This | Kind::Meta | Kind::Import | Kind::Type => at.node.text.into(),
            Kind::Number | Kind::Regex | Kind::Boolean | Kind::Word => at.node.text.into(),
            Kind::String => self.string(at.node.text),
            Kind::Template { tag, texts, values } => {
                docs![tag.as_deref().map(part), self.template(at, texts, values)]
            }
            Kind::Array(items) => self.array(at, items),
            Kind::Object { properties, is_pattern } => self.object(at, properties, *is_pattern),
            Kind::Cast(comment, value) if value.entries().is_some() => {
                docs![*comment, " (", part(value), ")"]
            }
            Kind::Cast(comment, value) => docs![*comment, " (", part(value).set_off(), ")"].group(),
            Kind::Computed(key) => docs!["[", part(key), "]"],
            Kind::Pair { left, pairing, right } => self.pair(at, left, *pairing, right),
            Kind::Defaulted(target, default) => docs![part(target), " = ", part(default)],
            Kind::Prefix(operator, operand) => self.prefix(at, operator, operand),
            Kind::Postfix(operand, operator) => docs![part(operand), *operator],
            Kind::Binary(..) => self.binary(at),
            Kind::Conditional { test, consequent, alternate } => {
                self.conditional(at, test, consequent, alternate)
            }
            Kind::Sequence(parts) => self.sequence(at, parts),
            Kind::Member { object, .. } => self.member(at, object),
            Kind::Call { callee, .. } | Kind::New { callee, .. } => self.call(at, callee),
            Kind::Function { .. } | Kind::Arrow { .. } => self.function(at, None),
            Kind::Class { name, parent, body } => docs![
                "class ",
                name.map(|name| docs![name, " "]),
                parent.as_deref().map(|parent| docs!["extends ", part(parent), " "]),
                part(body),
            ],
            Kind::Block(inside) => docs!["{", inside.map(Doc::block), "}"],
            Kind::TypeArguments(list) => self.type_arguments(list),
            Kind::Intersection(types) => self.intersection(types),
            Kind::Union(types) => self.union(at, types),
            Kind::Signature { head, .. } => {
                docs![
                    Doc::from_iter(head.iter().copied().map(Doc::from)),
                    self.parameters_and_result(at, false)
                ]
            }
            Kind::Members(members) => self.members(members),
            Kind::Assertion(value, word, to) => {
                self.assertion(at, docs![part(value), *word, part(to)])
            }
            Kind::AngleAssertion(to, value) => {
                self.angle_assertion(to, at.child(value, Role::Other))
            }
            Kind::Adorned { decorators, modifiers, value } => {
                self.decorated(decorators, docs![*modifiers, part(value)])
            }
        }
    }

    /// For the end of a list that has one from `level` on.
    fn last_comma(self, level: TrailingCommas) -> Doc<'a> {
        Doc::if_broken(if self.options.trailing_commas >= level { "," } else { "" }, "")
    }

    fn semicolon(self) -> &'static str {
        if self.options.semicolons { ";" } else { "" }
    }
}

fn in_own_parens<'a>(at: At<'_, 'a>, doc: Doc<'a>) -> Doc<'a> {
    // An edit may have put them around an operator, to be safe in any place.
    let are_spare = matches!(at.role, Role::Argument | Role::Value | Role::Condition)
        && matches!(at.node.kind, Kind::Binary(..) | Kind::Prefix("await ", _))
        && !at.node.text.contains(" in ");
    if at.node.has_parens && !are_spare { docs!["(", doc, ")"] } else { doc }
}
