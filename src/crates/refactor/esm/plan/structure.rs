//! What a file's own use of its exports allows, whoever imports it.
//!
//! ```js
//! exports.a = 1;                        // can be a declaration
//! exports.b = 1; exports.b += 1;        // has no one value, and cannot
//! ```

use regraft_js::facts::*;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

pub struct Structure<'a> {
    facts: &'a Facts,
    /// The one top-level statement that gives `module.exports` its value or another name, if all
    /// other uses come after it.
    pub definition: Option<&'a ExportStatement>,
    /// Each name that is seen to be exported, in text order.
    pub names: Vec<Name<'a>>,
}

pub struct Name<'a> {
    pub name: Atom,
    /// Set if it gets its value once, at the top level.
    pub value: Option<Assigned<'a>>,
    pub is_accessor: bool,
}

#[derive(Clone, Copy)]
pub enum Assigned<'a> {
    Value(&'a Value),
    Method(RoutineId),
}

impl<'a> Structure<'a> {
    pub fn of(facts: &'a Facts) -> Self {
        let definition = find_definition(facts);
        let mut names: Vec<Name<'a>> = Vec::new();
        let mut index_of: FxHashMap<Atom, usize> = FxHashMap::default();
        let mut add = |name: &Atom, value, is_accessor| match index_of.get(name) {
            Some(index) => names[*index].value = None,
            None => {
                index_of.insert(name.clone(), names.len());
                names.push(Name { name: name.clone(), value, is_accessor });
            }
        };
        let properties = definition.map_or(&[][..], properties_of);
        let is_open = properties.iter().any(|property| property.key.is_none());
        for property in properties {
            let value = match &property.kind {
                PropertyKind::Value(value) => Some(Assigned::Value(value)),
                PropertyKind::Method { routine, .. } => Some(Assigned::Method(*routine)),
                PropertyKind::Accessor | PropertyKind::Spread => None,
            };
            if let Some(key) = &property.key {
                add(key, if is_open { None } else { value }, value.is_none());
            }
        }
        let is_one_object =
            definition.is_some() || !facts.exports.references.iter().any(ExportReference::replaces);
        for reference in facts
            .exports
            .references
            .iter()
            .filter(|reference| reference.action == ExportAction::Assign)
        {
            if let Some((name, _)) = &reference.member {
                let statement = if is_one_object { reference.statement } else { None };
                add(
                    name,
                    statement.map(|index| Assigned::Value(&facts.exports.statements[index].value)),
                    false,
                );
            }
        }
        Self { facts, definition, names }
    }

    /// Every `exports.name = value` can be a declaration, and every other use a use of that.
    pub fn is_declarations(&self) -> bool {
        let exports = &self.facts.exports;
        let ends: FxHashMap<&Atom, u32> = exports
            .statements
            .iter()
            .flat_map(|statement| {
                statement
                    .targets
                    .iter()
                    .filter_map(|target| target.name().map(|name| (name, statement.statement.end)))
            })
            .collect();
        let is_settled = |reference: &ExportReference| {
            let end = reference.member.as_ref().and_then(|(name, _)| ends.get(name));
            let time = self.facts.load_time(reference.routine, reference.range.start);
            end.is_some_and(|end| {
                reference.statement.is_some() || time.is_none_or(|time| time >= *end)
            })
        };
        let has_constant_variables = exports
            .statements
            .iter()
            .filter_map(|it| it.variable)
            .all(|(symbol, _)| self.facts.symbol(symbol).is_constant());
        exports.references.iter().all(is_settled)
            && has_constant_variables
            && self.has_plain_names()
    }

    /// `module.exports = { ... }` is all there is, and each property can be a declaration.
    pub fn is_literal(&self) -> bool {
        let Some(definition) = self.definition else { return false };
        let properties = properties_of(definition);
        !properties.is_empty()
            && properties.len() == self.names.len()
            && definition.variable.is_none()
            && !self.has_inner_uses()
            && self.facts.exports.statements.len() == 1
            && self.has_plain_names()
    }

