//! Writes that sloppy mode ignores, and that would throw in a module.
//!
//! ```js
//! const limits = Object.freeze({ max: 1 });   limits.max = 2;
//! const user = { get name() {} };             user.name = 'Ann';
//! function run() {}                           run.name = 'start';
//! const link = new URL(address);              link.origin = other;
//! ```

use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::Collector;
use super::access::{Reference, property_key};
use crate::facts::{Obstacle, SymbolId, SymbolKind};
use crate::recognize::constants::Constant;
use crate::syntax::expr::{callee_names, unwrapped};

impl Collector<'_> {
    pub(super) fn note_getters_without_setters(&mut self, object: &ObjectLit) {
        let properties = || object.props.iter().filter_map(|property| property.as_prop());
        for key in properties().filter_map(|property| property_key(&property.as_getter()?.key)) {
            if !properties().any(|other| {
                other.as_setter().and_then(|setter| property_key(&setter.key)).as_ref()
                    == Some(&key)
            }) {
                self.facts.traits.read_only_keys.push(key);
            }
        }
    }

    pub(super) fn note_class_getters_without_setters(&mut self, class: &Class) {
        let keys = |kind| {
            let methods = class.body.iter().filter_map(|member| member.as_method());
            methods
                .filter(move |method| method.kind == kind)
                .filter_map(|method| property_key(&method.key))
        };
        let setters: Vec<_> = keys(MethodKind::Setter).collect();
        self.facts
            .traits
            .read_only_keys
            .extend(keys(MethodKind::Getter).filter(|key| !setters.contains(key)));
    }

    /// Notes `Object.defineProperty(object, key, descriptor)`, if that leaves the key read-only.
    pub(super) fn note_descriptor(&mut self, key: Atom, descriptor: &ObjectLit) {
        let mut properties = descriptor.props.iter().filter_map(|property| property.as_prop());
        if !properties.any(|property| allows_writes(property)) {
            self.facts.traits.read_only_keys.push(key);
        }
    }

    /// Notes the argument of `Object.freeze` or the like.
    pub(super) fn note_locked(&mut self, object: &Expr) {
        self.facts.traits.freezes_objects = true;
        if self.exports_via(object).is_some() {
            self.facts.traits.freezes_exports = true;
        } else if let Expr::Ident(ident) = unwrapped(object) {
            let symbol = self.symbol(ident);
            self.bindings[symbol].frozen = true;
        }
    }

    /// What cannot be set on `value`, if it is a new instance of a standard class.
    pub(super) fn read_only_keys_of(value: &Expr) -> &'static [&'static str] {
        let class = match unwrapped(value) {
            Expr::Lit(Lit::Regex(_)) => "RegExp",
            Expr::New(new) => callee_names(&new.callee).1,
            Expr::Call(call) => call.callee.as_expr().map_or("", |it| callee_names(it).0),
            _ => "",
        };
        match (class, unwrapped(value).is_call()) {
            ("URL", false) => &["origin", "searchParams"],
            ("Map" | "Set" | "URLSearchParams", false) => &["size"],
            ("RegExp", false) => &["source", "flags", "global", "ignoreCase", "multiline"],
            ("Request" | "Response", false) => {
                &["url", "method", "headers", "body", "status", "ok"]
            }
            ("AbortController", false) => &["signal"],
            ("Buffer" | "Uint8Array" | "ArrayBuffer", _) => &["length", "byteLength", "buffer"],
            _ => &[],
        }
    }

    pub(super) fn writes_silently(&self, id: SymbolId, reference: &Reference) -> bool {
        let (symbol, binding) = (self.facts.symbol(id), &self.bindings[id]);
        let is_function = binding.function.is_some()
            || symbol.routine.is_some()
            || symbol.kind == SymbolKind::Class;
        reference.action.writes()
            && match (reference.depth, reference.first.as_deref()) {
                // `(function run() { run = 1; })`
                (0, _) => symbol.kind == SymbolKind::Other && is_function,
                // `run.name = ...`
                (1, Some("name" | "length")) if is_function => true,
                // `throw 'failed'`, and then `catch (error) { error.code = 1; }`
                (1, _)
                    if self.facts.traits.throws_primitive && is_name_of_an_error(&symbol.name) =>
                {
                    symbol.kind == SymbolKind::Parameter
                }
                (1, Some(key)) if binding.read_only_keys.contains(&key) => !symbol.reassigned,
                (1, _) => {
                    let is_string =
                        matches!(binding.constant, Some(Constant::Path(_) | Constant::OwnFolder));
                    binding.frozen || (is_string && !symbol.reassigned)
                }
                _ => false,
            }
    }

    /// Judges the writes to members, now that it is known what the file freezes or makes read-only.
    pub(super) fn finish_silent_writes(&mut self) {
        if self.facts.traits.freezes_exports
            && let Some(place) = self.pending.sloppy_export_write
        {
            self.obstacle(place, Obstacle::SilentWrite);
        }
        let read_only = &self.facts.traits.read_only_keys;
        if let Some((_, place)) =
            self.pending.sloppy_keys.iter().find(|(key, _)| read_only.contains(key))
        {
            self.obstacle(*place, Obstacle::SilentWrite);
        }
    }
}

/// Whether a property of a descriptor is a setter, or a `writable` that is not plainly `false`.
fn allows_writes(property: &Prop) -> bool {
    match property {
        Prop::KeyValue(KeyValueProp { key, value }) => match property_key(key).as_deref() {
            Some("writable") => !matches!(**value, Expr::Lit(Lit::Bool(Bool { value: false, .. }))),
            name => name == Some("set"),
        },
        Prop::Method(method) => property_key(&method.key).is_some_and(|name| name == "set"),
        _ => false,
    }
}

/// Whether `global.key = value` does nothing.
pub fn is_read_only_in_global(global: &str, key: &str) -> bool {
    match global {
        "process" => matches!(key, "platform" | "arch" | "version" | "versions" | "pid"),
        "Math" => matches!(key, "PI" | "E" | "LN2" | "LN10" | "LOG2E" | "LOG10E" | "SQRT2"),
        "Number" => !key.contains(char::is_lowercase),
        "Symbol" => matches!(key, "iterator" | "asyncIterator" | "toStringTag"),
        _ => false,
    }
}

fn is_name_of_an_error(name: &str) -> bool {
    matches!(name, "e" | "err" | "error" | "ex" | "exception")
}
