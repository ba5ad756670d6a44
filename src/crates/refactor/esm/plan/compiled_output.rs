//! How a TypeScript file is compiled and run once it is an ES module, as far as its code can tell.
//!
//! ```jsonc
//! "build": "tsc", "dev": "tsx src/main.ts"   // tsx compiles each file without a look at the others
//! ```

use regraft_js::graph::ModuleId;

use super::Plan;
use crate::esm::constraints::Constraint;
use crate::esm::construct::Construct;

impl Plan<'_> {
    /// Whether one of the tsconfigs that are read for the file has this option on.
    pub fn has_option(&self, id: ModuleId, name: &str) -> bool {
        let compilations = &self.graph.compilations;
        compilations.of(id).chain(compilations.nearest(id)).any(|config| config.is_on(name))
    }

    pub fn emits_metadata(&self, id: ModuleId) -> bool {
        self.has_option(id, "emitDecoratorMetadata")
    }

    /// Whether a type has to be marked as one, where nothing else in the file shows that.
    pub fn compiles_file_by_file(&self, id: ModuleId) -> bool {
        let mut packages = self.graph.packages_above(&self.graph.module(id).path);
        self.has_option(id, "isolatedModules")
            || (packages.any(|it| self.survey.has_transpiler[it]) && self.runs_as_module(id))
    }

    /// Whether some tool goes on compiling this TypeScript to CommonJS, though it converts. Under
    /// `allowJs`, ts-node does so with JavaScript too.
    pub fn is_still_compiled(&self, id: ModuleId) -> bool {
        let module = self.graph.module(id);
        let is_hooked = || self.survey.runners.of_package(module.package).is_some();
        !self.can_use(id, Construct::NodeInterop)
            && (module.language.is_typescript() || is_hooked())
    }

    /// Whether converting the file changes how its imports run. Vitest runs its tests as it did.
    pub fn runs_as_module(&self, id: ModuleId) -> bool {
        !(self.has(id, Constraint::OnlyCompiled)
            || self.has(id, Constraint::AnyFormat)
            || self.constraints.loader(id).is_some_and(|it| it.compiles) && self.survey.is_test(id)
            || self.survey.is_test(id) && self.has_vitest(id))
    }

    pub(super) fn has_vitest(&self, id: ModuleId) -> bool {
        let mut packages = self.graph.owners_of(&self.graph.module(id).path);
        packages.any(|it| it.manifest.depends_on("vitest").is_some())
    }
}
