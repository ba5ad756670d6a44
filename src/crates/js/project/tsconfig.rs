//! A `tsconfig.json`, with all that it inherits through `extends`.
//!
//! ```text
//! base/tsconfig.json    { "compilerOptions": { "module": "commonjs", "outDir": "out" } }
//! tsconfig.json         { "extends": "./base/tsconfig", "compilerOptions": { "module": "node16" } }
//!                       module is node16, and outDir is base/out
//! ```
//!
//! `oxc_resolver` finds each base. Its own merged tsconfig will not do here, since it keeps only the
//! options that resolving needs, and so lacks `rootDir`, `moduleResolution` and `esModuleInterop`.

use std::path::{Path, PathBuf};

use regraft_base::edit::RelPath;
use regraft_base::workspace::Kind;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::{Project, Resolver, why_uneditable};
use crate::syntax::json;

/// How many files are read for one tsconfig, which bounds the recursion.
const MAX_FILES: usize = 64;

/// Its paths and patterns start in the workspace's root. Those that lead outside are left out.
#[derive(Clone, Debug, Default)]
pub struct Tsconfig {
    pub path: RelPath,
    /// `compilerOptions`, as they are written.
    pub options: Map<String, Value>,
    pub out_dir: Option<RelPath>,
    pub root_dir: Option<RelPath>,
    pub files: Vec<RelPath>,
    pub include: Vec<RelPath>,
    pub exclude: Vec<RelPath>,
    /// The tsconfig of each project that it refers to.
    pub references: Vec<RelPath>,
    /// The files of the workspace that it extends, directly or not, the one that wins first.
    pub bases: Vec<RelPath>,
    /// Which of these files cannot be read or edited, and why.
    pub defect: Option<String>,
    /// It has neither `files` nor `include`. A solution has an empty list.
    pub(crate) takes_all: bool,
    pub(crate) declaration_dir: Option<RelPath>,
    /// For each option, how many of `bases` are read until one has it.
    pub(crate) depths: FxHashMap<String, usize>,
}

impl Tsconfig {
    pub fn read(resolver: &Resolver, path: &RelPath) -> Self {
        let mut chain =
            Chain { resolver, path, layers: Vec::new(), bases: Vec::new(), defect: None };
        chain.add(resolver.view().absolute(path.as_str()));
        let (mut options, mut depths) = (Map::new(), FxHashMap::default());
        for layer in &chain.layers {
            for (name, value) in layer.json["compilerOptions"].as_object().into_iter().flatten() {
                options.entry(name).or_insert_with(|| value.clone());
                depths.entry(name.clone()).or_insert(layer.depth);
            }
        }
        let references = chain.layers[0].json["references"].as_array().into_iter().flatten();
        let references = references.filter_map(|it| path.sibling(it["path"].as_str()?));
        Self {
            path: path.clone(),
            options,
            out_dir: chain.paths("/compilerOptions/outDir").pop(),
            root_dir: chain.paths("/compilerOptions/rootDir").pop(),
            files: chain.paths("/files"),
            include: chain.paths("/include"),
            exclude: chain.paths("/exclude"),
            declaration_dir: chain.paths("/compilerOptions/declarationDir").pop(),
            references: references.map(Self::path_of_project).collect(),
            takes_all: chain.find("/files").or(chain.find("/include")).is_none(),
            depths,
            bases: chain.bases,
            defect: chain.defect,
        }
    }

    /// A project is named by its folder or by its file.
    pub fn path_of_project(named: RelPath) -> RelPath {
        if named.extension() == "json" { named } else { named.child("tsconfig.json") }
    }

    /// The files of the workspace in which setting this option would take effect, its own first.
    pub fn files_that_decide(&self, name: &str) -> impl Iterator<Item = &RelPath> {
        let depth = self.depths.get(name).copied().unwrap_or(usize::MAX);
        [&self.path].into_iter().chain(self.bases.iter().take(depth))
    }

    /// In lower case, since TypeScript takes `"CommonJS"` for `"commonjs"`.
    pub fn option(&self, name: &str) -> Option<String> {
        match self.options.get(name)? {
            Value::String(text) => Some(text.to_lowercase()),
            Value::Bool(is_on) => Some(is_on.to_string()),
            _ => None,
        }
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.options.get(name).is_some_and(|value| value == true)
    }

