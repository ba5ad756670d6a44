//! Patterns, which declare or assign names and read the members of a value.

use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::{Key, Walker, literal_key, quoted_key};
use crate::symbols::index::{MAIN, Meaning, NameId, Role, ScopeId, SymbolKind, Target, Value};
use crate::syntax::expr::callee_names;
use crate::syntax::range;

/// What a pattern does with its names.
#[derive(Clone, Copy)]
pub(super) enum Binds {
    /// It assigns them: `({ a } = value)`.
    Existing,
    /// It declares them: `const { a } = value`.
    New { kind: SymbolKind, scope: ScopeId, is_exported: bool },
}

impl Binds {
    pub(super) fn declaring(kind: SymbolKind, scope: ScopeId) -> Self {
        Self::New { kind, scope, is_exported: false }
    }
}

impl Walker<'_> {
    pub(super) fn declarator(&mut self, declarator: &VarDeclarator, binds: Binds) {
        let Some(init) = &declarator.init else {
            self.pattern(&declarator.name, Value::Unknown, binds);
            return;
        };
        if let (Pat::Array(array), Some(promises)) = (&declarator.name, awaited_together(init)) {
            return self.awaited_pattern(array, promises, binds);
        }
        let Pat::Ident(binding) = &declarator.name else {
            let ty = declarator.name.as_object().and_then(|it| it.type_ann.as_ref());
            let value = self.value(init, Role::Read);
            let value = self.typed_as(ty.map(|it| &*it.type_ann), value, range(init));
            self.pattern(&declarator.name, value, binds);
            return;
        };
        let name = self.bind(binding, binds);
        let value = self.give(name, binding.type_ann.as_ref().map(|it| &*it.type_ann), init);
        match (value, init.unwrap_parens()) {
            (Value::Module(_), _) => {
                let main = self.implied(value, MAIN, range(init), Role::Import);
                self.import(name, main);
            }
            // `const a = exports.a = ...`
            (Value::Name(export), Expr::Assign(_)) => self.link(export, name),
            // `const a = require('./x').a`
            (Value::Name(member), _) if self.is_member_of_module(member) => {
                self.import(name, member);
            }
            _ => {}
        }
    }

    /// `const [a, b] = await Promise.all([x, y])`
    fn awaited_pattern(
        &mut self,
        array: &ArrayPat,
        (callee, list): (&Expr, &ArrayLit),
        binds: Binds,
    ) {
        self.index.is_modern = true;
        self.value(callee, Role::Call);
        let mut patterns = array.elems.iter();
        for element in list.elems.iter().flatten() {
            let value = match self.value(&element.expr, Role::Read) {
                Value::Promise(request) => Value::Module(request),
                other => other,
            };
            match patterns.next() {
                Some(Some(pattern)) if !pattern.is_rest() && array.type_ann.is_none() => {
                    self.pattern(pattern, value, binds);
                }
                other => {
                    self.leak(value, range(&element.expr), false);
                    if let Some(Some(pattern)) = other {
                        self.pattern(pattern, Value::Unknown, binds);
                    }
                }
            }
        }
        for pattern in patterns.flatten() {
            self.pattern(pattern, Value::Unknown, binds);
        }
        array.type_ann.visit_with(self);
    }

    fn is_member_of_module(&self, name: NameId) -> bool {
        matches!(self.index[name].target, Target::Member(Value::Module(_)))
    }

    fn import(&mut self, local: NameId, source: NameId) {
        for name in [local, source] {
            self.index.names[name].role = Role::Import;
        }
        self.link(local, source);
    }

    pub(super) fn parameter(&mut self, pattern: &Pat, value: Value) {
        self.pattern(pattern, value, Binds::declaring(SymbolKind::Parameter, self.context.scope));
    }

    pub(super) fn bind(&mut self, binding: &BindingIdent, binds: Binds) -> NameId {
        let name = match binds {
            Binds::Existing => self.reference(&binding.id, Role::Write, Meaning::VALUE),
            Binds::New { kind, is_exported: true, .. } => self.declare_exported(&binding.id, kind),
            Binds::New { kind, scope, .. } => {
                self.declare_in(scope, self.key_of(&binding.id), kind)
            }
        };
        binding.type_ann.visit_with(self);
        name
    }

    fn bind_to(&mut self, binding: &BindingIdent, value: Value, binds: Binds) -> NameId {
        let name = self.bind(binding, binds);
        // After `let db;`, a later `db = require('./db')` can still be its only value.
        let is_empty = matches!(binds, Binds::New { kind: SymbolKind::Variable, .. });
        if value != Value::Unknown || !is_empty {
            self.assign(name, value, self.index[name].range);
        }
        name
    }

    /// Gives `value` to `pattern`, and returns its name if that is all that it is.
    pub(super) fn pattern(&mut self, pattern: &Pat, value: Value, binds: Binds) -> Option<NameId> {
        match pattern {
            Pat::Ident(binding) => return Some(self.bind_to(binding, value, binds)),
            Pat::Assign(assign) => {
                let name = self.pattern(&assign.left, value, binds);
                self.hand_on(&assign.right);
                return name;
            }
            Pat::Object(object) => self.object_pattern(object, value, binds),
            Pat::Array(array) => self.array_pattern(array, binds),
            Pat::Rest(rest) => self.rest_pattern(rest, binds),
            Pat::Expr(target) => {
                self.leak(value, range(target), false);
                let written = self.value(target, Role::Write);
                if let (Value::Name(name), Expr::Ident(_)) = (written, &**target) {
                    self.assign(name, Value::Unknown, range(target));
                    return Some(name);
                }
            }
            Pat::Invalid(_) => {}
        }
        None
    }

    pub(super) fn array_pattern(&mut self, array: &ArrayPat, binds: Binds) {
        self.index.is_modern = true;
        for element in array.elems.iter().flatten() {
            self.pattern(element, Value::Unknown, binds);
        }
        array.type_ann.visit_with(self);
    }

    pub(super) fn rest_pattern(&mut self, rest: &RestPat, binds: Binds) {
        self.pattern(&rest.arg, Value::Unknown, binds);
        rest.type_ann.visit_with(self);
    }

    pub(super) fn object_pattern(&mut self, object: &ObjectPat, value: Value, binds: Binds) {
        self.index.is_modern = true;
        for property in &object.props {
            match property {
                ObjectPatProp::KeyValue(KeyValuePatProp { key, value: inner }) => {
                    let Some(key) = self.property_key(key) else {
                        self.leak(value, range(key), true);
                        self.pattern(inner, Value::Unknown, binds);
                        continue;
                    };
                    let key = self.member(value, key, Role::Read);
                    if let Some(local) = self.pattern(inner, Value::Name(key), binds) {
                        self.take(value, key, local, binds);
                    }
                }
                ObjectPatProp::Assign(AssignPatProp { key: binding, value: default, .. }) => {
                    let key = self.member(value, self.key_of(&binding.id), Role::Read);
                    let local = self.bind_to(binding, Value::Name(key), binds);
                    self.take(value, key, local, binds);
                    default.visit_with(self);
                }
                ObjectPatProp::Rest(rest) => {
                    self.leak(value, range(rest), false);
                    self.rest_pattern(rest, binds);
                }
            }
        }
        object.type_ann.visit_with(self);
    }

    /// Notes the `key: local` of a pattern that takes `object` apart.
    fn take(&mut self, object: Value, key: NameId, local: NameId, binds: Binds) {
        self.pair(key, ": ", local);
        match (binds, object) {
            (Binds::Existing, _) | (_, Value::Unknown) => {}
            (_, Value::Module(_)) => self.import(local, key),
            _ => self.link(local, key),
        }
    }

    /// `None` if the key is computed, in which case its expression is walked.
    pub(super) fn property_key(&mut self, key: &PropName) -> Option<Key> {
        match key {
            PropName::Ident(name) => Some((name.sym.clone(), range(name))),
            PropName::Str(string) => Some(quoted_key(string)),
            PropName::Num(_) | PropName::BigInt(_) => {
                Some((range(key).of(self.text).into(), range(key)))
            }
            PropName::Computed(computed) => literal_key(&computed.expr).or_else(|| {
                self.inspect(&computed.expr);
                None
            }),
        }
    }
}

/// The callee and the list of `await Promise.all([...])`, if each element has a known position.
fn awaited_together(expr: &Expr) -> Option<(&Expr, &ArrayLit)> {
    let call = expr.unwrap_parens().as_await_expr()?.arg.unwrap_parens().as_call()?;
    let (callee, [list]) = (call.callee.as_expr()?, &call.args[..]) else { return None };
    let ExprOrSpread { spread: None, expr: list } = list else { return None };
    let list = list.as_array()?;
    let is_plain = list.elems.iter().all(|it| it.as_ref().is_some_and(|it| it.spread.is_none()));
    (callee_names(callee) == ("Promise", "all") && call.type_args.is_none() && is_plain)
        .then_some((callee, list))
}
