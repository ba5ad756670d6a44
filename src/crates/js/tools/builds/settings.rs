//! The options of a build, which may be merged from several scripts.
//!
//! ```js
//! module.exports = merge(require('./webpack.common'), { output: { path: path.resolve('dist') } });
//! ```

use std::sync::Arc;

use regraft_base::edit::RelPath;
use regraft_base::workspace::Workspace;

use super::{Loading, Setting, Settings, Site};
use crate::config::{Config, Lookup, Value};
use crate::graph::{ModuleId, Target};
use crate::project::is_relative;

/// A value, with the file that it is written in.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub config: &'a Arc<Config>,
    pub value: &'a Value,
}

/// A script, and then those that it loads.
#[derive(Default)]
pub struct Files {
    ids: Vec<ModuleId>,
    configs: Vec<Arc<Config>>,
    /// The options are under this key of `package.json`.
    key: Option<&'static str>,
}

/// One object of options, or all that the files say if that is not known.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    files: &'a Files,
    object: Option<Written<'a>>,
}

impl Files {
    pub const NONE: &Self = &Self { ids: Vec::new(), configs: Vec::new(), key: None };

    pub fn read(site: Site<'_>, script: ModuleId) -> Self {
        let graph = site.graph;
        let (mut ids, mut next) = (vec![script], 0);
        while let Some(&id) = ids.get(next) {
            next += 1;
            for target in graph.module(id).targets.iter().filter_map(Target::module) {
                if !ids.contains(&target) {
                    ids.push(target);
                }
            }
        }
        let configs = ids.iter().filter_map(|id| read(graph.workspace(), &graph.module(*id).path));
        Self { configs: configs.collect(), ids, key: None }
    }

    /// For a JSON file of the tool's own, or its `key` in `package.json`.
    pub fn of_data(config: Option<Arc<Config>>, key: &'static str) -> Self {
        let is_manifest = |it: &Arc<Config>| it.path.file_name() == "package.json";
        let config = config.filter(|it| !is_manifest(it) || it.root.get(key).found().is_some());
        let key = config.as_ref().is_some_and(is_manifest).then_some(key);
        Self { ids: Vec::new(), configs: config.into_iter().collect(), key }
    }

    /// The tool loads the first in this way.
    pub fn settings(&self, loading: Loading) -> Vec<Settings> {
        let loadings = [loading].into_iter().chain(std::iter::repeat(Loading::Node));
        self.ids.iter().zip(loadings).map(|(&file, loading)| Settings { file, loading }).collect()
    }

    pub fn mention(&self, text: &str) -> bool {
        self.configs.iter().any(|config| config.text.contains(text))
    }

    /// One for each object that the first file exports.
    pub fn exported(&self) -> Vec<Options<'_>> {
        let items = self.configs.first().and_then(|config| {
            let value = self.key.map_or(Some(&config.root), |key| config.root.get(key).found())?;
            Some(Written { config, value }.items())
        });
        match items.filter(|items| items.iter().all(|it| it.value.is_object())) {
            Some(items) if !items.is_empty() => items.into_iter().map(|it| self.of(it)).collect(),
            _ => vec![self.merged()],
        }
    }

    /// One for each object, wherever it is written, that sets one of these keys.
    pub fn objects_with(&self, keys: &[&str]) -> Vec<Options<'_>> {
        let objects = self.configs.iter().flat_map(|config| {
            config.objects_with(keys).into_iter().map(move |value| Written { config, value })
        });
        objects.map(|object| self.of(object)).collect()
    }

    pub fn merged(&self) -> Options<'_> {
        Options { files: self, object: None }
    }

    fn of<'a>(&'a self, object: Written<'a>) -> Options<'a> {
        Options { files: self, object: Some(object) }
    }
}

pub fn read(workspace: &Workspace, path: &RelPath) -> Option<Arc<Config>> {
    Config::read(workspace, path).ok().map(Arc::new)
}

impl<'a> Options<'a> {
    /// All that `key` may be.
    pub fn values(self, key: &str) -> Vec<Written<'a>> {
        if let Some(values) = self.object.and_then(|object| object.written(key)) {
            return values;
        }
        let everywhere = self.files.configs.iter().flat_map(|config| {
            config.anywhere(key).into_iter().map(move |value| Written { config, value })
        });
        everywhere.collect()
    }

    pub fn strings(self, key: &str) -> Vec<&'a str> {
        self.values(key).into_iter().flat_map(Written::strings).collect()
    }

    pub fn has(self, key: &str) -> bool {
        self.values(key).iter().any(|it| it.value.as_bool() != Some(false))
    }

    pub fn object(self) -> Option<Written<'a>> {
        self.object
    }
}

