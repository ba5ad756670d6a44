//! TypeScript that declares its exports, and then gives `require` something else.
//!
//! ```ts
//! export default parse;
//! module.exports = parse;
//! module.exports.default = parse;
//! ```

use regraft_js::facts::{ExportAction, ExportStatement, ExportTarget, Facts, LOAD, ValueKind, Via};
use regraft_js::graph::{Module, ModuleId};

use super::Plan;
use super::demand::Demand;
use super::require_view::{RequireView, Requirers};
use super::shapes::{Shape, ShapeKind};

pub struct MixedExports<'a> {
    /// The one `module.exports = value`.
    pub whole: Option<&'a ExportStatement>,
    /// Each `module.exports.name = value`, and `exports.name = value`.
    pub properties: Vec<(&'a ExportStatement, Via, &'a str)>,
}

impl<'a> MixedExports<'a> {
    pub fn applies_to(module: &Module) -> bool {
        let exports = &module.facts.exports;
        module.language.is_typescript()
            && !exports.references.is_empty()
            && exports.declared.iter().any(|it| !module.facts.typed.types.contains(it))
    }

    /// `None` if the file does more with CommonJS's exports than these statements.
    pub fn of(facts: &'a Facts) -> Option<Self> {
        let mut mixed = Self { whole: None, properties: Vec::new() };
        for statement in &facts.exports.statements {
            match &statement.targets[..] {
                _ if statement.variable.is_some() => return None,
                [ExportTarget::Property(via, name)] => {
                    mixed.properties.push((statement, *via, name))
                }
                targets
                    if mixed.whole.is_none()
                        && statement.replaces_exports()
                        && targets.iter().all(|it| it.name().is_none()) =>
                {
                    mixed.whole = Some(statement);
                }
                _ => return None,
            }
        }
        let mut others = facts.exports.references.iter().filter(|it| it.statement.is_none());
        let is_followed = others.all(|it| {
            let has_local =
                it.member.as_ref().is_none_or(|(name, _)| local_of(facts, name).is_some());
            it.routine == LOAD
                && it.action != ExportAction::Assign
                && mixed.whole.is_some()
                && has_local
        });
        is_followed.then_some(mixed)
    }

    /// Whether `require` gets the default export, with or without more properties.
    pub fn gives_default(&self, facts: &Facts, text: &str) -> bool {
        let (Some(whole), Some(default)) = (self.whole, local_of(facts, "default")) else {
            return false;
        };
        if let ValueKind::Variable(symbol) = whole.value.kind {
            return facts.symbol(symbol).name == default;
        }
        let value = whole.value.range.of(text).trim_start_matches("Object.assign(").trim_start();
        matches!(value.split(',').next(), Some(first) if [default, "exports.default", "module.exports.default"].contains(&first))
    }
}

/// The variable that the file exports under `name`.
pub fn local_of<'a>(facts: &'a Facts, name: &str) -> Option<&'a str> {
    let listed = facts.typed.local_exports.iter().find(|it| it.name == name);
    let local =
        listed.map(|it| &it.local).or(facts.exports.declared.iter().find(|it| *it == name))?;
    facts
        .symbols
        .iter()
        .any(|it| it.top_level && it.name == *local && it.declarations > 0)
        .then_some(local)
}

impl Plan<'_> {
    pub(super) fn mixed_shape(&self, id: ModuleId, demand: &Demand) -> Shape {
        let module = self.graph.module(id);
        let mixed = MixedExports::of(&module.facts).filter(|it| it.whole.is_some());
        let Some(mixed) = mixed else {
            return Shape { kind: ShapeKind::Mixed, ..Shape::default() };
        };
        let requirers = Requirers {
            inside: demand.required || !demand.required_names.is_empty(),
            outside: demand.required_from_outside,
            is_all_names: false,
        };
        let has_default = mixed.gives_default(&module.facts, &module.text.content);
        let require_view = match self.require_view(id, requirers) {
            RequireView::ThinEntry if !has_default => RequireView::Export,
            view => view,
        };
        Shape { kind: ShapeKind::Mixed, has_default, require_view, ..Shape::default() }
    }
}
