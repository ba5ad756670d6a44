//! XO, which brings its own ESLint and takes settings much like ESLint's on top of its own.
//!
//! ```json
//! { "xo": { "space": true, "rules": { "unicorn/prefer-module": "off" } } }
//! ```

use serde_json::{Value as Json, json};

use super::eslint::{extensible, flat, legacy};
use super::lint::{Context, Dialect, File, Key, Linter, Reader, Syntax};
use super::{Purpose, Tool};
use crate::config::Value;
use crate::project::{PackageId, Version};

pub const TOOL: Tool = Tool {
    command_words: &["xo"],
    purpose: Purpose::Lints,
    takes_folders: true,
    commonjs_configs: &[".xo-config", "xo.config"],
    ..Tool::NONE
};

pub const NAME: &str = "XO";
/// With `engines` that allow an older one, some of its rules are off.
pub const NODE_WITH_ALL_RULES: Version = (12, 0);
const FIRST_FLAT: Version = (1, 0);

/// After the key `xo` of `package.json`.
const FILES: [&str; 7] = [
    ".xo-config",
    ".xo-config.json",
    ".xo-config.js",
    ".xo-config.cjs",
    "xo.config.js",
    "xo.config.cjs",
    "xo.config.mjs",
];

/// For a project that is not installed: the first release with each ESLint and each edition.
const RELEASES: [(Version, Version, u32); 4] = [
    ((0, 0), (5, 16), 2018),
    ((0, 31), (7, 2), 2020),
    ((0, 46), (8, 0), 2022),
    (FIRST_FLAT, (9, 27), 2025),
];

pub(super) fn find(reader: &mut Reader<'_>) -> Vec<Linter> {
    let packages = reader.project.packages.iter_enumerated();
    let users = packages.filter(|(_, package)| {
        package.manifest.depends_on("xo").is_some()
            || super::called_words(&package.manifest).any(|word| word == "xo")
    });
    users.map(|(id, _)| read(reader, id)).collect()
}

fn read(reader: &mut Reader<'_>, id: PackageId) -> Linter {
    let folder = &reader.project.package(id).folder;
    let (context, manifest) = (Context::new(folder), folder.child("package.json"));
    let installed = reader.installed(&reader.project.view().absolute(manifest.as_str()), "xo");
    let release = installed.as_ref().map(|it| it.1).or_else(|| reader.project.version_of(id, "xo"));
    let release = release.unwrap_or(FIRST_FLAT);
    let (_, mut eslint, edition) =
        *RELEASES.iter().rfind(|it| it.0 <= release).unwrap_or(&RELEASES[0]);
    reader.add(&context, vec![(Key::SourceType, "module".into()), (Key::Edition, edition.into())]);
    if let Some((own, _)) = &installed {
        eslint = reader.installed(own, "eslint").map_or(eslint, |(_, version)| version);
        for base in ["xo", "./config/plugins.js", "./config/plugins.cjs", "./dist/lib/config.js"] {
            legacy::extend(reader, &context, own, base);
        }
    }
    if reader.project.package(id).manifest.get("engines").is_some() && release < FIRST_FLAT {
        let plugin = if release < (0, 49) { "node" } else { "n" };
        let entries = [
            ("es-syntax", json!(["error", { "ignores": ["modules"] }])),
            ("node-builtins", json!("error")),
        ];
        let rule =
            |(name, entry)| (Key::Rule(format!("{plugin}/no-unsupported-features/{name}")), entry);
        reader.add(&context, entries.map(rule).into());
    }
    let dialect = if release < FIRST_FLAT { Dialect::Legacy } else { Dialect::Flat };
    let mut linter = Linter { eslint: Some(eslint), ..Linter::new(NAME, dialect, folder.clone()) };
    if let Some((file, settings)) = settings(reader, id) {
        add_options(reader, &context, &file, &settings);
        if settings.get("prettier").as_bool() == Some(true) {
            installed.inspect(|(own, _)| legacy::extend(reader, &context, own, "prettier"));
            reader.add(&context, vec![prettier_rule(&settings)]);
        }
        if dialect == Dialect::Flat {
            flat::read(reader, &context, &file, &settings);
        } else {
            legacy::read(reader, &context, &file, &settings);
            linter.overrides = extensible(&file, &settings, &["overrides"]);
        }
    }
    reader.finish(linter, "xo")
}

fn settings(reader: &mut Reader<'_>, id: PackageId) -> Option<(File, Value)> {
    let folder = &reader.project.package(id).folder;
    let manifest = reader.own_file(&folder.child("package.json"))?;
    if let Some(settings) = manifest.config.root.get("xo").found().cloned() {
        return Some((manifest, settings));
    }
    let file = FILES.iter().find_map(|name| reader.own_file(&folder.child(name)))?;
    Some((file.clone(), file.config.root.clone()))
}

/// Those that stand for rules or for settings of ESLint.
fn add_options(reader: &mut Reader<'_>, context: &Context, file: &File, settings: &Value) {
    if let Some(list) = settings.get("ignores").found() {
        reader.ignores.push(context.patterns(file, list, Syntax::FLAT_IGNORES));
    }
    let rule = |name: &str, entry| (Key::Rule(name.to_owned()), entry);
    let mut values = Vec::new();
    if settings.get("semicolon").as_bool() == Some(false) {
        values.push(rule("semi", json!(["error", "never"])));
    }
    if let Some(space) = settings.get("space").found().filter(|it| it.as_bool() != Some(false)) {
        values.push(rule("indent", json!(["error", space.as_number().unwrap_or(2.0) as u32])));
    }
    reader.add(context, values);
}

/// With `prettier: true`, it has Prettier lay out the code in XO's style.
fn prettier_rule(settings: &Value) -> (Key, Json) {
    let space = settings.get("space").found().filter(|it| it.as_bool() != Some(false));
    let options = json!({
        "useTabs": space.is_none(),
        "tabWidth": space.and_then(Value::as_number).unwrap_or(2.0) as u32,
        "semi": settings.get("semicolon").as_bool() != Some(false),
        "singleQuote": true,
        "bracketSpacing": false,
    });
    (Key::Rule("prettier/prettier".into()), json!(["error", options]))
}
