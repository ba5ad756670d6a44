//! Reads configurations into layers, and follows them into the packages that they name.
//!
//! ```js
//! module.exports = { rules: { ...require('./shared').rules, strict: 'off' } };
//! ```

use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_index::IndexVec;
use regraft_base::edit::RelPath;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::{Dialect, Key, Layer, LayerId, Linter, Patterns, Place, Syntax};
use crate::config::{Config, Origin, Value};
use crate::project::{Manifest, Project, Resolved, Rules, Version, is_relative, lowest_version};

/// Of configurations that extend one another, which also ends a cycle of them.
const MAX_DEPTH: usize = 12;
/// Of one linter. A few files that each extend the next many times could stand for billions.
const MAX_LAYERS: usize = 2000;
/// Of the files of a package that are searched for settings.
const MAX_SEARCHED: usize = 60;

#[derive(Clone)]
pub struct File {
    pub config: Arc<Config>,
    pub path: PathBuf,
    is_own: bool,
}

impl File {
    pub fn place(&self, value: &Value) -> Option<Place> {
        self.is_own.then(|| Place { config: self.config.clone(), value: value.clone() })
    }
}

/// What a layer inherits from the settings around it.
#[derive(Clone)]
pub struct Context {
    /// Where its globs start.
    pub folder: RelPath,
    pub layer: Layer,
    depth: usize,
    has_rules_only: bool,
}

impl Context {
    pub fn new(folder: &RelPath) -> Self {
        Self { folder: folder.clone(), layer: Layer::default(), depth: 0, has_rules_only: false }
    }

    pub fn doubtful(&self) -> Self {
        let mut context = self.clone();
        context.layer.is_doubtful = true;
        context
    }

    pub fn with_rules_only(&self) -> Self {
        Self { has_rules_only: true, ..self.clone() }
    }

    /// For what is inside `object`, or is extended by it.
    pub fn inside(&self, file: &File, object: &Value, dialect: Dialect) -> Self {
        let mut context = self.clone();
        context.layer.place = file.place(object).map(|it| (it, dialect)).or(context.layer.place);
        context
    }

    pub fn only_for(&self, globs: &[&str]) -> Self {
        let globs = globs.iter().map(|glob| (*glob).to_owned()).collect();
        let mut context = self.clone();
        context.layer.files.push(Arc::new(Patterns::new(&self.folder, Syntax::FLAT_FILES, globs)));
        context
    }

    pub fn patterns(&self, file: &File, list: &Value, syntax: Syntax) -> Arc<Patterns> {
        let globs = list.strings().into_iter().map(|(glob, _)| glob.to_owned()).collect();
        let mut patterns = Patterns::new(&self.folder, syntax, globs);
        patterns.place = file.place(list);
        Arc::new(patterns)
    }

    /// Narrows it by the globs that `object` has under two keys.
    pub fn narrow(&mut self, file: &File, object: &Value, keys: [&str; 2], syntax: Syntax) {
        for (key, includes) in keys.into_iter().zip([true, false]) {
            let Some(list) = Reader::written(object, &[key]) else { continue };
            if list.to_json().is_none() {
                self.layer.is_doubtful = true;
                continue;
            }
            let patterns = self.patterns(file, list, syntax);
            if includes { &mut self.layer.files } else { &mut self.layer.excluded }.push(patterns);
        }
    }
}

pub struct Reader<'a> {
    pub project: &'a Project,
    pub(super) layers: IndexVec<LayerId, Layer>,
    pub loaded: Vec<(RelPath, Option<Place>)>,
    /// Globs that belong to no layer.
    pub other_patterns: Vec<Arc<Patterns>>,
    files: FxHashMap<PathBuf, Option<File>>,
    /// Of the linter that is being read.
    pending: Vec<LayerId>,
    pub ignores: Vec<Arc<Patterns>>,
}

impl<'a> Reader<'a> {
    pub fn new(project: &'a Project) -> Self {
        let (layers, loaded, other_patterns, files, pending, ignores) = Default::default();
        Self { project, layers, loaded, other_patterns, files, pending, ignores }
    }

    /// Gives the linter all that was read since the last one, and the scripts that name it.
    pub fn finish(&mut self, mut linter: Linter, command: &str) -> Linter {
        linter.layers.append(&mut self.pending);
        linter.ignores.append(&mut self.ignores);
        let manifest = linter.folder.child("package.json");
        let scripts =
            self.project.owners_of(&manifest).flat_map(|it| it.manifest.strings("scripts"));
        linter.commands = scripts.filter(|it| it.contains(command)).map(str::to_owned).collect();
        linter
    }

