//! One object of a linter's configuration: the files that it is for, and what it sets.
//!
//! ```js
//! { files: ['test/**'], languageOptions: { sourceType: 'commonjs' }, rules: { strict: 'off' } }
//! ```

use std::sync::Arc;

use serde_json::Value as Json;

use super::Patterns;
use crate::config::{Config, Value};
use crate::project::Format;

oxc_index::define_index_type! {
    pub struct LayerId = u32;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// `.eslintrc`, which takes a file for an ES5 script by default.
    Legacy,
    /// `eslint.config.js`, which takes a file for a module of the latest edition by default.
    Flat,
}

/// A value in one of the project's own files, which could be edited.
#[derive(Clone, Debug)]
pub struct Place {
    pub config: Arc<Config>,
    pub value: Value,
}

impl Place {
    pub fn is(&self, other: &Self) -> bool {
        self.config.path == other.config.path && self.value.range == other.value.range
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    /// The edition that an `env` such as `es2020` implies.
    EnvEdition,
    Edition,
    SourceType,
    /// In a flat configuration, what goes to the parser directly.
    ParserEdition,
    ParserSourceType,
    Parser,
    NodeEnv,
    /// The Node versions that eslint-plugin-n goes by, in place of `engines`.
    NodeVersions,
    /// The files that eslint-plugin-import does not look into.
    UnreadImports,
    /// eslint-plugin-import has a resolver that takes `./a.js` for `a.ts`.
    TypeScriptResolver,
    UnusedDirectives,
    Global(String),
    /// By the name that is written.
    Rule(String),
}

impl Key {
    /// Those that have a place of their own.
    pub const FIXED: [Self; 9] = [
        Self::Edition,
        Self::SourceType,
        Self::ParserEdition,
        Self::ParserSourceType,
        Self::Parser,
        Self::NodeEnv,
        Self::NodeVersions,
        Self::UnreadImports,
        Self::UnusedDirectives,
    ];

    /// Where a layer has it. Empty if the dialect has no such place.
    pub fn path(&self, dialect: Dialect) -> Vec<&str> {
        use Dialect::{Flat, Legacy};
        match (self, dialect) {
            (Self::Edition, Legacy) => vec!["parserOptions", "ecmaVersion"],
            (Self::Edition, Flat) => vec!["languageOptions", "ecmaVersion"],
            (Self::SourceType, Legacy) => vec!["parserOptions", "sourceType"],
            (Self::SourceType, Flat) => vec!["languageOptions", "sourceType"],
            (Self::ParserEdition, Flat) => vec!["languageOptions", "parserOptions", "ecmaVersion"],
            (Self::ParserSourceType, Flat) => {
                vec!["languageOptions", "parserOptions", "sourceType"]
            }
            (Self::Parser, Legacy) => vec!["parser"],
            (Self::Parser, Flat) => vec!["languageOptions", "parser"],
            (Self::NodeEnv, Legacy) => vec!["env", "node"],
            (Self::NodeVersions, _) => vec!["settings", "node", "version"],
            (Self::UnreadImports, _) => vec!["settings", "import/ignore"],
            (Self::UnusedDirectives, Legacy) => vec!["reportUnusedDisableDirectives"],
            (Self::UnusedDirectives, Flat) => {
                vec!["linterOptions", "reportUnusedDisableDirectives"]
            }
            (Self::Global(name), Legacy) => vec!["globals", name],
            (Self::Global(name), Flat) => vec!["languageOptions", "globals", name],
            (Self::Rule(name), _) => vec!["rules", name],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Layer {
    /// A file has to match each of these, and none of `excluded`.
    pub files: Vec<Arc<Patterns>>,
    pub excluded: Vec<Arc<Patterns>>,
    /// It applies only if the package that is linted has this `type`.
    pub only_in: Option<Format>,
    /// Only running the configuration would tell whether it applies.
    pub is_doubtful: bool,
    /// Null stands for a value that is not known.
    pub values: Vec<(Key, Json)>,
    /// The object that it is written as, or that extends it and so overrides it.
    pub place: Option<(Place, Dialect)>,
}
