//! What `biome.json` says about one file, with what it extends and the overrides that apply.
//!
//! ```json
//! { "extends": ["./base.json"],
//!   "formatter": { "includes": ["**", "!vendor"] },
//!   "overrides": [{ "includes": ["test/**"], "formatter": { "lineWidth": 120 } }] }
//! ```

use regraft_base::edit::RelPath;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use crate::project::{Project, Version};
use crate::tools::called_words;
use crate::tools::lint::{File, Patterns, Reader, Syntax};

const PACKAGE: &str = "@biomejs/biome";
pub(super) const FILES: [&str; 2] = ["biome.json", "biome.jsonc"];
/// For a project that names no release, as with `npx biome`.
const LATEST: Version = (2, u32::MAX);
/// The sections that have lists of files.
const SECTIONS: [&str; 5] = ["files", "formatter", "linter", "assist", "organizeImports"];
/// Of configurations that extend one another, which also ends a cycle of them.
const MAX_DEPTH: usize = 4;

#[derive(Default)]
pub struct Biome(FxHashMap<RelPath, Configuration>);

struct Configuration {
    release: Version,
    values: Json,
    sections: FxHashMap<&'static str, Selection>,
    overrides: Vec<(Selection, Json)>,
}

/// `includes` in Biome 2, and `include` and `ignore` before.
struct Selection {
    included: Option<Patterns>,
    ignored: Option<Patterns>,
}

pub struct Settings<'a> {
    pub release: Version,
    pub values: Json,
    pub(super) path: &'a RelPath,
    sections: &'a FxHashMap<&'static str, Selection>,
}

impl Biome {
    pub fn find(project: &Project) -> Self {
        let mut reader = Reader::new(project);
        let runs_it = project.packages.iter().filter(|package| {
            package.manifest.depends_on(PACKAGE).is_some()
                || called_words(&package.manifest).any(|word| word == "biome")
        });
        let paths = project.view().base().files().filter(|it| FILES.contains(&it.file_name()));
        let mut found = Self::default();
        for path in paths {
            let values = reader.own_file(path).map(|file| extended(&mut reader, &file, MAX_DEPTH));
            found.add(project, &path.parent(), values.unwrap_or_default());
        }
        for package in runs_it {
            if found.nearest(&package.folder.child("package.json")).is_none() {
                found.add(project, &package.folder, Json::Null);
            }
        }
        found
    }

    pub fn is_unused(&self) -> bool {
        self.0.is_empty()
    }

    /// `None` for a file that Biome does not look at.
    pub fn settings<'a>(&'a self, path: &'a RelPath) -> Option<Settings<'a>> {
        let Configuration { release, values, sections, overrides } = self.nearest(path)?;
        let mut values = values.clone();
        for (_, more) in overrides.iter().filter(|(files, _)| files.has(path)) {
            merge(&mut values, more.clone());
        }
        let settings = Settings { release: *release, values, path, sections };
        settings.is_on("files").then_some(settings)
    }

    fn nearest(&self, path: &RelPath) -> Option<&Configuration> {
        path.ancestors().find_map(|folder| self.0.get(folder))
    }

    fn add(&mut self, project: &Project, folder: &RelPath, mut values: Json) {
        let owner = project.owner_of(&folder.child(FILES[0]));
        let release = project.version_of(owner, PACKAGE).unwrap_or(LATEST);
        let sections = SECTIONS.map(|name| (name, Selection::of(folder, &values[name])));
        let overrides = values.get_mut("overrides").map(Json::take).unwrap_or_default();
        let overrides = overrides.as_array().into_iter().flatten();
        let overrides = overrides.map(|it| (Selection::of(folder, it), it.clone())).collect();
        let sections = sections.into_iter().collect();
        self.0.insert(folder.clone(), Configuration { release, values, sections, overrides });
    }
}

impl Settings<'_> {
    /// Whether a section such as `formatter` is enabled, and takes in the file.
    pub fn is_on(&self, section: &str) -> bool {
        self.sections.get(section).is_none_or(|files| files.has(self.path))
            && self.values[section]["enabled"] != false
            && self.values[self.language()][section]["enabled"] != false
    }

    /// The key of the settings for the file's language.
    pub fn language(&self) -> &'static str {
        let is_json = matches!(self.path.extension(), "json" | "jsonc" | "");
        if is_json { "json" } else { "javascript" }
    }
}

impl Selection {
    fn of(folder: &RelPath, section: &Json) -> Self {
        let patterns = |key: &str, syntax| {
            let globs = section[key].as_array()?.iter().filter_map(Json::as_str);
            // `!!` also keeps a file out of the index, which is all the same here.
            let globs = globs.map(|glob| glob.replacen("!!", "!", 1)).collect();
            Some(Patterns::new(folder, syntax, globs))
        };
        let listed = patterns("includes", Syntax::FLAT_IGNORES);
        let exceptions = listed.as_ref().map(|listed| {
            let globs = listed.globs.iter().filter_map(|glob| glob.strip_prefix('!'));
            Patterns::new(folder, Syntax::FLAT_IGNORES, globs.map(str::to_owned).collect())
        });
        Self {
            included: listed.or_else(|| patterns("include", Syntax::GITIGNORE)),
            ignored: exceptions.or_else(|| patterns("ignore", Syntax::GITIGNORE)),
        }
    }

    fn has(&self, path: &RelPath) -> bool {
        self.included.as_ref().is_none_or(|it| it.matches(path))
            && !self.ignored.as_ref().is_some_and(|it| it.matches(path))
    }
}

fn extended(reader: &mut Reader<'_>, file: &File, depth: usize) -> Json {
    let mut values = Json::Null;
    let bases = file.config.root.get("extends").found().map(|it| it.strings()).unwrap_or_default();
    for (name, _) in bases.into_iter().filter(|_| depth > 0) {
        let base = match name {
            "//" => FILES.iter().find_map(|it| reader.own_file(&RelPath::new(it)?)),
            _ => reader
                .load(&file.path, name)
                .or_else(|| reader.load(&file.path, &format!("./{name}"))),
        };
        if let Some(base) = base {
            merge(&mut values, extended(reader, &base, depth - 1));
        }
    }
    merge(&mut values, file.config.root.to_json().unwrap_or_default());
    values
}

fn merge(values: &mut Json, more: Json) {
    match (values, more) {
        (Json::Object(values), Json::Object(more)) => {
            for (key, value) in more {
                merge(values.entry(key).or_insert(Json::Null), value);
            }
        }
        (Json::Array(values), Json::Array(more)) => values.extend(more),
        (value, more) => *value = more,
    }
}
