//! Works out what a JavaScript or TypeScript configuration exports, without running it.
//!
//! ```text
//! const shared = { clearMocks: true };
//! export default defineConfig({ ...shared, root: path.resolve('src') });
//! // { clearMocks: true, root: unknown, with 'src' inside }
//! ```

mod changes;
mod origins;
mod variables;

use regraft_base::edit::Range;
use swc_common::SyntaxContext;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

pub use self::origins::Origin;
use self::variables::{Effect, Name, Variable, Variables};
use super::value::{Entry, Key, Kind, Lookup, Value};
use super::{Lock, MAX_EXPANDED, Reason, Tree};
use crate::syntax::expr::{callee_names, member_of, string_literal, unwrapped};
use crate::syntax::{Goal, Language, Source, SyntaxError, parse, range};

/// Of expressions and constants inside one another. What lies deeper is unknown.
const MAX_DEPTH: usize = 100;

pub fn read(text: &str, language: Language) -> Result<Tree, SyntaxError> {
    let parsed = parse(text, language, Goal::CommonJs)?;
    let mut evaluator = Evaluator {
        source: Source { text, comments: &parsed.comments },
        variables: &Variables::of(&parsed),
        unresolved: parsed.unresolved,
        open: Vec::new(),
        depth: 0,
        expanded: 0,
        lock: None,
        locks: Vec::new(),
    };
    let root = evaluator.variable(Name::Export, Range::new(0, text.len() as u32), Place::Export);
    let locks = std::mem::take(&mut evaluator.locks);
    evaluator.expanded = 0;
    let mut literals = Parts { evaluator: &mut evaluator, found: Vec::new() };
    parsed.program.visit_with(&mut literals);
    let origins = origins::origins(&parsed);
    Ok(Tree { root, literals: literals.found, origins, comments: parsed.comments, locks })
}

/// A call that only gives its arguments a type.
enum Wrapper {
    /// `defineConfig({ ... })`
    Same,
    /// `tseslint.config(a, b)`, which makes `[a, b]`.
    List,
}

impl Wrapper {
    fn of(call: &CallExpr) -> Option<Self> {
        let is_single = matches!(&call.args[..], [ExprOrSpread { spread: None, .. }]);
        match callee_names(call.callee.as_expr()?) {
            (_, "defineConfig" | "defineProject" | "defineWorkspace") | ("Object", "freeze") => {
                Some(if is_single { Self::Same } else { Self::List })
            }
            (object, "config") if object == "ts" || object.to_lowercase().ends_with("eslint") => {
                let is_list = is_single && call.args[0].expr.is_array();
                Some(if is_list { Self::Same } else { Self::List })
            }
            _ => None,
        }
    }
}

/// A tool calls a function that is exported, and takes the result. Further in, it is just a function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Export,
    Inside,
}

struct Evaluator<'a> {
    source: Source<'a>,
    variables: &'a Variables,
    unresolved: SyntaxContext,
    /// The variables that are being worked out, to stop at `const a = [a]`.
    open: Vec<Name>,
    depth: usize,
    expanded: usize,
    /// Why the value at hand cannot be edited. It also holds for the constants that it is made of.
    lock: Option<Reason>,
    locks: Vec<Lock>,
}

