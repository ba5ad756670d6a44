//! Code that defines members: object literals, assignments to a key, and `module.exports`.

use swc_ecma_ast::*;

use super::Walker;
use crate::symbols::index::{MAIN, Meaning, NameId, Role, Value};
use crate::syntax::range;

impl Walker<'_> {
    /// `module.exports = expr` or `export = expr`.
    pub(super) fn replace_exports(&mut self, expr: &Expr) -> Value {
        if expr.unwrap_parens().is_object() {
            self.spread(Value::Exports, expr);
            return Value::Exports;
        }
        let main = self.implied(Value::Exports, MAIN, range(expr), Role::Export);
        let value = match expr {
            Expr::Fn(it) => self.function_expression(it, self.this_of(main, &it.function)),
            _ => self.exported_value(Value::Exports, expr),
        };
        self.spreads.push((Value::Exports, value, range(expr)));
        self.assign(main, Value::Exports, range(expr));
        match value {
            Value::Name(source) => self.link(main, source),
            Value::Module(_) => {
                let source = self.implied(value, MAIN, range(expr), Role::Import);
                self.link(main, source);
            }
            _ => {}
        }
        Value::Name(main)
    }

    /// In `export default User`, the name is exported with all of its meanings: the value and the
    /// type.
    pub(super) fn exported_value(&mut self, owner: Value, expr: &Expr) -> Value {
        match expr {
            Expr::Ident(ident) if !self.is_global(expr, "exports") => {
                Value::Name(self.reference(ident, Role::Export, Meaning::ANY))
            }
            _ => self.value_for(owner, expr, Role::Read),
        }
    }

    /// Assigns `expr` to the member `key` of `object`.
    pub(super) fn define(&mut self, object: Value, key: NameId, expr: &Expr) -> Value {
        let value = match expr {
            Expr::Fn(function) => self.function_expression(function, self.receiver(object, key)),
            _ => self.value(expr, Role::Read),
        };
        self.assign(key, value, range(expr));
        if let Value::Name(source) = value {
            self.link(key, source);
        }
        value
    }

    /// What `this` is in `object.key = function () {}`. A key such as `Client` is taken for a
    /// constructor.
    fn receiver(&self, object: Value, key: NameId) -> Value {
        if self.index[key].text.starts_with(char::is_uppercase) { Value::Instance } else { object }
    }

    pub(super) fn object(&mut self, owner: Value, object: &ObjectLit) -> Value {
        let owner = self.mocks.remove(&range(object)).unwrap_or(owner);
        for property in &object.props {
            match property {
                PropOrSpread::Prop(property) => self.property(owner, property),
                PropOrSpread::Spread(spread) => self.spread(owner, &spread.expr),
            }
        }
        if object.props.iter().any(PropOrSpread::is_spread) { Value::Copy } else { Value::Literal }
    }

    pub(super) fn spread(&mut self, owner: Value, expr: &Expr) {
        let value = self.value_for(owner, expr, Role::Read);
        self.spreads.push((owner, value, range(expr)));
    }

    fn property(&mut self, owner: Value, property: &Prop) {
        match property {
            Prop::Shorthand(ident) | Prop::Assign(AssignProp { key: ident, .. }) => {
                self.index.is_modern = true;
                let key = self.member(owner, self.key_of(ident), Role::Write);
                let local = self.reference(ident, Role::Read, Meaning::VALUE);
                self.assign(key, Value::Name(local), range(ident));
                self.link(key, local);
                self.pair(key, ": ", local);
            }
            Prop::KeyValue(KeyValueProp { key, value: expr }) => {
                let Some(key) = self.property_key(key) else { return self.hand_on(expr) };
                let key = self.member(owner, key, Role::Write);
                if let Value::Name(local) = self.define(owner, key, expr)
                    && expr.is_ident()
                {
                    self.pair(key, ": ", local);
                }
            }
            Prop::Getter(GetterProp { key, function, .. })
            | Prop::Setter(SetterProp { key, function, .. })
            | Prop::Method(MethodProp { key, function, .. }) => {
                if let Some(key) = self.property_key(key) {
                    let key = self.member(owner, key, Role::Write);
                    self.assign(key, Value::Unknown, range(property));
                }
                self.function(function, owner, Value::Unknown);
            }
        }
    }
}
