//! Resolves specifiers as Node and TypeScript do.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use oxc_resolver::{
    Resolution, ResolveError, ResolveOptions, ResolverGeneric, Restriction, TsconfigDiscovery,
};
use regraft_base::edit::RelPath;
use regraft_base::os::slashed;
use regraft_base::threads::lock;
use regraft_base::workspace::{Kind, View};
use rustc_hash::FxHashMap;

use super::Manifest;
use super::specifier::{is_relative, package_name, url_to_path};
use super::view_fs::ViewFs;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// `require('./a')` also finds `a.js` and `a/index.js`.
    Require,
    /// `import './a.js'` has to spell out the file's name.
    Import,
    /// As a compiler or bundler finds sources: more extensions, `.js` for `.ts`, and tsconfig's `paths`.
    Compiler,
}

/// How TypeScript looks for a package's declarations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeRules {
    /// With no regard for `exports`.
    Node10,
    Require,
    /// As `nodenext` does in an ES module.
    Import,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolved {
    /// One of the workspace's own files.
    Own(RelPath),
    /// Installed, ignored, or outside the workspace.
    Foreign(PathBuf),
    /// Without `node:`.
    Builtin(String),
    Missing,
}

pub struct Resolver {
    view: View,
    require: ResolverGeneric<ViewFs>,
    import: ResolverGeneric<ViewFs>,
    compiler: ResolverGeneric<ViewFs>,
    /// For the `extends` of a tsconfig.
    extends: ResolverGeneric<ViewFs>,
    /// Unlike `compiler`, it finds no tsconfig for a file that none includes.
    owners: OnceLock<ResolverGeneric<ViewFs>>,
    /// `None` where there is no such file.
    manifests: Mutex<FxHashMap<PathBuf, Option<ManifestIfValid>>>,
}

type ManifestIfValid = Option<Arc<Manifest>>;

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|item| (*item).to_owned()).collect()
}

fn as_types(found: Resolution) -> Option<PathBuf> {
    found.path().extension()?.to_str()?.ends_with("ts").then(|| with_slashes(found.into_path_buf()))
}

/// So that `/node_modules/` can be looked for in it on Windows too.
fn with_slashes(path: PathBuf) -> PathBuf {
    match slashed(&path) {
        Some(Cow::Owned(text)) => text.into(),
        _ => path,
    }
}

/// Node takes `..` for a folder, where the resolver would first try `..` + `.js`.
fn with_folder_slash(specifier: &str) -> Cow<'_, str> {
    match specifier.rsplit('/').next() {
        Some("." | "..") => format!("{specifier}/").into(),
        _ => specifier.into(),
    }
}

impl Resolver {
    pub(crate) fn new(view: View) -> Self {
        let options = |condition| ResolveOptions {
            condition_names: strings(&["node", "module-sync", condition]),
            builtin_modules: true,
            node_path: false,
            ..ResolveOptions::default()
        };
        let require =
            ResolverGeneric::new_with_file_system(ViewFs::of(view.clone()), options("require"));
        let import = require
            .clone_with_options(ResolveOptions { fully_specified: true, ..options("import") });
        let compiler = require.clone_with_options(ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            extensions: strings(&[".ts", ".tsx", ".js", ".jsx", ".d.ts", ".json"]),
            extension_alias: vec![
                (".js".into(), strings(&[".ts", ".tsx", ".js", ".jsx", ".d.ts"])),
                (".cjs".into(), strings(&[".cts", ".cjs", ".d.cts"])),
                (".mjs".into(), strings(&[".mts", ".mjs", ".d.mts"])),
            ],
            ..options("require")
        });
        let extends = require.clone_with_options(ResolveOptions {
            extensions: strings(&[".json"]),
            main_fields: strings(&["tsconfig", "main"]),
            main_files: strings(&["tsconfig"]),
            restrictions: vec![Restriction::Fn(Arc::new(|path| {
                path.extension().is_some_and(|extension| extension == "json")
            }))],
            builtin_modules: false,
            ..options("require")
        });
        Self {
            view,
            require,
            import,
            compiler,
            extends,
            owners: OnceLock::new(),
            manifests: Mutex::default(),
        }
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    /// Resolves from one of the workspace's own files.
    pub fn resolve(&self, file: &RelPath, specifier: &str, rules: Rules) -> Resolved {
        self.resolve_plainly(file, specifier, rules).unwrap_or_else(|| {
            self.resolve_from(&self.view.absolute(file.as_str()), specifier, rules)
        })
    }

