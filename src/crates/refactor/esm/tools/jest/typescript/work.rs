//! The files that one run of Jest loads, by the way in which they reach it.
//!
//! ```ts
//! import { a } from '../src/a';    // compiled by Jest
//! import { b } from '@own/core';   // built by tsc, and so JavaScript to Jest
//! ```

use regraft_base::edit::RelPath;
use regraft_js::graph::{Module, ModuleId, Target};
use regraft_js::tools::jest::{Compiler, Jest, Run, Transform};

use super::super::sandbox::{each_jest, is_compiled, is_found};
use super::{hooks, is_typescript};
use crate::esm::constraints::Constraints;
use crate::esm::plan::Plan;
use crate::esm::rules::outside_loaders::loads_folders;
use crate::esm::survey::Survey;

pub struct Work<'a> {
    pub survey: &'a Survey<'a>,
    pub jest: &'a Jest,
    pub run: &'a Run,
    pub typescript: Vec<ModuleId>,
    pub javascript: Vec<ModuleId>,
    /// The sources of the output that it loads.
    pub built: Vec<ModuleId>,
    /// A file that it loads outside the sandbox imports TypeScript.
    pub hooks_import: bool,
    /// tsc writes JavaScript beside the sources.
    pub has_twins: bool,
}

impl<'a> Work<'a> {
    pub fn of(survey: &'a Survey<'a>, jest: &'a Jest, run: &'a Run, marks: &Constraints) -> Self {
        let graph = survey.graph;
        let hooks = hooks(survey, jest.named.iter().filter(|it| jest.is_named_for(it, run)));
        let inside = graph.inside(&graph.package(graph.owner_of(&run.path)).folder);
        let starts = inside.filter(|id| is_compiled(marks, *id)).chain(hooks.iter().copied());
        let mut files = compiled_with(survey, run, starts);
        if files.iter().any(|id| is_typescript(graph.module(*id))) {
            let unseen = unseen_sources(survey, run, &files);
            files = compiled_with(survey, run, files.into_iter().chain(unseen));
        }
        let having = |test: fn(&Module) -> bool| {
            files.iter().copied().filter(|id| test(graph.module(*id))).collect()
        };
        let imports_typescript = |id: &ModuleId| {
            let mut needed = graph.module(*id).sites().filter(|it| it.1.is_needed_at_runtime());
            needed.any(|(.., it)| it.module().is_some_and(|it| is_typescript(graph.module(it))))
        };
        let mut work = Self {
            survey,
            jest,
            run,
            typescript: having(is_typescript),
            javascript: having(|it| !it.language.is_typescript()),
            built: Vec::new(),
            hooks_import: hooks.iter().any(imports_typescript),
            has_twins: false,
        };
        work.find_output(&files, marks);
        work
    }

    /// Output is loaded by its path, found as a test, or taken for the source beside it.
    fn find_output(&mut self, files: &[ModuleId], marks: &Constraints) {
        let Self { survey, run, .. } = *self;
        let (graph, compilations) = (survey.graph, &survey.graph.compilations);
        let loaded = files.iter().flat_map(|&id| {
            let sites = graph.module(id).facts.sites.iter().filter(|it| it.is_needed_at_runtime());
            let unmapped = sites
                .filter(|it| !it.specifier.fixed().is_some_and(|it| is_mapped_to_source(run, it)));
            unmapped.filter_map(move |site| compilations.loaded_by(id, site))
        });
        let mut built: Vec<_> =
            loaded.filter(|it| it.path.extension() == "js").map(|it| it.source).collect();
        let own = compilations.of_package(graph.owner_of(&run.path));
        for (path, id) in own.flat_map(|it| it.outputs(graph)) {
            let is_twin = path.parent() == graph.module(id).path.parent();
            self.has_twins |= is_twin;
            let is_run = is_found(survey, id) && run.may_find(&path);
            let is_preferred = is_twin && !run.prefers_typescript();
            built.extend(((is_run || is_preferred) && is_compiled(marks, id)).then_some(id));
        }
        self.built = survey.reach(built);
    }

    /// One for each run that has TypeScript, with only the files that convert.
    pub fn all_converted(plan: &'a Plan<'a>) -> Vec<Self> {
        let runs =
            each_jest(plan.survey).flat_map(|jest| jest.runs.iter().map(move |it| (jest, it)));
        let converted = |(jest, run)| {
            let mut work = Self::of(plan.survey, jest, run, plan.constraints);
            let has_typescript = !work.typescript.is_empty() || !work.built.is_empty();
            work.javascript.retain(|id| has_module_code(plan.graph.module(*id)));
            for files in [&mut work.typescript, &mut work.javascript, &mut work.built] {
                files.retain(|id| plan.converts(*id));
            }
            work.hooks_import &= !work.typescript.is_empty();
            has_typescript.then_some(work)
        };
        runs.filter_map(converted).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = ModuleId> {
        self.typescript.iter().chain(&self.javascript).chain(&self.built).copied()
    }

    /// Those that compile TypeScript, which Babel does not unless it is told to.
    pub fn transforms(&self) -> impl Iterator<Item = &'a Transform> + use<'a> {
        let babel_does = self.jest.babel.reads_typescript;
        self.run.typescript.iter().filter(move |it| it.compiler != Compiler::Babel || babel_does)
    }

    pub fn depends_on(&self, name: &str) -> bool {
        self.survey.graph.package(self.jest.owner).manifest.depends_on(name).is_some()
    }

    /// Where Jest is started.
    pub fn folder(&self) -> &'a RelPath {
        &self.survey.graph.package(self.jest.owner).folder
    }
}

/// `starts` and what they load, short of the output of a build.
fn compiled_with(
    survey: &Survey<'_>,
    run: &Run,
    starts: impl Iterator<Item = ModuleId>,
) -> Vec<ModuleId> {
    let graph = survey.graph;
    survey.reach_by(starts, |module, site, _| {
        let output =
            graph.id_of(&module.path).and_then(|id| graph.compilations.loaded_by(id, site));
        output.is_none()
            || !run.mapper.is_known()
            || site.specifier.fixed().is_some_and(|it| run.maps(it))
    })
}

/// `'^@own/(.*)$': '<rootDir>/packages/$1/src'`
fn is_mapped_to_source(run: &Run, specifier: &str) -> bool {
    let names_source = |path: &str| path.contains("/src") || path.ends_with(".ts");
    run.mapping(specifier).is_some_and(|paths| paths.strings().iter().any(|it| names_source(it.0)))
}

/// The TypeScript that a run may compile though no import leads to it: for a computed path, or to count it as uncovered.
fn unseen_sources(survey: &Survey<'_>, run: &Run, files: &[ModuleId]) -> Vec<ModuleId> {
    let graph = survey.graph;
    let loads_any =
        files.iter().flat_map(|id| graph.module(*id).sites()).any(|(_, site, target)| {
            loads_folders(target) || (site.kind.loads() && matches!(target, Target::Computed))
        });
    let is_measured = run.measures();
    let inside = graph.inside(&graph.package(graph.owner_of(&run.path)).folder);
    let may_compile = |id: &ModuleId| {
        let module = graph.module(*id);
        is_typescript(module)
            && (is_measured(&module.path) || (loads_any && graph.compilations.is_emitted(*id)))
    };
    inside.filter(may_compile).collect()
}

/// Without it, a file reads the same in both formats.
pub fn has_module_code(module: &Module) -> bool {
    let facts = &module.facts;
    facts.has_module_syntax
        || facts.sites.iter().any(|site| site.kind.loads())
        || !facts.exports.references.is_empty()
        || !facts.runtime.is_empty()
}
