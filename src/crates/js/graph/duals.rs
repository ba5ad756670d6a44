//! How the ES module entry of a package relates to its CommonJS entry.
//!
//! ```js
//! import kit from './index.js'; export default kit;   // wraps it, so there is one copy
//! const kit = create(); export default kit;           // is the twin of `module.exports = kit`
//! ```

use std::path::PathBuf;

use super::Interface;
use super::dependencies::package_folder;
use crate::project::{Resolver, Rules};
use crate::recognize::scan::scan_requires;

/// What an ES module is to the CommonJS entry of its package.
#[derive(Debug)]
pub struct Kinship {
    /// It only hands on what that is made of.
    pub is_wrapper: bool,
    /// If its default export stands for `module.exports`, the properties that only the latter has.
    pub default_lacks: Option<Vec<String>>,
}

impl Interface {
    /// Remembered, since it reads both entries and every test may name them.
    pub fn kinship(&self, required: &Self, resolver: &Resolver) -> &Kinship {
        self.kinship.get_or_init(|| Kinship {
            is_wrapper: self.wraps(required, resolver),
            default_lacks: self.default_lacks(required, resolver),
        })
    }

    fn wraps(&self, required: &Self, resolver: &Resolver) -> bool {
        let imports = &self.names(resolver).imports;
        let text = resolver.read(&required.path).unwrap_or_default();
        let loaded = scan_requires(&text).filter_map(|(specifier, _)| {
            resolver.path_of(resolver.resolve_from(&required.path, specifier, Rules::Require))
        });
        // Two builds may well load the same other package, or the same manifest.
        let is_part = |path: &PathBuf| {
            package_folder(path) == package_folder(&required.path)
                && path.extension().is_none_or(|extension| extension != "json")
        };
        let mut parts = loaded.filter(is_part).peekable();
        imports.contains(&required.path)
            || (parts.peek().is_some() && parts.all(|part| imports.contains(&part)))
    }

    fn default_lacks(&self, required: &Self, resolver: &Resolver) -> Option<Vec<String>> {
        let (names, required_names) = (self.names(resolver), required.names(resolver));
        let (own, other) = (resolver.read(&self.path)?, resolver.read(&required.path)?);
        let can_be_wrapped = !required_names.has("__esModule");
        if can_be_wrapped && names.imports.contains(&required.path) {
            return Some(Vec::new());
        }
        let is_wrapper =
            can_be_wrapped && required_names.sources.iter().any(|it| names.imports.contains(it));
        let (default, exported) = (default_name(&own), exported_name(&other));
        // `export const stub = sinon.stub`, for each name.
        let holds_the_names = default.is_some_and(|object| {
            let mut named = names.exported.iter().filter(|name| *name != "default").peekable();
            named.peek().is_some() && named.all(|name| own.contains(&format!("{object}.{name}")))
        });
        let is_twin = required.replaces_exports
            && (holds_the_names || (default.is_some() && default == exported));
        if !is_twin && !is_wrapper {
            return None;
        }
        let imported: Vec<_> = names.imports.iter().filter_map(|it| resolver.read(it)).collect();
        let is_set = |key: &&str| {
            let assignment = format!(".{key} = ");
            *key == "default" || imported.iter().chain([&own]).any(|it| it.contains(&assignment))
        };
        let added = exported.into_iter().flat_map(|object| keys_set_on(object, &other));
        Some(added.filter(|key| !is_set(key)).map(str::to_owned).collect())
    }
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// The `kit` of `export default kit` or `export { kit as default }`.
fn default_name(text: &str) -> Option<&str> {
    match text.rsplit_once("export default ") {
        Some((_, rest)) => rest.split(|it| !is_name_part(it)).next(),
        None => text.rsplit_once(" as default")?.0.rsplit(|it| !is_name_part(it)).next(),
    }
}

/// The `kit` of `module.exports = kit` or `module.exports = main.kit`, also by way of `exports.default`.
fn exported_name(text: &str) -> Option<&str> {
    let value_of = |target| {
        let (_, rest) = text.rsplit_once(target)?;
        rest.split(|it| !is_name_part(it) && it != '.').next()?.rsplit('.').next()
    };
    match value_of("\nmodule.exports = ")? {
        "default" => value_of("\nexports.default = "),
        name => Some(name),
    }
}

/// The keys of each top-level `object.key = value`.
fn keys_set_on<'a>(object: &'a str, text: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| {
        let (key, _) = line.strip_prefix(object)?.strip_prefix('.')?.split_once(" = ")?;
        key.chars().all(is_name_part).then_some(key)
    })
}
