//! Those of Biome's rules that bear on modules, by the names that ESLint has for them.
//!
//! ```json
//! { "linter": { "rules": { "correctness": { "noUndeclaredDependencies": "error" } } } }
//! ```

use regraft_base::edit::RelPath;
use serde_json::{Value as Json, json};

use super::Settings;
use super::settings::FILES;
use crate::tools::lint::{Context, Dialect, Key, Linter, Reader, Syntax};

const NAME: &str = "Biome";

/// The group, the name and ESLint's name. None of them is recommended.
const RULES: [(&str, &str, &str); 12] = [
    ("correctness", "noUndeclaredDependencies", "import/no-extraneous-dependencies"),
    ("correctness", "noProcessGlobal", "n/prefer-global/process"),
    ("performance", "noAwaitInLoops", "no-await-in-loop"),
    ("nursery", "noAwaitInLoop", "no-await-in-loop"),
    ("performance", "noBarrelFile", "biome/no-re-export"),
    ("performance", "noReExportAll", "biome/no-re-export"),
    ("performance", "noNamespaceImport", "import/no-namespace"),
    ("style", "noNamespaceImport", "import/no-namespace"),
    ("style", "noDefaultExport", "import/no-default-export"),
    ("style", "noExportedImports", "unicorn/prefer-export-from"),
    ("style", "useExportsLast", "import/exports-last"),
    ("suspicious", "noImportCycles", "import/no-cycle"),
];

impl Settings<'_> {
    /// `None` if its linter leaves the file alone.
    pub(in crate::tools) fn lint_rules(&self) -> Option<Vec<(Key, Json)>> {
        let rules = &self.values["linter"]["rules"];
        let entry = |(group, name, common): &(&str, &str, &str)| {
            let own =
                [group, "nursery"].map(|it| &rules[it][name]).into_iter().find(|it| !it.is_null());
            let has_all =
                *group != "nursery" && (rules["all"] == true || rules[group]["all"] == true);
            let level = match own.unwrap_or(&rules[group]) {
                level if let Some(level) = level.as_str().or(level["level"].as_str()) => level,
                _ if has_all => "error",
                _ => "off",
            };
            let options = (*name == "noProcessGlobal").then_some("never");
            let entry = json!([level].into_iter().chain(options).collect::<Vec<_>>());
            (!matches!(level, "off" | "info")).then(|| (Key::Rule((*common).to_owned()), entry))
        };
        let as_module = (Key::SourceType, "module".into());
        self.is_on("linter").then(|| RULES.iter().filter_map(entry).chain([as_module]).collect())
    }
}

/// It has no layers, since [`Settings`] has them. Its globs are noted, to follow renames.
pub(in crate::tools) fn linter(reader: &mut Reader<'_>) -> Linter {
    let paths = reader.project.view().base().files();
    for path in paths.filter(|it| FILES.contains(&it.file_name())) {
        let Some(file) = reader.own_file(path) else { continue };
        let keys = [
            ("includes", Syntax::FLAT_IGNORES),
            ("include", Syntax::GITIGNORE),
            ("ignore", Syntax::GITIGNORE),
        ];
        for (key, syntax) in keys {
            let lists = file.config.anywhere(key).into_iter().filter(|it| it.is_array());
            let lists =
                lists.map(|list| Context::new(&path.parent()).patterns(&file, list, syntax));
            reader.other_patterns.extend(lists);
        }
    }
    reader.finish(Linter::new(NAME, Dialect::Flat, RelPath::root()), "biome")
}
