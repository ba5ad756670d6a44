//! Finds the source behind a specifier, as an editor does.
//!
//! Beyond what Node and TypeScript resolve, that takes `jsconfig.json`, workspace packages that are
//! not linked, and entries that point into a build's output.

use std::cmp::Reverse;
use std::sync::PoisonError;

use regraft_base::edit::RelPath;
use regraft_base::workspace::Kind;

use super::{
    ENTRY_FIELDS, Package, Project, Resolved, Rules, Tsconfig, is_relative, module_stem,
    package_name, substitute,
};
use super::{bundler_aliases, platforms};
use crate::syntax::Language;
use crate::tools::jest::is_found_by_path;

/// Folders that a build puts between its output folder and its files, as in `dist/esm/index.js`.
const OUTPUT_FORMATS: [&str; 8] = ["cjs", "commonjs", "es", "esm", "esm5", "mjs", "src", "types"];

impl Project {
    /// `rules` tells an `import` from a `require`. The file's language decides the rest.
    pub fn resolve_source(&self, file: &RelPath, specifier: &str, rules: Rules) -> Resolved {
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
            Resolved::Foreign(_) if is_relative(specifier) => None,
            // A package of the workspace whose entry is built, and ignored by git.
            Resolved::Foreign(path) => {
                let inside = self.view().inside(path).filter(|it| !it.is_installed());
                inside.and_then(|output| self.source_of(&output))
            }
            Resolved::Missing if is_relative(specifier) => self
                .tsx_behind_jsx(file, specifier)
                .or_else(|| self.by_other_endings(&file.sibling(specifier)?)),
            Resolved::Missing => {
                self.through_aliases(file, specifier).or_else(|| self.in_package(specifier))
            }
        };
        source.map_or(found, Resolved::Own)
    }

    /// Those that only a bundler tries.
    fn by_other_endings(&self, path: &RelPath) -> Option<RelPath> {
        let spellings = |path: RelPath| {
            platforms::variants(&path)
                .chain(RelPath::new(&format!("{path}.vue")))
                .collect::<Vec<_>>()
        };
        [path.clone(), path.child("index")]
            .into_iter()
            .flat_map(spellings)
            .find(|it| self.is_file(it.as_str()))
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
            if self.is_file(&candidate) { RelPath::new(&candidate) } else { None }
        };
        [".ts", ".tsx"].iter().find_map(with).or_else(|| {
            let rivals = [".js", ".jsx", ".d.ts", ".json", "/package.json"];
            let is_plain_folder = stem.is_none() && rivals.iter().find_map(with).is_none();
            if is_plain_folder { ["/index.ts", "/index.tsx"].iter().find_map(with) } else { None }
        })
    }

    /// `import './a.jsx'` may mean `a.tsx`.
    fn tsx_behind_jsx(&self, file: &RelPath, specifier: &str) -> Option<RelPath> {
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
        if let Some(Package { folder, manifest, .. }) = self.owners_of(file).next() {
            for (key, targets) in manifest.mappings("imports") {
                let paths = targets.into_iter().filter(|it| is_relative(it));
                let paths = paths.filter_map(|target| folder.join(target));
                aliases.extend(paths.map(|path| (key.to_owned(), path.as_str().to_owned())));
            }
            let mut known = self.bundler_aliases.lock().unwrap_or_else(PoisonError::into_inner);
            let own = known.entry(folder.clone()).or_insert_with(|| {
                [bundler_aliases::of, bundler_aliases::of_jest]
                    .map(|read| read(folder, self.view()))
            });
            aliases.extend(own[0].iter().cloned());
            // Other files run without Jest too, and under a dependency's name it gives a stub.
            let for_tests =
                own[1].iter().filter(|it| manifest.depends_on(package_name(&it.0)).is_none());
            aliases.extend(for_tests.filter(|_| is_found_by_path(file)).cloned());
        }
        aliases
    }

    fn through_aliases(&self, file: &RelPath, specifier: &str) -> Option<RelPath> {
        let mut aliases = self.aliases(file);
        aliases.sort_by_key(|(key, _)| most_specific_first(key));
        aliases.iter().find_map(|(key, target)| {
            let path = RelPath::new(&substitute(key, target, specifier)?)?;
            self.probe(&path)
                .or_else(|| self.source_of(&path))
                .or_else(|| self.by_other_endings(&path))
        })
    }

    /// For `import '@my/lib/a'`, where that package is in the workspace and is not linked.
    fn in_package(&self, specifier: &str) -> Option<RelPath> {
        let paths = self.package_named(package_name(specifier))?.paths_for(specifier);
        paths.iter().find_map(|path| self.probe(path).or_else(|| self.source_of(path)))
    }

    /// The source that a build turns into `output`: `src/a.ts` for `dist/a.js` or `dist/esm/a.js`.
    pub fn source_of(&self, output: &RelPath) -> Option<RelPath> {
        let package = self.owners_of(output).next()?;
        let bare = output.sibling(module_stem(output.file_name()))?;
        let (_, below_first) = bare.below(&package.folder)?.split_once('/')?;
        let below_format = below_first.split_once('/').filter(|it| OUTPUT_FORMATS.contains(&it.0));
        let tsconfig = self.tsconfig_of(package);
        let below_out_dir = tsconfig.and_then(|it| bare.below(it.out_dir.as_ref()?));
        let roots = source_roots(&package.folder, tsconfig, below_out_dir.is_some());
        let mut tails =
            [below_out_dir, Some(below_first), below_format.map(|it| it.1)].into_iter().flatten();
        tails.find_map(|tail| roots.iter().find_map(|root| self.probe(&root.join(tail)?)))
    }

    /// Whether a package that may be published names `file`, or what is built from it, as an entry.
    pub fn is_public_entry(&self, file: &RelPath) -> bool {
        let Some(Package { folder, manifest, .. }) = self.owners_of(file).next() else {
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

    fn is_file(&self, path: &str) -> bool {
        self.view().kind(path) == Some(Kind::File)
    }
}

impl Package {
    /// Each path that a specifier with its name may lead to, whether or not a file is there.
    pub fn paths_for(&self, specifier: &str) -> Vec<RelPath> {
        let Self { folder, manifest, .. } = self;
        let subpath = format!(".{}", &specifier[package_name(specifier).len()..]);
        let mut exports = manifest.mappings("exports");
        exports.sort_by_key(|(key, _)| most_specific_first(key));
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
        entries.iter().filter_map(|entry| folder.join(entry)).collect()
    }
}

/// The folders whose layout the output of the package in `folder` may copy, likeliest first.
fn source_roots(
    folder: &RelPath,
    tsconfig: Option<&Tsconfig>,
    is_in_out_dir: bool,
) -> Vec<RelPath> {
    let mut roots = vec![folder.child("src")];
    match tsconfig {
        Some(Tsconfig { root_dir: Some(root), .. }) if root.is_within(folder) => {
            return vec![root.clone()];
        }
        // A monorepo's shared base often has `"rootDir": "."`, which a package's bundler ignores.
        Some(Tsconfig { root_dir: Some(root), .. }) => roots.push(root.clone()),
        Some(Tsconfig { include, .. }) if is_in_out_dir => {
            let folder_of = |pattern: &RelPath| RelPath::new(pattern.as_str().split('*').next()?);
            roots.extend(include.iter().filter_map(folder_of));
        }
        _ => {}
    }
    roots
}

/// Sorts the keys of `paths` or `exports`: exact ones first, then `@/a/*` before `@/*`.
fn most_specific_first(key: &str) -> Reverse<usize> {
    Reverse(key.find('*').unwrap_or(usize::MAX))
}

#[cfg(test)]
mod tests {
    use crate::project::testing::{Tree, path};

    #[test]
    fn an_inherited_out_dir_leads_back_to_the_source() {
        let tree = Tree::new(&[
            ("package.json", r#"{ "name": "a" }"#),
            ("base.json", r#"{ "compilerOptions": { "outDir": "out/js", "rootDir": "lib" } }"#),
            ("tsconfig.json", r#"{ "extends": "./base" }"#),
            ("lib/a.ts", ""),
        ]);
        assert_eq!(tree.project().source_of(&path("out/js/a.d.ts")), Some(path("lib/a.ts")));
    }

    #[test]
    fn a_root_dir_of_the_whole_monorepo_does_not_hide_src() {
        let tree = Tree::new(&[
            ("base.json", r#"{ "compilerOptions": { "rootDir": "." } }"#),
            ("index.js", ""),
            ("a/package.json", r#"{ "name": "a" }"#),
            ("a/tsconfig.json", r#"{ "extends": "../base" }"#),
            ("a/src/index.ts", ""),
        ]);
        let source = tree.project().source_of(&path("a/dist/index.js"));
        assert_eq!(source, Some(path("a/src/index.ts")));
    }
}
