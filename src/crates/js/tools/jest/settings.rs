//! Finds all the places where a package sets Jest's options. No attempt is made to tell which wins.
//!
//! ```js
//! // jest --config test/unit.js
//! module.exports = { ...require('./base'), preset: '@shelf/jest-mongodb' };   // three files
//! ```

use std::path::{Path, PathBuf};
use std::sync::Arc;

use regraft_base::edit::RelPath;
use regraft_base::workspace::Workspace;
use rustc_hash::FxHashSet;

use super::has_hidden_keys;
use crate::config::{Config, Value};
use crate::project::{Package, Project, Resolved, Rules, is_relative, package_name};
use crate::recognize::scan::{Lead, scan};

/// A configuration may use these without taking any settings of note from them.
pub const NEUTRAL_PACKAGES: &[&str] = &[
    "@jest/types",
    "deepmerge",
    "dotenv",
    "jest",
    "jest-config",
    "lodash",
    "lodash.merge",
    "ts-jest",
];

pub const PRESET_FILES: [&str; 4] =
    ["jest-preset.json", "jest-preset.js", "jest-preset.cjs", "jest-preset.mjs"];

pub struct Settings {
    pub sources: Vec<Source>,
    /// Each flag of the scripts that run Jest, with one of its values.
    pub flags: Vec<(String, String)>,
    /// Where the scripts run.
    pub folder: RelPath,
    /// Why some of the settings are missing here.
    pub doubt: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub config: Arc<Config>,
    pub origin: Origin,
    /// Where it really is, which the path of an installed one does not say.
    pub file: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The `jest` key of a `package.json`.
    Manifest,
    /// A file of the workspace that Jest reads.
    File,
    /// One that such a file loads.
    Base,
    /// An installed preset, or JSON on the command line.
    Elsewhere,
}

impl Source {
    /// At any depth, so that those of `projects` count.
    pub fn values(&self, key: &str) -> Vec<&Value> {
        match self.origin {
            Origin::Manifest => self.root().map(|root| root.anywhere(key)).unwrap_or_default(),
            _ => self.config.anywhere(key),
        }
    }

    pub fn root(&self) -> Option<&Value> {
        let root = &self.config.root;
        if self.origin == Origin::Manifest { root.get("jest").found() } else { Some(root) }
    }
}

impl Settings {
    pub fn of(project: &Project, package: &Package) -> Self {
        let scripts = package.manifest.strings("scripts");
        let flags = scripts.into_iter().flat_map(flags_in).collect();
        let settings =
            Self { sources: Vec::new(), flags, folder: package.folder.clone(), doubt: None };
        let mut reader = Reader { project, settings, seen: FxHashSet::default() };
        let mut others = Vec::new();
        for path in files_inside(project.view().base(), &package.folder) {
            let has_key = || {
                let id = project.package_at(&path.parent());
                id.is_some_and(|id| project.package(id).manifest.get("jest").is_some())
            };
            match path.file_name() {
                "package.json" if has_key() => reader.read_own(path, Origin::Manifest),
                _ if path.stem() == "jest.config" => reader.read_own(path, Origin::File),
                name if is_named_like_settings(name) => others.push(path),
                _ => {}
            }
        }
        reader.read_given();
        // A workflow or a person may give it these.
        for path in others {
            let text = project.view().base().read(path);
            if text.is_ok_and(|it| {
                ["ts-jest", "@swc/jest"].iter().any(|name| it.content.contains(name))
            }) {
                reader.read_own(path, Origin::File);
            }
        }
        reader.settings
    }

    pub fn values(&self, key: &str) -> impl Iterator<Item = &Value> {
        self.sources.iter().flat_map(move |source| source.values(key))
    }

    pub fn flag(&self, name: &str) -> impl Iterator<Item = &str> {
        self.flags.iter().filter(move |(flag, _)| flag == name).map(|(_, value)| value.as_str())
    }

    pub fn strings(&self, key: &str) -> impl Iterator<Item = &str> {
        self.values(key).flat_map(Value::strings).map(|(text, _)| text).chain(self.flag(key))
    }