    /// Whether tsc writes CommonJS in a package without `"type": "module"`.
    pub fn emits_commonjs(&self) -> bool {
        match self.option("module") {
            Some(module) => module == "commonjs" || module.starts_with("node"),
            None => self.option("target").is_none_or(|target| target == "es3" || target == "es5"),
        }
    }
}

impl Project {
    /// Reads each `tsconfig*.json` that the workspace has before any pending change, by path.
    pub fn read_tsconfigs(&self) -> impl Iterator<Item = Tsconfig> {
        let is_tsconfig = |(path, kind): &&(RelPath, Kind)| {
            is_own_file(*kind)
                && path.file_name().starts_with("tsconfig")
                && path.extension() == "json"
        };
        let entries = self.view().base().entries().iter();
        entries.filter(is_tsconfig).map(|(path, _)| Tsconfig::read(&self.resolver, path))
    }
}

fn is_own_file(kind: Kind) -> bool {
    matches!(kind, Kind::File | Kind::Unusable)
}

/// The tsconfig at `path` and its bases.
struct Chain<'a> {
    resolver: &'a Resolver,
    path: &'a RelPath,
    /// The first that has a setting decides it.
    layers: Vec<Layer>,
    bases: Vec<RelPath>,
    defect: Option<String>,
}

struct Layer {
    file: PathBuf,
    /// `null` if the file cannot be read.
    json: Value,
    /// How many bases of the workspace have been read with it.
    depth: usize,
}

impl Chain<'_> {
    fn add(&mut self, file: PathBuf) {
        if self.layers.len() == MAX_FILES || self.layers.iter().any(|layer| layer.file == file) {
            return;
        }
        let json = self.read(&file).unwrap_or_default();
        let extends = json["extends"].clone();
        self.layers.push(Layer { file: file.clone(), json, depth: self.bases.len() });
        // In `"extends": ["a", "b"]`, `b` overrides `a`.
        for name in strings(&extends).rev() {
            match self.resolver.resolve_extends(&file, name) {
                Some(base) => self.add(base),
                // With `module` settled, what is missing cannot change the format.
                None if self.find("/compilerOptions/module").is_some() => {}
                None => self.note(format!(
                    "{} extends {name:?}, which is missing or not installed",
                    self.path
                )),
            }
        }
    }

    fn read(&mut self, file: &Path) -> Option<Value> {
        let view = self.resolver.view();
        let own =
            view.inside(file).filter(|path| view.kind(path.as_str()).is_some_and(is_own_file));
        let Some(path) = own else {
            return parse(&self.resolver.read(file)?).ok();
        };
        if let Some(reason) = why_uneditable(view, &path) {
            self.note(format!("{path} is not usable: {reason}"));
        }
        let json = parse(view.read(&path)?);
        match &json {
            Ok(_) if path != *self.path => self.bases.push(path),
            // Under another name, text that is no JSON may be a template, which no compiler reads.
            Err(reason) if self.path.file_name() == "tsconfig.json" => {
                self.note(format!("{path} is not usable: {reason}"));
            }
            _ => {}
        }
        json.ok()
    }

    fn note(&mut self, defect: String) {
        self.defect.get_or_insert(defect);
    }

    /// The setting at a JSON pointer, and the file that gives it.
    fn find(&self, pointer: &str) -> Option<(&Value, &Path)> {
        self.layers.iter().find_map(|layer| Some((layer.json.pointer(pointer)?, &*layer.file)))
    }

    fn paths(&self, pointer: &str) -> Vec<RelPath> {
        let Some((setting, file)) = self.find(pointer) else { return Vec::new() };
        strings(setting).filter_map(|written| self.locate(written, file)).collect()
    }

    /// A path starts beside the `file` that gives it, and `${configDir}/out` beside the tsconfig.
    fn locate(&self, written: &str, file: &Path) -> Option<RelPath> {
        if let Some(rest) = written.strip_prefix("${configDir}") {
            return self.path.sibling(rest.trim_start_matches('/'));
        }
        // `file` may lie outside the workspace, so the way is followed from the disk's root.
        let root = RelPath::from_top(self.resolver.view().base().root());
        RelPath::new(RelPath::from_top(file).sibling(written)?.below(&root)?)
    }
}

