//! Gives a format to the files that Node never loads, once all the others have theirs.
//!
//! A converted file still gives `import` and `require` what they got before. So its package's
//! declarations stay CommonJS if they can, which keeps every type as it is for both kinds of user.
//! Failing that, they take the format of the code that they describe.
//!
//! ```text
//! index.d.ts      index.d.cts, with its `export =`
//! types/*.d.ts    as they are, under a package.json that says "commonjs"
//! lib/a.d.ts      converts with lib/a.js, since tsc finds it by that name
//! ```

use regraft_base::edit::RelPath;
use regraft_js::facts::SiteKind;
use regraft_js::graph::{Module, ModuleId};
use regraft_js::project::{Format, PackageId, is_relative};
use regraft_js::syntax::Language;
use regraft_js::tools::typescript;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{Layout, renamed, uses_package_scope};
use super::{Fate, Plan, REQUIRED};
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::rules::compiled_together::COMPILED;
use crate::esm::survey::typings::{publishes_commonjs_build, script_beside};
use crate::esm::survey::{importers, imports};

/// From this many declarations on, one `package.json` changes less than their renames.
const WORTH_A_MARKER: usize = 3;

/// The declarations that stay CommonJS, and the folders that get a `package.json` for them.
#[derive(Default)]
struct Kept {
    files: FxHashSet<ModuleId>,
    folders: Vec<RelPath>,
}

