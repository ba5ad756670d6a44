//! The JavaScript that tsc reads, through a `tsconfig.json`, a `jsconfig.json` or flags in a script.
//!
//! ```jsonc
//! { "compilerOptions": { "checkJs": true, "noEmit": true }, "include": ["lib"] }
//! ```

use regraft_js::graph::ModuleId;
use regraft_js::project::{PackageId, Tsconfig, Version};
use regraft_js::syntax::Language;
use regraft_js::tools::typescript;
use rustc_hash::FxHashMap;

use super::Survey;

#[derive(Default)]
pub struct JsChecks {
    pub runs: Vec<Run>,
    /// The files whose types are checked, each with the oldest TypeScript that does so.
    checked: FxHashMap<ModuleId, Version>,
}

/// One way in which a package runs tsc on JavaScript.
pub struct Run {
    pub package: PackageId,
    pub version: Version,
    /// With the path of `package.json`, if the options are the flags of a script.
    pub config: Tsconfig,
    /// All that it parses.
    pub files: Vec<ModuleId>,
    /// Those among them in which it reports type errors.
    pub checked: Vec<ModuleId>,
    /// The package has TypeScript sources too, and those decide what becomes of the options.
    pub has_sources: bool,
}

impl JsChecks {
    pub(super) fn new(survey: &Survey<'_>) -> Self {
        let mut this = Self::default();
        for (id, _) in survey.packages() {
            let Some(version) = survey.toolchains[id].typescript.version else { continue };
            let configs = survey.toolchains[id].typescript.javascript_configs.iter().cloned();
            this.runs.extend(configs.map(|config| Run::new(survey, id, version, config)));
        }
        for run in this.runs.iter().filter(|run| !run.has_sources) {
            for &id in &run.checked {
                let oldest = this.checked.entry(id).or_insert(run.version);
                *oldest = run.version.min(*oldest);
            }
        }
        this
    }

    pub fn checker_of(&self, id: ModuleId) -> Option<Version> {
        self.checked.get(&id).copied()
    }
}

impl Run {
    fn new(survey: &Survey<'_>, package: PackageId, version: Version, config: Tsconfig) -> Self {
        let (graph, is_input) = (survey.graph, config.inputs());
        let inputs = graph.inside(&graph.package(package).folder).filter(|id| {
            let path = &graph.module(*id).path;
            // A wildcard skips what starts with a dot.
            is_input(path) && (!path.file_name().starts_with('.') || config.files.contains(path))
        });
        let mut files = survey.reach(inputs);
        let has_sources = files.iter().any(|id| {
            graph.module(*id).language.is_typescript()
                && !survey.typings.is_type_file(*id)
                && graph.module(*id).is_compiled()
        });
        files.retain(|id| graph.module(*id).language == Language::JavaScript);
        let is_checked = |id: &ModuleId| typescript::checks(&config, graph.module(*id).source());
        let checked = files.iter().copied().filter(is_checked).collect();
        Self { package, version, config, files, checked, has_sources }
    }

    pub fn is_scripted(&self) -> bool {
        self.config.path.file_name() == "package.json"
    }
}