    /// Most specifiers name a sibling, which the listing answers without building an absolute path.
    fn resolve_plainly(&self, file: &RelPath, specifier: &str, rules: Rules) -> Option<Resolved> {
        let names_folder = specifier.ends_with(['/', '.']);
        if !is_relative(specifier) || names_folder {
            return None;
        }
        if rules == Rules::Compiler {
            return self.resolve_plain_typescript(file, specifier);
        }
        let is_url = rules == Rules::Import && specifier.contains(['?', '#', '%']);
        let specifier = if is_url { &*url_to_path(specifier)? } else { specifier };
        let path = file.sibling(specifier)?;
        match self.view.kind(path.as_str()) {
            Some(Kind::File) => Some(Resolved::Own(path)),
            None | Some(Kind::Folder) if rules == Rules::Require => {
                let script = file.sibling(&[specifier, ".js"].concat())?;
                (self.view.kind(script.as_str()) == Some(Kind::File))
                    .then_some(Resolved::Own(script))
            }
            _ => None,
        }
    }

    /// `./a` and `./a.js` both mean `a.ts`, unless there is a rival such as `a.ios.ts`.
    fn resolve_plain_typescript(&self, file: &RelPath, specifier: &str) -> Option<Resolved> {
        let path = file.sibling(specifier).filter(|_| !specifier.contains(['?', '#']))?;
        let source = match path.extension() {
            "" | "js" => path.with_extension("ts"),
            _ => return None,
        };
        let stem = source.as_str().strip_suffix(".ts")?;
        let is_alone = self.view.paths_starting_with(stem).all(|it| *it == source);
        (is_alone && self.view.kind(source.as_str()) == Some(Kind::File))
            .then_some(Resolved::Own(source))
    }

    /// The `package.json` that speaks for a resolved file. Some are very large, so each is read once.
    pub fn manifest_for(&self, file: &Path) -> Option<Arc<Manifest>> {
        Manifest::places_above(file).find_map(|place| {
            let known = lock(&self.manifests).get(&place).cloned();
            known.unwrap_or_else(|| {
                let read = self.read(&place).map(|text| Manifest::parse(&text).ok().map(Arc::new));
                lock(&self.manifests).insert(place, read.clone());
                read
            })
        })?
    }

    /// Resolves from any file, such as a dependency's.
    pub fn resolve_from(&self, file: &Path, specifier: &str, rules: Rules) -> Resolved {
        let folder = file.parent().unwrap_or(file);
        let specifier = &*with_folder_slash(specifier);
        // In `require('./a#b')` the `#` is part of the name, which the resolver spells `\0#`.
        let escaped = |specifier: &str| {
            if is_relative(specifier) {
                specifier.replace('#', "\0#")
            } else {
                specifier.to_owned()
            }
        };
        let result = match rules {
            Rules::Require => self.require.resolve(folder, &escaped(specifier)),
            Rules::Import => {
                self.import.resolve(folder, &escaped(&url_to_path(specifier).unwrap_or_default()))
            }
            // A tsconfig that cannot be read should not hide the files next door.
            Rules::Compiler => self
                .compiler
                .resolve_file(file, specifier)
                .or_else(|_| self.compiler.resolve(folder, specifier)),
        };
        match result {
            Ok(found) if rules == Rules::Require && found.query().is_some() => Resolved::Missing,
            Ok(found) => self.classify(found.into_path_buf()),
            Err(ResolveError::Builtin { resolved, .. }) => {
                Resolved::Builtin(resolved.trim_start_matches("node:").to_owned())
            }
            Err(_) => Resolved::Missing,
        }
    }

    /// The TypeScript file that gives `specifier` its types, be it in a package of `@types`.
    pub fn resolve_types(&self, file: &Path, specifier: &str, rules: TypeRules) -> Option<PathBuf> {
        let resolver = match rules {
            TypeRules::Node10 => return self.types_by_path(file, specifier),
            TypeRules::Require => &self.require,
            TypeRules::Import => &self.import,
        };
        let found = resolver.resolve_dts(file, specifier).ok()?;
        let package = package_name(specifier);
        if package == specifier
            || is_relative(specifier)
            || found.package_json().is_some_and(|it| it.exports().is_some())
        {
            return as_types(found);
        }
        // The library completes a path as for a bundler, and gives the entry for one that is missing.
        let has_extension = [".js", ".cjs", ".mjs"].iter().any(|it| specifier.ends_with(it));
        if rules == TypeRules::Import && !has_extension {
            None
        } else if resolver.resolve_dts(file, package).is_ok_and(|it| it.path() == found.path()) {
            self.types_by_path(file, specifier)
        } else {
            as_types(found)
        }
    }