impl Evaluator<'_> {
    fn value(&mut self, expr: &Expr, place: Place) -> Value {
        self.expanded += 1;
        if self.depth == MAX_DEPTH || self.expanded > MAX_EXPANDED {
            return Value::unknown(range(expr));
        }
        let expr = unwrapped(expr);
        self.depth += 1;
        let value = self.evaluate(expr, place).unwrap_or_else(|| self.unknown(expr));
        self.depth -= 1;
        value
    }

    fn evaluate(&mut self, expr: &Expr, place: Place) -> Option<Value> {
        if let Some(text) = text_of(expr) {
            return Some(Value::new(range(expr), Kind::String(text.to_owned())));
        }
        let kind = match expr {
            Expr::Lit(Lit::Null(_)) => Kind::Null,
            Expr::Ident(it) if it.sym == "undefined" && it.ctxt == self.unresolved => Kind::Null,
            Expr::Lit(Lit::Bool(boolean)) => Kind::Bool(boolean.value),
            Expr::Lit(Lit::Num(number)) => Kind::Number(number.value),
            Expr::Unary(UnaryExpr { op: UnaryOp::Minus, arg, .. }) => {
                Kind::Number(-arg.as_lit()?.as_num()?.value)
            }
            // With a hole, as in `[a, , b]`, it is unknown.
            Expr::Array(array) if array.elems.iter().all(Option::is_some) => {
                Kind::Array(array.elems.iter().flatten().map(|it| self.item(it)).collect())
            }
            Expr::Object(it) => Kind::Object(it.props.iter().map(|it| self.entry(it)).collect()),
            Expr::Cond(CondExpr { cons, alt, .. }) => {
                Kind::OneOf(vec![self.value(cons, place), self.value(alt, place)])
            }
            // `ci && { ... }` is its left side only if that is falsy.
            Expr::Bin(BinExpr { op: BinaryOp::LogicalAnd, left, right, .. }) => {
                self.locks.push((range(left), Reason::Unknown));
                let falsy = Value::new(range(left), Kind::Bool(false));
                Kind::OneOf(vec![falsy, self.value(right, place)])
            }
            Expr::Bin(BinExpr { op, left, right, .. }) if op.may_short_circuit() => {
                Kind::OneOf(vec![self.value(left, place), self.value(right, place)])
            }
            Expr::Assign(AssignExpr { op: AssignOp::Assign, left, right, .. }) => {
                return Some(self.assigned(left, right, place));
            }
            Expr::Call(call) => return self.call(call, place),
            Expr::Arrow(arrow) if place == Place::Export => match &*arrow.body {
                ArrowFunctionBody::Expr(result) => return Some(self.value(result, Place::Inside)),
                ArrowFunctionBody::FunctionBody(body) => return self.result(body),
            },
            Expr::Fn(it) if place == Place::Export => {
                return self.result(it.function.body.as_ref()?);
            }
            _ => return self.reference(expr, place),
        };
        Some(Value::new(range(expr), kind))
    }

    /// `base`, or `base.rules`.
    fn reference(&mut self, expr: &Expr, place: Place) -> Option<Value> {
        if let Some(name) = self.variables.name_of(expr) {
            return Some(self.variable(name, range(expr), place));
        }
        let member = member_of(expr)?;
        let key = key_of(&member.prop)?;
        let object = self.value(&member.obj, Place::Inside);
        if let Lookup::Found(value) = object.get(key) {
            return Some(value.clone());
        }
        self.locks.push((range(expr), Reason::Unknown));
        let parts = if object.is_object() {
            object.possible(&[key]).into_iter().cloned().collect()
        } else {
            vec![object]
        };
        Some(Value::new(range(expr), Kind::Unknown(parts)))
    }

    /// In `module.exports = config = { ... }`, what is done to `config` later counts too.
    fn assigned(&mut self, target: &AssignTarget, value: &Expr, place: Place) -> Value {
        let target = target.as_simple().map(|target| Box::<Expr>::from(target.clone()));
        match target.and_then(|target| self.variables.name_of(&target)) {
            Some(name) if !self.open.contains(&name) => self.variable(name, range(value), place),
            _ => self.value(value, place),
        }
    }

    fn variable(&mut self, name: Name, used_at: Range, place: Place) -> Value {
        let Some(variable) = self.variables.get(&name) else { return Value::unknown(used_at) };
        if self.open.contains(&name) {
            return Value::unknown(used_at);
        }
        self.open.push(name);
        let lock = if variable.uses > 1 { Some(Reason::Shared) } else { self.lock };
        let mut value = self.first_value(variable, lock, used_at, place);
        for change in &variable.changes {
            let new = match &change.effect {
                Effect::Set(Some(new)) => Some(self.locked(new, lock, Place::Inside)),
                Effect::Set(None) => Some(Value::unknown(change.range)),
                Effect::Escape => None,
            };
            self.expanded += value.descendants().count();
            if self.expanded > MAX_EXPANDED {
                value = Value::unknown(used_at);
                break;
            }
            changes::apply(&mut value, &change.path, new.as_ref(), change.range);
        }
        // With one use, the value is only reached through its holder, whose changes are then applied.
        if variable.uses > 1
            && let Some(range) = self.variables.change_through_holder(variable)
        {
            changes::apply(&mut value, &[], None, range);
        }
        self.open.pop();
        value
    }

    /// What a variable holds before any change to its parts.
    fn first_value(
        &mut self,
        variable: &Variable,
        lock: Option<Reason>,
        used_at: Range,
        place: Place,
    ) -> Value {
        let mut arms = Vec::new();
        for (range, value) in &variable.values {
            arms.push(match value {
                Some(value) => self.locked(value, lock, place),
                None => Value::unknown(*range),
            });
        }
        if !variable.is_always_set {
            arms.push(Value::unknown(used_at));
        }
        one_of(arms, used_at)
    }

    fn locked(&mut self, expr: &Expr, lock: Option<Reason>, place: Place) -> Value {
        self.locks.extend(lock.map(|reason| (range(expr), reason)));
        let outer = std::mem::replace(&mut self.lock, lock);
        let value = self.value(expr, place);
        self.lock = outer;
        value
    }

    fn item(&mut self, item: &ExprOrSpread) -> Entry {
        let key = if item.spread.is_some() { Key::Spread } else { Key::Item };
        Entry { range: range(item), key, value: self.value(&item.expr, Place::Inside) }
    }

    fn entry(&mut self, entry: &PropOrSpread) -> Entry {
        let (key, value) = match entry {
            PropOrSpread::Spread(spread) => (Key::Spread, self.value(&spread.expr, Place::Inside)),
            PropOrSpread::Prop(property) => match &**property {
                Prop::KeyValue(it) => (key(&it.key), self.value(&it.value, Place::Inside)),
                Prop::Shorthand(ident) => {
                    let value = self.value(&Expr::Ident(ident.clone()), Place::Inside);
                    (key(&PropName::from(ident.clone())), value)
                }
                Prop::Getter(GetterProp { key: name, function, .. })
                | Prop::Setter(SetterProp { key: name, function, .. })
                | Prop::Method(MethodProp { key: name, function }) => {
                    (key(name), self.unknown(&**function))
                }
                Prop::Assign(it) => (Key::Computed, self.unknown(it)),
            },
        };
        Entry { range: range(entry), key, value }
    }

    fn call(&mut self, call: &CallExpr, place: Place) -> Option<Value> {
        let callee = call.callee.as_expr()?;
        if callee_names(callee) == ("require", "resolve") {
            let [path] = &call.args[..] else { return None };
            let path = self.value(&path.expr, Place::Inside);
            self.locks.push((path.range, Reason::ResolvedPath));
            return Some(path);
        }
        Some(match Wrapper::of(call)? {
            Wrapper::Same => self.value(&call.args[0].expr, place),
            Wrapper::List => {
                let head = call.type_args.as_ref().map_or(range(callee), range);
                let parentheses = Range::new(self.source.next_token(head.end), range(call).end);
                let items = call.args.iter().map(|argument| self.item(argument)).collect();
                Value::new(parentheses, Kind::Array(items))
            }
        })
    }

    /// What a function returns, if it ends with a `return`.
    fn result(&mut self, body: &FunctionBody) -> Option<Value> {
        body.stmts.iter().rfind(|it| !matches!(it, Stmt::Decl(Decl::Fn(_))))?.as_return_stmt()?;
        let mut results = Results { evaluator: self, found: Vec::new() };
        body.visit_with(&mut results);
        Some(one_of(results.found, range(body)))
    }

    fn unknown<N>(&mut self, node: &N) -> Value
    where
        N: swc_common::Spanned + for<'a, 'b> VisitWith<Parts<'a, 'b>>,
    {
        self.locks.push((range(node), Reason::Unknown));
        let outer = self.lock.replace(Reason::Unknown);
        let mut parts = Parts { evaluator: self, found: Vec::new() };
        node.visit_children_with(&mut parts);
        let parts = parts.found;
        self.lock = outer;
        Value::new(range(node), Kind::Unknown(parts))
    }
}

