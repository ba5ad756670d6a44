//! Each set of settings under which tests run, put together from its bases and its preset.
//!
//! ```js
//! module.exports = { projects: [{ ...base, rootDir: 'api' }, '<rootDir>/web'] };   // this has one, and web another
//! ```

use std::sync::Arc;

use regex::Regex;
use regraft_base::edit::RelPath;

use super::Jest;
use super::layers::{Layers, Reader};
use super::settings::{Origin, PRESET_FILES, Settings, Source, from_root};
use super::slot::{Manner, Place, Slot};
use super::transforms::{Compiler, Transform};
use crate::config::{Config, Value};
use crate::project::{PackageId, Project, covers};

/// The first ts-jest that takes options in `transform`. Those in `globals` get a warning from then on.
const OPTIONS_IN_TRANSFORM: (u32, u32) = (29, 0);

#[derive(Clone, Debug)]
pub struct Run {
    /// The file that has its settings.
    pub path: RelPath,
    /// What `<rootDir>` stands for.
    pub root: RelPath,
    /// Some of its settings could only be told by running them.
    pub is_partly_unknown: bool,
    /// Empty if nothing compiles it, so that only its output can run.
    pub typescript: Vec<Transform>,
    pub javascript: Option<Transform>,
    /// One that could be added, and would take its place.
    pub new_javascript: Transform,
    pub mapper: Layers,
    pub mapper_slot: Option<Slot>,
    mappings: Vec<(Regex, Value)>,
    options: Layers,
}

impl Run {
    pub(super) fn all_of(project: &Project, owner: PackageId, settings: &Settings) -> Vec<Self> {
        let reader = Reader { project, settings };
        let version = project.version_of(owner, "ts-jest");
        let has_tuples = version.is_none_or(|it| it >= OPTIONS_IN_TRANSFORM);
        let has_projects = settings.values("projects").any(|it| !it.items().is_empty());
        // A package that starts Jest itself answers for its own settings.
        let is_ours = |source: &&Source| {
            let package = project.owner_of(&source.config.path);
            has_projects
                || Jest::owner(project, package).is_none_or(|it| it == owner)
                || !source.config.path.is_within(&settings.folder)
        };
        let mut runs = Vec::new();
        for source in settings.sources.iter().filter(|it| is_entry(it)).filter(is_ours) {
            for value in source.root().map(|it| it.possible(&[])).unwrap_or_default() {
                let place = Place { source: source.clone(), value: value.clone() };
                let objects = match reader.layers(&place).get("projects") {
                    Some(list) => {
                        let items = list.value.items().into_iter().map(|it| list.with(it));
                        items.filter(|it| reader.layers(it).objects().next().is_some()).collect()
                    }
                    None => vec![place],
                };
                runs.extend(objects.iter().map(|it| Self::read(reader, it, None, has_tuples)));
            }
        }
        if settings.sources.is_empty() {
            runs.extend(Self::by_default(reader, has_tuples));
        }
        runs
    }

    /// With no settings, which `package.json` can be given.
    fn by_default(reader: Reader<'_>, has_tuples: bool) -> Option<Self> {
        let (view, path) = (reader.project.view(), reader.settings.folder.child("package.json"));
        let config = Arc::new(Config::read(view.base(), &path).ok()?);
        let (value, file) = (config.root.clone(), view.absolute(path.as_str()));
        let place = Place { source: Source { config, origin: Origin::Manifest, file }, value };
        let top = Slot::new(place.clone(), Manner::Extend).key("jest");
        Some(Self::read(reader, &place, Some(top), has_tuples))
    }

    /// `unwritten` is the slot for settings that do not exist yet.
    fn read(reader: Reader<'_>, place: &Place, unwritten: Option<Slot>, has_tuples: bool) -> Self {
        let own = if unwritten.is_some() { Layers::default() } else { reader.layers(place) };
        let given = reader.settings.flag("preset").next().map(from_root);
        let name = given.or_else(|| own.get("preset")?.value.as_str().map(from_root));
        let preset = name.as_ref().and_then(|name| {
            let mut names = PRESET_FILES.iter().map(|file| format!("{name}/{file}"));
            let inside = names.find_map(|it| reader.exports(place, &it));
            Some(reader.layers(&inside.or_else(|| reader.exports(place, name))?))
        });
        let preset = preset.unwrap_or_default();
        let merged = |key| reader.inner(&own, key).over(reader.inner(&preset, key));
        let (table, mapper, globals) =
            (merged("transform"), merged("moduleNameMapper"), merged("globals"));
        // A new key goes beside the preset, which is often in a base that many runs share.
        let mut homes = own.entry("preset").map(|it| it.1).into_iter().chain(own.objects());
        let home = homes.find(|it| it.is_own() && !it.is_open());
        let top = home.map(|it| Slot::new(it.clone(), Manner::Extend)).or(unwritten);
        let slot_of = |layers: &Layers, key| {
            let is_inherited = own.get(key).is_none_or(|it| !it.is_own());
            layers.slot().or_else(|| Some(top.clone().filter(|_| is_inherited)?.key(key)))
        };

        let options = own.clone().over(preset);
        let spread = options.preset().filter(|_| table.0.is_empty());
        // A new `transform` would take the place of one that is spread.
        let table_slot = slot_of(&table, "transform").filter(|_| spread.is_none());
        let mut transforms = match spread {
            Some((place, origin)) => Transform::of_spread_preset(reader, place, origin, None),
            None => Transform::all_in(reader, &table, name.as_deref(), table_slot.as_ref()),
        };
        let in_globals = reader.inner(&globals, "ts-jest");
        let globals_slot =
            in_globals.slot().or_else(|| Some(slot_of(&globals, "globals")?.key("ts-jest")));
        for transform in &mut transforms {
            transform.settle(&in_globals, globals_slot.as_ref(), has_tuples);
        }
        let javascript = transforms.iter().find(|it| it.takes("js")).cloned();
        let js_slot = table_slot.map(|it| if javascript.is_some() { it.in_front() } else { it });
        Self {
            path: place.path().clone(),
            root: root_of(reader.settings, place, &own),
            is_partly_unknown: !options.is_known() || !table.is_known(),
            new_javascript: Transform::unwritten(r"\.js$", "babel-jest", js_slot.as_ref()),
            javascript,
            typescript: transforms
                .into_iter()
                .filter(|it| it.takes("ts") || it.compiler == Compiler::TsJest)
                .collect(),
            mapper_slot: mapper.front_slot().or_else(|| slot_of(&mapper, "moduleNameMapper")),
            mappings: (mapper.objects().flat_map(|it| it.value.properties()))
                .filter_map(|it| Some((Regex::new(it.name).ok()?, it.value.clone())))
                .collect(),
            mapper,
            options,
        }
    }

