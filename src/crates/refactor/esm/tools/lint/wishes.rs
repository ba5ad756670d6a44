//! The settings that one file needs after the migration, and does not have.
//!
//! ```jsonc
//! "import/extensions": ["error", "ignorePackages"]   // for a file that converts
//! "sourceType": "script"                             // for one that stays, if the rest are modules
//! ```

use regraft_js::facts::{Runtime, SiteKind};
use regraft_js::graph::{Module, ModuleId, Target};
use regraft_js::project::{PackageId, is_relative};
use regraft_js::tools::lint::{Dialect, Key, NODE_GLOBALS, Patterns, Rule, Settings, Syntax};
use serde_json::{Value as Json, json};

use super::Linted;
use super::syntax::fixed_node;
use crate::esm::construct::Construct;
use crate::esm::emit::Emitter;
use crate::esm::follow_up::FollowUp;
use crate::esm::plan::Plan;
use crate::esm::plan::loads::Load;
use crate::esm::survey::Survey;

pub type Wish = (Key, Json);

const EXTRANEOUS: &str = "import/no-extraneous-dependencies";
const SCRIPT_EXTENSIONS: [&str; 4] = ["js", "cjs", "mjs", "jsx"];
const ON_SPECIFIERS: [&str; 4] = [
    "import/extensions",
    "import/no-useless-path-segments",
    "n/file-extension-in-import",
    "unicorn/import-index",
];

/// `file` has the settings as they would be, and `edition` is what the package's modules need.
pub fn of_converted(
    plan: &Plan<'_>,
    file: Linted<'_>,
    before: &Settings,
    edition: u32,
) -> Vec<Wish> {
    let mut wishes = of_edition(file, edition);
    for key in [Key::SourceType, Key::ParserSourceType] {
        if file.settings.get(&key).map_or(key == Key::SourceType, |it| it != "module") {
            wishes.push((key, "module".into()));
        }
    }
    wishes.extend(of_globals(plan, file, before));
    if has_paths(plan.graph.module(file.id)) {
        wishes.extend(of_specifiers(file.settings));
    }
    wishes.extend(of_node_plugin(plan.survey, file));
    wishes
}

fn of_edition(file: Linted<'_>, edition: u32) -> Vec<Wish> {
    let settings = file.settings;
    if file.linter.eslint.is_none() || settings.parser().is_some() || settings.edition() >= edition
    {
        return Vec::new();
    }
    vec![(settings.edition_key(), edition.into())]
}

/// From ES2017 on, the short form of `comma-dangle` is also about the arguments of functions.
pub fn of_raised_edition(before: &Settings, after: &Settings) -> Option<Wish> {
    let rule = after
        .rule("comma-dangle")
        .filter(|_| before.edition() < 2017 && after.edition() >= 2017)?;
    let mode = rule.options.first()?.as_str().filter(|it| it.starts_with("always"))?;
    let modes = json!({ "arrays": mode, "objects": mode, "imports": mode, "exports": mode, "functions": "never" });
    Some(wish(rule, [modes]))
}

pub fn wish(rule: &Rule, options: impl IntoIterator<Item = Json>) -> Wish {
    (Key::Rule(rule.name.clone()), rule.with_options(options))
}

/// `sourceType: 'commonjs'` declared `global`, and the new code may use two more.
fn of_globals(plan: &Plan<'_>, file: Linted<'_>, before: &Settings) -> Vec<Wish> {
    let (module, settings) = (plan.graph.module(file.id), file.settings);
    if !file.has("no-undef") || settings.get(&Key::NodeEnv).is_some_and(|it| *it == true) {
        return Vec::new();
    }
    let facts = &module.facts;
    let was_commonjs = before.get(&Key::SourceType).is_some_and(|it| it == "commonjs");
    let reads_json =
        module.sites().any(|(site, ..)| matches!(plan.load(file.id, site), Load::Read));
    let tests_main = facts.runtime.iter().any(|it| matches!(it.kind, Runtime::IsMain { .. }));
    let needed = [
        ("global", was_commonjs && facts.uses_global("global")),
        ("URL", reads_json && !facts.uses_global("URL")),
        ("process", tests_main && !facts.uses_global("process")),
    ];
    let keys = needed
        .into_iter()
        .filter(|(_, is_needed)| *is_needed)
        .map(|(name, _)| Key::Global(name.into()));
    keys.filter(|key| settings.get(key).is_none()).map(|key| (key, "readonly".into())).collect()
}

pub fn has_paths(module: &Module) -> bool {
    module.sites().any(|(_, site, target)| {
        !matches!(target, Target::Builtin(_))
            && site.specifier.fixed().is_some_and(|it| is_relative(it) || it.contains('/'))
    })
}

