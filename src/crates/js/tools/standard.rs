//! standard, semistandard and ts-standard, which bring their own ESLint and take no settings for it.
//!
//! ```json
//! { "scripts": { "lint": "standard" }, "standard": { "ignore": ["vendor"] } }
//! ```

use super::eslint::legacy;
use super::lint::{Context, Dialect, Key, Linter, Reader, Syntax};
use super::{Purpose, Tool};
use crate::project::{PackageId, Version};

pub const TOOL: Tool = Tool {
    command_words: &["standard", "semistandard", "ts-standard"],
    purpose: Purpose::Lints,
    takes_folders: true,
    ..Tool::NONE
};

/// For a project that is not installed: the first major with each ESLint and each edition.
const RELEASES: [(u32, Version, u32); 4] =
    [(0, (5, 16), 2018), (14, (6, 8), 2019), (15, (7, 11), 2021), (17, (8, 13), 2022)];

pub(super) fn find(reader: &mut Reader<'_>) -> Vec<Linter> {
    let mut linters = Vec::new();
    for (id, package) in reader.project.packages.iter_enumerated() {
        for name in TOOL.command_words {
            let is_called = || super::called_words(&package.manifest).any(|word| word == *name);
            if package.manifest.depends_on(name).is_some() || is_called() {
                linters.push(read(reader, id, name));
            }
        }
    }
    linters
}

fn read(reader: &mut Reader<'_>, id: PackageId, name: &'static str) -> Linter {
    let folder = &reader.project.package(id).folder;
    let (context, manifest) = (Context::new(folder), folder.child("package.json"));
    let major = reader.project.version_of(id, name).map_or(u32::MAX, |(major, _)| major);
    // Its releases have numbers of their own.
    let (major, base) = if name == "ts-standard" {
        (major.saturating_add(5), "standard-with-typescript")
    } else {
        (major, name)
    };
    let (_, mut eslint, edition) =
        *RELEASES.iter().rfind(|it| it.0 <= major).unwrap_or(&RELEASES[0]);
    reader.add(&context, vec![(Key::SourceType, "module".into()), (Key::Edition, edition.into())]);
    if let Some((own, _)) =
        reader.installed(&reader.project.view().absolute(manifest.as_str()), name)
    {
        legacy::extend(reader, &context, &own, base);
        eslint = reader.installed(&own, "eslint").map_or(eslint, |(_, version)| version);
    }
    if let Some(file) = reader.own_file(&manifest) {
        let settings = file.config.root.get(name);
        if let Some(list) = settings.get("ignore").found() {
            reader.ignores.push(context.patterns(&file, list, Syntax::GITIGNORE));
        }
        if let Some(parser) = settings.get("parser").as_str() {
            reader.add(&context, vec![(Key::Parser, parser.into())]);
        }
    }
    let linter = Linter::new(name, Dialect::Legacy, folder.clone());
    reader.finish(Linter { eslint: Some(eslint), ..linter }, name)
}
