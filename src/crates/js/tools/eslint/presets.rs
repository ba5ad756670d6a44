//! Settings that come from a package. Those of plugins are built in code, so what matters of the
//! common ones is repeated here.
//!
//! ```js
//! extends: ['plugin:import/recommended']
//! export default [nodePlugin.configs['flat/recommended']];
//! ```

use std::path::Path;

use serde_json::{Value as Json, json};

use super::{flat, legacy};
use crate::config::{Origin, Value};
use crate::project::{Format, is_relative, package_name};
use crate::tools::lint::{Context, Dialect, File, Key, Reader, TYPESCRIPT_FILES};

type Values = Vec<(Key, Json)>;
type Read = fn(&mut Reader<'_>, &Context, &File, &Value);

const IMPORT_ERRORS: &[&str] = &["no-unresolved", "named", "namespace", "default", "export"];
const IMPORT_WARNINGS: &[&str] =
    &["no-named-as-default", "no-named-as-default-member", "no-duplicates"];
const NODE_ERRORS: &[&str] = &[
    "no-extraneous-import",
    "no-extraneous-require",
    "no-missing-import",
    "no-missing-require",
    "no-unpublished-import",
    "no-unpublished-require",
    "no-unsupported-features/node-builtins",
];
const UNICORN_ERRORS: &[&str] = &[
    "prefer-export-from",
    "prefer-node-protocol",
    "relative-url-style",
    "no-await-expression-member",
];

/// Reads what a file spells out for `origin`. Failing that, anything in a shared configuration may apply.
pub fn read_shared(
    reader: &mut Reader<'_>,
    context: &Context,
    from: &Path,
    origin: &Origin,
    read: Read,
) {
    let specifier = &origin.specifier;
    if let Some((file, value)) = reader.follow(from, origin) {
        read(reader, context, &file, &value);
        // `const base = require('base'); base.rules = require('./rules'); module.exports = base;`
        let is_changed = |first: &File| {
            let passed_on = first.config.origin_of(&first.config.root);
            let mut origins = first.config.origins(first.config.whole());
            passed_on.is_some_and(|base| origins.any(|it| it.specifier != base.specifier))
        };
        if let Some(first) = reader.load(from, specifier).filter(is_changed) {
            reader.search(context, first);
        }
    } else if (is_relative(specifier) || specifier.contains("config"))
        && !specifier.starts_with("eslint/")
        && let Some(file) = reader.load(from, specifier)
    {
        reader.search(context, file);
    }
}

/// `rules: { ...plugin.configs.recommended.rules }`
pub fn add_borrowed_rules(reader: &mut Reader<'_>, context: &Context, file: &File, object: &Value) {
    let Some(rules) = Reader::written(object, &["rules"]) else { return };
    let context = context.with_rules_only();
    for borrowed in rules.unknown_spreads().into_iter().chain([rules]) {
        let Some(mut origin) = file.config.origin_of(borrowed).cloned() else { continue };
        if origin.keys.pop_if(|key| key == "rules").is_none() {
            let rules = reader.follow(&file.path, &origin);
            rules.inspect(|(_, rules)| reader.add_rules(&context, rules));
        } else if !add(reader, &context, &file.path, &origin, Dialect::Flat) {
            read_shared(reader, &context, &file.path, &origin, flat::read);
        }
    }
}

/// Returns whether `origin` is one of the plugins that are known here.
pub fn add(
    reader: &mut Reader<'_>,
    context: &Context,
    from: &Path,
    origin: &Origin,
    dialect: Dialect,
) -> bool {
    let name = origin.keys.last().map_or("", |key| key.trim_start_matches("flat/"));
    match package_name(&origin.specifier).trim_start_matches("eslint-plugin-") {
        plugin @ ("import" | "import-x" | "i") => reader.add(context, import(plugin, name)),
        plugin @ ("n" | "node") => add_node(reader, context, plugin, name, dialect),
        "unicorn" => {
            let mut values = rules("unicorn", UNICORN_ERRORS, "error");
            if dialect == Dialect::Legacy {
                values.extend([(Key::SourceType, "module".into()), (Key::Edition, 2021.into())]);
            }
            reader.add(context, values);
        }
        "prettier" => {
            legacy::extend(reader, context, from, "prettier");
            reader.add(context, rules("prettier", &["prettier"], "error"));
        }
        "typescript-eslint" | "@typescript-eslint/eslint-plugin" if name.contains("eslint") => {}
        "typescript-eslint" | "@typescript-eslint/eslint-plugin" => {
            add_typescript(reader, context, from, (&origin.specifier, name));
        }
        "github" if origin.is_called => {
            if let Some((manifest, _)) = reader.installed(from, &origin.specifier) {
                let origin = Origin::of_file(&format!("./lib/configs/flat/{name}.js"));
                read_shared(reader, context, &manifest, &origin, flat::read);
            }
        }
        "@eslint/js" | "js" => add_core(reader, context),
        // Their rules treat both formats alike.
        "jest" | "jsdoc" | "react" => {}
        _ => return false,
    }
    true
}

fn add_typescript(
    reader: &mut Reader<'_>,
    context: &Context,
    from: &Path,
    (specifier, name): (&str, &str),
) {
    let release = reader.installed(from, package_name(specifier)).map(|it| it.1);
    let is_broad = name.starts_with("recommended") || name.starts_with("strict");
    let names = [
        ("no-require-imports", release >= Some((8, 0))),
        ("unbound-method", name.to_lowercase().contains("check")),
    ];
    let names: Vec<_> = names.iter().filter(|it| is_broad && it.1).map(|it| it.0).collect();
    let parser = (Key::Parser, "@typescript-eslint/parser".into());
    reader.add(context, vec![parser, (Key::SourceType, "module".into())]);
    // Settings for TypeScript files are also what makes ESLint look at them.
    reader
        .add(&context.only_for(&[TYPESCRIPT_FILES]), rules("@typescript-eslint", &names, "error"));
}

/// `eslint:recommended`
pub fn add_core(reader: &mut Reader<'_>, context: &Context) {
    reader.add(
        context,
        ["no-undef", "no-unused-vars"].map(|it| (Key::Rule(it.into()), "error".into())).into(),
    );
}

fn rules(plugin: &str, names: &[&str], severity: &str) -> Values {
    names.iter().map(|name| (Key::Rule(format!("{plugin}/{name}")), severity.into())).collect()
}

fn import(plugin: &str, name: &str) -> Values {
    let (errors, warnings) =
        (rules(plugin, IMPORT_ERRORS, "error"), rules(plugin, IMPORT_WARNINGS, "warn"));
    let syntax = vec![(Key::SourceType, "module".into()), (Key::Edition, 2018.into())];
    match name {
        "recommended" => [errors, warnings, syntax].concat(),
        "errors" => errors,
        "warnings" => warnings,
        "typescript" if plugin == "import-x" => vec![(Key::TypeScriptResolver, true.into())],
        _ => Vec::new(),
    }
}

fn add_node(
    reader: &mut Reader<'_>,
    context: &Context,
    plugin: &str,
    name: &str,
    dialect: Dialect,
) {
    let mut add = |context: &Context, format| reader.add(context, node(plugin, format, dialect));
    match name {
        "recommended-module" => add(context, Format::Module),
        "recommended-script" => add(context, Format::CommonJs),
        "recommended" | "mixed-esm-and-cjs" => {
            for format in [Format::CommonJs, Format::Module] {
                let mut context = context.clone();
                context.layer.only_in = Some(format);
                add(&context, format);
            }
            if dialect == Dialect::Legacy || name != "recommended" {
                add(&context.only_for(&["**/*.cjs"]), Format::CommonJs);
                add(&context.only_for(&["**/*.mjs"]), Format::Module);
            }
        }
        _ => {}
    }
}

fn node(plugin: &str, format: Format, dialect: Dialect) -> Values {
    let (source_type, access, ignores) = match (format, dialect) {
        (Format::Module, _) => ("module", "off", json!(["modules"])),
        (Format::CommonJs, Dialect::Legacy) => ("script", "readonly", json!([])),
        (Format::CommonJs, Dialect::Flat) => ("commonjs", "readonly", json!([])),
    };
    let mut values = rules(plugin, NODE_ERRORS, "error");
    let syntax = Key::Rule(format!("{plugin}/no-unsupported-features/es-syntax"));
    values.push((syntax, json!(["error", { "ignores": ignores }])));
    values.push((Key::SourceType, source_type.into()));
    if dialect == Dialect::Legacy {
        values.push((Key::Edition, if plugin == "node" { 2019 } else { 2021 }.into()));
    }
    let global = |name: &str, access: &str| (Key::Global(name.to_owned()), access.into());
    values.extend(["global", "process", "URL"].map(|name| global(name, "readonly")));
    values
        .extend(["require", "module", "__dirname", "__filename"].map(|name| global(name, access)));
    values.push(global("exports", if access == "off" { access } else { "writable" }));
    values
}

/// `neostandard({ semi: true })`
pub fn add_neostandard(
    reader: &mut Reader<'_>,
    context: &Context,
    file: &File,
    options: Option<&Value>,
) {
    reader.add(context, vec![(Key::SourceType, "module".into()), (Key::Edition, 2022.into())]);
    let Some((manifest, _)) = reader.installed(&file.path, "neostandard") else { return };
    let is_set = |name| options.is_some_and(|it| it.get(name).as_bool() == Some(true));
    let has_style = !is_set("noStyle");
    for (name, is_used) in
        [("base", true), ("style", has_style), ("semi", has_style && is_set("semi"))]
    {
        if is_used {
            let origin = Origin::of_file(&format!("./lib/configs/{name}.js"));
            read_shared(reader, context, &manifest, &origin, flat::read);
        }
    }
    let mut origin = Origin::of_file("./lib/configs/modernization.js");
    origin.keys.push("modernizationStyles".into());
    if has_style && let Some((file, value)) = reader.follow(&manifest, &origin) {
        flat::read(reader, context, &file, &value);
    }
}
