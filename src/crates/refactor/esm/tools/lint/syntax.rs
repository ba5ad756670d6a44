//! What a linter's parser cannot read, and the constructs that its rules forbid.
//!
//! ```js
//! import data from './data.json' with { type: 'json' };   // from ESLint 9.14 on
//! const __dirname = dirname(fileURLToPath(import.meta.url));   // no-underscore-dangle
//! ```

use regraft_js::project::{Format, Version, lowest_version};
use regraft_js::tools::lint::{Key, Rule};
use serde_json::Value as Json;

use super::{LINT_RULE, Linted, wishes};
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

/// The first `ecmaVersion` of each construct, and the first ESLint whose parser reads it.
pub const EDITIONS: [(Construct, u32, Version); 5] = [
    (Construct::DynamicImport, 2020, (6, 2)),
    (Construct::ImportMeta, 2020, (7, 2)),
    (Construct::TopLevelAwait, 2022, (8, 0)),
    (Construct::StringExportName, 2022, (8, 7)),
    (Construct::JsonImport, 2025, (9, 14)),
];

/// A config is not raised further. What is newer has a plain form that reads well.
const LAST_RAISED: u32 = 2022;

/// The rules that forbid a construct, whatever their options.
const FORBIDDEN: &[(&str, &[Construct])] = &[
    ("biome/no-re-export", &[Construct::DefaultReexport]),
    ("es/no-arbitrary-module-namespace-names", &[Construct::StringExportName]),
    ("es/no-dynamic-import", &[Construct::DynamicImport]),
    ("es/no-import-attributes", &[Construct::JsonImport]),
    ("es/no-import-meta", &[Construct::ImportMeta]),
    ("es/no-top-level-await", &[Construct::TopLevelAwait]),
    ("import/dynamic-import-chunkname", &[Construct::DynamicImport]),
    ("import/no-named-as-default", &[Construct::AmbiguousDefault]),
    ("import/no-named-as-default-member", &[Construct::AmbiguousDefault]),
    ("n/no-top-level-await", &[Construct::TopLevelAwait]),
    // They count as experimental on some of the versions that have them.
    ("n/no-unsupported-features/node-builtins", &[Construct::MetaDirname, Construct::MetaMain]),
    ("no-await-in-loop", &[Construct::AwaitInLoop]),
    ("no-underscore-dangle", &[Construct::UnderscoreName]),
    // It forbids `(await import(name)).default`.
    ("unicorn/no-await-expression-member", &[Construct::AwaitedMember]),
];

/// Each selector of `no-restricted-syntax` that a construct would match.
const SELECTORS: [(&str, Construct); 4] = [
    ("AwaitExpression", Construct::DynamicImport),
    ("ForOfStatement", Construct::AwaitInLoop),
    ("ImportExpression", Construct::DynamicImport),
    ("MetaProperty", Construct::ImportMeta),
];

pub fn constrain(survey: &Survey<'_>, file: Linted<'_>, out: &mut Constraints) {
    let Linted { id, linter, settings } = file;
    let mut forbid = |construct, why| {
        out.add(id, Constraint::Without(construct), Reason::Tool(linter.name, why));
    };
    for (construct, edition, release) in EDITIONS {
        if !can_parse(file, construct, edition, release) {
            forbid(construct, "cannot parse that");
        }
    }
    let named =
        FORBIDDEN.iter().filter(|(rule, _)| file.has(rule)).flat_map(|(_, it)| *it).copied();
    for construct in named.chain(forbidden_by_options(survey, file)) {
        forbid(construct, "has a rule against that");
    }
    let module = survey.graph.module(id);
    if module.format == Format::Module {
        return;
    }
    let reason = if let Some(rule) = against_modules(file) {
        format!("The rule {} of {} forbids `import` and `export`.", rule.name, linter.name)
    } else if linter.overrides.is_some() {
        return;
    } else if !settings.is_module() {
        format!(
            "{} needs `sourceType: \"module\"`, and its settings cannot be edited.",
            linter.name
        )
    } else if let Some((Key::Rule(rule), _)) = wishes::of_specifiers(settings).first()
        && wishes::has_paths(module)
    {
        format!(
            "The rule {rule} of {} forbids whole file names, and cannot be edited.",
            linter.name
        )
    } else {
        return;
    };
    out.stay_commonjs(id, Remark::new(&LINT_RULE, 0, reason));
}

