//! What the other files of the project mean for an import.
//!
//! ```ts
//! sinon.stub(os, 'hostname');                      // `import { hostname }` would miss it
//! import MockAdapter from 'axios-mock-adapter';    // It knows only the axios of `require`.
//! ```

use regraft_js::graph::{Interface, Mocks, ModuleId, Stubs, Target};
use regraft_js::project::{Format, Rules, TypeRules};
use rustc_hash::FxHashSet;

use crate::esm::constraints::Constraint;
use crate::esm::plan::Plan;
use crate::esm::rules::dependencies::builtins_patched_by;

#[derive(Default)]
pub struct Setting {
    /// Where Node may load the code, so that a named import would miss them.
    pub native_stubs: Stubs,
    pub compiled_stubs: Stubs,
    pub mocks: Mocks,
    pub checked_as_modules: FxHashSet<ModuleId>,
    /// The packages that have a plugin which Node loads as CommonJS.
    pub required_by_plugins: FxHashSet<String>,
    /// Those that have a plugin whose declarations are CommonJS.
    pub typed_by_plugins: FxHashSet<String>,
}

impl Setting {
    pub(super) fn find(plan: &Plan<'_>) -> Self {
        let compilations = plan.graph.compilations.all.iter();
        let switched = compilations.filter(|it| !plan.survey.keeps_options(it));
        let checked_as_modules = switched.flat_map(|it| it.files.iter().copied()).collect();
        let mut setting = Self { checked_as_modules, ..Self::default() };
        for (id, module) in plan.survey.modules() {
            let is_native = !plan.has(id, Constraint::OnlyCompiled);
            setting.mocks.add_those_of(module);
            setting.add_stubs(plan, id, is_native);
            for (_, site, target) in module.sites() {
                if let (Target::Foreign(file), Some(specifier)) = (target, site.specifier.fixed())
                    && !file.peers.is_empty()
                {
                    let runs = is_native && site.is_needed_at_runtime();
                    setting.add_plugin(plan, id, specifier, file, runs);
                }
            }
        }
        setting
    }

    fn add_stubs(&mut self, plan: &Plan<'_>, id: ModuleId, is_native: bool) {
        let module = plan.graph.module(id);
        let stubs = if is_native { &mut self.native_stubs } else { &mut self.compiled_stubs };
        stubs.add_those_of(module, plan.survey.is_test(id));
        let specifiers = module.facts.sites.iter().filter_map(|it| it.specifier.fixed());
        let is_real = |it: &&str| module.facts.traits.fakes_timers || !it.starts_with("timers");
        let patched = specifiers.flat_map(builtins_patched_by).filter(is_real);
        patched.for_each(|builtin| stubs.add_all_of(builtin));
    }

    fn add_plugin(
        &mut self,
        plan: &Plan<'_>,
        id: ModuleId,
        specifier: &str,
        plugin: &Interface,
        runs: bool,
    ) {
        let (graph, path) = (plan.graph, &plan.graph.module(id).path);
        let is_new = |known: &FxHashSet<String>| !plugin.peers.iter().all(|it| known.contains(it));
        let loads_commonjs =
            || match graph.target(graph.resolver.resolve(path, specifier, Rules::Import)) {
                Target::Foreign(entry) if entry.format == Some(Format::Module) => {
                    entry.names(&graph.resolver).imports.contains(&plugin.path)
                        && entry.path != plugin.path
                }
                _ => true,
            };
        if runs && is_new(&self.required_by_plugins) && loads_commonjs() {
            self.required_by_plugins.extend(plugin.peers.iter().cloned());
        }
        let types = || {
            graph.declarations(&graph.view().absolute(path.as_str()), specifier, TypeRules::Import)
        };
        if self.checked_as_modules.contains(&id)
            && is_new(&self.typed_by_plugins)
            && types().is_some_and(|it| it.format == Format::CommonJs)
        {
            self.typed_by_plugins.extend(plugin.peers.iter().cloned());
        }
    }
}
