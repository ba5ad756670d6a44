//! ESLint: which of its configurations apply to a folder.
//!
//! ```js
//! module.exports = { parserOptions: { sourceType: 'script' } };        // .eslintrc.js
//! module.exports = [{ languageOptions: { sourceType: 'commonjs' } }];   // eslint.config.js
//! ```

pub(super) mod flat;
pub(super) mod legacy;
pub(super) mod presets;
pub(super) mod typed;

use std::collections::BTreeMap;
use std::sync::Arc;

use regraft_base::edit::RelPath;
use serde_json::{Value as Json, json};

use super::lint::{Context, Dialect, File, Key, Linter, Patterns, Place, Reader, Syntax};
use super::{Purpose, Tool};
use crate::config::{Editor, Value};
use crate::project::script::words;
use crate::project::{Project, Version};

pub const TOOL: Tool = Tool {
    command_words: &["eslint"],
    purpose: Purpose::Lints,
    takes_folders: true,
    commonjs_configs: &[".eslintrc"],
    ..Tool::NONE
};

pub const NAME: &str = "ESLint";
/// What is assumed if the project does not say.
const LAST_LEGACY: Version = (8, 57);
const FIRST_FLAT: Version = (9, 0);

/// Of several in one folder, it takes the first.
const LEGACY_FILES: [&str; 7] = [
    ".eslintrc.js",
    ".eslintrc.cjs",
    ".eslintrc.yaml",
    ".eslintrc.yml",
    ".eslintrc.json",
    ".eslintrc",
    "package.json",
];

pub(super) fn find(reader: &mut Reader<'_>) -> Vec<Linter> {
    let project = reader.project;
    let (mut flat_files, mut legacy_files) = (BTreeMap::new(), BTreeMap::new());
    for path in project.view().base().files() {
        let name = path.file_name();
        if name.starts_with("eslint.config.") && path.stem() == "eslint.config" {
            flat_files.entry(path.parent()).or_insert(path);
        } else if let Some(rank) = LEGACY_FILES.iter().position(|it| *it == name)
            && (name != "package.json" || has_settings(project, path))
        {
            let first = legacy_files.entry(path.parent()).or_insert((rank, path));
            *first = (rank, path).min(*first);
        }
    }
    let mut linters = Vec::new();
    for (folder, path) in &flat_files {
        let file = reader.own_file(path);
        linters.extend(file.map(|file| flat_linter(reader, folder, &file)));
    }
    let mut cascades: BTreeMap<RelPath, Linter> = BTreeMap::new();
    for (folder, (_, path)) in legacy_files {
        let has_flat = path.ancestors().any(|above| flat_files.contains_key(above));
        if (!has_flat || insists_on_legacy(project, path))
            && let Some(file) = reader.own_file(path)
        {
            let outer = path.ancestors().find_map(|above| cascades.get(above));
            let linter = legacy_linter(reader, &folder, &file, outer);
            cascades.insert(folder, linter);
        }
    }
    linters.extend(named_in_scripts(reader, &cascades));
    linters.extend(cascades.into_values());
    linters
}

fn has_settings(project: &Project, manifest: &RelPath) -> bool {
    let package = project.package_at(&manifest.parent());
    package.is_some_and(|id| project.package(id).manifest.get("eslintConfig").is_some())
}

fn release(project: &Project, folder: &RelPath) -> Option<Version> {
    project.version_of(project.owner_of(&folder.child("package.json")), "eslint")
}

fn insists_on_legacy(project: &Project, path: &RelPath) -> bool {
    let mut scripts = project.owners_of(path).flat_map(|it| it.manifest.strings("scripts"));
    scripts.any(|script| script.contains("ESLINT_USE_FLAT_CONFIG=false"))
        || release(project, &path.parent()).is_some_and(|it| it < (8, 23))
}