    /// A script's setting that would take the place of an edited one, as a clause in lower case.
    pub fn overriding_flag(&self) -> Option<String> {
        let overrides = |(flag, value): &&(String, String)| match &**flag {
            "c" | "config" => value.starts_with('{'),
            flag => ["globals", "moduleNameMapper", "transform"].contains(&flag),
        };
        self.flags.iter().find(overrides).map(|(flag, _)| format!("a script sets `{flag}` itself"))
    }

    pub fn files(&self, origin: Origin) -> Vec<RelPath> {
        let files = self.sources.iter().filter(|source| source.origin == origin);
        files.map(|source| source.config.path.clone()).collect()
    }

    /// The folders that `<rootDir>` may stand for in one source, the likeliest first.
    pub fn roots(&self, source: &Source) -> Vec<RelPath> {
        let own = source.config.path.parent();
        let set = source.values("rootDir").into_iter().filter_map(|it| own.join(it.as_str()?));
        let given = self.flag("rootDir").filter_map(|path| self.folder.join(path));
        given.chain(set).chain([own.clone(), self.folder.clone()]).collect()
    }
}

/// `jest.e2e.config.js` and `jest-e2e.json`
fn is_named_like_settings(name: &str) -> bool {
    name.starts_with("jest") && (name.contains("config") || name.ends_with(".json"))
}

pub fn files_inside<'a>(
    workspace: &'a Workspace,
    folder: &RelPath,
) -> impl Iterator<Item = &'a RelPath> {
    let prefix = if folder.is_root() { String::new() } else { format!("{folder}/") };
    let entries = workspace.entries();
    let start = entries.partition_point(|(path, _)| path.as_str() < prefix.as_str());
    let paths = entries[start..].iter().map(|(path, _)| path);
    paths.take_while(move |path| path.as_str().starts_with(&prefix))
}

/// `path` as a specifier, when read in the folder that `<rootDir>` stands for.
pub fn from_root(path: &str) -> String {
    path.strip_prefix("<rootDir>").map_or(path.to_owned(), |rest| format!("./{rest}"))
}

struct Reader<'a> {
    project: &'a Project,
    settings: Settings,
    seen: FxHashSet<PathBuf>,
}