impl<'a> Written<'a> {
    /// All that `key` of this object may be, as far as that is written here.
    pub fn all(self, key: &str) -> Vec<Self> {
        let values = self.value.possible(&[key]).into_iter();
        values
            .filter(|it| it.range != self.value.range)
            .map(|value| Self { value, ..self })
            .collect()
    }

    /// Like [`Self::all`], taking the tool not to change what it is given. `None` if the key may
    /// come from another of the project's files.
    fn written(self, key: &str) -> Option<Vec<Self>> {
        let properties = self.value.properties();
        let is_written = |it: &Self| {
            !it.strings().is_empty()
                || it.value.is_known()
                || properties.iter().any(|own| own.name == key && own.value.range == it.value.range)
        };
        let values: Vec<_> = self.all(key).into_iter().filter(is_written).collect();
        let is_spread_in = match self.value.get(key) {
            Lookup::Unknown(range) => {
                self.config.origins(range).any(|it| is_relative(&it.specifier))
            }
            _ => false,
        };
        (!is_spread_in || properties.iter().any(|own| own.name == key)).then_some(values)
    }

    pub fn items(self) -> Vec<Self> {
        self.value.items().into_iter().map(|value| Self { value, ..self }).collect()
    }

    pub fn text(self) -> &'a str {
        self.value.range.of(&self.config.text)
    }

    /// Without the `'path'` of `path.join('src')`, which comes from a `require`.
    pub fn strings(self) -> Vec<&'a str> {
        let is_required =
            |it: &Value| self.config.text[..it.range.start as usize].ends_with("require(");
        let strings = self.value.strings().into_iter();
        strings.filter(|(_, value)| !is_required(value)).map(|(text, _)| text).collect()
    }

    pub fn setting(
        self,
        path: &'static [&'static str],
        value: impl Into<serde_json::Value>,
    ) -> Setting {
        Setting {
            config: self.config.clone(),
            object: self.value.clone(),
            path,
            value: value.into(),
        }
    }

    /// For `'src/a.js'` or `path.join(__dirname, 'src', 'a.js')`, with the tool run in `folder`.
    pub fn path(self, folder: &RelPath) -> Option<RelPath> {
        let names_own_folder =
            |text: &str| text.contains("__dirname") || text.contains("import.meta");
        let (text, strings) = (self.text(), self.strings());
        let starts_at_cwd =
            text.contains("cwd") || ["resolve('", "resolve(\""].iter().any(|it| text.contains(it));
        let is_anchored = names_own_folder(text)
            || (!self.value.is_known() && !starts_at_cwd && names_own_folder(&self.config.text));
        let start = if is_anchored { self.config.path.parent() } else { folder.clone() };
        if strings.is_empty() && !is_anchored {
            return None;
        }
        strings.iter().try_fold(start, |path, part| path.join(part.trim_start_matches('/')))
    }

    /// The modules in `'./a.js'`, `['./a.js']` or `{ a: { import: './a.js' } }`. `None` if only
    /// running the code would tell.
    pub fn entries(self, site: Site<'_>) -> Option<Vec<ModuleId>> {
        let parts: Vec<_> = match self.value {
            list if list.is_array() => self.items(),
            object if object.is_object() => {
                let values = object.properties().into_iter().flat_map(|it| it.value.possible(&[]));
                values.map(|value| Self { value, ..self }).collect()
            }
            known if known.is_known() => {
                return Some(known.as_str().map(|it| site.entries(it)).unwrap_or_default());
            }
            _ => return Some(vec![site.module_at(&self.path(site.folder)?)?]),
        };
        let entries: Option<Vec<_>> = parts.into_iter().map(|it| it.entries(site)).collect();
        entries.map(|it| it.concat())
    }
}

impl Site<'_> {
    /// The modules that the values name, or all sources if that is not known.
    pub(super) fn inputs_of(self, values: Vec<Written<'_>>) -> Vec<ModuleId> {
        let entries: Option<Vec<_>> = values.into_iter().map(|it| it.entries(self)).collect();
        entries.map(|it| it.concat()).filter(|it| !it.is_empty()).unwrap_or_else(|| self.sources())
    }
}
