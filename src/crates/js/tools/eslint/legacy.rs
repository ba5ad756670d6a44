//! The layers of an `.eslintrc`: what it extends, its own settings, and then its overrides.
//!
//! ```json
//! { "extends": ["airbnb-base", "plugin:n/recommended"], "overrides": [{ "files": "*.cjs" }] }
//! ```

use std::path::Path;

use super::presets;
use crate::config::{Origin, Value};
use crate::project::is_relative;
use crate::tools::lint::{Context, Dialect, File, Reader, Syntax};

pub fn read(reader: &mut Reader<'_>, context: &Context, file: &File, settings: &Value) {
    let Some(context) = reader.descend(context) else { return };
    let arms = settings.possible(&[]);
    let context = if arms.len() > 1 { context.doubtful() } else { context };
    for arm in arms {
        if arm.is_object() {
            read_object(reader, &context.inside(file, arm, Dialect::Legacy), file, arm);
        } else if !arm.is_known() {
            read_unknown(reader, &context, file, arm);
        }
    }
}

fn read_object(reader: &mut Reader<'_>, context: &Context, file: &File, object: &Value) {
    for spread in object.unknown_spreads() {
        read_unknown(reader, context, file, spread);
    }
    for (name, string) in Reader::written(object, &["extends"]).into_iter().flat_map(Value::strings)
    {
        note_own_file(reader, file, name, string);
        extend(reader, context, &file.path, name);
    }
    presets::add_borrowed_rules(reader, context, file, object);
    reader.add_object(context, file, object, Dialect::Legacy);
    if let Some(list) = Reader::written(object, &["ignorePatterns"]) {
        reader.ignores.push(context.patterns(file, list, Syntax::GITIGNORE));
    }
    for item in Reader::written(object, &["overrides"]).into_iter().flat_map(Value::items) {
        let mut context = if item.is_object() { context.clone() } else { context.doubtful() };
        context.narrow(file, item, ["files", "excludedFiles"], Syntax::LEGACY_FILES);
        read(reader, &context, file, item);
    }
}

/// `require('./base')`, or `merge(base, { ... })`.
fn read_unknown(reader: &mut Reader<'_>, context: &Context, file: &File, value: &Value) {
    let exact = file.config.origin_of(value);
    if let Some((file, value)) = exact.and_then(|origin| reader.follow(&file.path, origin)) {
        return read(reader, context, &file, &value);
    }
    for origin in file.config.origins(value.range) {
        presets::read_shared(reader, &context.doubtful(), &file.path, origin, read);
    }
    for part in value.parts().iter().filter(|part| part.is_object()) {
        read(reader, &context.doubtful(), file, part);
    }
}

/// One name of an `extends` in the file `from`.
pub fn extend(reader: &mut Reader<'_>, context: &Context, from: &Path, name: &str) {
    if name.starts_with("eslint:") {
        return presets::add_core(reader, context);
    }
    if let Some((plugin, config)) = name.strip_prefix("plugin:").and_then(|it| it.rsplit_once('/'))
    {
        let keys = vec!["configs".to_owned(), config.to_owned()];
        let origin = Origin { keys, ..Origin::of_file(&full_name(plugin, "eslint-plugin")) };
        if !presets::add(reader, context, from, &origin, Dialect::Legacy) {
            presets::read_shared(reader, context, from, &origin, read);
        }
    } else {
        let origin = Origin::of_file(&full_name(name, "eslint-config"));
        presets::read_shared(reader, context, from, &origin, read);
    }
}

fn note_own_file(reader: &mut Reader<'_>, file: &File, name: &str, string: &Value) {
    if is_relative(name)
        && let Some(place) = file.place(string)
        && let Some(base) = reader.load(&file.path, name)
        && let Some(path) = reader.project.view().inside(&base.path)
    {
        reader.loaded.push((path, Some(place)));
    }
}

/// `airbnb` is `eslint-config-airbnb`, and `@scope` is `@scope/eslint-config`.
pub fn full_name(name: &str, prefix: &str) -> String {
    match name.split_once('/') {
        _ if name.starts_with(['.', '/']) || name.starts_with(prefix) => name.to_owned(),
        None if name.starts_with('@') => format!("{name}/{prefix}"),
        Some((scope, rest)) if name.starts_with('@') => {
            format!("{scope}/{}", full_name(rest, prefix))
        }
        _ => format!("{prefix}-{name}"),
    }
}
