//! What `package.json` opens to the outside: entries, deep paths, programs and scripts.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regraft_base::edit::RelPath;
use regraft_js::modules::{Graph, ModuleId, PackageId, Resolved, Rules};

use super::Survey;
use super::conventions::is_for_development;
use super::words::{Word, words};
use crate::esm::findings::Code;

/// Which files `npm pack` takes.
pub struct Shipping {
    rules: Gitignore,
    /// The rules are those of `files`, and not of `.npmignore`.
    pub is_allow_list: bool,
}

impl Shipping {
    pub fn of(graph: &Graph, id: PackageId) -> Self {
        let package = graph.package(id);
        let is_allow_list = package.manifest.get("files").is_some();
        let ignored = graph
            .workspace()
            .read(&package.folder.child(".npmignore"))
            .map_or("", |text| &text.content);
        let lines = if is_allow_list {
            package.manifest.strings("files")
        } else {
            ignored.lines().collect()
        };
        let mut builder = GitignoreBuilder::new("");
        for line in lines {
            // npm skips what is not a pattern too.
            builder.add_line(None, line.trim_start_matches("./")).ok();
        }
        Self { rules: builder.build().unwrap_or_else(|_| Gitignore::empty()), is_allow_list }
    }

    /// For a path relative to the package.
    pub fn ships(&self, path: &str) -> bool {
        self.rules.matched_path_or_any_parents(path, false).is_ignore() == self.is_allow_list
    }
}

/// The keys of `package.json` whose strings are not paths.
pub fn is_prose(key: &str) -> bool {
    key.ends_with("ependencies")
        || [
            "name",
            "version",
            "description",
            "keywords",
            "author",
            "contributors",
            "repository",
            "homepage",
            "bugs",
        ]
        .contains(&key)
}

