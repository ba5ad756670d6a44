//! ESLint, and what its two kinds of configuration say about syntax.
//!
//! ```js
//! module.exports = { parserOptions: { sourceType: 'script' } };        // .eslintrc.js
//! module.exports = [{ languageOptions: { sourceType: 'commonjs' } }];   // eslint.config.js
//! ```

use regraft_base::edit::RelPath;

use super::{Purpose, Tool};
use crate::config::{Config, Value};
use crate::project::Version;

pub const TOOL: Tool = Tool {
    command_words: &["eslint"],
    purpose: Purpose::Lints,
    takes_folders: true,
    commonjs_configs: &[".eslintrc"],
    ..Tool::NONE
};

/// The last release that reads `.eslintrc` by default.
pub const LAST_LEGACY: Version = (8, 57);

/// The first release that knows each `ecmaVersion`. It rejects a later one for every file.
const EDITIONS: &[(Version, u32)] =
    &[((6, 2), 2020), ((7, 3), 2021), ((8, 0), 2022), ((9, 14), 2025)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConfigKind {
    /// `.eslintrc`, which adds to those above it, and takes a file for a script by default.
    Legacy,
    /// `eslint.config.js`, which takes a file for a module by default.
    Flat,
}

impl ConfigKind {
    pub fn of(path: &RelPath) -> Option<Self> {
        match path.file_name() {
            name if name.starts_with(".eslintrc") => Some(Self::Legacy),
            name if name.starts_with("eslint.config.") => Some(Self::Flat),
            _ => None,
        }
    }

    /// The `sourceType` for all files of a legacy configuration, or the first of a flat one.
    pub fn source_type(self, config: &Config) -> Option<&Value> {
        let values = match self {
            Self::Legacy => config.root.possible(&["parserOptions", "sourceType"]),
            Self::Flat => config.anywhere("sourceType"),
        };
        values.into_iter().find(|value| value.as_str().is_some())
    }
}

/// The latest `ecmaVersion` that a release accepts.
pub fn latest_edition(release: Version) -> u32 {
    EDITIONS.iter().rfind(|(first, _)| *first <= release).map_or(2018, |(_, edition)| *edition)
}

pub fn first_release_with(edition: u32) -> Option<Version> {
    EDITIONS.iter().find(|(_, known)| *known >= edition).map(|(release, _)| *release)
}

/// The year of an `ecmaVersion`, of which 6 is 2015. `None` for `"latest"`.
pub fn year_of(edition: &Value) -> Option<u32> {
    let number = edition.as_number()? as u32;
    Some(if number < 100 { number + 2009 } else { number })
}
