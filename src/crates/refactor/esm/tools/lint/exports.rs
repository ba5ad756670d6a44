//! The rules about exports and cycles, which never looked at CommonJS.
//!
//! ```js
//! export const only = 1;    // import/prefer-default-export
//! export default counter;   // import/no-mutable-exports, after `let counter`
//! ```

use regraft_js::facts::{Form, Pattern, SymbolKind, Value, ValueKind};
use regraft_js::graph::components::components;
use regraft_js::graph::{Module, ModuleId};

use super::{LINT_RULE, Linted};
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::plan::loads::Load;
use crate::esm::plan::shapes::ShapeKind;
use crate::esm::plan::structure::{Assigned, Structure};

fn keeps_whole(site: &regraft_js::facts::Site) -> bool {
    site.member.is_none() && matches!(site.form, Form::Declarator { pattern: Pattern::Name(_), .. })
}

/// Keeps the files for which no form of their exports will do.
pub fn check(plan: &mut Plan<'_>) {
    let (survey, graph) = (plan.survey, plan.graph);
    if survey.linters.is_empty() {
        return;
    }
    let cyclic = in_import_cycles(plan);
    let mut complaints = Vec::new();
    for id in graph.ids().filter(|id| plan.converts(*id) && !graph.module(*id).is_compiled()) {
        for (linter, settings) in survey.linters.of(&graph.module(id).path) {
            let file = Linted { id, linter, settings: &settings };
            let is_cyclic = cyclic.binary_search(&id).is_ok();
            complaints.extend(complaint(plan, file, is_cyclic).map(|reason| (id, reason)));
        }
    }
    for (id, reason) in complaints {
        plan.stay_commonjs(id, || Remark::new(&LINT_RULE, 0, reason));
    }
}

fn complaint(plan: &Plan<'_>, file: Linted<'_>, is_cyclic: bool) -> Option<String> {
    let (module, shape) = (plan.graph.module(file.id), plan.shape(file.id));
    let has_imports = || module.sites().any(|(site, ..)| plan.load(file.id, site).link().is_some());
    let takes_namespace = || {
        module.sites().any(|(id, site, _)| {
            matches!(plan.load(file.id, id), Load::Static(link) if plan.is_namespace(&link.provider))
                && keeps_whole(site)
        })
    };
    let checks: [(&str, &dyn Fn() -> bool, &str); 8] = [
        ("import/no-cycle", &|| is_cyclic, "it is part of a cycle"),
        ("import/no-default-export", &|| shape.has_default, "it needs a default export"),
        (
            "import/no-named-export",
            &|| !shape.names.is_empty() || shape.has_require_view(),
            "it needs named exports",
        ),
        (
            "import/no-mutable-exports",
            &|| exports_variable(module),
            "it exports a `let` or a `var`",
        ),
        ("import/no-namespace", &takes_namespace, "it needs `import * as`"),
        (
            "import/unambiguous",
            &|| shape.kind == ShapeKind::Nothing && !has_imports(),
            "it neither imports nor exports",
        ),
        (
            "no-restricted-exports",
            &|| has_restricted_name(plan, file),
            "one of its names is restricted",
        ),
        ("import/exports-last", &|| exports_early(plan, file.id), "code follows its exports"),
    ];
    checks.iter().find_map(|(name, applies, why)| {
        let rule = file.enforced(name).filter(|_| applies())?;
        Some(format!("It would break the rule {} of {}, since {why}.", rule.name, file.linter.name))
    })
}

/// An export takes the place of the assignment, unless a variable stands for `module.exports`.
fn exports_early(plan: &Plan<'_>, id: ModuleId) -> bool {
    let facts = &plan.graph.module(id).facts;
    let exported = &facts.exports.statements.raw;
    let after_first = exported
        .first()
        .map_or(0, |first| facts.statements.iter().filter(|it| **it >= first.statement).count());
    match plan.shape(id).kind {
        ShapeKind::Declarations => after_first > exported.len(),
        ShapeKind::Literal | ShapeKind::Value => after_first > 1,
        _ => false,
    }
}

fn has_restricted_name(plan: &Plan<'_>, file: Linted<'_>) -> bool {
    let rule = file.settings.rule("no-restricted-exports");
    let restricted = rule.and_then(|rule| rule.option("restrictedNamedExports")?.as_array());
    let names = &plan.shape(file.id).names;
    restricted.into_iter().flatten().any(|it| names.iter().any(|name| *it == **name))
}

/// A named export of a variable that changes gets a constant of its own, and the default does not.
fn exports_variable(module: &Module) -> bool {
    let variable = |value: &Value| match value.kind {
        ValueKind::Variable(id) => Some(module.facts.symbol(id)).filter(|symbol| {
            let is_let =
                symbol.statement.is_some_and(|it| it.of(&module.text.content).starts_with("let"));
            symbol.kind == SymbolKind::Var
                || (symbol.kind == SymbolKind::Lexical && (is_let || symbol.reassigned))
        }),
        _ => None,
    };
    let structure = Structure::of(&module.facts);
    structure.definition.is_some_and(|it| variable(&it.value).is_some())
        || structure.names.iter().any(|name| {
            matches!(name.value, Some(Assigned::Value(value)) if variable(value).is_some_and(|it| it.is_constant()))
        })
}

/// Sorted.
fn in_import_cycles(plan: &Plan<'_>) -> Vec<ModuleId> {
    let imported = |id: ModuleId| {
        let sites = plan.graph.module(id).sites().filter(|(site, ..)| !plan.requires(id, *site));
        let targets =
            sites.filter(|(_, site, _)| site.kind.loads()).filter_map(|(.., it)| it.module());
        targets.filter(|target| plan.ends_as_esm(*target)).collect()
    };
    let roots = plan.graph.ids().filter(|id| plan.converts(*id));
    let groups = components(plan.graph.modules.len(), roots, imported);
    let mut cyclic: Vec<_> = groups.into_iter().filter(|group| group.len() > 1).flatten().collect();
    cyclic.sort_unstable();
    cyclic
}
