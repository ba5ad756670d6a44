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
    ("naming-convention", &[Construct::UnderscoreName]),
    ("no-await-in-loop", &[Construct::AwaitInLoop]),
    ("no-underscore-dangle", &[Construct::UnderscoreName]),
    // Its list of builtins is older than the prefix.
    ("tslint/no-implicit-dependencies", &[Construct::NodePrefix]),
    // It wants a space after the `import` of `import.meta`.
    ("tslint/whitespace", &[Construct::ImportMeta]),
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

/// The first Prettier that reads each construct in JavaScript, and in TypeScript.
const IN_PRETTIER: [(Construct, Version, Version); 2] =
    [(Construct::JsonImport, (3, 1), (3, 2)), (Construct::StringExportName, (2, 2), (3, 4))];

pub fn constrain_for_formatters(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules().filter(|_| !survey.formatters.is_empty()) {
        let Some(release) = survey.formatters.prettier_release(survey.graph, &module.path) else {
            continue;
        };
        for (construct, plain, typed) in IN_PRETTIER {
            if release < if module.language.is_typescript() { typed } else { plain } {
                let why = Reason::Tool("Prettier", "cannot parse that");
                out.add(id, Constraint::Without(construct), why);
            }
        }
    }
}

pub fn forbid_constructs(survey: &Survey<'_>, file: Linted<'_>, out: &mut Constraints) {
    let Linted { id, linter, settings } = file;
    // typescript-eslint parses with the project's own TypeScript.
    let is_read_by_tsc = survey.graph.module(id).language.is_typescript()
        && settings.parser().is_none_or(|it| !it.contains("babel"));
    let mut forbid = |construct, why| {
        out.add(id, Constraint::Without(construct), Reason::Tool(linter.name, why));
    };
    for (construct, edition, release) in EDITIONS {
        if !is_read_by_tsc && !can_parse(file, construct, edition, release) {
            forbid(construct, "cannot parse that");
        }
    }
    let named =
        FORBIDDEN.iter().filter(|(rule, _)| file.has(rule)).flat_map(|(_, it)| *it).copied();
    // Node may leave TypeScript no other form, and then the rule gives way.
    let is_settled_later = |it: &Construct| is_read_by_tsc && *it == Construct::AmbiguousDefault;
    for construct in
        named.filter(|it| !is_settled_later(it)).chain(forbidden_by_options(survey, file))
    {
        forbid(construct, "has a rule against that");
    }
}

pub fn keep_if_rejected(survey: &Survey<'_>, file: Linted<'_>, out: &mut Constraints) {
    let Linted { id, linter, settings } = file;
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
    if let Some(rule) = file.enforced("no-require-imports")
        && rule.option("allowAsImport").is_none_or(|it| *it == false)
    {
        forbidden.push(Construct::TypeRequire);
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
