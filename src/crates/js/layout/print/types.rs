//! Types, and the parameters that have decorators.
//!
//! ```ts
//! const a = jest.requireActual<
//!   typeof import('./a.js')
//! >('./a.js');
//! ```

use super::Printer;
use crate::layout::doc::{Doc, Indent, docs};
use crate::layout::tree::{At, Kind, Node, Role};

impl<'s, 'a: 's> Printer<'s, 'a> {
    /// A node's type arguments, or its type after a colon.
    pub(super) fn types(self, node: &Node<'a>) -> Doc<'a> {
        let Some(types) = &node.types else { return "".into() };
        let joint = match (&node.kind, &types.kind) {
            (_, Kind::TypeArguments(_)) => "",
            (Kind::Signature { is_type: true, .. }, _) => " => ",
            _ => ": ",
        };
        docs![joint, self.whole(types)]
    }

    pub(super) fn type_arguments(self, list: &[Node<'a>]) -> Doc<'a> {
        match list {
            [only] if matches!(only.kind, Kind::Name) || only.is_object_type() => {
                docs!["<", self.whole(only), ">"]
            }
            _ => {
                let list = list.iter().map(|it| self.node(At::root(it, Role::Argument)));
                docs!["<", Doc::join(list, &docs![",", Doc::line()]).set_off(), ">"].group()
            }
        }
    }

    pub(super) fn union(self, at: At<'_, 'a>, types: &[Node<'a>]) -> Doc<'a> {
        let types = types.iter().map(|it| self.whole(it).indent_by(Indent::Spaces("| ".len())));
        let list = docs![Doc::if_broken("| ", ""), Doc::join(types, &docs![Doc::line(), "| "])];
        if at.role == Role::Argument { list } else { docs![Doc::soft_line(), list].indent() }
            .group()
    }

    /// An object type stays beside its neighbours.
    pub(super) fn intersection(self, types: &[Node<'a>]) -> Doc<'a> {
        let rest = types.windows(2).enumerate().map(|(index, pair)| {
            let next = self.whole(&pair[1]);
            match pair.iter().filter(|it| it.is_object_type()).count() {
                0 => docs![" &", Doc::line(), next].indent(),
                1 if index > 0 => docs![" & ", next.indent()],
                _ => docs![" & ", next],
            }
        });
        docs![self.whole(&types[0]), Doc::from_iter(rest)].group()
    }

    pub(super) fn members(self, members: &[Node<'a>]) -> Doc<'a> {
        let between = docs![Doc::if_broken(self.semicolon(), ";"), Doc::line()];
        let list = Doc::join(members.iter().map(|it| it.text.into()), &between);
        self.braces(docs![list, Doc::if_broken(self.semicolon(), "")], false).group()
    }

    pub(super) fn assertion(self, at: At<'_, 'a>, parts: Doc<'a>) -> Doc<'a> {
        let is_head = matches!(at.role, Role::Object | Role::Callee);
        if is_head { parts.set_off().group() } else { parts }
    }

    pub(super) fn angle_assertion(self, to: &Node<'a>, value: At<'_, 'a>) -> Doc<'a> {
        let head = docs!["<", self.whole(to).set_off(), ">"].group();
        let bare = self.without_parens(value);
        let plain =
            docs![head.clone(), if value.node.is_call() { bare.clone() } else { self.node(value) }];
        if value.node.entries().is_some() {
            return plain;
        }
        let wrapped = docs!["(", bare.set_off(), ")"].broken_if(true).group();
        Doc::choice(vec![plain.clone(), docs![head, wrapped], plain])
    }

    /// Once a decorator ends its line, all of them do.
    pub(super) fn decorated(self, decorators: &[Node<'a>], value: Doc<'a>) -> Doc<'a> {
        let has_lines = decorators.iter().any(|it| self.source().ends_line(it.range.end));
        let decorators = decorators.iter().map(|it| docs![self.whole(it), Doc::line()]);
        docs![Doc::from_iter(decorators), value].broken_if(has_lines).group()
    }
}

/// A call with such type arguments would sooner break them than go on the next line.
pub fn has_complex_type_arguments(call: &Node<'_>) -> bool {
    match call.type_arguments() {
        [] => false,
        [only] => only.is_object_type() || only.text.contains(['|', '&']),
        _ => true,
    }
}

/// `a: Map<string, { b: number }>` breaks before its value does.
pub fn has_complex_annotation(target: &Node<'_>) -> bool {
    let list = target.types.as_deref().map_or(&[][..], Node::type_arguments);
    list.len() > 1 && list.iter().any(Node::is_object_type)
}
