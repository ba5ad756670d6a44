//! Questions about the shape of an expression.

use regraft_base::edit::Range;
use swc_ecma_ast::{Expr, Lit, MemberExpr, OptChainBase};

use super::range;

/// The text of a string or of a template with nothing substituted, and its range without quotes.
pub fn string_literal(expr: &Expr) -> Option<(&str, Range)> {
    let text = match expr {
        Expr::Lit(Lit::Str(string)) => string.value.as_str()?,
        Expr::Tpl(template) if template.exprs.is_empty() => {
            template.quasis.first()?.cooked.as_ref()?.as_str()?
        }
        _ => return None,
    };
    let Range { start, end } = range(expr);
    Some((text, Range::new(start + 1, end - 1)))
}

/// `a.b` or `a?.b`.
pub fn member_of(expr: &Expr) -> Option<&MemberExpr> {
    match expr.unwrap_parens() {
        Expr::Member(member) => Some(member),
        Expr::OptChain(chain) => match &*chain.base {
            OptChainBase::Member(member) => Some(member),
            OptChainBase::Call(_) => None,
        },
        _ => None,
    }
}

/// The last two names of a callee: `("", "f")` for `f`, and `("b", "f")` for `a.b.f`.
pub fn callee_names(callee: &Expr) -> (&str, &str) {
    fn last(expr: &Expr) -> &str {
        match expr.unwrap_parens() {
            Expr::Ident(ident) => &ident.sym,
            Expr::MetaProp(_) => "meta",
            other => member_of(other).and_then(|it| it.prop.as_ident()).map_or("?", |it| &it.sym),
        }
    }
    (member_of(callee).map_or("", |member| last(&member.obj)), last(callee))
}