/// Whether it goes on naming a file by less than its whole name.
fn has_short_paths(plan: &Plan<'_>, module: &Module) -> bool {
    module.sites().any(|(_, site, target)| {
        let specifier = site.specifier.fixed().unwrap_or_default();
        match target {
            Target::Module(id) => {
                let path = &plan.graph.module(*id).path;
                plan.layout.paths[*id] == *path && !specifier.ends_with(path.file_name())
            }
            Target::Asset(path) => !specifier.ends_with(path.file_name()),
            _ => is_relative(specifier),
        }
    })
}

/// Node wants `./lib/index.js`, where these rules may want `./lib`.
pub fn of_specifiers(settings: &Settings) -> Vec<Wish> {
    let extensions = settings.rule("import/extensions").and_then(with_extensions);
    extensions.into_iter().chain(of_whole_names(settings)).collect()
}

/// The part of [`of_specifiers`] that is the same for TypeScript.
pub fn of_whole_names(settings: &Settings) -> Vec<Wish> {
    let [_, segments, node, index] = ON_SPECIFIERS.map(|name| settings.rule(name));
    let mut wishes = Vec::new();
    if let Some(rule) =
        segments.filter(|it| it.option("noUselessIndex").is_some_and(|it| *it == true))
    {
        let mut options = rule.options[0].clone();
        options["noUselessIndex"] = false.into();
        wishes.push(wish(rule, [options]));
    }
    let never = |rule: &&Rule| {
        rule.options.first().is_some_and(|it| it == "never")
            || [".js", ".ts"].iter().any(|it| rule.option(it).is_some_and(|it| it == "never"))
    };
    wishes.extend(node.filter(never).map(|rule| wish(rule, ["always".into()])));
    let checks_imports = |rule: &&Rule| rule.option("ignoreImports").is_none_or(|it| *it == false);
    wishes.extend(
        index.filter(checks_imports).map(|rule| wish(rule, [json!({ "ignoreImports": true })])),
    );
    wishes
}

fn with_extensions(rule: &Rule) -> Option<Wish> {
    let by_extension = rule.option("pattern").or(rule.options.iter().find(|it| it.is_object()));
    let mut by_extension = by_extension.and_then(Json::as_object).cloned().unwrap_or_default();
    let mode = rule.options.first().and_then(Json::as_str).unwrap_or("never");
    let mode_of = |extension| by_extension.get(extension).and_then(Json::as_str).unwrap_or(mode);
    if mode_of("js") != "never" && mode_of("mjs") != "never" {
        return None;
    }
    by_extension
        .retain(|key, value| value.is_string() && !SCRIPT_EXTENSIONS.contains(&key.as_str()));
    let others = (!by_extension.is_empty()).then_some(Json::Object(by_extension));
    Some(wish(rule, ["ignorePackages".into()].into_iter().chain(others)))
}

/// `import/extensions` also looks at the calls that stay in a file that converts.
pub fn spell_out_requires(emitter: &mut Emitter<'_>) {
    let (plan, module) = (emitter.plan, emitter.module);
    for (id, site, target) in module.sites() {
        if site.kind == SiteKind::Require
            && matches!(plan.load(emitter.id, id), Load::Bridged(_))
            && matches!(target, Target::Module(_) | Target::Asset(_))
            && site.specifier.fixed().is_some_and(is_relative)
            && plan.survey.linters.rule(&module.path, "import/extensions").is_some()
        {
            emitter.set_specifier(site, &emitter.path_to(target, false));
        }
    }
}

/// Whether `n/no-unsupported-features/es-syntax` knows of any Node that has modules.
pub fn knows_modules(survey: &Survey<'_>, id: ModuleId, rule: &Rule) -> bool {
    let release = || survey.graph.version_of(survey.graph.module(id).package, "eslint-plugin-n");
    rule.name.starts_with("n/") && release().is_none_or(|it| it >= (16, 0))
}

/// Without `engines`, such a plugin goes by Node 8, which has no `createRequire` and no global `URL`.
pub fn needs_engines(out: &FollowUp<'_>, package: PackageId) -> bool {
    let survey = out.plan.survey;
    survey
        .modules_of(package)
        .filter(|id| out.constructs[*id].contains(&Construct::ImportMeta))
        .any(|id| {
            let rule = survey
                .linters
                .rule(&survey.graph.module(id).path, "n/no-unsupported-features/node-builtins");
            rule.is_some_and(|rule| !knows_modules(survey, id, &rule))
        })
}

