//! oxlint, which reads all syntax, and has settings in the form of an `.eslintrc.json`.
//!
//! ```json
//! { "plugins": ["import"], "categories": { "style": "warn" }, "rules": { "import/no-cycle": "error" } }
//! ```

use super::eslint::{extensible, legacy};
use super::lint::{Context, Dialect, Key, Linter, Reader};
use super::{Purpose, Tool};

pub const TOOL: Tool =
    Tool { command_words: &["oxlint"], purpose: Purpose::Lints, takes_folders: true, ..Tool::NONE };

/// The rules that tell an ES module from CommonJS, by the category that turns them on.
const CATEGORIES: [(&str, &[&str]); 4] = [
    ("correctness", &["import/default", "import/namespace"]),
    ("suspicious", &["import/no-named-as-default", "import/no-named-as-default-member"]),
    (
        "style",
        &[
            "import/exports-last",
            "import/first",
            "import/group-exports",
            "import/no-anonymous-default-export",
            "import/no-duplicates",
            "import/no-mutable-exports",
            "import/no-named-export",
            "import/no-namespace",
            "import/prefer-default-export",
            "no-duplicate-imports",
            "sort-imports",
        ],
    ),
    ("restriction", &["import/no-cycle", "import/no-default-export", "import/unambiguous"]),
];

pub(super) fn find(reader: &mut Reader<'_>) -> Vec<Linter> {
    let files = reader.project.view().base().files();
    let mut linters = Vec::new();
    for path in
        files.filter(|path| matches!(path.file_name(), ".oxlintrc.json" | ".oxlintrc.jsonc"))
    {
        let Some(file) = reader.own_file(path) else { continue };
        let (context, root) = (Context::new(&path.parent()), &file.config.root);
        let plugins = root.get("plugins").found().map(|list| list.strings()).unwrap_or_default();
        let has_import = plugins.iter().any(|(name, _)| *name == "import");
        let mut values = vec![(Key::SourceType, "module".into())];
        for (category, rules) in CATEGORIES {
            let severity = root.get("categories").get(category).as_str();
            let Some(severity) = severity.or((category == "correctness").then_some("warn")) else {
                continue;
            };
            let rules = rules.iter().filter(|name| has_import || !name.starts_with("import/"));
            values.extend(rules.map(|name| (Key::Rule((*name).to_owned()), severity.into())));
        }
        reader.add(&context, values);
        legacy::read(reader, &context, &file, root);
        let overrides = extensible(&file, root, &["overrides"]);
        let linter = Linter { overrides, ..Linter::new("oxlint", Dialect::Legacy, path.parent()) };
        linters.push(reader.finish(linter, "oxlint"));
    }
    linters
}
