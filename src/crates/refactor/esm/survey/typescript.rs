//! What becomes of each TypeScript file in a build, and which source is behind a built path.
//!
//! ```jsonc
//! "main": "dist/index.js"   // src/index.ts, whether or not dist is there
//! ```

use regraft_base::edit::RelPath;
use regraft_js::facts::Site;
use regraft_js::graph::{Module, ModuleId};
use regraft_js::tools::builds::{Output, OutputFormat};
use regraft_js::tools::typescript::{Compilation, REQUIRE_ESM};

use super::Survey;
use crate::esm::conventions::is_for_development;

impl Survey<'_> {
    /// TypeScript that is compiled to CommonJS, and is more than types.
    pub fn is_typescript_source(&self, id: ModuleId) -> bool {
        let module = self.graph.module(id);
        module.is_compiled() && module.language.is_typescript() && !self.typings.is_type_file(id)
    }

    /// It is for a bundler, or a build that reads its files would not take `nodenext`.
    pub fn keeps_options(&self, compilation: &Compilation) -> bool {
        let is_json = |site: &Site| {
            site.import().is_some()
                && site.specifier.fixed().is_some_and(|it| it.ends_with(".json"))
        };
        let objects = |&id: &ModuleId| {
            let needs_attribute = || {
                !self.compilations.is_emitted(id)
                    && self.graph.module(id).facts.sites.iter().any(is_json)
            };
            let mut readers = self.builds.reading(id).map(|build| build.reader);
            readers.any(|it| it.minds_tsconfig || (!it.json_attributes && needs_attribute()))
        };
        !compilation.is_commonjs() || compilation.files.iter().any(objects)
    }

    /// Whether it is a script that tsc writes, or is in or around a folder that only tsc writes to.
    pub fn is_compiler_output(&self, path: &RelPath) -> bool {
        let owner = self.graph.owner_of(path);
        let emitting = self.compilations.of_package(owner).filter(|it| it.emits);
        let folders = emitting.filter_map(|it| it.config.out_dir.as_ref());
        let mut folders = folders.filter(|it| !self.graph.package(owner).folder.is_within(it));
        self.compilations.is_output(path)
            || folders.any(|it| path.is_within(it) || it.is_within(path))
    }

    /// The file that a build generates for TypeScript to import, such as `src/version.ts`.
    pub fn ignored_typescript(&self, from: &Module, specifier: &str) -> Option<RelPath> {
        let workspace = self.graph.workspace();
        let stem = from
            .path
            .sibling(specifier.trim_end_matches(".js"))
            .filter(|_| from.language.is_typescript())?;
        let paths = [RelPath::new(&format!("{stem}.ts"))?, stem.child("index.ts")];
        let is_there = |path: &&RelPath| workspace.root().join(path.as_str()).exists();
        // In a folder that is yet to be generated, nothing tells what the files will import.
        let is_alone = |path: &&RelPath| !workspace.would_ignore(&path.parent().child("_.ts"));
        let path = paths.iter().find(is_there).or(paths.first().filter(is_alone))?;
        workspace.would_ignore(path).then(|| path.clone())
    }

    /// TypeScript that no build takes, such as a benchmark, and that tsc either does not check or
    /// lets import ES modules as CommonJS.
    pub fn can_stay_apart(&self, id: ModuleId) -> bool {
        let module = self.graph.module(id);
        let allows_it = |it: &Compilation| match it.effective("module").as_deref() {
            _ if it.emits => false,
            Some("node16" | "node18") => false,
            Some("nodenext") => it.version >= REQUIRE_ESM,
            _ => it.version >= REQUIRE_ESM || self.keeps_options(it),
        };
        module.language.is_typescript()
            && !self.builds.reads(id)
            && self.compilations.having(id).all(allows_it)
            && self.compilations.of_package(module.package).any(|it| !it.files.is_empty())
            && (self.compilations.having(id).next().is_none()
                || is_for_development(self.path_in_package(id)))
    }

    /// Whether its package's users go on getting CommonJS, which a build makes of this TypeScript.
    pub fn is_shipped_as_commonjs(&self, id: ModuleId) -> bool {
        let is_kept =
            |output: &Output| matches!(output.format, OutputFormat::CommonJs | OutputFormat::Dual);
        let mut emitting = self.compilations.having(id).filter(|it| it.emits_commonjs());
        self.graph.module(id).language.is_typescript()
            && self.builds.reading(id).flat_map(|build| &build.outputs).any(is_kept)
            && emitting.all(|it| self.keeps_options(it))
    }

    /// The TypeScript file that `path` is built from.
    pub fn source_of(&self, path: &RelPath) -> Option<ModuleId> {
        self.compilations.output_at(self.graph, path).map(|output| output.source)
    }
}