/// A `version` that has no ES modules is raised as `engines` is, or it would forbid the new `const` too.
fn of_node_syntax(survey: &Survey<'_>, file: Linted<'_>) -> Option<Wish> {
    let rule = file.settings.rule("n/no-unsupported-features/es-syntax")?;
    let old = rule.options.iter().find(|it| it.is_object()).cloned().unwrap_or_default();
    let (mut options, node) = (old.clone(), fixed_node(file, rule));
    if node.is_some_and(|it| it < (12, 17)) {
        options["version"] = "^12.17 || >=13.2".into();
    }
    let mut ignores = rule.option("ignores").and_then(Json::as_array).cloned().unwrap_or_default();
    if !ignores.contains(&"modules".into())
        && (node.is_some_and(|it| it < (14, 0)) || !knows_modules(survey, file.id, rule))
    {
        ignores.push("modules".into());
        options["ignores"] = ignores.into();
    }
    (options != old).then(|| wish(rule, [options]))
}

fn of_node_plugin(survey: &Survey<'_>, file: Linted<'_>) -> Vec<Wish> {
    let mut wishes = Vec::from_iter(of_node_syntax(survey, file));
    // What was allowed with `require` is allowed with `import`.
    for name in ["n/no-extraneous-import", "n/no-missing-import", "n/no-unpublished-import"] {
        let Some(rule) = file.settings.rule(name) else { continue };
        let key = Key::Rule(rule.name.clone());
        let twin = twin_of(&key).and_then(|twin| file.settings.get(&twin));
        let differs = |twin: &&Json| Some(*twin) != file.settings.get(&key) && !twin.is_null();
        wishes.extend(twin.filter(differs).map(|twin| (key.clone(), twin.clone())));
    }
    wishes
}

/// `n/no-missing-require`, for `n/no-missing-import`.
pub fn twin_of(key: &Key) -> Option<Key> {
    let Key::Rule(name) = key else { return None };
    Some(Key::Rule(format!("{}-require", name.strip_suffix("-import")?)))
}

/// For a file that is CommonJS.
pub fn of_script(file: Linted<'_>, before: &Settings) -> Vec<Wish> {
    let (after, mut wishes) = (file.settings, Vec::new());
    let wants_directive =
        after.rule("strict").is_some_and(|it| it.options.first().is_none_or(|it| it != "never"));
    if after.is_module() != before.is_module() && (after.is_module() || wants_directive) {
        let script = if file.linter.dialect == Dialect::Flat { "commonjs" } else { "script" };
        let old = |key| before.get(key).filter(|it| it.is_string()).cloned();
        wishes.push((Key::SourceType, old(&Key::SourceType).unwrap_or(script.into())));
        wishes.extend(old(&Key::ParserSourceType).map(|it| (Key::ParserSourceType, it)));
    }
    for name in NODE_GLOBALS {
        let key = Key::Global(name.into());
        let is_off = |settings: &Settings| settings.get(&key).is_some_and(|it| it == "off");
        if is_off(after) && !is_off(before) {
            wishes.push((key, if name == "exports" { "writable" } else { "readonly" }.into()));
        }
    }
    wishes
}

/// A file that does not convert goes on being linted as it was.
pub fn of_kept(plan: &Plan<'_>, file: Linted<'_>, before: &Settings, edition: u32) -> Vec<Wish> {
    let (module, after) = (plan.graph.module(file.id), file.settings);
    if plan.ends_as_esm(file.id) {
        let parses_imports = after.has_rules("import/") && edition > 2015;
        return if parses_imports { of_edition(file, edition) } else { Vec::new() };
    }
    let mut wishes = if module.is_compiled() { Vec::new() } else { of_script(file, before) };
    for rule in ON_SPECIFIERS.iter().filter_map(|name| before.rule(name)) {
        let key = Key::Rule(rule.name.clone());
        if has_short_paths(plan, module) && before.get(&key) != after.get(&key) {
            // Without options, those of the earlier layer would hold.
            let unset = (rule.options.is_empty() && rule.name.ends_with("/extensions"))
                .then(|| "never".into());
            wishes.push(wish(rule, rule.options.iter().cloned().chain(unset)));
        }
    }
    wishes
}

/// A shared configuration lets `jest.config.js` use dev dependencies, and knows no `jest.config.cjs`.
pub fn of_renamed(plan: &Plan<'_>, file: Linted<'_>) -> Option<Wish> {
    let (module, rule) = (plan.graph.module(file.id), file.settings.rule(EXTRANEOUS)?);
    let new = &plan.layout.paths[file.id];
    if *new == module.path || !module.targets.iter().any(|it| matches!(it, Target::Foreign(_))) {
        return None;
    }
    let globs = rule.option("devDependencies")?.as_array()?.iter().filter_map(Json::as_str);
    let allowed =
        Patterns::new(&file.linter.folder, Syntax::FLAT_FILES, globs.map(str::to_owned).collect());
    let mut options = rule.options[0].clone();
    options["devDependencies"] = true.into();
    (allowed.matches(&module.path) && !allowed.matches(new)).then(|| wish(rule, [options]))
}
