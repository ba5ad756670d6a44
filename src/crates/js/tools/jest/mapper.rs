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
use crate::syntax::Language;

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
    /// Those that can be read, and why there may be more.
    pub(super) fn all_in(settings: &Settings) -> (Vec<Self>, Option<String>) {
        let (mut mappings, mut doubt) = (Vec::new(), None);
        for source in &settings.sources {
            for mapper in source.values("moduleNameMapper") {
                if has_hidden_keys(mapper) {
                    doubt =
                        Some("only running its settings would tell its `moduleNameMapper`".into());
                }
                for property in mapper.properties() {
                    let Ok(pattern) = Regex::new(property.name) else {
                        doubt = Some(format!(
                            "its `moduleNameMapper` has the unusual pattern {}",
                            property.name
                        ));
                        continue;
                    };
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
        (mappings, doubt)
    }

    /// What `file` gets for a specifier that matches.
    pub fn resolve(&self, project: &Project, file: &RelPath, specifier: &str) -> Resolved {
        let is_typescript = Language::of(file).is_some_and(Language::is_typescript);
        let mut found = self.filled(specifier).flat_map(|filled| {
            let is_rooted = filled.starts_with("<rootDir>");
            self.roots.iter().map(move |root| {
                let from = if is_rooted { &root.child("_") } else { file };
                let resolve = |rules| project.resolver.resolve(from, &from_root(&filled), rules);
                match resolve(if is_typescript { Rules::Compiler } else { Rules::Require }) {
                    Resolved::Missing => resolve(Rules::Compiler),
                    found => found,
                }
            })
        });
        found.find(|it| *it != Resolved::Missing).unwrap_or(Resolved::Missing)
    }

    /// Whether it would look for `a.js` alone, where only `a.ts` exists.
    pub fn keeps_extension(&self, specifier: &str) -> bool {
        self.pattern.is_match(specifier) && self.filled(specifier).all(|it| it.contains(".js"))
    }

    fn filled(&self, specifier: &str) -> impl Iterator<Item = String> {
        let groups = self.pattern.captures(specifier);
        self.replacements.iter().filter_map(move |replacement| {
            let groups = groups.as_ref()?;
            Some((1..groups.len()).rev().fold(replacement.clone(), |text, number| {
                text.replace(&format!("${number}"), groups.get(number).map_or("", |it| it.as_str()))
            }))
        })
    }
}
