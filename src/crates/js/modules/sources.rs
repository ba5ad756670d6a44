//! Finds the source behind a specifier, as an editor does.
//!
//! Beyond what Node and TypeScript resolve, that takes `jsconfig.json`, workspace packages that are
//! not linked, and entries that point into a build's output.

use std::sync::OnceLock;

use regraft_base::edit::RelPath;
use regraft_base::workspace::{Kind, View};
use rustc_hash::FxHashMap;

use super::{Manifest, Resolved, Resolver, Rules, is_relative, package_name};
use crate::syntax::Language;

/// The fields of `package.json` that say what loading the package gives.
pub const ENTRY_FIELDS: [&str; 7] =
    ["source", "exports", "types", "typings", "module", "main", "browser"];
const OUTPUT_FORMATS: [&str; 8] = ["cjs", "commonjs", "es", "esm", "esm5", "mjs", "src", "types"];

pub struct Package {
    pub folder: RelPath,
    pub manifest: Manifest,
}

pub struct SourceResolver {
    resolver: Resolver,
    /// Every `package.json`, `tsconfig.json` and `jsconfig.json`.
    configurations: Vec<RelPath>,
    packages: OnceLock<FxHashMap<RelPath, Package>>,
}

/// The name without its extension, of which `.d.ts` is one.
pub fn module_stem(name: &str) -> &str {
    let stem = name.rsplit_once('.').map(|it| it.0).filter(|stem| !stem.is_empty()).unwrap_or(name);
    if name.ends_with("ts") { stem.strip_suffix(".d").unwrap_or(stem) } else { stem }
}

