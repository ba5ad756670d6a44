//! Calls and members that are no part of a chain.
//!
//! ```js
//! it('keeps a title of any length on the line of its call', () => {});
//! a.b
//!   .c;
//! ```

use super::Printer;
use crate::layout::Dialect;
use crate::layout::doc::{Doc, docs};
use crate::layout::tree::{At, Kind, Node, Role};

const TEST_FUNCTIONS: &[&str] = &[
    "describe",
    "describe.only",
    "describe.skip",
    "fdescribe",
    "fit",
    "ftest",
    "it",
    "it.only",
    "it.skip",
    "skip",
    "test",
    "test.describe",
    "test.describe.only",
    "test.describe.parallel",
    "test.describe.serial",
    "test.only",
    "test.skip",
    "test.step",
    "xdescribe",
    "xit",
    "xtest",
];

impl<'s, 'a: 's> Printer<'s, 'a> {
    pub(super) fn call(self, at: At<'_, 'a>, callee: &Node<'a>) -> Doc<'a> {
        let keyword = (!at.node.is_call()).then_some("new ");
        let head = || docs![keyword, self.node(at.child(callee, Role::Callee))];
        if self.never_breaks(at.node, callee) {
            let arguments = at.node.arguments().iter();
            let arguments = arguments.map(|it| self.node(at.child(it, Role::Argument)));
            return docs![
                head(),
                self.types(at.node),
                "(",
                Doc::join(arguments, &", ".into()),
                ")"
            ];
        }
        if at.node.is_call() && callee.is_member() && !callee.has_parens {
            return self.chain(at);
        }
        let doc = docs![head(), self.arguments(at)];
        if callee.is_call() || matches!(callee.kind, Kind::Import) { doc.group() } else { doc }
    }

    fn never_breaks(self, call: &Node<'a>, callee: &Node<'a>) -> bool {
        match call.arguments() {
            _ if matches!(call.kind, Kind::Call { is_optional: true, .. }) => false,
            [only] if matches!(only.kind, Kind::String) => {
                callee.text == "require" || self.loads_by_name(call, callee)
            }
            [only] => self.is_hanging_template(only),
            [_, _, ..] if call.is_call_of("require") => true,
            _ => is_test_call(call),
        }
    }

    /// `import('a')` and the like, for a release that keeps them on one line as it does `require`.
    pub(super) fn loads_by_name(self, call: &Node<'a>, callee: &Node<'a>) -> bool {
        matches!(self.options.dialect, Dialect::Prettier(release) if release >= (3, 7))
            && matches!(call.arguments(), [Node { kind: Kind::String, .. }])
            && ["import", "import.meta.resolve", "require.resolve"].contains(&callee.text)
    }

    pub(super) fn member(self, at: At<'_, 'a>, object: &Node<'a>) -> Doc<'a> {
        let holder = at.ancestors().find(|it| !it.node.is_member());
        let is_kept_whole = holder.is_some_and(|holder| match &holder.node.kind {
            Kind::Pair { left, .. } => {
                holder.node.is_assignment() && !matches!(left.kind, Kind::Name)
            }
            kind => matches!(kind, Kind::New { .. }),
        });
        let is_two_names = matches!(object.kind, Kind::Name) && !at.parent_is(Node::is_member);
        let follows_call = at.is_in_assignment()
            && ((object.is_call() && !object.arguments().is_empty()) || self.is_long_chain(object));
        let lookup = self.lookup(at);
        let is_inline = is_kept_whole || is_two_names || follows_call || at.node.index().is_some();
        let lookup =
            if is_inline { lookup } else { docs![Doc::soft_line(), lookup].indent().group() };
        docs![self.node(at.child(object, Role::Object)), lookup]
    }

    /// The `.b` or `[b]` of a member.
    pub(super) fn lookup(self, at: At<'_, 'a>) -> Doc<'a> {
        let Kind::Member { property, is_optional, .. } = &at.node.kind else { return "".into() };
        let Some(index) = at.node.index() else {
            return docs![if *is_optional { "?." } else { "." }, property.text];
        };
        let doc = self.node(at.child(index, Role::Other));
        let doc = if matches!(index.kind, Kind::Number) { doc } else { doc.set_off() };
        docs![is_optional.then_some("?."), "[", doc, "]"].group()
    }
}

pub fn is_test_call(node: &Node<'_>) -> bool {
    let Kind::Call { callee, arguments, .. } = &node.kind else { return false };
    let has_body = match &arguments[..] {
        [_, body] => body.is_function(),
        [_, body, timeout] => {
            body.has_block_body()
                && body.parameters().len() <= 1
                && matches!(timeout.kind, Kind::Number)
        }
        _ => false,
    };
    has_body
        && matches!(arguments[0].kind, Kind::String | Kind::Template { tag: None, .. })
        && TEST_FUNCTIONS.contains(&callee.text)
}