impl Reader<'_> {
    fn doubt(&mut self, why: String) {
        self.settings.doubt.get_or_insert(why);
    }

    fn read_given(&mut self) {
        let folder = self.settings.folder.clone();
        let given = ["config", "c"].into_iter().flat_map(|name| self.settings.flag(name));
        for value in given.map(str::to_owned).collect::<Vec<_>>() {
            let workspace = self.project.view().base();
            if let Some(path) = folder.join(&value).filter(|it| workspace.read(it).is_ok()) {
                let is_manifest = path.file_name() == "package.json";
                self.read_own(&path, if is_manifest { Origin::Manifest } else { Origin::File });
            } else if let Ok(config) = Config::parse(&folder.child("jest.json"), &*value)
                && config.root.is_object()
            {
                self.add(config, Origin::Elsewhere, &self.project.view().absolute("package.json"));
            } else {
                self.doubt(format!("a script gives it the settings {value}, which were not found"));
            }
        }
    }

    fn read_own(&mut self, path: &RelPath, origin: Origin) {
        let absolute = self.project.view().absolute(path.as_str());
        if !self.seen.insert(absolute.clone()) {
            return;
        }
        match Config::read(self.project.view().base(), path) {
            Ok(config) => self.add(config, origin, &absolute),
            Err(error) => self.doubt(format!("{path} cannot be read: {error}")),
        }
    }

    fn read(&mut self, file: Resolved, origin: Origin, name: &str) {
        match file {
            Resolved::Own(path) if path.file_name() == "package.json" => {}
            Resolved::Own(path) => self.read_own(&path, origin),
            Resolved::Foreign(path) if !self.seen.insert(path.clone()) => {}
            Resolved::Foreign(path) => match self.parse_installed(&path) {
                Some(config) => self.add(config, Origin::Elsewhere, &path),
                None => {
                    self.doubt(format!("its settings come from {name}, which was not understood"))
                }
            },
            Resolved::Missing => {
                self.doubt(format!("its settings come from {name}, which was not found"))
            }
            Resolved::Builtin(_) => {}
        }
    }

    fn parse_installed(&self, path: &Path) -> Option<Config> {
        let name = self.settings.folder.child(path.file_name()?.to_str()?);
        let config = Config::parse(&name, self.project.resolver.read(path)?).ok()?;
        (!has_hidden_keys(&config.root)).then_some(config)
    }

    fn add(&mut self, config: Config, origin: Origin, absolute: &Path) {
        let source = Source { config: Arc::new(config), origin, file: absolute.to_owned() };
        let config = source.config.clone();
        let paths = |key| -> Vec<String> {
            let items = source.values(key).into_iter().flat_map(Value::items);
            items.filter_map(Value::as_str).map(from_root).collect()
        };
        let (presets, projects) = (paths("preset"), paths("projects"));
        let is_whole = source.root().is_some_and(|root| !has_hidden_keys(root));
        self.settings.sources.push(source);
        let resolver = &self.project.resolver;
        let resolve = |specifier: &str| resolver.resolve_from(absolute, specifier, Rules::Require);
        // ts-jest's presets are known by their names.
        for preset in presets.iter().filter(|it| package_name(it) != "ts-jest") {
            let inside = PRESET_FILES.iter().map(|file| resolve(&format!("{preset}/{file}")));
            let found = inside.chain([resolve(preset)]).find(|it| *it != Resolved::Missing);
            self.read(found.unwrap_or(Resolved::Missing), Origin::File, preset);
        }
        // A project that is a folder has its settings under a usual name.
        for project in projects.iter().filter(|it| it.contains(".js")) {
            if let Some(path) = config.path.sibling(project).filter(|_| !project.contains('*')) {
                self.read_own(&path, Origin::File);
            }
        }
        let loaded = scan(&config.text).filter(|found| found.lead != Lead::Other);
        for specifier in loaded.map(|found| found.specifier).filter(|_| origin != Origin::Manifest)
        {
            match resolve(specifier) {
                file @ Resolved::Own(_) if !is_whole => self.read(file, Origin::Base, specifier),
                _ if is_whole || NEUTRAL_PACKAGES.contains(&package_name(specifier)) => {}
                Resolved::Missing if is_relative(specifier) => {
                    let file = resolver.resolve_from(absolute, specifier, Rules::Compiler);
                    self.read(file, Origin::Base, specifier);
                }
                file => self.read(file, Origin::Base, specifier),
            }
        }
    }
}

/// `jest --a=1 --b 2 3 --c` gives `(a, 1)`, `(b, 2)`, `(b, 3)` and `(c, true)`.
fn flags_in(script: &str) -> Vec<(String, String)> {
    let arguments = shlex::split(script).unwrap_or_default();
    // `concurrently "jest --a 1"`
    let quoted = arguments.iter().filter(|it| it.contains("jest ") && it.len() < script.len());
    let mut flags: Vec<_> = quoted.flat_map(|it| flags_in(it)).collect();
    let is_jest = |word: &String| matches!(word.rsplit('/').next(), Some("jest" | "jest.js"));
    for command in arguments.split(|word| matches!(&**word, "&&" | "||" | "|" | ";")) {
        let Some(start) = command.iter().position(is_jest) else { continue };
        for group in command[start + 1..].chunk_by(|_, next| !next.starts_with('-')) {
            let Some(flag) = group[0].strip_prefix('-') else { continue };
            let flag = flag.trim_start_matches('-');
            let (name, values) = match flag.split_once('=') {
                Some((name, value)) => (name, vec![value]),
                None if group.len() == 1 => (flag, vec!["true"]),
                // What follows the one file of settings are tests.
                None if matches!(flag, "config" | "c") => (flag, vec![&*group[1]]),
                None => (flag, group[1..].iter().map(String::as_str).collect()),
            };
            flags.extend(values.into_iter().map(|value| (name.to_owned(), value.to_owned())));
        }
    }
    flags
}