/// Gathers the values that are written inside an unknown expression.
struct Parts<'a, 'b> {
    evaluator: &'a mut Evaluator<'b>,
    found: Vec<Value>,
}

impl Visit for Parts<'_, '_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let mut value = self.evaluator.value(expr, Place::Inside);
        // `options.a = 1` is shown as `{ a: 1 }`.
        if let Expr::Assign(AssignExpr { left: AssignTarget::Simple(target), .. }) = expr
            && let Some(key) = target.as_member().and_then(|member| key_of(&member.prop))
        {
            value = Value::later(Some(key.to_owned()), value, range(expr));
        }
        match value.kind {
            Kind::Unknown(parts) => self.found.extend(parts),
            _ => self.found.push(value),
        }
    }

    fn visit_tpl_element(&mut self, piece: &TplElement) {
        if let Some(text) = piece.cooked.as_ref().and_then(|text| text.as_str())
            && !text.is_empty()
        {
            self.found.push(Value::new(range(piece), Kind::String(text.to_owned())));
        }
    }
}

/// Gathers what the `return`s of one function give.
struct Results<'a, 'b> {
    evaluator: &'a mut Evaluator<'b>,
    found: Vec<Value>,
}

impl Visit for Results<'_, '_> {
    fn visit_return_stmt(&mut self, statement: &ReturnStmt) {
        self.found.push(match &statement.arg {
            Some(result) => self.evaluator.value(result, Place::Inside),
            None => Value::unknown(range(statement)),
        });
    }

    fn visit_expr(&mut self, _: &Expr) {}

    fn visit_decl(&mut self, _: &Decl) {}
}

fn one_of(arms: Vec<Value>, range: Range) -> Value {
    match <[Value; 1]>::try_from(arms) {
        Ok([only]) => only,
        Err(arms) => Value::new(range, Kind::OneOf(arms)),
    }
}

fn key(name: &PropName) -> Key {
    let text = match name {
        PropName::Ident(ident) => Some(ident.sym.to_string()),
        PropName::Str(string) => string.value.as_str().map(str::to_owned),
        PropName::Num(number) => Some(number.value.to_string()),
        PropName::Computed(computed) => text_of(&computed.expr).map(str::to_owned),
        PropName::BigInt(_) => None,
    };
    text.map_or(Key::Computed, |text| Key::Name(Value::new(range(name), Kind::String(text))))
}

/// The `b` of `a.b` or `a['b']`.
fn key_of(property: &MemberProp) -> Option<&str> {
    match property {
        MemberProp::Ident(ident) => Some(&ident.sym),
        MemberProp::Computed(computed) => text_of(&computed.expr),
        MemberProp::PrivateName(_) => None,
    }
}

fn text_of(expr: &Expr) -> Option<&str> {
    string_literal(expr).map(|(text, _)| text)
}
