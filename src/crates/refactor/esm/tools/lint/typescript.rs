//! The settings that a TypeScript file needs once it says `./a.js` for `a.ts`.
//!
//! ```jsonc
//! "import/no-unresolved": ["error", { "ignore": ["\\.js$"] }],   // tsc checks those
//! "import/extensions": ["error", "never", { "js": "ignorePackages" }]
//! ```

use regraft_js::graph::{Graph, Module, Target};
use regraft_js::project::{Format, Resolved, Rules, Version, is_relative};
use regraft_js::syntax::Language;
use regraft_js::tools::lint::{Key, Rule};
use serde_json::{Map, Value as Json, json};

use super::wishes::{self, Wish, wish};
use super::{LINT_RULE, Linted};
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::plan::rewrites::Source;
use crate::esm::survey::Survey;
use crate::esm::tidy::exceeds_max_len;

/// The first eslint-plugin-n that takes `./a.js` for `a.ts`, and the first that takes it for nothing else.
const MAPS_EXTENSIONS: Version = (15, 3);
const ONLY_MAPS_EXTENSIONS: Version = (17, 0);
const SPELLED_OUT: &str = r"\.js$";
const ENDS_IN_SPECIFIER: &str = r"from .+\.js.;?$";

pub fn keep_if_rejected(survey: &Survey<'_>, file: Linted<'_>, out: &mut Constraints) {
    let module = survey.graph.module(file.id);
    if module.format == Format::Module {
        return;
    }
    let unmet = || {
        let wishes = of_specifiers(survey, file);
        let is_enforced = |rule: &&Rule| !rule.is_warning() || file.linter.fails_on_warnings();
        wishes.iter().find_map(|(key, _)| file.settings.rule_at(key).filter(is_enforced))
    };
    let (rule, why) = if let Some(rule) = file.enforced("import/no-default-export")
        && module.facts.exports.assignment.is_some()
    {
        (rule, "forbids the `export default` that stands for `export =`")
    } else if let Some(rule) = file.enforced("import/no-unused-modules")
        && rule.option("unusedExports").is_some_and(|it| it == true)
        && !has_resolver(file)
    {
        (rule, "cannot follow `./a.js` to a.ts without eslint-import-resolver-typescript")
    } else if let Some(rule) = file.linter.overrides.is_none().then(unmet).flatten() {
        (rule, "would reject `./a.js` for a.ts, and cannot be edited")
    } else {
        return;
    };
    let reason = format!("The rule {} of {} {why}.", rule.name, file.linter.name);
    out.stay_commonjs(file.id, Remark::new(&LINT_RULE, 0, reason));
}

pub fn wishes(survey: &Survey<'_>, file: Linted<'_>) -> Vec<Wish> {
    let mut wishes = of_specifiers(survey, file);
    wishes.extend(of_line_length(survey, file));
    wishes
}

/// The plugin sees named exports in a package's types, where Node gives only the default.
pub fn of_default_imports(file: Linted<'_>) -> Vec<Wish> {
    let rules = ["import/no-named-as-default", "import/no-named-as-default-member"];
    rules
        .iter()
        .filter_map(|it| file.enforced(it))
        .filter(|_| file.reads_packages())
        .map(off)
        .collect()
}

/// A name that a package hides from Node can only be passed on as `export const { a } = pkg`.
pub fn of_passed_on_names(plan: &Plan<'_>, file: Linted<'_>) -> Vec<Wish> {
    let sites = plan.graph.module(file.id).sites();
    let rewrites = sites.filter_map(|(id, ..)| plan.load(file.id, id).link()?.rewrite.as_ref());
    let constants = rewrites.flat_map(|it| &it.names).filter(|binding| {
        binding.source == Source::Property && binding.is_value && !binding.name.can_be_replaced()
    });
    let names: Vec<_> = constants.map(|it| &it.name.local).collect();
    let is_odd = |name: &str| name.starts_with(char::is_uppercase) || name.contains('_');
    let rules = [
        ("unbound-method", !names.is_empty()),
        ("naming-convention", names.iter().any(|it| is_odd(it))),
    ];
    rules.iter().filter(|it| it.1).filter_map(|it| file.enforced(it.0)).map(off).collect()
}

fn has_resolver(file: Linted<'_>) -> bool {
    file.settings.get(&Key::TypeScriptResolver).is_some()
}

