//! Which features the oldest supported Node.js has.

use std::fmt;
use std::str::FromStr;

use regraft_base::error::Error;
use serde::{Deserialize, Serialize};

use crate::esm::MigrationError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct NodeVersion {
    major: u32,
    /// `None` stands for the last release of that major version.
    minor: Option<u32>,
}

impl NodeVersion {
    pub(super) const DEFAULT: Self = Self { major: 20, minor: Some(19) };

    pub(super) fn exactly(major: u32, minor: u32) -> Self {
        Self { major, minor: Some(minor) }
    }

    /// The version in a word such as `18`, `v20.5.1`, `[16.x` or `18-alpine`.
    pub(super) fn named_in(word: &str) -> Option<Self> {
        let mut numbers = word
            .trim_matches(['[', ']'])
            .trim_start_matches('v')
            .split(['.', '-'])
            .map(|number| number.parse().ok());
        Some(Self { major: numbers.next()??, minor: numbers.next().flatten() })
    }

    pub(super) fn has(self, feature: Feature) -> bool {
        let releases = feature.first_releases();
        match releases.iter().find(|(major, _)| *major == self.major) {
            Some((_, first)) => self.minor.is_none_or(|minor| minor >= *first),
            None => releases.iter().all(|(major, _)| *major < self.major),
        }
    }
}

impl FromStr for NodeVersion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts: Result<Vec<u32>, _> =
            text.trim().trim_start_matches('v').split('.').map(str::parse).collect();
        match parts.as_deref() {
            Ok(&[major]) if major >= 14 => Ok(Self { major, minor: None }),
            Ok(&[major, minor] | &[major, minor, _]) if major >= 14 => {
                Ok(Self { major, minor: Some(minor) })
            }
            _ => Err(MigrationError::TargetNode { text: text.to_owned() }.into()),
        }
    }
}

impl TryFrom<String> for NodeVersion {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<NodeVersion> for String {
    fn from(version: NodeVersion) -> Self {
        version.to_string()
    }
}

impl fmt::Display for NodeVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.major)?;
        self.minor.map_or(Ok(()), |minor| write!(f, ".{minor}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Modules,
    TopLevelAwait,
    StringExportNames,
    ImportAttributes,
    MetaDirname,
    RequireEsm,
    MetaMain,
}

impl Feature {
    /// The first release of each major version that has it. Later major versions have it throughout.
    fn first_releases(self) -> &'static [(u32, u32)] {
        match self {
            Self::Modules => &[(14, 0)],
            Self::TopLevelAwait => &[(14, 8)],
            Self::StringExportNames => &[(16, 0)],
            Self::ImportAttributes => &[(18, 20), (20, 10)],
            Self::MetaDirname => &[(20, 11), (21, 2)],
            Self::RequireEsm => &[(20, 19), (22, 12)],
            Self::MetaMain => &[(22, 18), (24, 2)],
        }
    }

    /// The versions that have it, as a range for `engines.node`. Each feature implies those before it.
    pub(super) fn range(self) -> &'static str {
        match self {
            Self::Modules => ">=14",
            Self::TopLevelAwait => ">=14.8",
            Self::StringExportNames => ">=16",
            Self::ImportAttributes => "^18.20 || >=20.10",
            Self::MetaDirname => "^20.11 || >=21.2",
            Self::RequireEsm => "^20.19 || >=22.12",
            Self::MetaMain => "^22.18 || >=24.2",
        }
    }
}
