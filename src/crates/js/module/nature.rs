//! How much it matters when some code runs.

use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use crate::syntax::expr::callee_names;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nature {
    /// `1`, `() => f()`
    Constant,
    /// `a`, `a.b + 1`
    Reads,
    /// `f()`, `a++`, `await a`
    Acts,
}

/// They only make a value.
const MAKERS: &str = "Error Map RegExp Set Symbol TypeError WeakMap WeakSet createContext cva defineComponent \
    defineStore forwardRef freeze lazy memo";
/// So does every function of these, as in `z.string().min(1)`.
const LIBRARIES_OF_MAKERS: [&str; 4] = ["Math", "styled", "yup", "z"];

fn is_maker(callee: &Expr) -> bool {
    let roots = std::iter::successors(Some(callee), |it| match it {
        Expr::Member(member) => Some(&member.obj),
        other => other.as_call()?.callee.as_expr().map(|it| &**it),
    });
    let name = callee_names(callee).1;
    MAKERS.split_whitespace().any(|it| it == name)
        || !matches!(
            name,
            "random" | "parse" | "config" | "setErrorMap" | "setLocale" | "addMethod" | "register"
        ) && roots
            .last()
            .and_then(Expr::as_ident)
            .is_some_and(|it| LIBRARIES_OF_MAKERS.contains(&&*it.sym))
}

impl Nature {
    pub fn of(node: &impl VisitWith<Self>) -> Self {
        let mut nature = Self::Constant;
        node.visit_with(&mut nature);
        nature
    }

    fn raise(&mut self, to: Self) {
        *self = to.max(*self);
    }
}

impl Visit for Nature {
    fn visit_expr(&mut self, expr: &Expr) {
        let callee = match expr {
            Expr::Call(call) => call.callee.as_expr(),
            Expr::New(new) => Some(&new.callee),
            _ => None,
        };
        if let Some(callee) = callee.filter(|it| is_maker(it)) {
            callee
                .as_member()
                .map(|it| &it.obj)
                .filter(|it| it.is_call())
                .into_iter()
                .for_each(|it| it.visit_with(self));
            let arguments =
                expr.as_call().map(|it| &it.args).or(expr.as_new().and_then(|it| it.args.as_ref()));
            return arguments.into_iter().for_each(|it| it.visit_with(self));
        }
        self.raise(match expr {
            Expr::Ident(name) if name.sym != "undefined" => Self::Reads,
            Expr::Member(_) | Expr::OptChain(_) | Expr::SuperProp(_) => Self::Reads,
            Expr::Assign(_)
            | Expr::Await(_)
            | Expr::Call(_)
            | Expr::New(_)
            | Expr::TaggedTpl(_)
            | Expr::Update(_)
            | Expr::Yield(_) => Self::Acts,
            Expr::Unary(it) if it.op == UnaryOp::Delete => Self::Acts,
            _ => Self::Constant,
        });
        expr.visit_children_with(self);
    }

    fn visit_opt_call(&mut self, _: &OptCall) {
        self.raise(Self::Acts);
    }

    fn visit_prop(&mut self, property: &Prop) {
        self.raise(if property.is_shorthand() { Self::Reads } else { Self::Constant });
        property.visit_children_with(self);
    }

    fn visit_decorator(&mut self, _: &Decorator) {
        self.raise(Self::Acts);
    }

    fn visit_function(&mut self, function: &Function) {
        function.decorators.visit_with(self);
    }

    fn visit_class_prop(&mut self, property: &ClassProp) {
        property.key.visit_with(self);
        property.decorators.visit_with(self);
        property.value.iter().filter(|_| property.is_static).for_each(|it| it.visit_with(self));
    }

    fn visit_private_prop(&mut self, property: &PrivateProp) {
        property.value.iter().filter(|_| property.is_static).for_each(|it| it.visit_with(self));
    }

    fn visit_arrow_expr(&mut self, _: &ArrowExpr) {}

    fn visit_constructor(&mut self, _: &Constructor) {}

    fn visit_ts_type(&mut self, _: &TsType) {}

    fn visit_ts_interface_decl(&mut self, _: &TsInterfaceDecl) {}

    fn visit_ts_expr_with_type_args(&mut self, _: &TsExprWithTypeArgs) {}
}
