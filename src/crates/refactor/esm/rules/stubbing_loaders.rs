//! A file that a library loads through CommonJS's internals stays CommonJS.
//!
//! ```js
//! const api = proxyquire('./api', { './db': fake });   // api.js stays, and db.js keeps its name
//! const config = importFresh('./config');              // config.js stays
//! ```

use regraft_js::facts::SiteKind;
use regraft_js::graph::{Module, ModuleId};
use regraft_js::project::is_relative;
use regraft_js::recognize::loaders::{Action, Loader, Reload, System};

use super::Rule;
use super::require_cache::{REQUIRE_CACHE, keep_for_require};
use super::require_hooks::REQUIRE_HOOK;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::findings::Remark;
use crate::esm::survey::{Survey, imports};

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (by, module) in survey.modules().filter(|(id, _)| !survey.reloads.contains_key(id)) {
        let mut loaded = loaded_through_internals(survey, module);
        loaded.retain(|id| !(out.compiles_both(by, *id) && keeps_its_interface(survey, *id)));
        if loaded.is_empty() {
            continue;
        }
        let held =
            if stubs_at_any_depth(module) { survey.reach(loaded.clone()) } else { loaded.clone() };
        for stubbed in held.iter().flat_map(|id| imports(survey.graph.module(*id))) {
            out.add(
                stubbed,
                Constraint::KeepPath,
                Reason::by(&module.path, "may stub it by its specifier"),
            );
        }
        constrain_reloads(survey, module, &loaded, out);
        let remark = Remark::new(
            &REQUIRE_HOOK,
            0,
            format!("{} loads it through CommonJS's internals.", module.path),
        );
        for id in held {
            out.stay_commonjs(id, remark.clone());
        }
    }
}

/// `vi.mock` is no hook on `require`. It only holds back a file whose compiled exports would change.
fn loaded_through_internals(survey: &Survey<'_>, module: &Module) -> Vec<ModuleId> {
    let sites = module.sites().filter(|(_, site, _)| site.kind == SiteKind::Loader);
    let loaded = sites.filter_map(|(_, site, target)| {
        let is_vitest = site.loader.is_some_and(|loader| loader.system == System::Vitest);
        target.module().filter(|id| !is_vitest || assigns_compiled_exports(survey, *id))
    });
    loaded.collect()
}

fn assigns_compiled_exports(survey: &Survey<'_>, id: ModuleId) -> bool {
    let module = survey.graph.module(id);
    let exports = &module.facts.exports;
    module.is_compiled() && (exports.assignment.is_some() || !exports.references.is_empty())
}

/// Compiled to CommonJS again, it gives the same value, and the keys of its stubs still fit.
fn keeps_its_interface(survey: &Survey<'_>, id: ModuleId) -> bool {
    let mut sites = survey.graph.module(id).sites();
    !assigns_compiled_exports(survey, id)
        && sites.all(|(_, site, target)| {
            target.module().is_none() || site.specifier.fixed().is_some_and(is_relative)
        })
}

/// tap and require-inject always do, and proxyquire for a stub with one of its marks.
fn stubs_at_any_depth(module: &Module) -> bool {
    let mut loaders = module.facts.sites.iter().filter_map(|site| site.loader);
    loaders.any(|loader| loader.action == Action::Stubbing { keys_are_the_callers: true })
        || ["@global", "@runtimeGlobal"].iter().any(|it| module.text.content.contains(it))
}

/// These leave the cache changed, so that a plain `require` afterwards gets something new.
fn constrain_reloads(
    survey: &Survey<'_>,
    module: &Module,
    loaded: &[ModuleId],
    out: &mut Constraints,
) {
    let packages =
        || module.facts.sites.iter().filter_map(|site| Loader::of_package(site.specifier.fixed()?));
    let reloads = |depth| packages().any(|loader| loader.reloads == Some(depth));
    let reloaded = if reloads(Reload::Tree) {
        survey.reach(loaded.iter().copied())
    } else if reloads(Reload::File) {
        loaded.to_vec()
    } else {
        return;
    };
    let reason = format!("{} reloads it, which cannot be done to an ES module.", module.path);
    keep_for_require(survey, reloaded, Remark::new(&REQUIRE_CACHE, 0, reason), out);
}
