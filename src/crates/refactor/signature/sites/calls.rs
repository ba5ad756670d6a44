//! The argument lists of calls, and the name that each one calls.

use regraft_base::edit::Range;
use regraft_js::module::Nature;
use regraft_js::syntax::expr::{member_of, unwrapped};
use regraft_js::syntax::range;
use swc_ecma_ast::*;

use super::{Walk, name_at};

#[derive(Clone, Debug)]
pub struct Argument {
    pub range: Range,
    pub nature: Nature,
    pub is_spread: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// Between its parentheses. `new A` has none, and this is where they would go.
    pub list: Range,
    pub has_parentheses: bool,
    /// The first of `f.call(this, a)`.
    pub receiver: Option<Range>,
    pub arguments: Vec<Argument>,
}

impl Walk<'_> {
    pub(super) fn arguments(&self, end: u32, arguments: Option<&[ExprOrSpread]>) -> Call {
        let all = arguments.unwrap_or_default().iter().map(|it| Argument {
            range: Range::new(
                it.spread.map_or(range(&it.expr), |it| range(&it)).start,
                range(&it.expr).end,
            ),
            nature: Nature::of(&*it.expr),
            is_spread: it.spread.is_some(),
        });
        let all: Vec<_> = all.collect();
        let start =
            self.source.previous_token_end(all.first().map_or(end - 1, |it| it.range.start));
        let list = if arguments.is_some() { Range::new(start, end - 1) } else { Range::empty(end) };
        Call { list, has_parentheses: arguments.is_some(), receiver: None, arguments: all }
    }

    pub(super) fn call(&mut self, callee: &Expr, mut call: Call) {
        let through_call = member_of(unwrapped(callee)).filter(|it| {
            it.prop.is_ident_with("call") && call.arguments.first().is_some_and(|it| !it.is_spread)
        });
        let name = match member_of(unwrapped(callee)) {
            Some(it) if it.prop.is_ident_with("constructor") && unwrapped(&it.obj).is_this() => {
                self.owner
            }
            _ if unwrapped(callee).is_this() => self.static_owner,
            _ => name_at(callee),
        };
        if let Some(name) = name {
            self.sites.calls.entry(name).or_default().push(call.clone());
        }
        if let Some(name) = through_call.and_then(|it| name_at(&it.obj)) {
            call.receiver = Some(call.arguments.remove(0).range);
            self.sites.calls.entry(name).or_default().push(call);
        }
    }
}
