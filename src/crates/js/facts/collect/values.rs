//! Values that are given a name, and the object literals that give them one.
//!
//! Calls are followed by name, so each of these has to make `run()` lead to its function:
//!
//! ```js
//! const run = () => {};      const api = { run() {} };
//! const run = other.start;   const run = require('./start');
//! ```

use swc_atoms::Atom;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::Collector;
use super::access::{Access, Action, Root, as_member, last_name, property_key};
use super::functions::Role;
use crate::facts::{LOAD, RoutineId, SiteId, SymbolId};
use crate::syntax::expr::unwrapped;
use crate::syntax::range;

impl Collector<'_> {
    /// Walks a value that is given a name, by which calls will find the functions in it.
    pub(super) fn named_value(
        &mut self,
        value: &Expr,
        name: Option<&Atom>,
        holder: Option<SymbolId>,
    ) {
        let inner = unwrapped(value);
        if matches!(inner, Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_)) && !value.is_ts_as() {
            self.function_value(inner, Role { name, holder, ..Role::default() });
            return;
        }
        let sites_before = self.facts.sites.next_idx();
        self.expression(value, Access::named(name));
        if let (Some(name), LOAD) = (name, self.at.routine) {
            let site = self.site_that_is(sites_before, value);
            self.alias(name, inner, site);
        }
    }

    /// The functions in `const hooks = [a, () => {}]` go by the name `hooks`, so that going through
    /// the list counts as calling them.
    pub(super) fn named_list(&mut self, list: &ArrayLit, name: Option<&Atom>) {
        for element in list.elems.iter().flatten() {
            match unwrapped(&element.expr) {
                function @ (Expr::Fn(_) | Expr::Arrow(_)) => {
                    self.function_value(
                        function,
                        Role { name, is_indirect: true, ..Role::default() },
                    );
                }
                _ => element.visit_with(self),
            }
        }
    }

    /// Makes a call to `name` a call to `value`.
    pub(super) fn alias(&mut self, name: &Atom, value: &Expr, site: Option<SiteId>) {
        let member = as_member(value);
        let root = match (site, member.as_ref().map_or(value, |(object, _)| unwrapped(object))) {
            (Some(site), _) => Root::Site(site),
            (None, Expr::Ident(ident)) if ident.ctxt != self.unresolved => {
                let symbol = self.symbol(ident);
                let is_import = self.bindings[symbol].origin.is_some();
                if !is_import && last_name(value).as_ref() == Some(name) {
                    return;
                }
                Root::Symbol(symbol)
            }
            _ => return,
        };
        let access = match &member {
            Some((_, key)) => Access::to(Action::Alias).through(Some(key), range(value)),
            None => Access::to(Action::Alias),
        };
        let routine = self.new_routine(Some(name));
        self.within(|at| at.routine = routine, |this| this.refer(root, range(value), access));
    }

    pub(super) fn object(&mut self, object: &ObjectLit) {
        self.vote_on_braces(range(object));
        self.note_getters_without_setters(object);
        for property in &object.props {
            self.property(property);
        }
    }

    /// Walks a property, and returns its routine if it is a method or an accessor.
    pub(super) fn property(&mut self, property: &PropOrSpread) -> Option<RoutineId> {
        let property = match property {
            PropOrSpread::Prop(property) => &**property,
            PropOrSpread::Spread(spread) => {
                self.expression(&spread.expr, Access::to(Action::Enumerate));
                return None;
            }
        };
        match property {
            Prop::Shorthand(ident) => {
                self.identifier(ident, Access { shorthand: true, ..Access::READ });
                if self.at.routine == LOAD {
                    self.alias(&ident.sym, &Expr::Ident(ident.clone()), None);
                }
            }
            Prop::KeyValue(KeyValueProp { key, value }) => {
                key.visit_with(self);
                let sites_before = self.facts.sites.next_idx();
                self.named_value(value, property_key(key).as_ref(), None);
                if let (Some(site), PropName::Ident(_)) =
                    (self.site_that_is(sites_before, value), key)
                {
                    self.note_property_site(site, range(property));
                }
            }
            Prop::Method(MethodProp { key, function })
            | Prop::Getter(GetterProp { key, function, .. })
            | Prop::Setter(SetterProp { key, function, .. }) => {
                key.visit_with(self);
                let name = property_key(key);
                let role = Role {
                    name: name.as_ref(),
                    is_indirect: !property.is_method(),
                    ..Role::default()
                };
                return Some(self.function(function, None, role));
            }
            Prop::Assign(default) => self.read(&default.value),
        }
        None
    }
}
