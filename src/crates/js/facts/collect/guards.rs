//! Tests for CommonJS, as in UMD wrappers, and tests for being the entry point.
//!
//! ```js
//! if (typeof module === 'object' && module.exports) module.exports = api;   // always true
//! else window.api = api;                                                    // and so not walked
//! if (require.main === module) main();
//! ```

use regraft_base::edit::Range;
use swc_ecma_ast::*;

use super::access::{Access, as_member};
use super::statements::Place;
use super::{Collector, This};
use crate::facts::Runtime;
use crate::syntax::expr::unwrapped;
use crate::syntax::range;

/// Real guards are short, and long chains of `&&` must not cost quadratic time.
const MAX_DEPTH: u8 = 6;

impl Collector<'_> {
    /// Notes a test such as `typeof require` or `!module.parent` as a whole, and returns whether
    /// `expr` is one.
    pub(super) fn wrapper_test(&mut self, expr: &Expr) -> bool {
        let kind = if let Some((negated, by_parent)) = self.main_test(expr) {
            Runtime::IsMain { negated, by_parent }
        } else if let Some(name) = self.wrapper_type(expr) {
            Runtime::Constant(name)
        } else if self.is_helper_lookup(expr) {
            return true;
        } else if let Some(truth) = self.truth(expr, MAX_DEPTH)
            && is_boolean(expr, MAX_DEPTH)
        {
            Runtime::Constant(if truth { "true" } else { "false" })
        } else {
            return false;
        };
        self.runtime(range(expr), kind);
        true
    }

    /// The `this && this.__helper` that TypeScript emits finds nothing in either format.
    fn is_helper_lookup(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Bin(BinExpr { op: BinaryOp::LogicalAnd, left, right, .. })
            if self.at.this == This::Exports
                && left.is_this()
                && as_member(right).is_some_and(|(object, key)| object.is_this() && key.starts_with("__")))
    }

    /// For a test such as `require.main === module`, whether it is negated, and whether it goes by
    /// `module.parent`.
    fn main_test(&self, expr: &Expr) -> Option<(bool, bool)> {
        let is = |expr: &Expr, object: &str, key: &str| {
            as_member(expr)
                .is_some_and(|member| member.1 == key && self.is_the_global(member.0, object))
        };
        match expr {
            Expr::Unary(UnaryExpr { op: UnaryOp::Bang, arg, .. }) => {
                is(arg, "module", "parent").then_some((false, true))
            }
            // `typeof module !== 'undefined' && !module.parent`
            Expr::Bin(BinExpr { op: BinaryOp::LogicalAnd, left, right, .. }) => {
                self.main_test(right).filter(|_| self.truth(left, MAX_DEPTH) == Some(true))
            }
            Expr::Bin(BinExpr { op, left, right, .. }) => {
                let negated = !equality(*op)?;
                [(left, right), (right, left)].into_iter().find_map(|(a, b)| {
                    let by_main = (is(a, "require", "main") || is(a, "process", "mainModule"))
                        && self.is_the_global(b, "module");
                    let by_name = as_member(a).is_some_and(|(main, key)| {
                        key == "filename" && is(main, "require", "main")
                    }) && self.is_the_global(b, "__filename");
                    let by_parent =
                        is(a, "module", "parent") && matches!(&**b, Expr::Lit(Lit::Null(_)));
                    (by_main || by_name || by_parent).then_some((negated, by_parent))
                })
            }
            _ => None,
        }
    }

    /// The value of `typeof module` and its like.
    fn wrapper_type(&self, expr: &Expr) -> Option<&'static str> {
        let Expr::Unary(UnaryExpr { op: UnaryOp::TypeOf, arg, .. }) = unwrapped(expr) else {
            return None;
        };
        if self.is_the_global(arg, "require") {
            return Some("function");
        }
        // `typeof define` is only decided in a UMD wrapper, whose branch for AMD is dropped with
        // the one for browsers.
        if self.is_the_global(arg, "define")
            && ["typeof module", "typeof exports"]
                .iter()
                .any(|test| self.source.text.contains(test))
        {
            return Some("undefined");
        }
        (self.is_the_global(arg, "module") || self.is_first_exports(arg)).then_some("object")
    }

    /// Whether `expr` is the object that Node made, since no `module.exports = value` has come yet.
    fn is_first_exports(&self, expr: &Expr) -> bool {
        !self.pending.replaced_exports && !expr.is_this() && self.exports_via(expr).is_some()
    }

    /// Whether a condition holds under CommonJS, if that alone decides it.
    fn truth(&self, expr: &Expr, depth: u8) -> Option<bool> {
        let depth = depth.checked_sub(1)?;
        match unwrapped(expr) {
            Expr::Unary(UnaryExpr { op: UnaryOp::Bang, arg, .. }) => Some(!self.truth(arg, depth)?),
            Expr::Bin(BinExpr { op: BinaryOp::LogicalAnd, left, right, .. }) => {
                if self.truth(left, depth)? { self.truth(right, depth) } else { Some(false) }
            }
            Expr::Bin(BinExpr { op: BinaryOp::LogicalOr, left, right, .. }) => {
                if self.truth(left, depth)? { Some(true) } else { self.truth(right, depth) }
            }
            Expr::Bin(BinExpr { op, left, right, .. }) => {
                let wants_equal = equality(*op)?;
                let equal =
                    [(left, right), (right, left)].into_iter().find_map(|(a, b)| match &**b {
                        Expr::Lit(Lit::Str(name)) => Some(name.value == *self.wrapper_type(a)?),
                        _ => (self.is_first_exports(a) && self.is_first_exports(b)).then_some(true),
                    })?;
                Some(equal == wants_equal)
            }
            other => (self.is_the_global(other, "module") || self.is_first_exports(other))
                .then_some(true),
        }
    }

    /// Like `truth`, for the test of an `if` or `?:`. Without a `typeof`, as in `if (exports)`, it
    /// is ordinary code.
    fn guard_truth(&self, test: &Expr) -> Option<bool> {
        let truth = self.truth(test, MAX_DEPTH)?;
        range(test).of(self.source.text).contains("typeof").then_some(truth)
    }

    /// Walks only the branch that runs under CommonJS, if the test decides that. Returns whether it
    /// does.
    pub(super) fn decided_if(&mut self, branching: &IfStmt, place: Place) -> bool {
        let Some(truth) = self.guard_truth(&branching.test) else { return false };
        let branch = if truth { Some(&*branching.cons) } else { branching.alt.as_deref() };
        let whole = range(branching);
        let statements = match branch {
            Some(Stmt::Block(block))
                if place != Place::Alone && !block.stmts.iter().any(declares_in_block) =>
            {
                &block.stmts[..]
            }
            Some(other) => std::slice::from_ref(other),
            None if place == Place::Alone => return false,
            None => &[],
        };
        let kept = statements.first().zip(statements.last());
        let kept = kept.map(|(first, last)| Range::new(range(first).start, range(last).end));
        self.runtime(whole, Runtime::Decided { branch: kept, is_statement: true });
        for statement in statements {
            self.statement(statement, place);
        }
        true
    }

    pub(super) fn decided_choice(&mut self, choice: &CondExpr, access: Access<'_>) -> bool {
        let Some(truth) = self.guard_truth(&choice.test) else { return false };
        let branch = if truth { &choice.cons } else { &choice.alt };
        self.runtime(
            range(choice),
            Runtime::Decided { branch: Some(range(branch)), is_statement: false },
        );
        self.expression(branch, super::expressions::branch(access));
        true
    }
}

/// `Some(true)` for the operators that test for equality, `Some(false)` for their opposites.
fn equality(op: BinaryOp) -> Option<bool> {
    match op {
        BinaryOp::EqEq | BinaryOp::EqEqEq => Some(true),
        BinaryOp::NotEq | BinaryOp::NotEqEq => Some(false),
        _ => None,
    }
}

fn is_boolean(expr: &Expr, depth: u8) -> bool {
    match unwrapped(expr) {
        Expr::Bin(binary) if binary.op.may_short_circuit() => {
            depth > 0 && is_boolean(&binary.left, depth - 1) && is_boolean(&binary.right, depth - 1)
        }
        Expr::Bin(binary) => equality(binary.op).is_some(),
        _ => false,
    }
}

fn declares_in_block(statement: &Stmt) -> bool {
    match statement {
        Stmt::Decl(Decl::Var(variables)) => variables.kind != VarDeclKind::Var,
        other => other.is_decl(),
    }
}