fn of_specifiers(survey: &Survey<'_>, file: Linted<'_>) -> Vec<Wish> {
    let module = survey.graph.module(file.id);
    if !wishes::has_paths(module) {
        return Vec::new();
    }
    let (rule, is_blind) = (|name| file.settings.rule(name), !has_resolver(file));
    let unresolved = rule("import/no-unresolved").filter(|_| is_blind).and_then(without_scripts);
    let names_javascript = || spells_out_javascript(survey.graph, module);
    let extensions = rule("import/extensions").filter(|_| is_blind || names_javascript());
    let cannot_work = |rule: &&Rule| {
        let release = survey.graph.version_of(module.package, "eslint-plugin-n");
        rule.name.starts_with("node/")
            || release.is_some_and(|it| it < MAPS_EXTENSIONS)
            || (release >= Some(ONLY_MAPS_EXTENSIONS) && names_javascript())
    };
    let missing = rule("n/no-missing-import").filter(cannot_work).map(off);
    let own = [unresolved, extensions.and_then(with_extension), missing];
    own.into_iter().flatten().chain(wishes::of_whole_names(file.settings)).collect()
}

/// Whether one of its specifiers gets a `.js` that stands for no TypeScript.
fn spells_out_javascript(graph: &Graph, module: &Module) -> bool {
    let is_short =
        |it| graph.resolver.resolve(&module.path, it, Rules::Import) == Resolved::Missing;
    module.sites().any(|(_, site, target)| {
        let is_javascript = match target {
            Target::Module(id) => graph.module(*id).language != Language::TypeScript,
            _ => matches!(target, Target::Foreign(_)),
        };
        is_javascript && site.specifier.fixed().is_some_and(|it| it.contains('/') && is_short(it))
    })
}

fn off(rule: &Rule) -> Wish {
    (Key::Rule(rule.name.clone()), "off".into())
}

/// The rule with a change to the object among its options. New options could turn on one that is
/// only thought to be on, so that one is turned off.
fn changed(rule: &Rule, change: impl FnOnce(&mut Json)) -> Wish {
    if rule.is_doubtful {
        return off(rule);
    }
    let mut options: Vec<_> = rule.options.iter().filter(|it| !it.is_null()).cloned().collect();
    if !options.last().is_some_and(Json::is_object) {
        options.push(Map::new().into());
    }
    options.last_mut().map(change);
    wish(rule, options)
}

fn without_scripts(rule: &Rule) -> Option<Wish> {
    let mut ignored = rule.option("ignore").and_then(Json::as_array).cloned().unwrap_or_default();
    if ignored.contains(&SPELLED_OUT.into()) {
        return None;
    }
    ignored.push(SPELLED_OUT.into());
    Some(changed(rule, |options| options["ignore"] = ignored.into()))
}

/// A resolver that finds a.ts has the rule ask for `.ts`, unless that is `never`.
fn with_extension(rule: &Rule) -> Option<Wish> {
    if rule.options.iter().any(Json::is_null) && !rule.is_doubtful {
        let never = json!({ "js": "ignorePackages", "ts": "never", "tsx": "never" });
        return Some(wish(rule, ["ignorePackages".into(), never]));
    }
    let is_nested = ["pattern", "ignorePackages", "checkTypeImports"]
        .iter()
        .any(|it| rule.option(it).is_some());
    let mode_of = |extension| {
        let own = rule.option("pattern").map_or(rule.option(extension), |it| it.get(extension));
        own.or(rule.options.first()).and_then(Json::as_str).unwrap_or("never")
    };
    (mode_of("js") == "never" || mode_of("ts") != "never").then(|| {
        changed(rule, |options| {
            let modes = if is_nested { &mut options["pattern"] } else { options };
            if mode_of("js") == "never" {
                modes["js"] = "ignorePackages".into();
            }
            if mode_of("ts") != "never" {
                (modes["ts"], modes["tsx"]) = ("never".into(), "never".into());
            }
        })
    })
}

/// For an import that outgrows `max-len`, and has no place to break that a formatter would keep.
fn of_line_length(survey: &Survey<'_>, file: Linted<'_>) -> Option<Wish> {
    let (rule, module) = (file.enforced("max-len")?, survey.graph.module(file.id));
    let old = rule.option("ignorePattern").and_then(Json::as_str);
    let (source, has_formatter) = (module.source(), !survey.formatters.is_empty());
    let outgrows = module.sites().any(|(_, site, target)| {
        let Some((own, written)) = target.module().zip(site.specifier.fixed()) else {
            return false;
        };
        let end = site.argument.end;
        let line = source.slice(source.line_start(end), source.line_end(end));
        let can_break = line.contains('{') && (line.contains(',') || !has_formatter);
        let is_folder = !written.ends_with(survey.graph.module(own).path.stem());
        let grown = [line, if is_folder { "/index.js" } else { ".js" }].concat();
        site.import().is_some()
            && !(can_break || (written.ends_with(".js") && is_relative(written)))
            && exceeds_max_len(rule, &grown)
            && !exceeds_max_len(rule, line)
    });
    let is_allowed = rule.is_doubtful || old.is_some_and(|it| it.contains(ENDS_IN_SPECIFIER));
    let pattern = Vec::from_iter(old.into_iter().chain([ENDS_IN_SPECIFIER])).join("|");
    (outgrows && !is_allowed).then(|| changed(rule, |it| it["ignorePattern"] = pattern.into()))
}
