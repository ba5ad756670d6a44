//! Questions about the shape of an expression.

use regraft_base::edit::Range;
use swc_ecma_ast::{Expr, Lit, MemberExpr, MemberProp, OptChainBase, Str};

use super::range;

/// The `x` of `(x)`, `x as T`, `x satisfies T`, `<T>x` and `x!`.
pub fn unwrapped(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Paren(inner) => &inner.expr,
            Expr::TsAs(inner) => &inner.expr,
            Expr::TsNonNull(inner) => &inner.expr,
            Expr::TsSatisfies(inner) => &inner.expr,
            Expr::TsTypeAssertion(inner) => &inner.expr,
            Expr::TsConstAssertion(inner) => &inner.expr,
            _ => return expr,
        };
    }
}

/// The text of a string or of a template with nothing substituted, and its range without quotes.
pub fn string_literal(expr: &Expr) -> Option<(&str, Range)> {
    let text = match expr {
        Expr::Lit(Lit::Str(string)) => string.value.as_str()?,
        Expr::Tpl(template) if template.exprs.is_empty() => {
            template.quasis.first()?.cooked.as_ref()?.as_str()?
        }
        _ => return None,
    };
    Some((text, inside_quotes(range(expr))))
}

/// The text of a string, and its range without quotes. Text that is not Unicode counts as empty.
pub fn unquoted(string: &Str) -> (&str, Range) {
    (string.value.as_str().unwrap_or_default(), inside_quotes(range(string)))
}

fn inside_quotes(literal: Range) -> Range {
    Range::new(literal.start + 1, literal.end - 1)
}

/// `a.b` or `a?.b`.
pub fn member_of(expr: &Expr) -> Option<&MemberExpr> {
    match unwrapped(expr) {
        Expr::Member(member) => Some(member),
        Expr::OptChain(chain) => match &*chain.base {
            OptChainBase::Member(member) => Some(member),
            OptChainBase::Call(_) => None,
        },
        _ => None,
    }
}

/// The last two names of a callee: `("", "f")` for `f`, and `("b", "f")` for `a.b.f`, `b['f']` and
/// a compiler's `(0, b.f)`. `import.meta` is `"meta"`, and what has no name is `"?"`.
pub fn callee_names(callee: &Expr) -> (&str, &str) {
    fn last(expr: &Expr) -> &str {
        match unwrapped(expr) {
            Expr::Ident(ident) => &ident.sym,
            Expr::MetaProp(_) => "meta",
            other => match member_of(other).map(|member| &member.prop) {
                Some(MemberProp::Ident(key)) => &key.sym,
                Some(MemberProp::Computed(key)) => string_literal(&key.expr).map_or("?", |it| it.0),
                _ => "?",
            },
        }
    }
    let callee = match unwrapped(callee) {
        Expr::Seq(sequence) => sequence.exprs.last().map_or(callee, |last| last),
        other => other,
    };
    (member_of(callee).map_or("", |member| last(&member.obj)), last(callee))
}