impl SourceResolver {
    /// `files` are those of the view.
    pub fn new<'a>(view: View, files: impl Iterator<Item = &'a RelPath>) -> Self {
        let is_configuration = |path: &&RelPath| {
            path.as_str().ends_with(".json")
                && matches!(path.file_name(), "package.json" | "tsconfig.json" | "jsconfig.json")
        };
        let configurations = files.filter(is_configuration).cloned().collect();
        Self { resolver: Resolver::new(view), configurations, packages: OnceLock::new() }
    }

    pub fn view(&self) -> &View {
        self.resolver.view()
    }

    /// Resolves only what the runtime or the compiler would.
    pub fn strict(&self) -> &Resolver {
        &self.resolver
    }

    fn is_file(&self, path: &str) -> bool {
        self.view().kind(path) == Some(Kind::File)
    }

    pub fn configurations(&self) -> &[RelPath] {
        &self.configurations
    }

    fn packages(&self) -> &FxHashMap<RelPath, Package> {
        self.packages.get_or_init(|| {
            let manifests = self.configurations.iter().filter(|it| it.stem() == "package");
            let read = |path: &RelPath| {
                let manifest = Manifest::parse(self.view().read(path)?).ok()?;
                let folder = path.parent();
                (!manifest.is_marker()).then(|| (folder.clone(), Package { folder, manifest }))
            };
            manifests.filter_map(read).collect()
        })
    }

    /// The packages around `path`, nearest first.
    pub fn packages_of<'a>(&'a self, path: &'a RelPath) -> impl Iterator<Item = &'a Package> {
        path.ancestors().filter_map(|folder| self.packages().get(folder))
    }

    /// `rules` tells an `import` from a `require`. The file's language decides the rest.
    pub fn resolve(&self, file: &RelPath, specifier: &str, rules: Rules) -> Resolved {
        let is_typed = Language::of(file).is_some_and(Language::is_typescript);
        if is_typed && let Some(sibling) = self.typed_sibling(file, specifier) {
            return Resolved::Own(sibling);
        }
        let order = if is_typed { [Rules::Compiler, rules] } else { [rules, Rules::Compiler] };
        let mut attempts = order.iter().map(|rules| self.resolver.resolve(file, specifier, *rules));
        let found = attempts.find(|it| *it != Resolved::Missing).unwrap_or(Resolved::Missing);
        let source = match &found {
            Resolved::Builtin(_) => None,
            Resolved::Own(_) => return found,
            Resolved::Foreign(path) => {
                let inside = self.view().relative(path).filter(|it| !it.contains("node_modules/"));
                let output = inside.and_then(RelPath::new).filter(|_| !is_relative(specifier));
                output.and_then(|output| self.source_of(&output))
            }
            Resolved::Missing if is_relative(specifier) => self.probe_types(file, specifier),
            Resolved::Missing => {
                self.through_aliases(file, specifier).or_else(|| self.in_package(specifier))
            }
        };
        source.map_or(found, Resolved::Own)
    }

    /// Most specifiers in TypeScript name a file or an index nearby, which the listing answers.
    fn typed_sibling(&self, file: &RelPath, specifier: &str) -> Option<RelPath> {
        if !is_relative(specifier) || specifier.ends_with(['/', '.']) {
            return None;
        }
        let stem = specifier.strip_suffix(".js");
        let path = file.sibling(stem.unwrap_or(specifier))?;
        let with = |ending: &&str| {
            let candidate = [path.as_str(), ending].concat();
            self.is_file(&candidate).then(|| RelPath::new(&candidate)).flatten()
        };
        [".ts", ".tsx"].iter().find_map(with).or_else(|| {
            let rivals = [".js", ".jsx", ".d.ts", ".json", "/package.json"];
            let is_plain_folder = stem.is_none() && rivals.iter().find_map(with).is_none();
            ["/index.ts", "/index.tsx"].iter().filter(|_| is_plain_folder).find_map(with)
        })
    }

    /// A `.jsx` that stands for a `.tsx`.
    fn probe_types(&self, file: &RelPath, specifier: &str) -> Option<RelPath> {
        let path = file.sibling(&format!("{}.tsx", specifier.strip_suffix(".jsx")?))?;
        self.is_file(path.as_str()).then_some(path)
    }

    /// The file that `path` leads to, with or without an extension, or as a folder.
    pub fn probe(&self, path: &RelPath) -> Option<RelPath> {
        if self.is_file(path.as_str()) {
            return Some(path.clone());
        }
        let (from, way) = (RelPath::root().child("_"), format!("./{}", path.as_str()));
        [Rules::Require, Rules::Compiler].into_iter().find_map(|rules| {
            match self.resolver.resolve(&from, &way, rules) {
                Resolved::Own(found) => Some(found),
                _ => None,
            }
        })
    }

    /// Each alias that `file` can use, and the path that it stands for. Both may have a `*`.
    pub fn aliases(&self, file: &RelPath) -> Vec<(String, String)> {
        let mut jsconfigs =
            file.ancestors().filter_map(|it| RelPath::new(it)?.join("jsconfig.json"));
        let jsconfig = jsconfigs.find(|path| self.is_file(path.as_str()));
        let mut aliases = self.resolver.compiler_aliases(file, jsconfig.as_ref());
        if let Some(Package { folder, manifest }) = self.packages_of(file).next() {
            for (key, targets) in manifest.mappings("imports") {
                let paths = targets.into_iter().filter(|it| is_relative(it));
                let paths = paths.filter_map(|target| folder.join(target));
                aliases.extend(paths.map(|path| (key.to_owned(), path.as_str().to_owned())));
            }
        }
        aliases
    }

    fn through_aliases(&self, file: &RelPath, specifier: &str) -> Option<RelPath> {
        let mut aliases = self.aliases(file);
        aliases.sort_by_key(|(key, _)| std::cmp::Reverse(key.find('*').unwrap_or(usize::MAX)));
        aliases.iter().find_map(|(key, target)| {
            let path = RelPath::new(&substitute(key, target, specifier)?)?;
            self.probe(&path).or_else(|| self.source_of(&path))
        })
    }

    /// The one package of the workspace that has this name.
    pub fn package_named(&self, name: &str) -> Option<&Package> {
        let mut named =
            self.packages().values().filter(|it| it.manifest.text("name") == Some(name));
        named.next().filter(|_| named.next().is_none())
    }

    fn in_package(&self, specifier: &str) -> Option<RelPath> {
        let name = package_name(specifier);
        let Package { folder, manifest } = self.package_named(name)?;
        let subpath = format!(".{}", &specifier[name.len()..]);
        let mut exports = manifest.mappings("exports");
        exports.sort_by_key(|(key, _)| std::cmp::Reverse(key.find('*').unwrap_or(usize::MAX)));
        let mut entries: Vec<String> = exports
            .iter()
            .flat_map(|(key, targets)| {
                targets.iter().filter_map(|it| substitute(key, it, &subpath))
            })
            .collect();
        if subpath == "." {
            let plain = ENTRY_FIELDS.iter().filter_map(|field| manifest.text(field));
            entries.extend(plain.chain(["index"]).map(str::to_owned));
        } else if manifest.get("exports").is_none() {
            entries.push(subpath);
        }
        let mut paths = entries.iter().filter_map(|entry| folder.join(entry));
        paths.find_map(|path| self.probe(&path).or_else(|| self.source_of(&path)))
    }

    /// The source that a build turns into `output`: by tsconfig's `outDir`, or else in `src`.
    /// With no `rootDir`, the folders that it includes are tried too.
    pub fn source_of(&self, output: &RelPath) -> Option<RelPath> {
        let folder = &self.packages_of(output).next()?.folder;
        let bare = output.sibling(module_stem(output.file_name()))?;
        let (output_folder, root) = self.resolver.compiler_folders(&folder.child("tsconfig.json"));
        let (_, below_first) = bare.below(folder)?.split_once('/')?;
        let below_format = below_first.split_once('/').filter(|it| OUTPUT_FORMATS.contains(&it.0));
        let declared = output_folder.and_then(|it| bare.below(&it));
        let roots = root.map(|it| vec![it]).unwrap_or_else(|| {
            let settings =
                self.resolver.settings(&folder.child("tsconfig.json")).unwrap_or_default();
            let include = settings["include"].as_array().into_iter().flatten();
            let included = include.filter_map(|it| folder.join(it.as_str()?.split('*').next()?));
            [folder.child("src")]
                .into_iter()
                .chain(included.filter(|_| declared.is_some()))
                .collect()
        });
        let mut tails =
            [declared, Some(below_first), below_format.map(|it| it.1)].into_iter().flatten();
        tails.find_map(|tail| roots.iter().find_map(|root| self.probe(&root.join(tail)?)))
    }

    /// Whether a package that may be published names `file`, or what is built from it, as an entry.
    pub fn is_public_entry(&self, file: &RelPath) -> bool {
        let Some(Package { folder, manifest }) = self.packages_of(file).next() else {
            return false;
        };
        let mut entries: Vec<_> = ENTRY_FIELDS.iter().flat_map(|it| manifest.strings(it)).collect();
        if entries.is_empty() {
            entries.push("index");
        }
        let leads_here = |path: RelPath| match path.as_str().contains('*') {
            true => substitute(path.as_str(), "", file.as_str()).is_some(),
            false => self.probe(&path).or_else(|| self.source_of(&path)).as_ref() == Some(file),
        };
        manifest.is_published() && entries.iter().filter_map(|it| folder.join(it)).any(leads_here)
    }
}

/// `target` with its `*` replaced by what the `*` of `pattern` stands for in `text`.
pub fn substitute(pattern: &str, target: &str, text: &str) -> Option<String> {
    match pattern.split_once('*') {
        Some((start, end)) => {
            Some(target.replace('*', text.strip_prefix(start)?.strip_suffix(end)?))
        }
        None => (pattern == text).then(|| target.to_owned()),
    }
}