impl Plan<'_> {
    pub(super) fn place_type_files(
        &mut self,
        layout: &mut Layout,
        folder_format: impl Fn(&RelPath) -> Format,
    ) {
        let (survey, constraints) = (self.survey, self.constraints);
        let mut kept = Kept::default();
        for own in survey.packages().filter_map(|(id, _)| self.keep_commonjs(id, &folder_format)) {
            kept.files.extend(own.files);
            kept.folders.extend(own.folders);
        }
        self.keep_shims(&mut kept, &folder_format);
        let folders: FxHashSet<_> = kept.folders.iter().map(RelPath::as_str).collect();
        let is_marked = |path: &RelPath| path.ancestors().any(|folder| folders.contains(folder));
        for (id, module) in
            survey.modules().filter(|(id, _)| constraints.has(*id, Constraint::AnyFormat))
        {
            let around = if is_marked(&module.path) {
                Format::CommonJs
            } else {
                folder_format(&module.path)
            };
            let code =
                survey.typings.described_by(id).filter(|it| !self.has(*it, Constraint::AnyFormat));
            let format = match code {
                _ if kept.files.contains(&id) || is_marked(&module.path) => Format::CommonJs,
                Some(code) if self.ends_as_esm(code) => Format::Module,
                None if self.converts(id) => around,
                _ => Format::CommonJs,
            };
            if format == Format::CommonJs && self.converts(id) {
                self.fates[id] = Fate::Stays(None);
                self.demotions += 1;
            }
            // The tools that read a type test find it by its name.
            let is_test =
                survey.typings.is_type_file(id) && module.language != Language::Declarations;
            if format != around
                && !is_test
                && module.path.extension() == "ts"
                && matches!(self.fates[id], Fate::Converts | Fate::Stays(_))
                && !self.has(id, Constraint::KeepText)
            {
                layout.paths[id] = renamed(&module.path, format);
            }
        }
        layout.scopes.extend(kept.folders.into_iter().map(|folder| (folder, Format::CommonJs)));
        self.keep_code_for_commonjs_types();
    }

    /// tsc refuses `declare module 'x' { export = x }` in an ES module, unless it skips declarations.
    fn keep_shims(&mut self, kept: &mut Kept, folder_format: impl Fn(&RelPath) -> Format) {
        let survey = self.survey;
        for (id, module) in
            survey.modules().filter(|(_, it)| it.facts.traits.declares_commonjs_module)
        {
            let mut configs = survey.compilations.of(id).peekable();
            let is_skipped = configs.peek().is_some() && configs.all(|it| it.is_on("skipLibCheck"));
            if is_skipped
                && module.language == Language::Declarations
                && !self.has(id, Constraint::Public)
            {
                continue;
            }
            kept.files.insert(id);
            let is_named = self.has(id, Constraint::KeepPath);
            // `typeRoots` and `paths` look for no `index.d.cts`.
            if folder_format(&module.path) == Format::CommonJs
                || !(is_named || module.path.file_name() == "index.d.ts")
            {
                continue;
            }
            match self.folder_of_declarations(id) {
                Some(folder) => kept.folders.push(folder),
                None if is_named => {
                    let reason = format!(
                        "{} keeps its name, and has an `export =` that tsc refuses in an ES module.",
                        module.path
                    );
                    for source in survey
                        .modules_of(module.package)
                        .filter(|it| survey.is_typescript_source(*it))
                    {
                        self.stay_commonjs(source, || Remark::new(&COMPILED, 0, &*reason));
                    }
                }
                None => {}
            }
        }
    }

    /// `None` if the package's declarations have to follow its code. They all go one way, since
    /// CommonJS declarations cannot import the others.
    fn keep_commonjs(
        &self,
        package: PackageId,
        folder_format: impl Fn(&RelPath) -> Format,
    ) -> Option<Kept> {
        let (survey, graph) = (self.survey, self.graph);
        let files = self.published_declarations(package);
        let is_generated = || {
            let mut runs = survey.js_checks.runs.iter();
            runs.any(|run| run.package == package && run.config.is_on("declaration"))
        };
        let is_converted_source = |id| survey.is_typescript_source(id) && self.converts(id);
        let has_to_follow = || {
            survey.esm_only
                || typescript::compares_formats(&graph.package(package).manifest)
                || files.iter().any(|id| imports(graph.module(*id)).any(is_converted_source))
                || files.iter().any(|id| self.is_found_beside_converted_code(*id))
        };
        if files.is_empty()
            || is_generated()
            || (!publishes_commonjs_build(survey, package) && has_to_follow())
        {
            return None;
        }
        let mut by_folder: FxHashMap<Option<RelPath>, Vec<ModuleId>> = FxHashMap::default();
        for &id in
            files.iter().filter(|id| folder_format(&graph.module(**id).path) == Format::Module)
        {
            let known = by_folder.keys().flatten().find(|it| graph.module(id).path.is_within(it));
            let folder = known.cloned().or_else(|| self.folder_of_declarations(id));
            by_folder.entry(folder).or_default().push(id);
        }
        let mut folders = Vec::new();
        for (folder, inside) in by_folder {
            let can_rename = inside.iter().all(|id| self.can_rename_declarations(*id));
            match folder {
                Some(folder) if !can_rename || inside.len() >= WORTH_A_MARKER => {
                    folders.push(folder)
                }
                _ if can_rename => {}
                _ => return None,
            }
        }
        folders.sort_unstable();
        Some(Kept { files: files.into_iter().collect(), folders })
    }

    /// Those that the manifest leads to, and all that they import.
    fn published_declarations(&self, package: PackageId) -> Vec<ModuleId> {
        let mut seen = FxHashSet::default();
        let (mut found, mut pending) = (Vec::new(), self.survey.typings.entries(package).to_vec());
        while let Some(id) = pending.pop() {
            let module = self.graph.module(id);
            if module.package == package
                && module.path.as_str().ends_with(".d.ts")
                && module.format == Format::CommonJs
                && seen.insert(id)
            {
                found.push(id);
                pending.extend(self.typed_imports(module).map(|(_, target)| target));
            }
        }
        found
    }

    /// Whether tsc gets to these declarations by the name of a script that becomes an ES module.
    fn is_found_beside_converted_code(&self, id: ModuleId) -> bool {
        let (survey, module) = (self.survey, self.graph.module(id));
        let Some(code) = script_beside(self.graph, &module.path).filter(|it| self.converts(*it))
        else {
            return false;
        };
        let package = self.graph.package(module.package);
        let is_named = |path: &&str| package.folder.join(path).as_ref() == Some(&module.path);
        let is_checked = |from: ModuleId| {
            let importer = self.graph.module(from);
            importer.package == module.package
                && !survey.typings.is_type_file(from)
                && (importer.language.is_typescript()
                    || survey.js_checks.checker_of(from).is_some())
        };
        !survey.typings.entries(module.package).contains(&id)
            || (package.manifest.get("exports").is_some()
                && !package.manifest.strings("exports").iter().any(is_named))
            || importers(self.graph.module(code)).any(is_checked)
    }

    /// The outermost folder around it that holds only declarations, and could have a `package.json`.
    fn folder_of_declarations(&self, id: ModuleId) -> Option<RelPath> {
        let graph = self.graph;
        let can_be_marked = |id| {
            let module = graph.module(id);
            module.language == Language::Declarations
                && !self.has(id, Constraint::OwnManifest)
                && !uses_package_scope(self, module)
        };
        let folders = graph.module(id).path.ancestors().filter_map(RelPath::new);
        let free = folders.take_while(|folder| {
            graph.package_at(folder).is_none()
                && self.survey.is_selected(folder)
                && !self.constraints.listed_folders.contains(folder)
                && graph.inside(folder).all(can_be_marked)
        });
        free.last()
    }

    fn can_rename_declarations(&self, id: ModuleId) -> bool {
        let module = self.graph.module(id);
        let new_path = renamed(&module.path, Format::CommonJs);
        !self.has(id, Constraint::KeepPath)
            && !self.has(id, Constraint::KeepText)
            && self.survey.is_selected(&module.path)
            && self.graph.workspace().kind(new_path.as_str()).is_none()
    }

    /// `import a = require('./a')` would stop meaning the value, in a file that cannot change.
    fn keep_code_for_commonjs_types(&mut self) {
        let survey = self.survey;
        if !survey.typings.all_described().any(|code| self.converts(code)) {
            return;
        }
        let mut held = Vec::new();
        for (id, module) in survey.modules().filter(|(_, it)| it.language.is_typescript()) {
            if self.ends_as_esm(id) {
                continue;
            }
            let is_strict = survey.toolchain(id).typescript.follows_package_type;
            for (is_equals, target) in self.typed_imports(module) {
                let assigns = self.graph.module(target).facts.exports.assignment.is_some();
                if self.converts(target) && (is_strict || (is_equals && assigns)) {
                    held.extend(survey.typings.described_by(target).map(|code| (code, id)));
                }
            }
        }
        for (code, importer) in held {
            let path = &self.graph.module(importer).path;
            let reason = format!("{path} is CommonJS, and could no longer import its types.");
            self.stay_commonjs(code, || Remark::new(&REQUIRED, 0, reason).held_by(Some(importer)));
        }
    }

    /// What tsc reads for each site, and whether that site is an `import a = require()`.
    fn typed_imports(&self, module: &Module) -> impl Iterator<Item = (bool, ModuleId)> {
        let own = module.sites().filter(|(_, site, target)| {
            target.module().is_some() || site.specifier.fixed().is_some_and(is_relative)
        });
        own.filter_map(|(_, site, _)| {
            let target =
                self.survey.typings.resolve(self.graph, &module.path, site.specifier.fixed()?)?;
            Some((matches!(site.kind, SiteKind::ImportEquals(_)), target))
        })
    }
}