fn can_parse(file: Linted<'_>, construct: Construct, edition: u32, release: Version) -> bool {
    let Some(eslint) = file.linter.eslint else { return true };
    match file.settings.parser() {
        None => {
            let can_raise = file.linter.overrides.is_some() && edition <= LAST_RAISED;
            eslint >= release && (can_raise || file.settings.edition() >= edition)
        }
        // ESLint's own rules still have to know the nodes.
        Some("@babel/eslint-parser") => edition <= 2020 || (edition <= 2022 && eslint >= release),
        Some("@typescript-eslint/parser" | "typescript-eslint") => {
            edition <= 2020 || construct == Construct::TopLevelAwait
        }
        Some(_) => edition <= 2020,
    }
}

fn against_modules(file: Linted<'_>) -> Option<&Rule> {
    let has_selector = |rule: &&Rule| {
        ["ImportDeclaration", "ExportNamedDeclaration", "ExportDefaultDeclaration"]
            .iter()
            .any(|node| selects(rule, node))
    };
    file.enforced("es/no-modules").or(file.enforced("no-restricted-syntax").filter(has_selector))
}

fn selects(rule: &Rule, node: &str) -> bool {
    let selectors = rule.options.iter().filter_map(|it| it.get("selector").unwrap_or(it).as_str());
    selectors.flat_map(|it| it.split(',')).any(|selector| selector.trim() == node)
}

fn forbidden_by_options(survey: &Survey<'_>, file: Linted<'_>) -> Vec<Construct> {
    let mut forbidden = Vec::new();
    if let Some(rule) = file.settings.rule("no-restricted-syntax") {
        forbidden.extend(SELECTORS.iter().filter(|(node, _)| selects(rule, node)).map(|it| it.1));
    }
    if let Some(rule) = file.settings.rule("no-shadow")
        && rule.option("builtinGlobals").is_some_and(|it| it == true)
    {
        let allowed = rule.option("allow").and_then(Json::as_array);
        let shadowing = [
            ("jest", Construct::RunnerVariable),
            ("require", Construct::CreateRequire),
            ("__dirname", Construct::UnderscoreName),
        ];
        let is_allowed = |name: &str| allowed.is_some_and(|it| it.contains(&name.into()));
        forbidden.extend(shadowing.into_iter().filter(|it| !is_allowed(it.0)).map(|it| it.1));
    }
    if let Some(rule) = file.settings.rule("no-restricted-exports") {
        let names = rule.option("restrictedNamedExports").and_then(Json::as_array);
        if names.is_some_and(|names| names.contains(&"default".into()))
            || rule.option("restrictDefaultExports").is_some()
        {
            forbidden.push(Construct::DefaultReexport);
        }
    }
    if let Some(rule) = file.settings.rule("n/no-unsupported-features/es-syntax") {
        let ignores = rule.option("ignores").and_then(Json::as_array);
        if !wishes::knows_modules(survey, file.id, rule)
            && !ignores.is_some_and(|it| it.contains(&"dynamicImport".into()))
        {
            forbidden.push(Construct::DynamicImport);
        }
        if fixed_node(file, rule).is_some_and(|it| it < (16, 0)) {
            forbidden.extend([Construct::DynamicImport, Construct::StringExportName]);
        }
    }
    if let Some(rule) = file.settings.rule("n/no-unsupported-features/node-builtins")
        && fixed_node(file, rule).is_some_and(|it| it < (12, 17))
    {
        forbidden.push(Construct::ImportMeta);
    }
    forbidden
}

/// The oldest Node that a rule goes by, if that is not taken from `engines`, which the patch raises.
pub fn fixed_node(file: Linted<'_>, rule: &Rule) -> Option<Version> {
    let range = rule.option("version").or(file.settings.get(&Key::NodeVersions))?;
    Some(range.as_str().and_then(lowest_version).unwrap_or_default())
}
