//! Calls that load a module, copy members, or name a member with a string.

use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::{Key, Walker, literal_key};
use crate::modules::{Loader, Rules};
use crate::symbols::index::{Role, Value};
use crate::symbols::paths::Path;
use crate::syntax::expr::{callee_names, member_of};
use crate::syntax::range;

/// Test doubles and reflection, called as `f(object, 'member')`.
const NAME_A_MEMBER: &[&str] =
    &["getOwnPropertyDescriptor", "hasOwn", "replaceProperty", "spy", "spyOn", "stub"];

impl Walker<'_> {
    pub(super) fn dynamic_import(&mut self, arguments: &[ExprOrSpread]) -> Value {
        arguments.visit_with(self);
        arguments.iter().take(1).for_each(|first| self.note_if_computed(&first.expr));
        let specifier = arguments.first().and_then(|first| self.specifier(&first.expr));
        specifier.map_or(Value::Unknown, |key| Value::Promise(self.request(key, Rules::Import)))
    }

    pub(super) fn call(
        &mut self,
        owner: Value,
        callee: &Expr,
        arguments: &[ExprOrSpread],
    ) -> Value {
        if self.is_global(callee, "eval") {
            self.index.evals.push((self.context.scope, range(callee)));
        }
        let plain: Vec<&Expr> =
            arguments.iter().take_while(|it| it.spread.is_none()).map(|it| &*it.expr).collect();
        if let Some(value) = self.then(callee, arguments) {
            return value;
        }
        self.value(callee, Role::Call);
        self.note_computed_load(callee, &plain);
        let (value, used) = self
            .load(callee, &plain)
            .or_else(|| self.reflect(owner, callee, &plain))
            .unwrap_or((Value::Unknown, 0));
        arguments[used..].visit_with(self);
        value
    }

    fn specifier(&self, path: &Expr) -> Option<Key> {
        literal_key(path)
            .or_else(|| Some((self.constants.path(path).specifier()?.into(), range(path))))
    }

    fn note_if_computed(&mut self, path: &Expr) {
        if self.specifier(path).is_none() {
            self.note_computed(path);
        }
    }

    fn note_computed(&mut self, path: &Expr) {
        match path.unwrap_parens() {
            Expr::Cond(CondExpr { cons, alt, .. }) => {
                self.note_computed(cons);
                self.note_computed(alt);
            }
            _ => self.index.computed_loads.push((self.constants.path(path), range(path))),
        }
    }

    fn note_computed_load(&mut self, callee: &Expr, arguments: &[&Expr]) {
        let Some(first) = arguments.first() else { return };
        let before_wildcard = |path: Path| {
            let text = path.text.split(['*', '{']).next().unwrap_or("").to_owned();
            Path { text, is_complete: false, ..path }
        };
        let folder = |path: Path| match path.is_complete {
            true => Path { text: path.text + "/", is_complete: false, ..path },
            false => path,
        };
        let path = || self.constants.path(first);
        let start = match callee_names(callee) {
            ("require", "context") => folder(path()),
            ("meta", "glob" | "globEager") => before_wildcard(path()),
            (_, "map" | "forEach") if first.is_ident_ref_to("require") => Path::default(),
            (_, "readdir" | "readdirSync" | "opendir" | "opendirSync") => {
                return self.index.listed_folders.push(folder(path()).on_disk());
            }
            (_, "glob" | "globSync") | ("glob", "sync") => {
                return self.index.listed_folders.push(before_wildcard(path()).on_disk());
            }
            _ if self.constants.loader(callee) == Some(Loader::Require) => {
                return self.note_if_computed(first);
            }
            _ => return,
        };
        self.index.computed_loads.push((start, range(*first)));
    }

    /// `import('./x').then(module => ...)`
    fn then(&mut self, callee: &Expr, arguments: &[ExprOrSpread]) -> Option<Value> {
        let promise = member_of(callee).filter(|_| callee_names(callee).1 == "then")?;
        promise.obj.unwrap_parens().as_call().filter(|call| call.callee.is_import())?;
        let (handler, others) = arguments.split_first()?;
        let module = match self.value(&promise.obj, Role::Read) {
            Value::Promise(request) => Value::Module(request),
            _ => Value::Unknown,
        };
        match &*handler.expr {
            Expr::Arrow(arrow) => drop(self.arrow(arrow, module)),
            Expr::Fn(FnExpr { ident: None, function }) => {
                self.function(function, Value::Unknown, module);
            }
            other => {
                self.leak(module, range(&promise.obj), false);
                self.hand_on(other);
            }
        }
        Some(self.opaque(others))
    }

    /// The value of the call, and how many arguments have been walked.
    fn load(&mut self, callee: &Expr, arguments: &[&Expr]) -> Option<(Value, usize)> {
        let (loader, path) = (self.constants.loader(callee)?, arguments.first()?);
        self.index.uses_commonjs |= Loader::of(callee) == Some(Loader::Require);
        let request = self.request(self.specifier(path)?, Rules::Require);
        self.inspect(path);
        let module = Value::Module(request);
        Some(match (loader, arguments.get(1).and_then(|factory| returned_object(factory))) {
            (Loader::Require | Loader::Stubbing { .. }, _) => (module, 1),
            (Loader::Import, _) => (Value::Promise(request), 1),
            (Loader::Mock, Some(object)) => {
                self.mock = Some((range(object), module));
                (Value::Unknown, 1)
            }
            (Loader::Mock | Loader::Resolve, _) => (Value::Unknown, 1),
        })
    }

    fn reflect(
        &mut self,
        owner: Value,
        callee: &Expr,
        arguments: &[&Expr],
    ) -> Option<(Value, usize)> {
        match (callee_names(callee), arguments) {
            (("Object", "freeze" | "seal"), [object]) => {
                Some((self.value_for(owner, object, Role::Read), 1))
            }
            (("Object", "assign"), [target, sources @ ..]) => {
                let value = self.value_for(owner, target, Role::Read);
                let receiver = if value == Value::Literal { owner } else { value };
                sources.iter().for_each(|source| self.spread(receiver, source));
                Some((value, arguments.len()))
            }
            ((_, "__exportStar"), [source, target]) => {
                let receiver = self.value(target, Role::Read);
                self.spread(receiver, source);
                Some((Value::Unknown, 2))
            }
            ((object_name, method), [object, key, ..]) => {
                let key = literal_key(key)?;
                let value = self.value(object, Role::Read);
                if method == "defineProperty" {
                    let name = self.member(value, key, Role::Write);
                    self.assign(name, Value::Unknown, range(*object));
                } else if NAME_A_MEMBER.contains(&method)
                    || matches!((object_name, method), ("mock", "method") | ("sinon", "replace"))
                    || (object_name, method) == ("hasOwnProperty", "call")
                {
                    self.member(value, key, Role::Read);
                } else {
                    // Any other function may use the string as a key too.
                    self.leak(value, range(*object), false);
                    if object.is_ident() {
                        self.member(Value::Unknown, key, Role::Read);
                    }
                }
                Some((Value::Unknown, 2))
            }
            _ => None,
        }
    }
}

/// The object literal of `() => ({...})`, or of a function that ends by returning one.
fn returned_object(function: &Expr) -> Option<&ObjectLit> {
    let body = match function {
        Expr::Arrow(arrow) => match &*arrow.body {
            ArrowFunctionBody::Expr(expr) => return expr.unwrap_parens().as_object(),
            ArrowFunctionBody::FunctionBody(body) => body,
        },
        Expr::Fn(function) => function.function.body.as_ref()?,
        _ => return None,
    };
    body.stmts.last()?.as_return_stmt()?.arg.as_ref()?.unwrap_parens().as_object()
}