impl Survey<'_> {
    pub(super) fn follow_manifests(&mut self) {
        for id in self.graph.packages.indices() {
            if !self.graph.package(id).manifest.is_marker() {
                self.follow_entries(id);
                self.follow_commands(id);
            }
        }
    }

    fn follow_entries(&mut self, id: PackageId) {
        let graph = self.graph;
        let package = graph.package(id);
        let (manifest, folder) = (&package.manifest, &package.folder);
        let is_published =
            manifest.is_published() && !super::is_test_or_fixture(&folder.child("package.json"));
        let own = |module: &ModuleId| graph.module(*module).package == id;
        if !package.has_file {
            // The workspace is part of a package whose other files cannot be seen.
            if manifest.get("name").is_some() {
                for module in
                    graph.ids().filter(own).filter(|module| !is_test_or_sample(graph, *module))
                {
                    (self.role_mut(module).required_blindly, self.role_mut(module).pinned) =
                        (true, true);
                }
            }
            return;
        }
        let programs: Vec<_> = manifest
            .strings("bin")
            .into_iter()
            .filter_map(|path| self.entry(folder, path))
            .collect();
        let main = self.entry(folder, manifest.text("main").unwrap_or("index"));
        let mut entries: Vec<_> = main.into_iter().collect();
        entries.extend(manifest.text("browser").and_then(|path| self.entry(folder, path)));
        for target in manifest
            .strings("exports")
            .into_iter()
            .chain(manifest.strings("imports"))
            .filter(|target| target.starts_with('.'))
        {
            let is_exported = manifest.strings("exports").contains(&target);
            let Some((start, end)) =
                target.split_once('*').or(target.ends_with('/').then_some((target, "")))
            else {
                entries.extend(self.entry(folder, target).filter(|_| is_exported));
                continue;
            };
            let prefix = folder
                .join(&format!("{start}x"))
                .map(|path| path.as_str().trim_end_matches('x').to_owned());
            for module in graph
                .with_prefix(&prefix.unwrap_or_default())
                .filter(|module| graph.module(*module).path.as_str().ends_with(end))
            {
                let role = self.role_mut(module);
                role.public |= is_exported && is_published && !role.is_test;
                role.pinned = true;
            }
        }
        for entry in entries {
            let role = self.role_mut(entry);
            (role.is_entry, role.public) = (true, is_published);
            role.pinned |= manifest.get("main").is_none() && manifest.get("exports").is_none();
        }
        if is_published && manifest.get("exports").is_none() {
            let shipping = Shipping::of(graph, id);
            for module in graph.inside(folder).filter(own) {
                let inner = graph.module(module).path.below(folder).unwrap_or_default();
                let is_source = graph.module(module).language.is_typescript()
                    && !self.toolchains[id].output_folders.is_empty();
                let role = self.role_mut(module);
                role.public |= !programs.contains(&module)
                    && !is_for_development(inner)
                    && (is_source || shipping.ships(inner));
                role.pinned |= role.public;
            }
        }
        for script in ["unpkg", "jsdelivr"]
            .iter()
            .filter_map(|key| graph.id_of(&folder.join(manifest.text(key)?)?))
        {
            self.leave_as_script(script, "package.json offers it to script tags");
        }
        // `browser` maps paths by its keys, which are not followed.
        let mapped = manifest
            .get("browser")
            .and_then(|browser| browser.as_object())
            .into_iter()
            .flat_map(|map| map.keys());
        for module in mapped.filter_map(|path| graph.id_of(&folder.join(path)?)) {
            self.role_mut(module).pinned = true;
        }
    }

    pub(super) fn leave_as_script(&mut self, module: ModuleId, why: &str) {
        let role = self.role_mut(module);
        (role.frozen, role.pinned) = (true, true);
        role.stay(Code::ClassicScript, 0, format!("It is not only loaded as a module: {why}."));
    }

    /// The module that an entry of the manifest names. One that is yet to be built pins its folder.
    fn entry(&mut self, folder: &RelPath, path: &str) -> Option<ModuleId> {
        let named = folder.join(path)?;
        let resolved = self.graph.resolver.resolve(
            &folder.child("package.json"),
            &named.relative_to(folder),
            Rules::Require,
        );
        let is_unbuilt = resolved == Resolved::Missing
            && (named.parent() != *folder || self.graph.workspace().is_ignored(&named));
        if is_unbuilt || matches!(resolved, Resolved::Foreign(_)) {
            self.expect_commonjs_at(&named, "package.json names");
            return self.sources_of(&named).first().copied();
        }
        self.graph.target(resolved).module()
    }

    /// Notes a script that is not among the walked files, so that its folder keeps its format.
    pub(super) fn expect_commonjs_at(&mut self, path: &RelPath, who: &str) {
        let is_compiled = self.is_compiler_output(path);
        let is_installed = path.as_str().split('/').any(|folder| folder == "node_modules");
        if matches!(path.extension(), "js" | "") && !is_compiled && !is_installed {
            self.commonjs_folders
                .push((path.parent(), format!("{who} {path}, which is built or ignored")));
        }
    }

    /// A `dist/cjs` among the output folders speaks for all of `dist`.
    pub fn is_compiler_output(&self, path: &RelPath) -> bool {
        let owner = self.graph.owner_of(path);
        let top = |path: &RelPath| {
            path.below(&self.graph.package(owner).folder)
                .and_then(|inner| inner.split('/').next())
                .map(str::to_owned)
        };
        let toolchain = &self.toolchains[owner];
        !toolchain.bundles_typescript()
            && toolchain.output_folders.iter().any(|folder| top(folder) == top(path))
    }

    /// The TypeScript files that `path` may be compiled from.
    pub(super) fn sources_of(&self, path: &RelPath) -> Vec<ModuleId> {
        let owner = self.graph.owner_of(path);
        let folders = &self.toolchains[owner].output_folders;
        let Some(inner) = folders.iter().find_map(|folder| path.below(folder)) else {
            return Vec::new();
        };
        let stem = inner.trim_end_matches(".js");
        let endings = [format!("/{stem}.ts"), format!("/{stem}/index.ts").replace("//", "/")];
        let fits = |id: &ModuleId| {
            endings
                .iter()
                .any(|ending| format!("/{}", self.graph.module(*id).path).ends_with(ending))
        };
        self.graph.inside(&self.graph.package(owner).folder).filter(fits).collect()
    }

    fn follow_commands(&mut self, id: PackageId) {
        let graph = self.graph;
        let package = graph.package(id);
        let is_entry = |key: &str| {
            ["main", "bin", "exports", "imports", "types", "typings", "module"].contains(&key)
        };
        let mut named = Vec::new();
        for key in package
            .manifest
            .keys()
            .filter(|key| package.has_file && !is_prose(key) && !is_entry(key))
        {
            for (text, word) in package
                .manifest
                .strings(key)
                .into_iter()
                .flat_map(|text| words(text).into_iter().map(move |word| (text, word)))
            {
                // It does no harm if a linter's glob takes a few files more.
                let command =
                    text[..word.offset].rsplit(['&', ';', '|']).next().unwrap_or_default();
                let is_lint = ["eslint", "prettier", "standard", "jshint", "xo "]
                    .iter()
                    .any(|linter| command.contains(linter));
                let modules = word.modules(graph, &package.folder);
                if key == "scripts"
                    && word.previous == "node"
                    && word
                        .path(&package.folder)
                        .is_some_and(|path| graph.workspace().is_ignored(&path))
                {
                    self.expect_commonjs_at(
                        &word.path(&package.folder).unwrap_or_default(),
                        "a script runs",
                    );
                }
                // A rename of its source would rename the output too.
                let output = word.path(&package.folder).filter(|_| word.text.ends_with(".js"));
                for source in output.map(|path| self.sources_of(&path)).unwrap_or_default() {
                    self.role_mut(source).pinned = true;
                }
                let can_follow =
                    !word.is_glob() || can_widen(&word, &modules, graph, &package.folder);
                for module in modules {
                    let role = self.role_mut(module);
                    role.pinned |= !can_follow && !is_lint;
                    role.required_blindly |= word.is_preloaded()
                        || (!matches!(key, "scripts" | "files") && !word.is_glob());
                    named.extend((key == "scripts" && !is_lint).then_some(module));
                }
            }
        }
        named.sort_unstable();
        // A test that no script names is found by its runner, which may know only `.js`.
        let finds_any_extension = self.toolchains[id].finds_cjs_tests;
        for module in
            graph.inside(&package.folder).filter(|module| graph.module(*module).package == id)
        {
            let is_found =
                graph.module(module).referrers.is_empty() && named.binary_search(&module).is_err();
            let role = self.role_mut(module);
            role.pinned |= role.is_test && is_found && !finds_any_extension;
        }
    }
}

/// Whether a glob can take renamed files without taking any others.
fn can_widen(word: &Word<'_>, modules: &[ModuleId], graph: &Graph, folder: &RelPath) -> bool {
    word.text.ends_with(['*', '/'])
        || word.text.ends_with("*js")
        || word.widened().is_some_and(|wider| word.matches(&wider, graph, folder) == modules)
}

fn is_test_or_sample(graph: &Graph, module: ModuleId) -> bool {
    is_for_development(graph.module(module).path.as_str())
}
