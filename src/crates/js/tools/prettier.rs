//! Prettier, and the options that it has for each file.
//!
//! ```json
//! { "singleQuote": true, "overrides": [{ "files": "*.test.js", "options": { "semi": false } }] }
//! ```

use regraft_base::edit::RelPath;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use super::editorconfig::EditorConfigs;
use super::lint::{File, Patterns, Reader, Rule, Syntax};
use super::{Purpose, Tool};
use crate::config::{Origin, Value};
use crate::layout::{Dialect, Options, TrailingCommas, Wrapping};
use crate::project::script::words;
use crate::project::{Package, PackageId, Project, Version};

pub const TOOL: Tool = Tool {
    command_words: &["prettier"],
    purpose: Purpose::Lints,
    takes_folders: true,
    commonjs_configs: &[".prettierrc", "prettier.config"],
    ..Tool::NONE
};

/// Of shared configurations that build on one another, which also ends a cycle of them.
const MAX_DEPTH: usize = 4;

/// Each flag with its option, and its value unless the next word is that.
const FLAGS: &[(&str, &str, Option<bool>)] = &[
    ("--arrow-parens", "arrowParens", None),
    ("--no-bracket-spacing", "bracketSpacing", Some(false)),
    ("--no-semi", "semi", Some(false)),
    ("--object-wrap", "objectWrap", None),
    ("--print-width", "printWidth", None),
    ("--single-quote", "singleQuote", Some(true)),
    ("--tab-width", "tabWidth", None),
    ("--trailing-comma", "trailingComma", None),
    ("--use-tabs", "useTabs", Some(true)),
];

/// The files that it writes as `JSON.stringify` would.
const EXPANDED_JSON: [&str; 3] = ["package.json", "package-lock.json", "composer.json"];

type Settings = Map<String, Json>;

/// Options for all files, or for some.
struct Layer {
    files: Option<Patterns>,
    excluded: Option<Patterns>,
    settings: Settings,
}

#[derive(Default)]
pub struct Prettier {
    /// By folder. A file has the nearest, and nothing from those above it.
    configs: FxHashMap<RelPath, Vec<Layer>>,
    ignored: FxHashMap<RelPath, Patterns>,
    /// The packages that depend on it or run it, each with what its commands set.
    users: FxHashMap<PackageId, Vec<Layer>>,
    /// For those packages, and for the root.
    releases: FxHashMap<PackageId, Version>,
}

impl Prettier {
    pub fn find(project: &Project) -> Self {
        let (mut found, mut reader) = (Self::default(), Reader::new(project));
        for path in project.view().base().files() {
            if path.file_name() == ".prettierignore" {
                let patterns = project.view().read(path).map(|it| Patterns::of_lines(path, it));
                found.ignored.extend(patterns.map(|it| (path.parent(), it)));
            } else if is_config(path) {
                found.configs.insert(path.parent(), read(&mut reader, path));
            }
        }
        for (id, package) in project.packages.iter_enumerated() {
            if package.manifest.get("prettier").is_some() {
                let layers = read(&mut reader, &package.folder.child("package.json"));
                found.configs.insert(package.folder.clone(), layers);
            }
            let is_run = super::called_words(&package.manifest).any(|word| word == "prettier");
            if is_run || package.manifest.depends_on("prettier").is_some() {
                found.users.insert(id, of_commands(&mut reader, package));
            }
        }
        for &id in found.users.keys().chain([&PackageId::ROOT]) {
            found.releases.extend(project.version_of(id, "prettier").map(|it| (id, it)));
        }
        found
    }

    pub fn is_unused(&self) -> bool {
        self.configs.is_empty() && self.users.is_empty()
    }

    /// `None` if it leaves the file alone. `as_rule` is `prettier/prettier`, where that is on.
    pub fn options(
        &self,
        project: &Project,
        editor: &EditorConfigs,
        path: &RelPath,
        as_rule: Option<&Rule>,
    ) -> Option<Options> {
        let config = path.ancestors().find_map(|folder| self.configs.get(folder));
        let commands = project.packages_above(path).find_map(|id| self.users.get(&id));
        let mut ignored = path.ancestors().filter_map(|folder| self.ignored.get(folder));
        let is_used = config.is_some() || commands.is_some() || as_rule.is_some();
        if !is_used || ignored.any(|it| it.matches(path)) {
            return None;
        }
        let release = project.packages_above(path).find_map(|id| self.releases.get(&id).copied());
        let mut options =
            Options::defaults(release.map_or(Dialect::LATEST_PRETTIER, Dialect::Prettier));
        editor.apply(path, &mut options);
        let layers = config.into_iter().chain(commands).flatten().filter(|it| it.applies_to(path));
        let of_rule = as_rule.and_then(|rule| rule.options.first()?.as_object());
        for (name, value) in layers.map(|it| &it.settings).chain(of_rule).flatten() {
            set(&mut options, name, value);
        }
        if EXPANDED_JSON.contains(&path.file_name()) {
            options.wrapping = Wrapping::Always;
        }
        Some(options)
    }
}

