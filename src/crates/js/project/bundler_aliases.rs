//! The aliases that only the configuration of a bundler or of Jest has.
//!
//! ```js
//! resolve: { alias: { '@': path.resolve(__dirname, 'src') } }
//! resolve: { alias: [{ find: '~', replacement: '/src' }] }
//! moduleNameMapper: { '^@/(.*)$': '<rootDir>/src/$1' }
//! ```
//!
//! Only prefixes are read. An import through a bundler's regular expression, or through a pattern
//! of Jest's that is more than a prefix, does not resolve and is reported.

use regraft_base::edit::RelPath;
use regraft_base::workspace::View;
use swc_ecma_ast::{Expr, KeyValueProp, ObjectLit, PropName};
use swc_ecma_visit::{Visit, VisitWith};

use crate::config::{Config, Value};
use crate::recognize::constants::Constants;
use crate::recognize::paths::Start;
use crate::syntax::expr::{string_literal, unwrapped};
use crate::syntax::{Goal, Language, parse};

const TOOLS: [&str; 7] = ["astro", "rspack", "svelte", "vite", "vitest", "vue", "webpack"];
const EXTENSIONS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "cts"];

/// Each alias of the package in `folder` and the path that it stands for, with and without `/*`.
pub fn of(folder: &RelPath, view: &View) -> Vec<(String, String)> {
    let mut written = Vec::new();
    for (tool, extension) in TOOLS.iter().flat_map(|tool| EXTENSIONS.map(|it| (*tool, it))) {
        let path = folder.child(&format!("{tool}.config.{extension}"));
        let Some((text, language)) = view.read(&path).zip(Language::of(&path)) else { continue };
        let Ok(parsed) = parse(text, language, Goal::CommonJs) else { continue };
        parsed
            .program
            .visit_with(&mut Walk { constants: Constants::new(&parsed), found: &mut written });
        let defaults = [("svelte", "$lib", "src/lib"), ("vue", "@", "src")]
            .into_iter()
            .filter(|it| it.0 == tool);
        written.extend(defaults.map(|(_, key, way)| (key.to_owned(), way.to_owned())));
    }
    let both = |(key, way): (String, String)| {
        let (key, target) =
            (key.trim_end_matches(['$', '*', '/']), folder.join(way.trim_matches(['*', '/']))?);
        Some([
            (key.to_owned(), target.to_string()),
            (format!("{key}/*"), target.child("*").to_string()),
        ])
    };
    written.into_iter().filter_map(both).flatten().collect()
}

pub fn of_jest(folder: &RelPath, view: &View) -> Vec<(String, String)> {
    let names = EXTENSIONS.iter().chain(&["json"]).map(|it| format!("jest.config.{it}"));
    let mut aliases = Vec::new();
    for path in names.chain(["package.json".to_owned()]).map(|name| folder.child(&name)) {
        let text = view.read(&path).filter(|it| it.contains("moduleNameMapper"));
        let Some(config) = text.and_then(|it| Config::parse(&path, it.clone()).ok()) else {
            continue;
        };
        let root = config.anywhere("rootDir").into_iter().find_map(|it| folder.join(it.as_str()?));
        let root = root.as_ref().unwrap_or(folder);
        for mapping in config.anywhere("moduleNameMapper").into_iter().flat_map(Value::properties) {
            let targets = mapping.value.strings().into_iter();
            let targets = targets.filter_map(|(it, _)| {
                root.join(&it.strip_prefix("<rootDir>/")?.replace("$1", "*"))
            });
            aliases.extend(
                targets.filter_map(|it| Some((as_wildcard(mapping.name)?, it.to_string()))),
            );
        }
    }
    aliases
}

/// `@/*` for `^@/(.*)$`. `None` if a `*` cannot say the same, or it is a pattern of relative paths.
fn as_wildcard(pattern: &str) -> Option<String> {
    let inner = pattern.trim_start_matches('^').trim_end_matches('$');
    let plain = inner.replace("(.*)", "*").replace("(.+)", "*").replace('\\', "");
    let is_plain =
        !plain.starts_with(['.', '*']) && !plain.contains(['(', '[', '|', '?', '+', '{']);
    is_plain.then_some(plain)
}

struct Walk<'a> {
    constants: Constants,
    found: &'a mut Vec<(String, String)>,
}

fn properties(object: &ObjectLit) -> impl Iterator<Item = (&str, &Expr)> {
    let pairs = object.props.iter().filter_map(|it| it.as_prop()?.as_key_value());
    pairs.filter_map(|it| Some((name_of(&it.key)?, &*it.value)))
}

fn name_of(key: &PropName) -> Option<&str> {
    key.as_ident().map(|it| &*it.sym).or_else(|| key.as_str()?.value.as_str())
}

impl Walk<'_> {
    /// Any other text is a package.
    fn add(&mut self, key: &str, target: &Expr) {
        let path = self.constants.path(target);
        let is_own = path.start != Start::Text
            || path.text.starts_with(['.', '/'])
            || path.text.starts_with("src");
        self.found.extend((path.is_complete && is_own).then(|| (key.to_owned(), path.text)));
    }
}

impl Visit for Walk<'_> {
    fn visit_key_value_prop(&mut self, property: &KeyValueProp) {
        match (name_of(&property.key), unwrapped(&property.value)) {
            (Some("alias"), Expr::Object(all)) => {
                properties(all).for_each(|(key, target)| self.add(key, target))
            }
            (Some("alias"), Expr::Array(all)) => {
                for entry in all.elems.iter().flatten().filter_map(|it| it.expr.as_object()) {
                    let field = |name| properties(entry).find(|it| it.0 == name).map(|it| it.1);
                    if let Some(((key, _), target)) =
                        field("find").and_then(string_literal).zip(field("replacement"))
                    {
                        self.add(key, target);
                    }
                }
            }
            _ => property.visit_children_with(self),
        }
    }
}