/// `eslint -c lint/strict.json`
fn named_in_scripts(reader: &mut Reader<'_>, cascades: &BTreeMap<RelPath, Linter>) -> Vec<Linter> {
    let mut linters = Vec::new();
    for package in reader.project.packages.iter() {
        let mut named = BTreeMap::new();
        for script in package.manifest.strings("scripts") {
            let paths = words(script).filter(|word| {
                matches!(word.previous, "-c" | "--config")
                    && word.command_before().contains("eslint")
            });
            let cascades = !script.contains("--no-eslintrc");
            named.extend(paths.filter_map(|word| Some((word.path(&package.folder)?, cascades))));
        }
        for (path, has_cascade) in named {
            let is_found_anyway = path.parent() == package.folder
                && (path.stem() == "eslint.config" || LEGACY_FILES.contains(&path.file_name()));
            let Some(file) = reader.own_file(&path).filter(|_| !is_found_anyway) else { continue };
            let is_flat = file.config.root.is_array()
                || (!file.config.root.is_object() && path.stem().contains(".config"));
            let linter = if is_flat {
                flat_linter(reader, &package.folder, &file)
            } else {
                reader.loaded.push((path, None));
                let manifest = package.folder.child("package.json");
                let outer = manifest.ancestors().find_map(|above| cascades.get(above));
                legacy_linter(reader, &package.folder, &file, outer.filter(|_| has_cascade))
            };
            linters.push(Linter { replaces_outer: false, ..linter });
        }
    }
    linters
}

fn flat_linter(reader: &mut Reader<'_>, folder: &RelPath, file: &File) -> Linter {
    let (context, root) = (Context::new(folder), &file.config.root);
    flat::add_defaults(reader, &context);
    flat::read(reader, &context, file, root);
    let eslint = release(reader.project, folder).unwrap_or(FIRST_FLAT);
    let linter = Linter {
        eslint: Some(eslint),
        overrides: extensible(file, root, &[]),
        // Until then it goes by the folder that it is run in, which may be any of them.
        replaces_outer: eslint >= (10, 0),
        ..Linter::new(NAME, Dialect::Flat, folder.clone())
    };
    finish(reader, linter)
}

fn legacy_linter(
    reader: &mut Reader<'_>,
    folder: &RelPath,
    file: &File,
    outer: Option<&Linter>,
) -> Linter {
    let root = &file.config.root;
    let settings = root.get("eslintConfig").found().unwrap_or(root);
    let mut linter = Linter {
        eslint: Some(release(reader.project, folder).unwrap_or(LAST_LEGACY).min((9, u32::MAX))),
        overrides: extensible(file, settings, &["overrides"]),
        ..Linter::new(NAME, Dialect::Legacy, folder.clone())
    };
    if let Some(outer) = outer {
        linter.ignores.clone_from(&outer.ignores);
        if settings.get("root").as_bool() != Some(true) {
            linter.layers.clone_from(&outer.layers);
        }
    }
    add_ignore_files(reader, folder);
    legacy::read(reader, &Context::new(folder), file, settings);
    finish(reader, linter)
}

/// `--parser-options` has the last word, and is not edited.
fn finish(reader: &mut Reader<'_>, linter: Linter) -> Linter {
    let linter = reader.finish(linter, "eslint");
    if !linter.commands.iter().any(|command| command.contains("--parser-options")) {
        return linter;
    }
    reader.add(
        &Context::new(&linter.folder),
        vec![(Key::Edition, Json::Null), (Key::SourceType, Json::Null)],
    );
    reader.finish(Linter { overrides: None, ..linter }, "eslint")
}

/// They count in the folder where ESLint is run, which is taken to be that of a package.
fn add_ignore_files(reader: &mut Reader<'_>, folder: &RelPath) {
    let project = reader.project;
    let folder = &project.package(project.owner_of(&folder.child("package.json"))).folder;
    let hidden = [".*", "!.eslintrc.*"].map(str::to_owned).into();
    reader.ignores.push(Arc::new(Patterns::new(folder, Syntax::GITIGNORE, hidden)));
    let path = folder.child(".eslintignore");
    if let Some(text) = project.view().read(&path) {
        reader.ignores.push(Arc::new(Patterns::of_lines(&path, text)));
    } else if let Some(manifest) = reader.own_file(&folder.child("package.json"))
        && let Some(list) = manifest.config.root.get("eslintIgnore").found()
    {
        reader.ignores.push(Context::new(folder).patterns(&manifest, list, Syntax::GITIGNORE));
    }
}

/// `settings`, if an item can be added to the array that they have at `path`.
pub(super) fn extensible(file: &File, settings: &Value, path: &[&str]) -> Option<Place> {
    Editor::new(&file.config).push(settings, path, json!({})).ok()?;
    file.place(settings)
}
