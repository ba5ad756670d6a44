//! Which TypeScript files run without a build, and in which format once they have converted.
//!
//! ```text
//! tsx src/main.ts                  as ES modules
//! mocha -r ts-node/register        compiled to CommonJS, as before
//! ```

use regraft_js::graph::{Module, ModuleId};
use regraft_js::project::script::words;
use regraft_js::project::{Format, PackageId};
use regraft_js::recognize::loaders::System;
use regraft_js::syntax::Language;
use regraft_js::tools::mocha;
use regraft_js::tools::typescript_runners::{Runner, Use, uses};
use rustc_hash::FxHashSet;

use super::Survey;
use crate::esm::conventions::is_test;

#[derive(Default)]
pub struct Runners {
    pub hooked: Vec<Hooked>,
    as_modules: FxHashSet<ModuleId>,
    /// What a loader runs for a test runner, which may `require` it or import it.
    pub in_either_format: Vec<ModuleId>,
}

/// A package that runs TypeScript through hooks on `require`.
pub struct Hooked {
    pub package: PackageId,
    pub uses: Vec<Use>,
    /// Its TypeScript that is CommonJS today, and all that this loads.
    pub files: Vec<ModuleId>,
    /// The hooks run its tests, and none runs from the built output. A loader may run some too.
    pub runs_tests: bool,
    /// A test loads a file through proxyquire or the like.
    pub stubs_imports: bool,
}

impl Hooked {
    pub fn has(&self, runner: Runner) -> bool {
        self.uses.iter().any(|it| it.runner == runner)
    }
}

impl Runners {
    pub(super) fn of(survey: &Survey<'_>) -> Self {
        let mut this = Self::default();
        for (package, uses) in uses(survey.graph) {
            let is_own = |id: &ModuleId| {
                let module = survey.graph.module(*id);
                module.format == Format::CommonJs
                    && module.language.is_typescript()
                    && module.language != Language::Declarations
            };
            let own: Vec<_> = survey.own_modules(package).filter(is_own).collect();
            let tests: Vec<_> = own.iter().copied().filter(|id| survey.is_test(*id)).collect();
            let (loaders, hooks): (Vec<_>, Vec<_>) =
                uses.into_iter().partition(|it| it.runner == Runner::Loader);
            for loader in &loaders {
                // Mocha adds the tests in its settings to those that it is given.
                let picks_tests = loader.named.iter().any(|id| survey.is_test(*id))
                    && !mocha::may_set(survey.graph, survey.graph.package(package), "spec");
                let tests = tests.iter().filter(|_| loader.runs_tests && !picks_tests);
                let files = survey.reach(tests.chain(&loader.named).copied());
                this.in_either_format.extend(files.iter().filter(|_| !loader.starts_programs));
                this.as_modules.extend(files);
            }
            if !hooks.is_empty() && !own.is_empty() {
                let runs_tests = runs_tests(survey, package, &hooks);
                this.hooked.push(Hooked {
                    package,
                    uses: hooks,
                    files: survey.reach(own),
                    runs_tests,
                    stubs_imports: tests.iter().any(|id| stubs_imports(survey.graph.module(*id))),
                });
            }
        }
        this
    }

    /// Whether a tool such as tsx runs the file itself as an ES module, once it has converted.
    pub fn runs_as_module(&self, id: ModuleId) -> bool {
        self.as_modules.contains(&id)
    }

    pub fn of_package(&self, id: PackageId) -> Option<&Hooked> {
        self.hooked.iter().find(|it| it.package == id)
    }
}

fn runs_tests(survey: &Survey<'_>, package: PackageId, hooks: &[Use]) -> bool {
    let runs_any = |it: &Use| it.runs_tests || it.named.iter().any(|id| survey.is_test(*id));
    hooks.iter().any(runs_any) && !runs_built_tests(survey, package)
}

fn stubs_imports(module: &Module) -> bool {
    let mut loaders = module.facts.sites.iter().filter_map(|site| site.loader);
    loaders.any(|it| it.system == System::Library)
}

/// As `mocha 'dist/test/**/*.js'` does, and ava with `@ava/typescript`.
pub fn runs_built_tests(survey: &Survey<'_>, package: PackageId) -> bool {
    let package = survey.graph.package(package);
    let mut named = package.manifest.strings("scripts").into_iter().flat_map(words);
    package.manifest.depends_on("@ava/typescript").is_some()
        || named.any(|word| {
            let is_built =
                || word.path(&package.folder).is_some_and(|it| survey.is_compiler_output(&it));
            is_test(word.text)
                && word.text.contains('/')
                && !word.text.starts_with('!')
                && is_built()
                && !["rm ", "rimraf ", "cp ", "del "]
                    .iter()
                    .any(|it| word.command_before().contains(it))
        })
}
