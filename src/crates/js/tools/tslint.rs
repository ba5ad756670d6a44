//! Those of TSLint's rules that bear on modules, by the names that ESLint has for them.
//!
//! ```json
//! { "extends": "tslint:recommended", "rules": { "max-line-length": [true, 100] } }
//! ```

use regraft_base::edit::RelPath;
use serde_json::{Map, Value as Json, json};

use super::lint::{Context, Dialect, File, Key, Linter, Reader, TYPESCRIPT_FILES};
use super::{Purpose, Tool};

pub const TOOL: Tool =
    Tool { command_words: &["tslint"], purpose: Purpose::Lints, takes_folders: true, ..Tool::NONE };

pub const NAME: &str = "TSLint";
/// Of configurations that extend one another, which also ends a cycle of them.
const MAX_DEPTH: usize = 4;

const RULES: [(&str, &str); 6] = [
    ("max-line-length", "max-len"),
    ("no-implicit-dependencies", "tslint/no-implicit-dependencies"),
    ("ordered-imports", "tslint/ordered-imports"),
    ("trailing-comma", "comma-dangle"),
    ("variable-name", "naming-convention"),
    ("whitespace", "tslint/whitespace"),
];

pub(super) fn find(reader: &mut Reader<'_>) -> Vec<Linter> {
    let paths = reader.project.view().base().files();
    let is_config = |path: &&RelPath| matches!(path.file_name(), "tslint.json" | "tslint.yaml");
    paths.filter(is_config).filter_map(|path| read(reader, path)).collect()
}

fn read(reader: &mut Reader<'_>, path: &RelPath) -> Option<Linter> {
    let (major, _) = reader.project.version_of(reader.project.owner_of(path), "tslint")?;
    let (file, context) = (reader.own_file(path)?, Context::new(&path.parent()));
    let written = rules(reader, &file, major, MAX_DEPTH);
    let rule = |(name, common): &(&str, &str)| {
        Some((Key::Rule((*common).to_owned()), entry(name, written.get(*name)?)?))
    };
    reader.add(&context, vec![(Key::SourceType, "module".into())]);
    reader.add(&context.only_for(&[TYPESCRIPT_FILES]), RULES.iter().filter_map(rule).collect());
    Some(reader.finish(Linter::new(NAME, Dialect::Flat, path.parent()), "tslint"))
}

/// With those that it extends.
fn rules(reader: &mut Reader<'_>, file: &File, major: u32, depth: usize) -> Map<String, Json> {
    let (root, mut all) = (&file.config.root, Map::new());
    for (base, _) in root.get("extends").found().into_iter().flat_map(|it| it.strings()) {
        if let Some(preset) = base.strip_prefix("tslint:") {
            all.extend(of_preset(preset, major).map(|(name, entry)| (name.to_owned(), entry)));
        } else if let Some(base) = reader.load(&file.path, base).filter(|_| depth > 0) {
            all.extend(rules(reader, &base, major, depth - 1));
        }
    }
    let own = root.get("rules").found().into_iter().flat_map(|it| it.properties());
    all.extend(own.filter_map(|it| Some((it.name.to_owned(), it.value.to_json()?))));
    all
}

fn of_preset(name: &str, major: u32) -> impl Iterator<Item = (&'static str, Json)> {
    let has_style = major < 6 || name == "all";
    [
        ("max-line-length", json!([has_style, 120])),
        ("no-implicit-dependencies", json!(name != "recommended")),
        ("ordered-imports", json!(has_style)),
        ("trailing-comma", json!([has_style, { "multiline": "always" }])),
        ("variable-name", json!(true)),
        ("whitespace", json!([has_style || name == "latest", "check-typecast"])),
    ]
    .into_iter()
}

/// From `true`, `[true, 100]` or `{ "options": { "limit": 100 } }`. `None` if it has no say.
fn entry(name: &str, written: &Json) -> Option<Json> {
    let is_off = *written == false || written[0] == false || written["severity"] == "off";
    let options = [&written[1], &written["options"], &written["options"][0]];
    let option = match name {
        _ if is_off => return None,
        "max-line-length" => {
            options.iter().find_map(|it| it.as_u64().or(it["limit"].as_u64())).into()
        }
        "trailing-comma" if options.iter().any(|it| it["multiline"] == "always") => {
            "always-multiline".into()
        }
        "whitespace" if !written.to_string().contains("check-typecast") => return None,
        _ => Json::Null,
    };
    Some(json!(["error", option]))
}
