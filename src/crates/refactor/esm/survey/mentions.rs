//! Files that code names by other means than a fixed `require`: paths, commands, computed specifiers.

use regraft_base::edit::RelPath;
use regraft_base::workspace::Kind;
use regraft_js::modules::facts::{Mention, Purpose, Runtime, SiteKind, Specifier};
use regraft_js::modules::{
    Format, Graph, Module, ModuleId, ModuleIds, PackageId, Problem, Rules, Target, is_relative,
    package_name, scan_requires,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Survey;
use super::words::words;

impl Survey<'_> {
    pub(super) fn follow_mentions(&mut self) {
        let graph = self.graph;
        let mut by_name: FxHashMap<&str, Vec<ModuleId>> = FxHashMap::default();
        for (id, module) in graph.modules.iter_enumerated() {
            by_name.entry(module.path.file_name()).or_default().push(id);
        }
        let guessing: FxHashSet<PackageId> = graph
            .modules
            .iter()
            .filter(|module| requires_anything(module))
            .map(|module| module.package)
            .collect();
        for (id, module) in graph.modules.iter_enumerated() {
            for mention in &module.facts.mentions {
                self.follow_mention(id, mention, &by_name, guessing.contains(&module.package));
            }
            self.follow_sites(id, &by_name);
            // Its `require` may be handed to a template or to code in a string.
            if module.facts.traits.has_commonjs_text && requires_anything(module) {
                self.follow_requires_in(&module.path, &module.text.content, id);
            }
            // Nothing at all is known of what it requires.
            if matches!(module.problem, Some(Problem::Unreadable(_))) {
                let others = graph
                    .inside(&graph.package(module.package).folder)
                    .filter(|other| *other != id);
                others.for_each(|other| self.load_blindly(other, id));
            }
        }
        // Exports that no file here imports are there for something else: a tool, a host, a plugin loader.
        for (module, role) in graph.modules.iter().zip(&mut self.roles) {
            if module.referrers.is_empty()
                && !module.facts.exports.references.is_empty()
                && !role.public
                && !role.is_test
            {
                let is_program = module
                    .facts
                    .runtime
                    .iter()
                    .any(|used| matches!(used.kind, Runtime::IsMain { .. }));
                role.required_blindly |= !is_program;
                role.pinned |= !is_program && role.stays.is_none();
            }
        }
    }

    fn follow_sites(&mut self, id: ModuleId, by_name: &FxHashMap<&str, Vec<ModuleId>>) {
        let graph = self.graph;
        let module = graph.module(id);
        let is_frozen = self.role(id).frozen;
        for (_, site, target) in module.sites() {
            let specifier = match &site.specifier {
                Specifier::Fixed(specifier) => specifier,
                Specifier::Computed { prefix } => {
                    for candidate in self
                        .starting_with(&module.path.parent(), prefix)
                        .filter(|candidate| is_relative(prefix) && *candidate != id)
                    {
                        self.load_blindly(candidate, id);
                    }
                    continue;
                }
            };
            let is_unlisted =
                matches!(target, Target::Foreign(_) | Target::Missing) && is_relative(specifier);
            let named = is_unlisted.then(|| module.path.sibling(specifier)).flatten();
            for source in named.map(|path| self.sources_of(&path)).unwrap_or_default() {
                self.load_blindly(source, id);
            }
            match target {
                Target::Module(target) => {
                    let role = self.role_mut(*target);
                    let is_kept_as_written =
                        site.kind == SiteKind::Loader && site.is_built(&module.text.content);
                    role.pinned |= is_frozen
                        || is_kept_as_written
                        || !is_relative(specifier)
                        || crosses_symlink(graph, module, specifier);
                    role.required_blindly |=
                        matches!(site.kind, SiteKind::Resolve | SiteKind::CreatedResolve)
                            && requires_anything(module);
                }
                Target::Foreign(file)
                    if file.format == Some(Format::CommonJs) && is_relative(specifier) =>
                {
                    if let Some(path) =
                        graph.resolver.view().relative(&file.path).and_then(RelPath::new)
                    {
                        self.expect_commonjs_at(&path, &format!("{} loads", module.path));
                        self.follow_requires_in(
                            &path,
                            &graph.resolver.read(&file.path).unwrap_or_default(),
                            id,
                        );
                    }
                }
                Target::Missing if is_relative(specifier) => {
                    let spellings = [specifier.clone(), format!("{specifier}.js")];
                    let paths = spellings.iter().rev().filter_map(|it| module.path.sibling(it));
                    let is_ignored = |path: &RelPath| {
                        graph.workspace().is_ignored(path) || graph.workspace().would_ignore(path)
                    };
                    let has_extension = [".js", ".json", ".cjs", ".mjs", ".node"]
                        .iter()
                        .any(|it| specifier.ends_with(it));
                    if let Some(path) = paths.skip(usize::from(has_extension)).find(is_ignored) {
                        self.expect_commonjs_at(&path, &format!("{} loads", module.path));
                    }
                }
                // An alias or `NODE_PATH` may lead back into the project.
                Target::Missing
                    if graph
                        .package(module.package)
                        .manifest
                        .depends_on(package_name(specifier))
                        .is_none() =>
                {
                    let name =
                        specifier.rsplit('/').next().unwrap_or_default().trim_end_matches(".js");
                    let files = by_name.get(&*format!("{name}.js")).into_iter().flatten();
                    let folders =
                        by_name.get("index.js").into_iter().flatten().filter(|index| {
                            graph.module(**index).path.parent().file_name() == name
                        });
                    files.chain(folders).for_each(|candidate| self.load_blindly(*candidate, id));
                }
                _ => {}
            }
        }
    }

    /// For text at `path` that will go on requiring what it names. Sites of `from` are not that.
    fn follow_requires_in(&mut self, path: &RelPath, text: &str, from: ModuleId) {
        let graph = self.graph;
        let module = graph.module(from);
        let is_site = |literal| {
            *path == module.path && module.facts.sites.iter().any(|site| site.argument == literal)
        };
        for (specifier, _) in
            scan_requires(text).filter(|(it, literal)| is_relative(it) && !is_site(*literal))
        {
            if let Some(target) =
                graph.target(graph.resolver.resolve(path, specifier, Rules::Require)).module()
            {
                self.load_blindly(target, from);
            }
        }
    }

    fn load_blindly(&mut self, module: ModuleId, from: ModuleId) {
        let role = self.role_mut(module);
        (role.required_blindly, role.pinned) = (true, true);
        self.blind_loads.push((from, module));
    }

    /// The modules whose path, from `folder`, starts with `prefix`.
    fn starting_with(&self, folder: &RelPath, prefix: &str) -> ModuleIds {
        let path = folder.join(&format!("{prefix}_"));
        path.map_or(ModuleIds::default(), |path| {
            self.graph.with_prefix(&path.as_str()[..path.as_str().len() - 1])
        })
    }

    fn follow_mention(
        &mut self,
        id: ModuleId,
        mention: &Mention,
        by_name: &FxHashMap<&str, Vec<ModuleId>>,
        package_guesses: bool,
    ) {
        let graph = self.graph;
        let module = graph.module(id);
        let (own_folder, package_folder) =
            (module.path.parent(), &graph.package(module.package).folder);
        let bases: &[&RelPath] =
            if mention.anchored { &[&own_folder] } else { &[&own_folder, package_folder] };
        let mut named = Vec::new();
        for base in bases {
            let Some(path) = base.join(&mention.path) else { continue };
            let is_folder = graph.workspace().kind(path.as_str()) == Some(Kind::Folder);
            if mention.purpose == Purpose::Listed {
                self.listed_folders.insert(path.clone());
            }
            if mention.purpose == Purpose::Written {
                self.written_files.insert(path.clone());
            }
            let traits = &module.facts.traits;
            let is_new = graph.workspace().kind(path.as_str()).is_none() || !mention.complete;
            let is_script =
                mention.purpose == Purpose::Written && mention.complete && path.extension() == "js";
            let may_hold_scripts = traits.writes_files
                && traits.has_commonjs_text
                && (is_new || mention.purpose == Purpose::Written);
            if (mention.anchored
                || (mention.purpose == Purpose::Written && *base == package_folder))
                && ((is_script && is_new) || may_hold_scripts)
                && !matches!(path.extension(), "json" | "cjs" | "mjs")
            {
                let folder = if is_folder { path.clone() } else { path.parent() };
                self.commonjs_folders
                    .push((folder, format!("{} writes CommonJS files there", module.path)));
            }
            if !mention.complete || is_folder {
                // A folder that is named in full may be given to a loader that takes all its files.
                let is_specific = is_folder && !own_folder.is_within(&path);
                let candidates = if is_folder {
                    graph.inside(&path)
                } else {
                    self.starting_with(base, &mention.path)
                };
                let is_loaded = (is_specific && mention.anchored)
                    || (package_guesses && (is_specific || mention.purpose == Purpose::Listed));
                if is_loaded && (mention.anchored || is_relative(&mention.path)) {
                    self.listed_folders.extend(is_folder.then_some(path));
                    candidates
                        .filter(|candidate| *candidate != id)
                        .for_each(|candidate| self.load_blindly(candidate, id));
                }
                if !is_folder || mention.purpose != Purpose::Run {
                    continue;
                }
            }
            let resolved = graph.resolver.resolve(
                &base.child("_"),
                &base.join(&mention.path).unwrap_or_default().relative_to(base),
                Rules::Require,
            );
            named.extend(graph.target(resolved).module());
            if named.is_empty() && (mention.path.contains('*') || mention.purpose == Purpose::Run) {
                named
                    .extend(words(&mention.path).iter().flat_map(|word| word.modules(graph, base)));
            }
        }
        if named.is_empty() && mention.complete && !mention.anchored && !mention.path.contains(' ')
        {
            // The start of the path is computed, so all that is known is how it ends.
            let tail = mention.path.trim_start_matches(['.', '/']);
            let candidates =
                by_name.get(tail.rsplit('/').next().unwrap_or_default()).into_iter().flatten();
            let fits = |candidate: &&ModuleId| {
                graph.module(**candidate).package == module.package
                    && graph.module(**candidate).path.as_str().ends_with(tail)
            };
            candidates.filter(fits).for_each(|candidate| self.role_mut(*candidate).pinned = true);
            // An ending such as `.test.js` is how a home-made runner picks its files.
            if mention.path.starts_with(['.', '-', '_'])
                && !mention.path.contains('/')
                && mention.path.len() > ".js".len()
            {
                let picked = graph
                    .inside(package_folder)
                    .filter(|other| graph.module(*other).path.as_str().ends_with(&mention.path));
                picked.for_each(|other| self.role_mut(other).pinned = true);
            }
        }
        for target in named {
            self.role_mut(target).pinned = true;
            match mention.purpose {
                Purpose::ReadAsText
                    if target != id && graph.module(target).format == Format::CommonJs =>
                {
                    self.leave_as_script(target, &format!("{} reads it as text", module.path));
                    // Nothing can follow a rename in it now.
                    graph
                        .module(target)
                        .targets
                        .iter()
                        .filter_map(Target::module)
                        .for_each(|needed| self.role_mut(needed).pinned = true);
                }
                // A glob in a tool's settings selects files, and does not load them.
                Purpose::Unknown if mention.path.contains('*') && !package_guesses => {}
                Purpose::Unknown if mention.path.contains('*') && is_settings(&module.path) => {}
                Purpose::Preloaded | Purpose::Unknown if !is_run(module, mention) => {
                    self.load_blindly(target, id)
                }
                _ => {}
            }
        }
    }
}