fn parse(text: &str) -> Result<Value, String> {
    let json = json::read_lenient(text)?;
    if json.is_object() { Ok(json) } else { Err("it is not an object".into()) }
}

/// The strings of `"a"` or of `["a", "b"]`.
fn strings(setting: &Value) -> impl DoubleEndedIterator<Item = &str> {
    let items = setting.as_array().map_or(std::slice::from_ref(setting), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::testing::{Tree, path};

    fn read(file: &str, files: &[(&str, &str)]) -> Tsconfig {
        Tsconfig::read(&Tree::new(files).project().resolver, &path(file))
    }

    #[test]
    fn the_last_base_wins_and_a_cycle_ends() {
        let config = read(
            "tsconfig.json",
            &[
                ("tsconfig.json", r#"{ "extends": ["./a", "./b.json"], /* why */ }"#),
                ("a.json", r#"{ "compilerOptions": { "module": "amd", "allowJs": true } }"#),
                ("b.json", r#"{ "extends": "./c" }"#),
                ("c.json", r#"{ "extends": "./b", "compilerOptions": { "module": "Node16" } }"#),
            ],
        );
        assert_eq!(config.option("module").as_deref(), Some("node16"));
        assert!(config.is_on("allowJs"));
        assert_eq!(config.bases, ["b.json", "c.json", "a.json"].map(path));
        assert_eq!(config.defect, None);
    }

    #[test]
    fn a_path_starts_beside_the_file_that_gives_it() {
        let base = r#"{
            "compilerOptions": { "outDir": "${configDir}/dist", "rootDir": "..", },
            "include": ["../app/src/**", "../../outside"], "exclude": ["old"]
        }"#;
        let own = r#"{ "extends": "../shared/base", "exclude": ["test"] }"#;
        let config =
            read("app/tsconfig.json", &[("shared/base.json", base), ("app/tsconfig.json", own)]);
        assert_eq!(config.out_dir, Some(path("app/dist")));
        assert_eq!(config.root_dir, Some(RelPath::root()));
        assert_eq!(config.include, [path("app/src/**")]);
        assert_eq!(config.exclude, [path("app/test")]);
    }

    #[test]
    fn a_base_above_the_workspace_writes_beside_itself() {
        let tree = Tree::new(&[
            ("base.json", r#"{ "compilerOptions": { "outDir": "dist", "rootDir": "app/src" } }"#),
            ("app/tsconfig.json", r#"{ "extends": "../base" }"#),
        ]);
        let config = Project::of(&tree.workspace("app")).read_tsconfigs().next().unwrap();
        assert_eq!((config.out_dir, config.root_dir), (None, Some(path("src"))));
    }

    #[test]
    fn a_package_is_searched_as_typescript_searches_it() {
        let config = read(
            "tsconfig.json",
            &[
                ("tsconfig.json", r#"{ "extends": ["plain", "named"] }"#),
                ("node_modules/plain/package.json", r#"{ "main": "index.js" }"#),
                ("node_modules/plain/index.js", ""),
                ("node_modules/plain/tsconfig.json", r#"{ "compilerOptions": { "a": true } }"#),
                ("node_modules/named/package.json", r#"{ "tsconfig": "strict.json" }"#),
                ("node_modules/named/strict.json", r#"{ "compilerOptions": { "b": true } }"#),
            ],
        );
        assert!(config.is_on("a") && config.is_on("b"));
        assert!(config.bases.is_empty());
    }

    #[test]
    fn says_what_cannot_be_used() {
        let defect = |name, text| read(name, &[(name, text)]).defect;
        assert_eq!(
            defect("tsconfig.json", r#"{ "extends": "gone" }"#).as_deref(),
            Some(r#"tsconfig.json extends "gone", which is missing or not installed"#)
        );
        let settled = r#"{ "extends": "gone", "compilerOptions": { "module": "commonjs" } }"#;
        assert_eq!(defect("tsconfig.json", settled), None);
        assert_eq!(
            defect("tsconfig.json", "[]").as_deref(),
            Some("tsconfig.json is not usable: it is not an object")
        );
        assert_eq!(defect("tsconfig.template.json", "<% options %>"), None);
    }
}
