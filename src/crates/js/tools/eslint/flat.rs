//! The layers of an `eslint.config.js`, which are the items of the array that it exports.
//!
//! ```js
//! export default [js.configs.recommended, ...compat.extends('airbnb-base'), { files: ['*.js'] }];
//! ```

use super::{legacy, presets};
use crate::config::{Origin, Value};
use crate::tools::lint::{Context, Dialect, File, Key, Reader, Syntax};

pub fn add_defaults(reader: &mut Reader<'_>, context: &Context) {
    let values =
        [(Key::SourceType, "module"), (Key::Edition, "latest"), (Key::UnusedDirectives, "warn")];
    reader.add(context, values.map(|(key, value)| (key, value.into())).into());
    reader.add(&context.only_for(&["**/*.cjs"]), vec![(Key::SourceType, "commonjs".into())]);
}

pub fn read(reader: &mut Reader<'_>, context: &Context, file: &File, value: &Value) {
    let Some(context) = reader.descend(context) else { return };
    let context = if value.possible(&[]).len() > 1 { context.doubtful() } else { context };
    for item in value.items() {
        if item.is_object() {
            read_object(reader, &context, file, item);
        } else if item.is_array() {
            read(reader, &context, file, item);
        } else if !item.is_known() {
            read_unknown(reader, &context, file, item);
        }
    }
}

fn read_object(reader: &mut Reader<'_>, context: &Context, file: &File, object: &Value) {
    let spreads = object.unknown_spreads();
    if let Some(list) = Reader::written(object, &["ignores"])
        && spreads.is_empty()
        && object.properties().iter().all(|it| matches!(it.name, "ignores" | "name"))
    {
        return ignore(reader, context, file, list);
    }
    let mut context = context.inside(file, object, Dialect::Flat);
    context.narrow(file, object, ["files", "ignores"], Syntax::FLAT_FILES);
    for base in Reader::written(object, &["extends"]).into_iter().flat_map(Value::items) {
        match base.as_str().and_then(|name| name.split_once('/')) {
            Some((plugin, name)) => {
                let specifier = legacy::full_name(plugin, "eslint-plugin");
                let origin = Origin { keys: vec![name.to_owned()], ..Origin::of_file(&specifier) };
                presets::add(reader, &context, &file.path, &origin, Dialect::Flat);
            }
            None => read(reader, &context, file, base),
        }
    }
    for spread in spreads {
        read_unknown(reader, &context, file, spread);
    }
    presets::add_borrowed_rules(reader, &context, file, object);
    reader.add_object(&context, file, object, Dialect::Flat);
}

fn ignore(reader: &mut Reader<'_>, context: &Context, file: &File, list: &Value) {
    if !context.layer.is_doubtful {
        reader.ignores.push(context.patterns(file, list, Syntax::FLAT_IGNORES));
    }
}

fn read_unknown(reader: &mut Reader<'_>, context: &Context, file: &File, value: &Value) {
    // `fixupConfigRules(a)` has the settings of `a`.
    let is_wrapper = |origin: &Origin| origin.specifier == "@eslint/compat";
    let context = match file.config.origin_of(value) {
        Some(origin) if !is_wrapper(origin) => {
            return read_origin(reader, context, file, origin, value.parts());
        }
        Some(_) => context.clone(),
        None => context.doubtful(),
    };
    let origins: Vec<_> = file.config.origins(value.range).filter(|it| !is_wrapper(it)).collect();
    for origin in &origins {
        read_origin(reader, &context, file, origin, value.parts());
    }
    for part in value.parts().iter().filter(|part| part.is_object() || part.is_array()) {
        if !origins.iter().any(|origin| origin.range.contains(part.range)) {
            read(reader, &context, file, part);
        }
    }
}

/// `parts` has its arguments, among other things.
fn read_origin(
    reader: &mut Reader<'_>,
    context: &Context,
    file: &File,
    origin: &Origin,
    parts: &[Value],
) {
    let keys: Vec<_> = origin.keys.iter().map(String::as_str).collect();
    let arguments = parts.iter().filter(|part| origin.range.contains(part.range));
    let objects = parts.iter().filter(|part| part.is_object());
    match (origin.specifier.as_str(), &keys[..]) {
        (_, ["globalIgnores"]) => {
            arguments.filter(|it| it.is_array()).for_each(|it| ignore(reader, context, file, it));
        }
        ("@eslint/eslintrc", [_, method, rest @ ..]) => {
            // `.map()` usually gives them `files`.
            let context = if rest.is_empty() { context.clone() } else { context.doubtful() };
            if *method == "extends" {
                for name in arguments.filter_map(Value::as_str) {
                    legacy::extend(reader, &context, &file.path, name);
                }
            } else if *method == "config" {
                objects.for_each(|object| legacy::read(reader, &context, file, object));
                for inner in file.config.origins(origin.range).filter(|it| !it.is_called) {
                    presets::read_shared(reader, &context, &file.path, inner, legacy::read);
                }
            }
        }
        ("neostandard", [] | ["neostandard"]) => {
            let options = objects.into_iter().next_back();
            presets::add_neostandard(reader, context, file, options);
            let ignores = options.and_then(|it| Reader::written(it, &["ignores"]));
            ignores.inspect(|list| ignore(reader, context, file, list));
        }
        _ if presets::add(reader, context, &file.path, origin, Dialect::Flat) => {}
        _ => {
            presets::read_shared(reader, context, &file.path, origin, read);
            // `shared({ rules }, { files, rules })`
            for object in arguments.filter(|it| it.is_object()) {
                read(reader, &context.doubtful(), file, object);
            }
        }
    }
}