impl Layer {
    fn for_all(settings: Settings) -> Self {
        Self { files: None, excluded: None, settings }
    }

    fn applies_to(&self, path: &RelPath) -> bool {
        self.files.as_ref().is_none_or(|it| it.matches(path))
            && !self.excluded.as_ref().is_some_and(|it| it.matches(path))
    }
}

fn is_config(path: &RelPath) -> bool {
    path.file_name().starts_with(".prettierrc") || path.file_name().starts_with("prettier.config.")
}

/// What cannot be read is left at its default. A file that does not fit the result is left alone.
fn read(reader: &mut Reader<'_>, path: &RelPath) -> Vec<Layer> {
    let settings = if path.extension() == "toml" {
        reader.project.view().read(path).and_then(|text| toml::from_str(text).ok())
    } else {
        reader.own_file(path).and_then(|file| {
            let root = &file.config.root;
            let is_manifest = path.file_name() == "package.json";
            let value = if is_manifest { root.get("prettier").found()? } else { root };
            Some(written_settings(reader, &file, value, MAX_DEPTH))
        })
    };
    layers(&path.parent(), settings.unwrap_or_default())
}

/// With those of the shared configurations that it names or spreads.
fn written_settings(reader: &mut Reader<'_>, file: &File, value: &Value, depth: usize) -> Settings {
    let named = value.as_str().map(Origin::of_file);
    let spread = value.unknown_spreads().into_iter().chain([value]);
    let origins = spread.filter_map(|it| file.config.origin_of(it)).chain(&named);
    let mut settings = Settings::new();
    for origin in origins.filter(|_| depth > 0) {
        if let Some((base, value)) = reader.follow(&file.path, origin) {
            settings.extend(written_settings(reader, &base, &value, depth - 1));
        }
    }
    let own = value.properties().into_iter();
    settings.extend(own.filter_map(|it| Some((it.name.to_owned(), it.value.to_json()?))));
    settings
}

fn layers(folder: &RelPath, mut settings: Settings) -> Vec<Layer> {
    let overrides = settings.remove("overrides").unwrap_or_default();
    let patterns = |globs: &Json| {
        let globs = globs.as_array().map_or(std::slice::from_ref(globs), Vec::as_slice);
        let globs = globs.iter().filter_map(Json::as_str).map(str::to_owned).collect();
        Patterns::new(folder, Syntax::LEGACY_FILES, globs)
    };
    let overrides = overrides.as_array().into_iter().flatten().map(|it| Layer {
        files: Some(patterns(&it["files"])),
        excluded: it.get("excludeFiles").map(patterns),
        settings: it["options"].as_object().cloned().unwrap_or_default(),
    });
    [Layer::for_all(settings)].into_iter().chain(overrides).collect()
}

/// The file after `--config`, and then the other flags.
fn of_commands(reader: &mut Reader<'_>, package: &Package) -> Vec<Layer> {
    let (mut layers, mut settings) = (Vec::new(), Settings::new());
    let all = package.manifest.strings("scripts").into_iter().flat_map(words);
    for word in all.filter(|word| word.command_before().contains("prettier")) {
        if word.previous == "--config" {
            layers = package.folder.join(word.text).map(|it| read(reader, &it)).unwrap_or_default();
        }
        for &(flag, name, value) in FLAGS {
            let value = match value {
                Some(value) if word.text == flag => value.into(),
                None if word.previous == flag => word.text.parse().unwrap_or(word.text.into()),
                _ => continue,
            };
            settings.insert(name.to_owned(), value);
        }
    }
    layers.push(Layer::for_all(settings));
    layers
}

fn set(options: &mut Options, name: &str, value: &Json) {
    let number = value.as_u64().map(|it| it as usize);
    match name {
        "printWidth" => options.width = number.unwrap_or(options.width),
        "tabWidth" => options.tab_width = number.unwrap_or(options.tab_width),
        "useTabs" => options.uses_tabs = value == true,
        "semi" => options.semicolons = value == true,
        "singleQuote" => options.quote = Some(if value == true { '\'' } else { '"' }),
        "bracketSpacing" => options.brace_spaces = value == true,
        "arrowParens" => options.arrow_parens = value == "always",
        "trailingComma" => options.trailing_commas = TrailingCommas::named(value.as_str()),
        "objectWrap" if value == "collapse" => options.wrapping = Wrapping::Never,
        _ => {}
    }
}