    pub fn strings(&self, key: &str) -> Vec<String> {
        let place = self.options.get(key);
        place.iter().flat_map(|it| it.value.strings()).map(|(text, _)| text.to_owned()).collect()
    }

    pub(super) fn reads(&self, path: &RelPath) -> bool {
        self.options.objects().any(|object| object.path() == path)
    }

    /// Whether `collectCoverageFrom` may name a file, if that is TypeScript.
    pub fn measures(&self) -> impl Fn(&RelPath) -> bool + use<> {
        let (mut folders, mut exceptions) = (Vec::new(), Vec::new());
        for glob in self.strings("collectCoverageFrom") {
            match glob.strip_prefix('!') {
                Some(glob) => exceptions.push(covers(&from_root(glob), &self.root)),
                None => folders.extend(self.folder_of(&glob)),
            }
        }
        move |path| {
            folders.iter().any(|it| path.is_within(it)) && !exceptions.iter().any(|it| it(path))
        }
    }

    /// The path with which a glob starts. The rest may have groups, which only Jest's own library reads.
    fn folder_of(&self, glob: &str) -> Option<RelPath> {
        let start = glob.split_inclusive('/').take_while(|it| !it.contains(['*', '(', '{', '[']));
        self.root.join(&from_root(&start.collect::<String>()))
    }

    /// What the first pattern that is written and matches leads to.
    pub fn mapping(&self, specifier: &str) -> Option<&Value> {
        self.mappings.iter().find(|(pattern, _)| pattern.is_match(specifier)).map(|it| &it.1)
    }

    pub fn maps(&self, specifier: &str) -> bool {
        self.mapping(specifier).is_some()
    }

    /// Whether a mapping already takes the extension off.
    pub fn maps_extensions(&self) -> bool {
        self.maps("./a.js") && !self.maps("./a")
    }

    /// Whether it would run TypeScript as ES modules, given the flag.
    pub fn treats_typescript_as_esm(&self) -> bool {
        let spread = self.options.preset().map(|(_, origin)| origin.keys.concat());
        let mut presets = self.strings("preset").into_iter().chain(spread);
        !self.strings("extensionsToTreatAsEsm").is_empty()
            || presets.any(|name| name.to_lowercase().contains("esm"))
    }

    /// Whether `./a` gives `a.ts`, if `a.js` is there too.
    pub fn prefers_typescript(&self) -> bool {
        let extensions = self.strings("moduleFileExtensions");
        extensions.iter().find(|it| *it == "js" || *it == "ts").is_some_and(|it| it == "ts")
    }

    /// Whether it may take a JavaScript file with a test's name for one of its tests.
    pub fn may_find(&self, path: &RelPath) -> bool {
        let roots = self.strings("roots");
        let is_in_roots = path.is_within(&self.root) && roots.is_empty()
            || roots.iter().filter_map(|it| self.folder_of(it)).any(|it| path.is_within(&it));
        let absolute = format!("/{path}");
        let root = format!("/{}", self.root);
        let matches = |pattern: &String| {
            is_match(&pattern.replace("<rootDir>", root.trim_end_matches('/')), &absolute)
        };
        let may_match = |glob: &String| {
            let ending = glob.rsplit('.').next().unwrap_or_default();
            ending.contains(['j', '*'])
                && self.folder_of(glob).is_some_and(|it| path.is_within(&it))
        };
        let ignored =
            ["testPathIgnorePatterns", "modulePathIgnorePatterns"].map(|it| self.strings(it));
        let (globs, patterns) = (self.strings("testMatch"), self.strings("testRegex"));
        is_in_roots
            && !ignored.iter().flatten().any(matches)
            && (globs.is_empty() || globs.iter().any(may_match))
            && (patterns.is_empty() || patterns.iter().any(matches))
    }
}

fn is_entry(source: &Source) -> bool {
    matches!(source.origin, Origin::Manifest | Origin::File)
        && !source.config.path.file_name().contains("preset")
}

fn is_match(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text))
}

/// A computed `rootDir` is taken for `path.join(__dirname, ...)`.
fn root_of(settings: &Settings, place: &Place, options: &Layers) -> RelPath {
    let given = settings.flag("rootDir").find_map(|path| settings.folder.join(path));
    let written = options.get("rootDir").and_then(|root| {
        let from = if root.value.is_known() { place } else { &root };
        from.path().parent().join(&format!("./{}", from_root(&root.as_path())))
    });
    given.or(written).unwrap_or_else(|| place.path().parent())
}
