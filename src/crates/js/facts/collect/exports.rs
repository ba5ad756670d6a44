//! `module.exports`, `exports` and the top-level `this`.
//!
//! ```js
//! exports.get = function () {};        // a statement that does nothing but export
//! var api = module.exports = { get };  // and so is this
//! if (debug) exports.log = log;        // only a reference
//! ```

use regraft_base::edit::Range;
use swc_atoms::Atom;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::access::{Access, Action, last_name, member_key, property_key};
use super::calls::locks_object;
use super::functions::Role;
use super::{Collector, This};
use crate::facts::effects::{Effects, Resources};
use crate::facts::{
    Definition, ExportAction, ExportReference, ExportStatement, ExportTarget, MAIN, Property,
    PropertyKind, RoutineId, SymbolId, Value, ValueKind, Via,
};
use crate::syntax::expr::unwrapped;
use crate::syntax::range;

pub fn declares_var_exports(program: &Program) -> bool {
    let statements = program.as_script().map_or(&[][..], |script| &script.body);
    let variables = statements.iter().filter_map(|statement| statement.as_decl()?.as_var());
    variables
        .filter(|variables| variables.kind == VarDeclKind::Var)
        .flat_map(|variables| &variables.decls)
        .any(|declarator| declarator.name.as_ident().is_some_and(|name| name.sym == "exports"))
}