fn is_settings(path: &RelPath) -> bool {
    path.file_name().starts_with('.') || path.file_name().contains(".conf")
}

/// Whether the same text is given to a child process or a worker, and not preloaded there.
fn is_run(module: &Module, mention: &Mention) -> bool {
    let mut same = module
        .facts
        .mentions
        .iter()
        .filter(|other| other.range == mention.range || other.path == mention.path);
    mention.purpose == Purpose::Unknown && same.any(|other| other.purpose == Purpose::Run)
}

/// Whoever points the link elsewhere expects the specifier to follow.
pub fn crosses_symlink(graph: &Graph, module: &Module, specifier: &str) -> bool {
    let is_link = |path: &str| graph.workspace().kind(path) == Some(Kind::Symlink);
    graph.workspace().has_symlinks()
        && module.path.sibling(specifier).is_some_and(|path| {
            path.ancestors().chain([path.as_str(), &format!("{path}.js")]).any(is_link)
        })
}

/// It has a `require` of which nothing is known.
pub fn requires_anything(module: &Module) -> bool {
    module.facts.runtime.iter().any(|used| used.kind == Runtime::RequireValue)
        || module.facts.sites.iter().any(|site| {
            site.kind.loads()
                && matches!(&site.specifier, Specifier::Computed { prefix } if prefix.is_empty())
        })
}
