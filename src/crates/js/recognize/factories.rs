//! What the factory of a mock returns, which takes the place of the module's exports.
//!
//! ```js
//! vi.mock('./db', () => ({ get: vi.fn() }));
//! vi.mock('./db', () => { const get = vi.fn(); return { get }; });
//! ```

use swc_ecma_ast::{ArrowFunctionBody, Expr, FunctionBody, ObjectLit};

use crate::syntax::expr::unwrapped;

pub struct Returned<'a> {
    pub value: &'a Expr,
    /// Nothing like `if (x) return other` comes before it.
    pub is_the_only_one: bool,
}

impl<'a> Returned<'a> {
    /// What `function` returns at its end.
    pub fn by(function: &'a Expr) -> Option<Self> {
        match function {
            Expr::Arrow(arrow) => match &*arrow.body {
                ArrowFunctionBody::Expr(value) => Some(Self { value, is_the_only_one: true }),
                ArrowFunctionBody::FunctionBody(body) => Self::at_end_of(body),
            },
            Expr::Fn(function) => Self::at_end_of(function.function.body.as_ref()?),
            _ => None,
        }
    }

    fn at_end_of(body: &'a FunctionBody) -> Option<Self> {
        let (last, others) = body.stmts.split_last()?;
        Some(Self {
            value: last.as_return_stmt()?.arg.as_deref()?,
            is_the_only_one: others.iter().all(|other| other.is_decl() || other.is_expr()),
        })
    }

    pub fn object(&self) -> Option<&'a ObjectLit> {
        unwrapped(self.value).as_object()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recognize::snippet::Snippet;

    /// How many keys its object has, and whether the function returns nothing else.
    fn returned(factory: &str) -> Option<(usize, bool)> {
        let snippet = Snippet::new(&format!("({factory})"));
        let returned = Returned::by(snippet.last().unwrap_parens())?;
        Some((returned.object()?.props.len(), returned.is_the_only_one))
    }

    #[test]
    fn finds_the_object_at_the_end() {
        assert_eq!(returned("() => ({ get, set })"), Some((2, true)));
        assert_eq!(returned("function () { const get = 1; return { get }; }"), Some((1, true)));
        assert_eq!(returned("() => { if (empty) return {}; return { get }; }"), Some((1, false)));
        assert_eq!(returned("() => { setUp(); }"), None);
        assert_eq!(returned("makeFactory()"), None);
    }

    #[test]
    fn a_type_assertion_does_not_hide_it() {
        assert_eq!(returned("() => ({ get }) as any"), Some((1, true)));
    }
}