impl Collector<'_> {
    pub(super) fn exports_via(&self, expr: &Expr) -> Option<Via> {
        match unwrapped(expr) {
            Expr::Ident(ident) if self.is_wrapper_name(ident, "exports") => Some(Via::Exports),
            Expr::Member(member) if self.is_module_exports(member) => Some(Via::ModuleExports),
            Expr::This(_) if self.at.this == This::Exports && !self.facts.has_module_syntax => {
                Some(Via::This)
            }
            _ => None,
        }
    }

    pub(super) fn export_reference(&mut self, via: Via, place: Range, access: Access<'_>) {
        let member = access.first.map(|name| (name.clone(), access.first_range));
        let on_subject = access.depth == u8::from(member.is_some());
        let action = match access.action {
            Action::Assign | Action::Update if on_subject => ExportAction::Assign,
            Action::Call(_) if on_subject => ExportAction::Call,
            _ if member.is_some() => ExportAction::Read,
            Action::Assign | Action::Update if access.depth == 1 => ExportAction::Escape,
            Action::Read | Action::Lend { .. } | Action::Mutate if access.depth == 0 => {
                ExportAction::Escape
            }
            _ => ExportAction::Read,
        };
        if action == ExportAction::Assign && member.is_none() && self.at.routine != super::LOAD {
            self.effect(access.end.max(place.end), Effects::writing(Resources::LOADER));
        }
        let may_follow_freezing =
            self.facts.traits.freezes_exports || self.at.routine != super::LOAD;
        if access.action.writes() && access.depth == 1 && !self.at.strict && may_follow_freezing {
            self.pending.sloppy_export_write.get_or_insert(place);
        }
        self.pending.replaced_exports |= action == ExportAction::Assign && member.is_none();
        self.facts.exports.references.push(ExportReference {
            via,
            range: place,
            member,
            action,
            routine: self.at.routine,
            conditional: self.at.may_be_skipped(),
            shorthand: access.shorthand,
            statement: None,
        });
        self.object_state(place, access);
    }

    /// Walks a top-level `exports.a = exports.b = value` or `var name = exports.a = value`. Returns
    /// `false`, having walked nothing, for a statement that does more than export.
    pub(super) fn export_statement(
        &mut self,
        statement: Range,
        expr: &Expr,
        variable: Option<&Ident>,
    ) -> bool {
        let mut targets = Vec::new();
        let mut value = expr;
        let mut chain = if variable.is_some() { unwrapped(expr) } else { expr };
        while let Expr::Assign(AssignExpr {
            op: AssignOp::Assign,
            left: AssignTarget::Simple(left),
            right,
            ..
        }) = chain
        {
            let Some(target) = self.export_target(left) else { break };
            targets.push((target, left));
            (value, chain) = (right, right);
        }
        let is_alias =
            variable.is_some() && targets.is_empty() && self.exports_via(value).is_some();
        if targets.is_empty() && !is_alias {
            return false;
        }
        let index = self.facts.exports.statements.next_idx();
        let first_reference = self.facts.exports.references.len();
        let declares_exports = variable.filter(|name| self.is_wrapper_name(name, "exports"));
        if let Some(name) = declares_exports {
            self.export_reference(Via::Exports, range(name), Access::to(Action::Assign));
        }
        let assign = Access::to(Action::Assign).ending_at(statement.end);
        for (_, left) in &targets {
            match left {
                SimpleAssignTarget::Member(member) => self.member(member, assign),
                SimpleAssignTarget::Ident(binding) => self.identifier(&binding.id, assign),
                _ => unreachable!("export targets are members and names"),
            }
        }
        let holder = match variable {
            Some(name) if declares_exports.is_none() => Some(self.symbol(name)),
            _ => None,
        };
        let mut targets: Vec<_> = targets.into_iter().map(|(target, _)| target).collect();
        let mut names: Vec<Atom> = targets.iter().map(ExportTarget::routine_name).collect();
        names.extend(variable.map(|name| name.sym.clone()));
        targets.extend(declares_exports.map(|_| ExportTarget::Whole(Via::Exports)));

        let first_in_value = self.facts.exports.references.len();
        let value = self.exported_value(value, &names, holder);
        // In `var api = module.exports`, the reference in the value belongs to the statement too.
        let own =
            if matches!(value.kind, ValueKind::Exports) { usize::MAX } else { first_in_value };
        for reference in self.facts.exports.references.iter_mut().take(own).skip(first_reference) {
            reference.statement = Some(index);
        }
        self.facts.exports.statements.push(ExportStatement {
            statement,
            variable: holder
                .zip(variable)
                .map(|(symbol, name)| (symbol, Range::new(statement.start, range(name).end))),
            declares_exports: declares_exports.is_some(),
            targets,
            value,
        });
        true
    }

    fn export_target(&self, target: &SimpleAssignTarget) -> Option<ExportTarget> {
        match target {
            SimpleAssignTarget::Ident(binding) => self
                .is_wrapper_name(&binding.id, "exports")
                .then_some(ExportTarget::Whole(Via::Exports)),
            SimpleAssignTarget::Member(member) if self.is_module_exports(member) => {
                Some(ExportTarget::Whole(Via::ModuleExports))
            }
            SimpleAssignTarget::Member(member) => {
                Some(ExportTarget::Property(self.exports_via(&member.obj)?, member_key(member)?))
            }
            _ => None,
        }
    }

    /// Walks a value that calls can find under each of `names`, and describes it.
    fn exported_value(&mut self, expr: &Expr, names: &[Atom], holder: Option<SymbolId>) -> Value {
        let name = names.first();
        let kind = match expr {
            Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_) => {
                let routine = self.function_value(expr, Role { name, holder, ..Role::default() });
                self.pending
                    .named_routines
                    .extend(names.iter().skip(1).map(|name| (name.clone(), routine)));
                self.definition(expr, routine)
            }
            Expr::Object(object) if name.is_some_and(|name| name == MAIN) => {
                self.vote_on_braces(range(object));
                self.note_getters_without_setters(object);
                ValueKind::Object(
                    object.props.iter().map(|property| self.exported_property(property)).collect(),
                )
            }
            _ => {
                let sites_before = self.facts.sites.next_idx();
                self.named_value(expr, name, None);
                if let Expr::Call(call) = expr {
                    self.note_frozen_export(call);
                }
                match (self.site_that_is(sites_before, expr), expr) {
                    (Some(site), Expr::Call(_) | Expr::Member(_)) => ValueKind::Require(site),
                    _ if self.exports_via(expr).is_some() => ValueKind::Exports,
                    (_, Expr::Ident(ident)) if ident.ctxt != self.unresolved => {
                        ValueKind::Variable(self.symbol(ident))
                    }
                    _ => ValueKind::Other,
                }
            }
        };
        Value { range: range(expr), kind }
    }

    /// `module.exports = Object.freeze({ a, b })`
    fn note_frozen_export(&mut self, call: &CallExpr) {
        let callee = call.callee.as_expr().and_then(|callee| last_name(callee));
        self.facts.traits.freezes_exports |= callee.is_some_and(|name| locks_object(&name));
        if self.facts.traits.freezes_exports
            && let Some(literal) = call.args.first().and_then(|first| first.expr.as_object())
        {
            let keys = literal.props.iter().filter_map(|property| match &**property.as_prop()? {
                Prop::Shorthand(ident) => Some(ident.sym.clone()),
                other => property_key(&other.as_key_value()?.key),
            });
            self.facts.traits.frozen_keys.extend(keys);
        }
    }

    fn definition(&mut self, expr: &Expr, routine: RoutineId) -> ValueKind {
        let describe = |ident: &Option<Ident>, name_at| Definition {
            name: ident.as_ref().map(|ident| self.symbol_ids[&ident.to_id()]),
            name_at,
            routine,
        };
        match expr {
            Expr::Fn(FnExpr { ident, function }) => {
                ValueKind::Function(describe(ident, self.function_name_position(function)))
            }
            Expr::Class(ClassExpr { ident, class }) if class.decorators.is_empty() => {
                ValueKind::Class(describe(ident, range(class).start + "class".len() as u32))
            }
            _ => ValueKind::Arrow,
        }
    }

    fn exported_property(&mut self, property: &PropOrSpread) -> Property {
        let whole = range(property);
        let (key, kind) = match property.as_prop().map(|property| &**property) {
            Some(Prop::KeyValue(KeyValueProp { key: written, value })) => {
                written.visit_with(self);
                let key = property_key(written);
                let value = self.exported_value(value, key.as_slice(), None);
                if let (ValueKind::Require(site), PropName::Ident(_)) = (&value.kind, written) {
                    self.note_property_site(*site, whole);
                }
                (key, PropertyKind::Value(value))
            }
            other => match (other, self.property(property)) {
                (Some(Prop::Shorthand(ident)), _) => {
                    let kind = if ident.ctxt == self.unresolved {
                        ValueKind::Other
                    } else {
                        ValueKind::Variable(self.symbol(ident))
                    };
                    (Some(ident.sym.clone()), PropertyKind::Value(Value { range: whole, kind }))
                }
                (Some(Prop::Method(MethodProp { key, function })), Some(routine)) => {
                    let Function { is_async, is_generator, .. } = **function;
                    (
                        property_key(key),
                        PropertyKind::Method { key: range(key), routine, is_async, is_generator },
                    )
                }
                (
                    Some(
                        Prop::Getter(GetterProp { key, .. }) | Prop::Setter(SetterProp { key, .. }),
                    ),
                    _,
                ) => (property_key(key), PropertyKind::Accessor),
                _ => (None, PropertyKind::Spread),
            },
        };
        Property { range: whole, key, kind }
    }
}