    /// Whether any linter that has been read has it.
    pub fn has_setting(&self, key: &Key) -> bool {
        self.layers.iter().flat_map(|it| &it.values).any(|(known, _)| known == key)
    }

    pub fn own_file(&mut self, path: &RelPath) -> Option<File> {
        self.project.view().kind(path.as_str())?;
        self.file(Resolved::Own(path.clone()))
    }

    /// The file that `specifier` leads to from another.
    pub fn load(&mut self, from: &Path, specifier: &str) -> Option<File> {
        let resolve = |rules| self.project.resolver.resolve_from(from, specifier, rules);
        let found = [Rules::Require, Rules::Import].into_iter().map(resolve);
        self.file(found.into_iter().find(|it| *it != Resolved::Missing)?)
    }

    fn file(&mut self, resolved: Resolved) -> Option<File> {
        let resolver = &self.project.resolver;
        let path = resolver.path_of(resolved.clone())?;
        let read = |path: &PathBuf| {
            let config = match &resolved {
                Resolved::Own(own) => Config::read(resolver.view().base(), own),
                _ => {
                    Config::parse(&RelPath::new(path.file_name()?.to_str()?)?, resolver.read(path)?)
                }
            };
            let is_own = matches!(resolved, Resolved::Own(_));
            Some(File { config: Arc::new(config.ok()?), path: path.clone(), is_own })
        };
        self.files.entry(path).or_insert_with_key(read).clone()
    }

    /// The `package.json` of a package that is installed for the file `from`, whatever it exports.
    pub fn installed(&self, from: &Path, name: &str) -> Option<(PathBuf, Version)> {
        let resolver = &self.project.resolver;
        from.ancestors().skip(1).find_map(|folder| {
            let manifest = format!("./node_modules/{name}/package.json");
            let found =
                resolver.resolve_from(&folder.join("package.json"), &manifest, Rules::Require);
            let path = resolver.path_of(found)?;
            let version =
                lowest_version(Manifest::parse(&resolver.read(&path)?).ok()?.text("version")?)?;
            Some((path, version))
        })
    }

    /// One level further in, unless that is too far.
    pub fn descend(&self, context: &Context) -> Option<Context> {
        (context.depth < MAX_DEPTH && self.pending.len() < MAX_LAYERS)
            .then(|| Context { depth: context.depth + 1, ..context.clone() })
    }

    /// The value that another file spells out for `origin`.
    pub fn follow(&mut self, from: &Path, origin: &Origin) -> Option<(File, Value)> {
        let mut file = self.load(from, &origin.specifier).filter(|_| !origin.is_called)?;
        let (mut value, mut keys) = (file.config.root.clone(), origin.keys.clone());
        for _ in 0..MAX_DEPTH {
            if let Some(next) = file.config.origin_of(&value).cloned() {
                file = self.load(&file.path, &next.specifier).filter(|_| !next.is_called)?;
                value = file.config.root.clone();
                keys.splice(..0, next.keys);
            } else if keys.is_empty() {
                return (value.is_known() || value.possible(&[]).len() > 1)
                    .then_some((file, value));
            } else {
                let key = keys.remove(0);
                let is_spelt_out =
                    |it: &&Value| it.is_known() || file.config.origin_of(it).is_some();
                value = value.possible(&[&key]).into_iter().rfind(is_spelt_out)?.clone();
            }
        }
        None
    }

    pub fn add(&mut self, context: &Context, mut values: Vec<(Key, Json)>) {
        values.retain(|(key, _)| !context.has_rules_only || matches!(key, Key::Rule(_)));
        self.pending.push(self.layers.push(Layer { values, ..context.layer.clone() }));
    }

    pub fn add_rules(&mut self, context: &Context, object: &Value) {
        self.add(context, rules(object));
    }

