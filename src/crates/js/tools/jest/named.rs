//! The modules that Jest's settings name, and how it loads each.
//!
//! ```js
//! snapshotSerializers: ['<rootDir>/test/money.js'],   // required in the sandbox
//! globalSetup: './test/start.js',                     // required or imported outside it
//! ```

use std::sync::Arc;

use regraft_base::edit::RelPath;

use super::settings::{Origin, Settings, from_root};
use crate::config::{Config, Value};
use crate::project::{Project, Resolved, Rules};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Runs in the sandbox before each test file, in either format.
    Setup,
    /// Loaded in the sandbox, with `require`.
    Serializer,
    /// Loaded outside the sandbox, in either format.
    Hook,
    /// Loaded outside the sandbox, with `require`.
    Plugin,
}

const ROLES: &[(&str, Role)] = &[
    ("setupFiles", Role::Setup),
    ("setupFilesAfterEnv", Role::Setup),
    ("snapshotSerializers", Role::Serializer),
    ("snapshotResolver", Role::Serializer),
    ("globalSetup", Role::Hook),
    ("globalTeardown", Role::Hook),
    ("reporters", Role::Hook),
    ("runner", Role::Hook),
    ("testEnvironment", Role::Hook),
    ("testResultsProcessor", Role::Hook),
    ("testSequencer", Role::Hook),
    ("watchPlugins", Role::Hook),
    ("dependencyExtractor", Role::Plugin),
    ("filter", Role::Plugin),
    ("resolver", Role::Plugin),
    ("testRunner", Role::Plugin),
    ("transform", Role::Plugin),
];

#[derive(Clone, Debug)]
pub struct Named {
    pub role: Role,
    pub path: RelPath,
    /// The string that names it, unless that is part of a computed path or of a command.
    pub written: Option<(Arc<Config>, Value)>,
}

impl Named {
    pub(super) fn all_in(project: &Project, settings: &Settings) -> Vec<Self> {
        let find = |roots: &[RelPath], text: &str| {
            let specifier = format!("./{}", from_root(text));
            roots.iter().find_map(|root| {
                match project.resolver.resolve(&root.child("_"), &specifier, Rules::Require) {
                    Resolved::Own(path) => Some(path),
                    _ => None,
                }
            })
        };
        let mut named = Vec::new();
        for &(key, role) in ROLES {
            let given = settings.flag(key);
            let paths = given.filter_map(|text| find(std::slice::from_ref(&settings.folder), text));
            named.extend(paths.map(|path| Self { role, path, written: None }));
            for source in &settings.sources {
                for value in source.values(key) {
                    let (roots, items) = (settings.roots(source), value.items());
                    for (text, string) in value.strings() {
                        let is_plain = source.origin != Origin::Elsewhere
                            && items.iter().any(|item| item.range == string.range);
                        // `testEnvironment: 'node'` is a package.
                        let Some(path) = find(&roots, text).filter(|_| text.contains(['.', '/']))
                        else {
                            continue;
                        };
                        let written = is_plain.then(|| (source.config.clone(), string.clone()));
                        named.push(Self { role, path, written });
                    }
                }
            }
        }
        named
    }
}
