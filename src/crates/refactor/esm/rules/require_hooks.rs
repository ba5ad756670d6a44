//! A hook changes what later `require` calls do, and not what `import` does. All that it may apply
//! to stays CommonJS.
//!
//! ```js
//! require('@babel/register');
//! const app = require('./app');   // app.js stays, with all that it loads
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::facts::{Form, ImportUse, Runtime, Site, SiteId, Step};
use regraft_js::graph::{Habits, Module, Target};
use regraft_js::project::package_name;
use regraft_js::tools::module_alias;
use regraft_js::tools::typescript_runners::is_typescript_hook;

use super::Rule;
use super::require_cache::keep_for_require;
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::survey::{Survey, importers, imports, names_any};

pub const REQUIRE_HOOK: Code = Code {
    name: "require-hook",
    level: Level::Left,
    meaning: "proxyquire, rewire, `@babel/register` or a patch to `Module` has to see it load",
    next_step: "Move to a loader or a mocking tool that works with ES modules.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[REQUIRE_HOOK]);

const HOOKS: &[&str] = &[
    "@babel/register",
    "@swc/register",
    "app-module-path",
    "babel-register",
    "esbuild-register",
    "ignore-styles",
    "mock-require",
    "mockery",
    "module-alias",
    "pirates",
    "require-in-the-middle",
    "rewiremock",
    "testdouble",
];

/// These only do so when they are asked to register.
const COMPILERS: &[&str] = &["coffee-script", "coffeescript", "sucrase"];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.modules().filter(|(_, module)| installs_hook(survey, module)) {
        // The hook outlives this file, and so covers whatever its importers load next.
        let later = importers(module).flat_map(|from| imports(survey.graph.module(from)));
        let mut covered =
            survey.reach(later.chain(imports(module)).chain(out.unseen_loads(id).iter().copied()));
        covered.extend(importers(module).chain([id]));
        let reason = format!("{} hooks into `require`, which `import` would bypass.", module.path);
        keep_for_require(survey, covered, Remark::new(&REQUIRE_HOOK, 0, reason), out);
    }
}

fn installs_hook(survey: &Survey<'_>, module: &Module) -> bool {
    let is_hook = |(id, site, target): (SiteId, &Site, &Target)| match target {
        Target::Builtin(name) => name == "module" && patches(module, id),
        _ if only_adds_aliases(survey, module, site) => false,
        _ if site.specifier.fixed().is_some_and(is_typescript_hook) => false,
        Target::Foreign(file) if file.tree().habits.contains(Habits::HOOKS_REQUIRE) => {
            site.kind.loads() && (loads_hook(site) || starts(module, id))
        }
        _ => site.kind.loads() && loads_hook(site),
    };
    module.facts.runtime.iter().any(|used| used.kind == Runtime::Hook { catches_scripts: true })
        || if module.language.is_typescript() {
            mocks_by_specifier(module)
        } else {
            module.sites().any(is_hook)
        }
}

/// These would miss `./db.js` for `./db`, even where TypeScript goes on running as CommonJS.
fn mocks_by_specifier(module: &Module) -> bool {
    names_any(module, &["mockery", "rewiremock", "rewiremock/node"])
        || (names_any(module, &["testdouble"])
            && [".replace('", ".replace(\""].iter().any(|it| module.text.content.contains(it)))
}

/// The graph follows these aliases, and the hook goes on serving each `require` that stays.
pub fn only_adds_aliases(survey: &Survey<'_>, module: &Module, site: &Site) -> bool {
    site.specifier.fixed().is_some_and(|it| it.trim_end_matches(".js") == module_alias::REGISTER)
        && module_alias::has_only_aliases(&survey.graph.package(module.package).manifest)
}

fn loads_hook(site: &Site) -> bool {
    let Some(specifier) = site.specifier.fixed() else { return false };
    let registers =
        || specifier.contains("register") || site.usage.names.iter().any(|name| name == "register");
    let package = package_name(specifier);
    HOOKS.contains(&package) || (COMPILERS.contains(&package) && registers())
}

/// `require('agent');` or `agent.start()`.
/// Many packages have a hook somewhere that is never installed.
fn starts(module: &Module, id: SiteId) -> bool {
    let site = &module.facts.sites[id];
    let is_start = |name: &str| {
        ["start", "init", "setup", "register", "install", "instrument", "hook"]
            .iter()
            .any(|verb| name.starts_with(verb))
    };
    let mut steps = module.facts.routines.iter().flat_map(|routine| &routine.steps);
    matches!(site.form, Form::Statement(_))
        || steps.any(|(_, step)| match step {
            Step::Use { site, how, .. } if *site == id => match how {
                ImportUse::Call { method: Some(method), .. }
                | ImportUse::CallOnResult { method, .. } => is_start(method),
                ImportUse::Call { discarded, takes_callback, .. } => *discarded && !takes_callback,
                _ => false,
            },
            _ => false,
        })
}

/// `Module._load = ...`, `stub(Module, '_load')` or `Module._initPaths()`.
fn patches(module: &Module, id: SiteId) -> bool {
    let mut steps = module.facts.routines.iter().flat_map(|routine| &routine.steps);
    steps.any(|(_, step)| match step {
        Step::Use { site, how, member } if *site == id => {
            matches!(how, ImportUse::Write | ImportUse::Lend | ImportUse::Pass { is_keyed: true })
                || member.as_deref() == Some("_initPaths")
        }
        _ => false,
    })
}