    /// Adds what an object of either dialect sets itself.
    pub fn add_object(&mut self, context: &Context, file: &File, object: &Value, dialect: Dialect) {
        let mut values = Vec::new();
        for key in Key::FIXED {
            let value =
                Self::written(object, &key.path(dialect)).filter(|it| it.range != object.range);
            let named = |value| Some(file.config.origin_of(value)?.specifier.as_str().into());
            let origin = value.and_then(named).filter(|_| key == Key::Parser);
            values.extend(origin.or(value.map(known)).map(|value| (key, value)));
        }
        let properties = |path: &[&str]| Self::written(object, path).map(Value::properties);
        for env in properties(&["env"]).unwrap_or_default() {
            let edition = env.name.strip_prefix("es").and_then(|it| it.parse::<u32>().ok());
            let edition = edition.filter(|_| env.value.as_bool() == Some(true));
            values.extend(edition.map(|it| (Key::EnvEdition, it.into())));
        }
        let globals = Key::Global(String::new());
        let globals = globals.path(dialect);
        if let Some(list) = Self::written(object, &globals[..globals.len() - 1]) {
            // Such as `globals.node`.
            if !list.is_known() || !list.unknown_spreads().is_empty() {
                values.extend(NODE_GLOBALS.map(|name| (Key::Global(name.into()), false.into())));
            }
            let named = list.properties().into_iter().filter(|it| NODE_GLOBALS.contains(&it.name));
            values.extend(named.map(|it| (Key::Global(it.name.into()), known(it.value))));
        }
        values.extend(Self::written(object, &["rules"]).into_iter().flat_map(rules));
        values.extend(Self::written(object, &["settings"]).and_then(|it| resolver(file, it)));
        self.add(context, values);
    }

    /// For a package that builds its settings in code: whatever its files spell out may apply.
    pub fn search(&mut self, context: &Context, start: File) {
        let (mut pending, mut seen) = (vec![start], FxHashSet::default());
        while let Some(file) = pending.pop().filter(|_| seen.len() < MAX_SEARCHED) {
            if !seen.insert(file.path.clone()) {
                continue;
            }
            let config = &file.config;
            let mut values: Vec<_> = config.anywhere("rules").into_iter().flat_map(rules).collect();
            let keys = [
                ("sourceType", Key::SourceType),
                ("ecmaVersion", Key::Edition),
                ("reportUnusedDisableDirectives", Key::UnusedDirectives),
            ];
            for (name, key) in keys {
                let found = config.anywhere(name).into_iter().filter_map(Value::to_json);
                values.extend(found.map(|value| (key.clone(), value)));
            }
            values
                .extend(config.anywhere("settings").into_iter().find_map(|it| resolver(&file, it)));
            self.add(&context.doubtful(), values);
            for Origin { specifier, .. } in config.origins(config.whole()) {
                if is_relative(specifier) || specifier.contains("eslint-config") {
                    pending.extend(self.load(&file.path, specifier));
                }
            }
        }
    }

    /// What is written last at `path`. A spread from elsewhere is read as a layer of its own.
    pub fn written<'v>(object: &'v Value, path: &[&str]) -> Option<&'v Value> {
        path.iter().try_fold(object, |object, key| {
            let own = object.properties().into_iter().rfind(|it| it.name == *key);
            own.map(|it| it.value).or_else(|| {
                let assigned = object.is_object().then(|| object.possible(&[key]))?;
                assigned.into_iter().rfind(|it| it.is_known())
            })
        })
    }
}

/// Those of Node's globals that a migration may add or take away.
pub const NODE_GLOBALS: [&str; 8] =
    ["require", "module", "exports", "__dirname", "__filename", "global", "process", "URL"];

fn known(value: &Value) -> Json {
    value.to_json().unwrap_or_default()
}

/// It may be named by a key, a string or a call, and each way has the word in it.
fn resolver(file: &File, settings: &Value) -> Option<(Key, Json)> {
    let has_word = |text: &str| text.to_lowercase().contains("typescript");
    let names_it = |value: &Value| {
        if value.is_object() && value.get("typescript").is_absent() {
            value.properties().iter().any(|it| has_word(it.name))
        } else {
            has_word(value.range.of(&file.config.text))
        }
    };
    let is_set =
        settings.properties().iter().any(|it| it.name.contains("/resolver") && names_it(it.value));
    is_set.then(|| (Key::TypeScriptResolver, true.into()))
}

fn rules(object: &Value) -> Vec<(Key, Json)> {
    let entry = |value: &Value| match value.to_json() {
        None if value.is_array() => value.items().into_iter().map(known).collect(),
        entry => entry.unwrap_or_default(),
    };
    let rules = object.properties().into_iter();
    rules.map(|rule| (Key::Rule(rule.name.to_owned()), entry(rule.value))).collect()
}
