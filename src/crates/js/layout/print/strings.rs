//! Strings and templates.
//!
//! ```js
//! `${a.b}/c`;   // Before Prettier 3.2, a line may break inside the braces.
//! ```

use regraft_base::edit::Range;

use super::Printer;
use crate::layout::doc::{Doc, Indent, docs};
use crate::layout::tree::{At, Kind, Node, Role};

impl<'s, 'a: 's> Printer<'s, 'a> {
    /// One with a quote in it has the quotes that need fewer escapes already.
    pub(super) fn string(self, literal: &'a str) -> Doc<'a> {
        let body = &literal[1..literal.len() - 1];
        match self.options.quote.filter(|_| !body.contains(['"', '\''])) {
            Some('"') => docs!["\"", body, "\""],
            Some(_) => docs!["'", body, "'"],
            None => literal.into(),
        }
    }

    pub(super) fn template(self, at: At<'_, 'a>, texts: &[Range], values: &[Node<'a>]) -> Doc<'a> {
        let always_breaks =
            self.options.is_prettier_before((3, 2)) && !values.iter().all(is_plain_path);
        let (mut parts, mut margin) = (vec![Doc::from("`")], "");
        for (around, value) in texts.windows(2).zip(values) {
            let text = around[0].of(self.text);
            let written = Range::new(around[0].end, around[1].start).of(self.text);
            if let Some((_, line)) = text.rsplit_once('\n') {
                margin = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
            }
            parts.push(text.into());
            parts.push(if always_breaks || written.contains('\n') {
                self.interpolation(at.child(value, Role::Interpolated), margin)
            } else {
                written.into()
            });
        }
        parts.push(docs![texts.last().map(|text| text.of(self.text)), "`"]);
        Doc::from_iter(parts)
    }

    fn interpolation(self, at: At<'_, 'a>, margin: &'a str) -> Doc<'a> {
        let is_set_off = match at.node.kind {
            Kind::Name => !self.options.is_prettier_before((3, 2)),
            Kind::Member { .. } | Kind::Conditional { .. } | Kind::Binary(..) => true,
            _ => false,
        };
        let value = if is_set_off { self.node(at).set_off() } else { self.node(at) };
        let value = if margin.is_empty() { value } else { value.indent_by(Indent::Margin(margin)) };
        docs!["${", value, "}"].group()
    }

    /// Whether it is a template of several lines that starts on the line of what precedes it.
    pub(super) fn is_hanging_template(self, node: &Node<'a>) -> bool {
        matches!(&node.kind, Kind::Template { texts, .. }
            if texts.iter().any(|text| text.of(self.text).contains('\n')))
            && !self.source().starts_line(node.range.start)
    }
}

/// `a`, `this.b` or `a[0].b`
fn is_plain_path(node: &Node<'_>) -> bool {
    match &node.kind {
        Kind::Member { object, .. } => {
            node.index().is_none_or(|it| it.is_literal() || matches!(it.kind, Kind::Name))
                && is_plain_path(object)
        }
        kind => matches!(kind, Kind::Name | Kind::This),
    }
}
