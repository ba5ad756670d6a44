//! The rules about exports and cycles, which never looked at CommonJS.
//!
//! ```js
//! export const only = 1;    // import/prefer-default-export
//! export default counter;   // import/no-mutable-exports, after `let counter`
//! ```

use regraft_js::facts::{Form, Pattern, Site, SymbolKind, Value, ValueKind};
use regraft_js::graph::components::components;
use regraft_js::graph::{Module, ModuleId};
use regraft_js::tools::lint::Rule;
use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::{LINT_RULE, Linted};
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::plan::loads::Load;
use crate::esm::plan::shapes::ShapeKind;
use crate::esm::plan::structure::{Assigned, Structure};
use crate::esm::survey::{Survey, imports};

pub fn constrain(survey: &Survey<'_>, file: Linted<'_>, out: &mut Constraints) {
    let module = survey.graph.module(file.id);
    let why = |text| Reason::Tool(file.linter.name, text);
    if !module.facts.exports.references.is_empty() && objects_to_names(module, file) {
        for constraint in [Constraint::DefaultExport, Constraint::DefaultOrNames] {
            out.add(file.id, constraint, why("would object to its named exports"));
        }
    }
    if file.has("import/no-named-as-default") || file.has("import/no-named-as-default-member") {
        for target in imports(module) {
            out.add(target, Constraint::DefaultOrNames, why("suspects a mix-up of the two"));
        }
    }
    if file.has("import/no-namespace") {
        for (.., target) in module.sites().filter(|(_, site, _)| keeps_whole(site)) {
            let Some(target) = target.module() else { continue };
            out.add(target, Constraint::DefaultExport, why("forbids `import * as`"));
            out.add(target, Constraint::DefaultOrNames, why("forbids `import * as`"));
        }
    }
}

fn objects_to_names(module: &Module, file: Linted<'_>) -> bool {
    let structure = Structure::of(&module.facts);
    let count = structure.names.len();
    let wants_default = |rule: &Rule| {
        count == 1 || (count > 1 && rule.option("target").is_some_and(|it| it == "any"))
    };
    file.has("import/no-named-export")
        || file.settings.rule("import/prefer-default-export").is_some_and(wants_default)
        || structure.names.iter().any(|it| rule_against_name(file, module, &it.name).is_some())
        || (file.settings.rule("no-use-before-define").is_some_and(is_about_functions_too)
            && uses_later_export(module))
        || (file.has("import/exports-last")
            && structure.is_declarations()
            && !ends_with_exports(module))
}

/// A rule that lets a property have this name, and not a variable or an export.
fn rule_against_name<'a>(file: Linted<'a>, module: &Module, name: &str) -> Option<&'a Rule> {
    let lists = |rule: &Rule, key| {
        rule.option(key).and_then(Json::as_array).is_some_and(|it| it.contains(&name.into()))
    };
    let is_new = || !module.facts.symbols.iter().any(|symbol| symbol.name == name);
    let is_snake_case = name.trim_matches('_').contains('_') && name.contains(char::is_lowercase);
    let dangles = (name.starts_with('_') || name.ends_with('_')) && name != "__esModule";
    let rule = |name, applies: bool| file.enforced(name).filter(|_| applies);
    rule("camelcase", is_snake_case)
        .or(rule("no-underscore-dangle", dangles).filter(|_| is_new()))
        .filter(|rule| !lists(rule, "allow"))
        .or(rule("no-restricted-exports", name != "default")
            .filter(|it| lists(it, "restrictedNamedExports")))
}

fn is_about_functions_too(rule: &Rule) -> bool {
    ["variables", "functions"].iter().any(|key| rule.option(key).is_none_or(|it| *it == true))
}

/// `exports.a = () => exports.b(); exports.b = ...`
fn uses_later_export(module: &Module) -> bool {
    let mut defined = FxHashSet::default();
    module.facts.exports.references.iter().any(|reference| match &reference.member {
        Some((name, _)) if reference.statement.is_some() => {
            defined.insert(name);
            false
        }
        Some((name, _)) => !defined.contains(name),
        None => false,
    })
}

fn ends_with_exports(module: &Module) -> bool {
    let (statements, exported) = (&module.facts.statements, &module.facts.exports.statements.raw);
    exported.first().is_none_or(|first| {
        statements.iter().filter(|it| **it >= first.statement).count() == exported.len()
    })
}

fn keeps_whole(site: &Site) -> bool {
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
    let checks: [(&str, &dyn Fn() -> bool, &str); 7] = [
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
        ("import/exports-last", &|| exports_early(module, shape.kind), "code follows its exports"),
    ];
    let broken = checks
        .iter()
        .find_map(|(name, applies, why)| Some((file.enforced(name).filter(|_| applies())?, *why)));
    let by_name = || shape.names.iter().find_map(|name| rule_against_name(file, module, name));
    let (rule, why) = broken.or_else(|| Some((by_name()?, "of the name of an export")))?;
    Some(format!("It would break the rule {} of {}, because {why}.", rule.name, file.linter.name))
}

/// An export takes the place of the assignment, unless a variable stands for `module.exports`.
fn exports_early(module: &Module, kind: ShapeKind) -> bool {
    match kind {
        ShapeKind::Declarations | ShapeKind::Literal => !ends_with_exports(module),
        ShapeKind::Value => module.facts.exports.statements.len() > 1 || !ends_with_exports(module),
        _ => false,
    }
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
