//! `moduleNameMapper`, which gives another module for each specifier that matches a pattern.
//!
//! ```js
//! moduleNameMapper: { '^@lib/(.*)$': '<rootDir>/src/lib/$1', '^\\./db$': '<rootDir>/test/db.js' }
//! ```

use std::sync::Arc;

use regex::Regex;
use regraft_base::edit::RelPath;

use super::has_hidden_keys;
use super::settings::{Origin, Settings, from_root};
use crate::config::{Config, Value};
use crate::project::{Project, Resolved, Rules};

#[derive(Clone, Debug)]
pub struct Mapping {
    pub pattern: Regex,
    /// The pattern as it is written, if that is in the workspace.
    pub key: Option<(Arc<Config>, Value)>,
    /// Tried in turn. Empty if they are computed.
    replacements: Vec<String>,
    roots: Vec<RelPath>,
}

impl Mapping {
    pub(super) fn all_in(settings: &Settings) -> Result<Vec<Self>, String> {
        let mut mappings = Vec::new();
        for source in &settings.sources {
            for mapper in source.values("moduleNameMapper") {
                if has_hidden_keys(mapper) {
                    return Err(
                        "only running its settings would tell its `moduleNameMapper`".into()
                    );
                }
                for property in mapper.properties() {
                    let pattern = Regex::new(property.name).map_err(|_| {
                        format!("its `moduleNameMapper` has the unusual pattern {}", property.name)
                    })?;
                    let items = property.value.items().into_iter();
                    mappings.push(Self {
                        pattern,
                        key: (source.origin != Origin::Elsewhere)
                            .then(|| (source.config.clone(), property.key.clone())),
                        replacements: items.filter_map(Value::as_str).map(str::to_owned).collect(),
                        roots: settings.roots(source),
                    });
                }
            }
        }
        Ok(mappings)
    }

    /// What `file` gets for a specifier that matches.
    pub fn resolve(&self, project: &Project, file: &RelPath, specifier: &str) -> Resolved {
        let Some(groups) = self.pattern.captures(specifier) else { return Resolved::Missing };
        let mut found = self.replacements.iter().flat_map(|replacement| {
            let filled = (1..groups.len()).rev().fold(replacement.clone(), |text, number| {
                text.replace(&format!("${number}"), groups.get(number).map_or("", |it| it.as_str()))
            });
            let is_rooted = filled.starts_with("<rootDir>");
            self.roots.iter().map(move |root| {
                let from = if is_rooted { &root.child("_") } else { file };
                project.resolver.resolve(from, &from_root(&filled), Rules::Require)
            })
        });
        found.find(|it| *it != Resolved::Missing).unwrap_or(Resolved::Missing)
    }
}