    fn has_plain_names(&self) -> bool {
        let is_special = |name: &str| {
            matches!(name, "default" | "__esModule" | "__proto__" | "then" | "module.exports")
        };
        self.names.iter().all(|name| name.value.is_some() && !is_special(&name.name))
            && !self.has_methods_with_this()
    }

    /// The file reads or changes its exports, besides the statements that make them.
    pub fn has_inner_uses(&self) -> bool {
        self.facts.exports.references.iter().any(|reference| reference.statement.is_none())
    }

    pub fn routine_of(&self, assigned: Assigned<'_>) -> Option<RoutineId> {
        match assigned {
            Assigned::Method(routine) => Some(routine),
            Assigned::Value(Value { kind: ValueKind::Function(definition), .. }) => {
                Some(definition.routine)
            }
            Assigned::Value(Value { kind: ValueKind::Variable(symbol), .. }) => {
                self.facts.symbol(*symbol).routine
            }
            Assigned::Value(_) => None,
        }
    }

    /// A capital marks a constructor, whose `this` is its own.
    fn has_methods_with_this(&self) -> bool {
        self.names.iter().filter(|name| !name.name.starts_with(char::is_uppercase)).any(|name| {
            // In `exports.f = wrap(function () {})`, the function goes by the export's name.
            let wrapped = || {
                self.facts
                    .routine_named(&name.name)
                    .filter(|it| !self.facts.routine(*it).is_function)
            };
            name.value
                .and_then(|value| self.routine_of(value).or_else(wrapped))
                .is_some_and(|routine| self.facts.routine(routine).uses_this)
        })
    }

    /// The names that keep their value once the file has loaded, unless an importer changes them.
    pub fn stable_names(&self) -> FxHashSet<&Atom> {
        let is_reachable_otherwise = self.definition.is_some_and(|definition| {
            definition.variable.is_some()
                || !matches!(
                    definition.value.kind,
                    ValueKind::Object(_)
                        | ValueKind::Function(_)
                        | ValueKind::Arrow
                        | ValueKind::Class(_)
                        | ValueKind::Variable(_)
                )
        });
        let escapes = self
            .facts
            .exports
            .references
            .iter()
            .any(|reference| reference.action == ExportAction::Escape);
        let has_accessors = self.names.iter().any(|name| name.is_accessor);
        let holder_changes = self.definition.is_some_and(|it| matches!(it.value.kind, ValueKind::Variable(symbol) if self.facts.symbol(symbol).is_changed_through));
        if is_reachable_otherwise
            || escapes
            || has_accessors
            || holder_changes
            || self.has_methods_with_this()
        {
            return FxHashSet::default();
        }
        self.names.iter().filter(|name| name.value.is_some()).map(|name| &name.name).collect()
    }
}

pub fn properties_of(statement: &ExportStatement) -> &[Property] {
    match &statement.value.kind {
        ValueKind::Object(properties) => properties,
        _ => &[],
    }
}

fn find_definition(facts: &Facts) -> Option<&ExportStatement> {
    let exports = &facts.exports;
    let is_alias = |statement: &ExportStatement| statement.targets.is_empty();
    let (index, definition) = exports
        .statements
        .iter_enumerated()
        .find(|(_, it)| it.replaces_exports() || is_alias(it))?;
    let is_whole = definition.targets.iter().all(|target| target.name().is_none());
    let is_new_value = is_alias(definition) || !matches!(definition.value.kind, ValueKind::Exports);
    let covers_exports =
        is_alias(definition) || definition.targets.contains(&ExportTarget::Whole(Via::Exports));
    let follows = |reference: &ExportReference| {
        let time = facts.load_time(reference.routine, reference.range.start);
        let is_same_object = reference.via == Via::ModuleExports
            || (reference.via == Via::Exports && covers_exports);
        is_same_object
            && !reference.replaces()
            && time.is_none_or(|time| time >= definition.statement.end)
    };
    let has_constant_variable =
        definition.variable.is_none_or(|(symbol, _)| facts.symbol(symbol).is_constant());
    let others_follow = exports
        .references
        .iter()
        .filter(|reference| reference.statement != Some(index))
        .all(follows);
    (is_whole && is_new_value && has_constant_variable && others_follow).then_some(definition)
}
