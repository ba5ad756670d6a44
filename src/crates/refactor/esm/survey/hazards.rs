//! What keeps a file CommonJS in any plan: code with no equivalent, and games with the loader.

use std::cell::LazyCell;

use regraft_js::modules::facts::{ImportUse, LOAD, Obstacle, Runtime, Site, SiteKind, Step};
use regraft_js::modules::{Format, LOADERS, Module, ModuleId, Target, package_name};

use super::Survey;
use crate::esm::findings::Code;

/// Packages that change what later `require` calls do, and not what `import` does.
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
const COMPILERS: &[&str] = &["coffee-script", "coffeescript", "sucrase", "ts-node"];
/// Packages that tell a function which file has called it.
const CALLER_FINDERS: &[&str] =
    &["caller", "caller-path", "callsite", "callsites", "get-caller-file", "parent-module"];

fn describe(obstacle: Obstacle) -> (Code, &'static str) {
    match obstacle {
        Obstacle::With => (Code::SloppyMode, "A `with` statement is a syntax error in a module."),
        Obstacle::ArgumentsAlias => {
            (Code::SloppyMode, "`arguments` follows changes to the parameters only in sloppy mode.")
        }
        Obstacle::SilentWrite => {
            (Code::SloppyMode, "This write fails silently, and would throw in a module.")
        }
        Obstacle::SloppySyntax => (Code::SloppyMode, "This only works in sloppy mode."),
        Obstacle::DirectEval => {
            (Code::DirectEval, "A direct `eval` can reach `require` and declare variables.")
        }
        Obstacle::TopLevelReturn => (Code::Wrapper, "A module cannot `return` at its top level."),
        Obstacle::WrapperFunction => {
            (Code::Wrapper, "A module has no top-level `arguments` or `new.target`.")
        }
        Obstacle::Stringified => (
            Code::Wrapper,
            "This function is turned into text, and runs as CommonJS somewhere else.",
        ),
        Obstacle::ModuleObject | Obstacle::ModuleChanged => {
            (Code::Wrapper, "It uses the `module` object itself.")
        }
        Obstacle::ModuleParent => (Code::Wrapper, "It reads `module.parent`."),
        Obstacle::MainModule => {
            (Code::Wrapper, "It reads `require.main`, which an ES module entry does not set.")
        }
        Obstacle::CallerPath => (
            Code::CallerPath,
            "This call finds the file's folder from the stack, which has a URL for an ES module.",
        ),
        Obstacle::Rebound => (Code::Wrapper, "It gives one of CommonJS's own names another value."),
    }
}