    fn types_by_path(&self, file: &Path, specifier: &str) -> Option<PathBuf> {
        let unscoped = specifier.strip_prefix('@').map(|rest| rest.replacen('/', "__", 1));
        let published = format!("@types/{}", unscoped.as_deref().unwrap_or(specifier));
        let folders = file.ancestors().skip(1).map(|folder| folder.join("node_modules"));
        let mut paths =
            folders.flat_map(|folder| [folder.join(specifier), folder.join(&published)]);
        paths.find_map(|path| as_types(self.require.resolve_dts(file, path.to_str()?).ok()?))
    }

    fn classify(&self, path: PathBuf) -> Resolved {
        let own =
            self.view.inside(&path).filter(|it| self.view.kind(it.as_str()) == Some(Kind::File));
        own.map_or_else(|| Resolved::Foreign(with_slashes(path)), Resolved::Own)
    }

    /// The `paths` and the `baseUrl` in force for `file`, as patterns with their targets.
    pub(crate) fn compiler_aliases(
        &self,
        file: &RelPath,
        jsconfig: Option<&RelPath>,
    ) -> Vec<(String, String)> {
        let absolute = |path: &RelPath| self.view.absolute(path.as_str());
        let tsconfig = self.compiler.find_tsconfig(absolute(file)).ok().flatten();
        let jsconfig = jsconfig.and_then(|it| self.compiler.resolve_tsconfig(absolute(it)).ok());
        let mut aliases = Vec::new();
        for options in tsconfig.iter().chain(&jsconfig).map(|it| &it.compiler_options) {
            let mut add = |key: &str, target: &Path| {
                aliases.extend(self.view.relative(target).map(|it| (key.into(), it.into())));
            };
            for (key, targets) in options.paths.iter().flat_map(|paths| paths.iter()) {
                targets.iter().for_each(|target| add(key, target));
            }
            options.base_url.iter().for_each(|base| add("*", &base.join("*")));
        }
        aliases
    }

    /// Whether TypeScript compiles `file` to whichever format its `package.json` has.
    pub fn compiles_as_node_would(&self, file: &RelPath) -> bool {
        let owners = self.owners.get_or_init(|| {
            let tsconfig = Some(TsconfigDiscovery::AutoStrict);
            let options = ResolveOptions { tsconfig, ..ResolveOptions::default() };
            ResolverGeneric::new_with_file_system(ViewFs::of(self.view.clone()), options)
        });
        let owner = owners.find_tsconfig(self.view.absolute(file.as_str())).ok().flatten();
        let module = owner.and_then(|it| it.compiler_options.module.clone()).unwrap_or_default();
        module.to_ascii_lowercase().starts_with("node")
    }

    /// The base that `"extends": name` means in the tsconfig `file`.
    pub(super) fn resolve_extends(&self, file: &Path, name: &str) -> Option<PathBuf> {
        let found = self.extends.resolve(file.parent()?, &with_folder_slash(name)).ok()?;
        Some(found.into_path_buf())
    }

    /// The text of a resolved file.
    pub fn read(&self, file: &Path) -> Option<Arc<str>> {
        match self.classify(file.to_owned()) {
            Resolved::Own(path) => self.view.read(&path).cloned(),
            _ => self.view.base().read_outside(file).ok().map(Into::into),
        }
    }

    pub fn path_of(&self, resolved: Resolved) -> Option<PathBuf> {
        match resolved {
            Resolved::Own(path) => Some(self.view.absolute(path.as_str())),
            Resolved::Foreign(path) => Some(path),
            Resolved::Builtin(_) | Resolved::Missing => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::testing::{Tree, path};

    #[test]
    fn a_file_with_one_of_the_module_suffixes_comes_first() {
        let tsconfig = r#"{ "compilerOptions": { "moduleSuffixes": [".ios", ""] } }"#;
        let files = ["main.ts", "a.ts", "a.ios.ts", "b.ts"].map(|it| (it, ""));
        let tree = Tree::new(&[&files[..], &[("tsconfig.json", tsconfig)]].concat());
        for (specifier, file) in [("./a", "a.ios.ts"), ("./b", "b.ts"), ("./b.js", "b.ts")] {
            let found =
                tree.project().resolver.resolve(&path("main.ts"), specifier, Rules::Compiler);
            assert_eq!(found, Resolved::Own(path(file)), "{specifier}");
        }
    }
}