impl Survey<'_> {
    pub(super) fn find_hazards(&mut self) {
        let graph = self.graph;
        for (id, module) in graph.modules.iter_enumerated() {
            if module.format == Format::CommonJs {
                self.find_own_hazards(id, module);
            }
            self.follow_loader_games(id, module);
            self.find_silent_writes(id, module);
            self.follow_stack_reader(id, module);
            for (_, site, target) in module.sites() {
                let is_shared = matches!(target, Target::Builtin(_) | Target::Foreign(_));
                if is_shared
                    && (site.usage.written || site.usage.escapes)
                    && !self.is_patched(target)
                {
                    self.patched.push(target.clone());
                }
            }
        }
    }

    fn find_own_hazards(&mut self, id: ModuleId, module: &Module) {
        let graph = self.graph;
        let facts = &module.facts;
        if let Some((range, obstacle)) = facts.obstacles.first() {
            let (code, reason) = describe(*obstacle);
            self.role_mut(id).stay(code, range.start, reason);
        }
        let has = |wanted| facts.obstacles.iter().any(|(_, obstacle)| *obstacle == wanted);
        if has(Obstacle::MainModule) && !self.role(id).frozen {
            self.keep_entries_above(id, module.path.as_str());
        }
        if has(Obstacle::ModuleParent) || has(Obstacle::ModuleChanged) {
            self.role_mut(id).require_only = true;
        }
        let mut replacements =
            facts.exports.references.iter().filter(|reference| reference.replaces());
        if let Some(late) = replacements.find(|reference| reference.routine != LOAD) {
            let reason =
                "`module.exports` is replaced inside a function, which importers would now see.";
            self.role_mut(id).stay(Code::LateExports, late.range.start, reason);
            self.role_mut(id).require_only |= facts.routine(late.routine).first_run.is_none()
                || facts.exports.references.len() > 1;
        }
        if let Some(defect) = &graph.package(module.scope).defect {
            let role = self.role_mut(id);
            (role.frozen, role.pinned) = (true, true);
            role.stay(
                Code::Fixture,
                0,
                format!("The package.json above it is not usable: {defect}."),
            );
        }
    }

    /// The stack has a `file:` URL for an ES module, where it had a path.
    fn follow_stack_reader(&mut self, id: ModuleId, module: &Module) {
        let finds_its_caller = |(_, site, target): (_, &Site, &Target)| {
            site.specifier.fixed().is_some_and(|name| LOADERS.contains(&name))
                && matches!(target, Target::Foreign(file) if file.requires.iter().any(|it| CALLER_FINDERS.contains(&&**it)))
        };
        let is_relative_load =
            |site: &&Site| site.kind == SiteKind::Loader && !site.is_built(&module.text.content);
        if let Some(site) = module.facts.sites.iter().find(is_relative_load)
            && module.sites().any(finds_its_caller)
        {
            let (code, reason) = describe(Obstacle::CallerPath);
            self.role_mut(id).stay(code, site.range.start, reason);
        }
        let asks_a_package = module
            .facts
            .sites
            .iter()
            .filter_map(|site| site.specifier.fixed())
            .any(|name| CALLER_FINDERS.contains(&name));
        let knows_urls =
            || ["file:", "fileURLToPath"].iter().any(|sign| module.text.content.contains(sign));
        if (module.facts.traits.reads_stack_paths || asks_a_package) && !knows_urls() {
            for (caller, site) in &module.referrers {
                let reason = format!(
                    "{} reads its callers' paths from the stack, which has a URL for an ES module.",
                    module.path
                );
                let offset = self.graph.module(*caller).site(*site).0.range.start;
                self.role_mut(*caller).stay(Code::CallerPath, offset, reason);
            }
        }
    }

    pub(super) fn keep_entries_above(&mut self, reader: ModuleId, name: &str) {
        let graph = self.graph;
        let (mut stack, mut seen) = (vec![reader], rustc_hash::FxHashSet::from_iter([reader]));
        while let Some(id) = stack.pop() {
            let referrers = &graph.module(id).referrers;
            stack.extend(referrers.iter().map(|(from, _)| *from).filter(|from| seen.insert(*from)));
            if referrers.is_empty() && !self.role(id).public {
                let reason = format!(
                    "{name} reads `require.main`, which is only set under a CommonJS entry."
                );
                self.role_mut(id).stay(Code::Wrapper, 0, reason);
            }
        }
    }

    fn follow_loader_games(&mut self, id: ModuleId, module: &Module) {
        let graph = self.graph;
        let targets_of = |wanted: fn(&SiteKind) -> bool| -> Vec<ModuleId> {
            module
                .sites()
                .filter(|(_, site, _)| wanted(&site.kind))
                .filter_map(|(.., target)| target.module())
                .collect()
        };
        let blind = |survey: &Self| -> Vec<ModuleId> {
            survey.blind_loads.iter().filter(|(from, _)| *from == id).map(|(_, to)| *to).collect()
        };
        let everything_below =
            |survey: &Self| survey.reach(targets_of(|_| true).into_iter().chain(blind(survey)));
        let uses = |kind: Runtime| module.facts.runtime.iter().any(|used| used.kind == kind);

        let is_sweeping = uses(Runtime::RequireCache { sweeping: true });
        if is_sweeping || uses(Runtime::RequireCache { sweeping: false }) {
            let mut named =
                targets_of(|kind| matches!(kind, SiteKind::Resolve | SiteKind::CreatedResolve));
            let names_itself = module
                .facts
                .runtime
                .iter()
                .any(|used| matches!(used.kind, Runtime::Filename { .. }));
            named.extend(names_itself.then_some(id));
            let is_exact = !is_sweeping
                && module.sites().any(|(_, site, target)| {
                    !site.kind.loads() && !matches!(target, Target::Computed)
                });
            // A library that drops one computed key reloads its user's files, or those that it asks for again.
            let is_library =
                graph.package(module.package).manifest.is_published() && !self.role(id).is_test;
            let asked_again = module
                .sites()
                .filter(|(_, site, _)| site.routine != LOAD)
                .filter_map(|(.., it)| it.module());
            named.extend(match is_sweeping || !is_library {
                _ if is_exact => blind(self),
                true => everything_below(self),
                false => self.reach(asked_again.chain(blind(self))),
            });
            self.keep_for_require(
                named,
                Code::RequireCache,
                &format!(
                    "{} uses `require.cache`, which cannot reload or replace an ES module.",
                    module.path
                ),
            );
            // What it hands a path to reload is anybody's guess, but its importers' mentions are the best one.
            if !is_exact {
                let importers: Vec<_> = module.referrers.iter().map(|(from, _)| *from).collect();
                let mut passed: Vec<_> = self
                    .blind_loads
                    .iter()
                    .filter(|(from, _)| importers.contains(from))
                    .map(|(_, to)| *to)
                    .collect();
                let resolved = importers
                    .iter()
                    .flat_map(|from| graph.module(*from).sites())
                    .filter(|(_, site, _)| is_sweeping || site.kind == SiteKind::Resolve);
                passed.extend(
                    resolved
                        .filter_map(|(.., target)| target.module())
                        .filter(|target| *target != id),
                );
                let passed = if is_sweeping { self.reach(passed) } else { passed };
                self.keep_for_require(
                    passed,
                    Code::RequireCache,
                    &format!("{} may reload it through `require.cache`.", module.path),
                );
            }
        }

        let loaded = targets_of(|kind| *kind == SiteKind::Loader);
        for target in &loaded {
            // Stubs are matched by the specifiers in the file, so those must stay as they are.
            graph
                .module(*target)
                .targets
                .iter()
                .filter_map(Target::module)
                .for_each(|stubbed| self.role_mut(stubbed).pinned = true);
        }
        let reason =
            LazyCell::new(|| format!("{} loads it through CommonJS's internals.", module.path));
        // These leave the cache changed, so that a plain `require` afterwards gets something new.
        let loads = |names: &[&str]| {
            module
                .facts
                .sites
                .iter()
                .any(|site| site.specifier.fixed().is_some_and(|name| names.contains(&name)))
        };
        if loads(&["clear-module", "decache", "import-fresh", "require-uncached"]) {
            let reloaded = if loads(&["clear-module", "decache"]) {
                self.reach(loaded.clone())
            } else {
                loaded.clone()
            };
            self.keep_for_require(
                reloaded,
                Code::RequireCache,
                &format!("{} reloads it, which cannot be done to an ES module.", module.path),
            );
        }
        let stubs_globally = !loaded.is_empty()
            && ["@global", "@runtimeGlobal"].iter().any(|it| module.text.content.contains(it));
        for target in if stubs_globally { self.reach(loaded) } else { loaded } {
            self.role_mut(target).stay(Code::RequireHook, 0, reason.as_str());
        }

        if uses(Runtime::Hook { catches_scripts: true }) || installs_hook(module) {
            // The hook outlives this file, and so covers whatever its importers load next.
            let importers = module.referrers.iter().flat_map(|(from, _)| {
                graph.module(*from).targets.iter().filter_map(Target::module)
            });
            let mut covered = self.reach(importers.chain(everything_below(self)));
            covered.extend(module.referrers.iter().map(|(from, _)| *from).chain([id]));
            self.keep_for_require(
                covered,
                Code::RequireHook,
                &format!("{} hooks into `require`, which `import` would bypass.", module.path),
            );
        }
    }

    fn keep_for_require(&mut self, modules: Vec<ModuleId>, code: Code, reason: &str) {
        for module in modules
            .into_iter()
            .filter(|module| self.graph.module(*module).format == Format::CommonJs)
        {
            self.roles[module].require_only = true;
            self.roles[module].stay(code, 0, reason);
        }
    }
}

fn installs_hook(module: &Module) -> bool {
    let patches_module = |id| {
        let mut steps = module.facts.routines.iter().flat_map(|routine| &routine.steps);
        steps.any(|(_, step)| {
            matches!(step, Step::Use { site, how, member } if *site == id
                && (matches!(how, ImportUse::Write | ImportUse::Lend | ImportUse::Pass { is_keyed: true }) || member.as_ref().is_some_and(|name| name == "_initPaths")))
        })
    };
    !module.language.is_typescript()
        && module.sites().any(|(id, site, target)| match target {
            Target::Builtin(name) => name == "module" && patches_module(id),
            _ => {
                site.kind.loads()
                    && site.specifier.fixed().is_some_and(|specifier| {
                        let registers = || {
                            specifier.contains("register")
                                || site.usage.names.iter().any(|name| name == "register")
                        };
                        let package = package_name(specifier);
                        HOOKS.contains(&package) || (COMPILERS.contains(&package) && registers())
                    })
            }
        })
}
