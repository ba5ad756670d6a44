//! Which features the oldest supported Node.js has.

use std::fmt;
use std::str::FromStr;

use regraft_base::edit::RelPath;
use regraft_base::error::Error;
use regraft_js::project::Version;
use regraft_js::tools::runtimes::Release;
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

    pub(super) fn release(self) -> Release {
        Release { major: self.major, minor: self.minor }
    }

    /// `None` if it has no ES modules at all.
    pub(super) fn newest_feature(self) -> Option<Feature> {
        Feature::ALL.into_iter().rfind(|feature| self.has(*feature))
    }

    /// The first release that is sure to have all that this has.
    pub(super) fn first_release(self) -> Version {
        let first = || self.newest_feature()?.first_minor_of(self.major);
        (self.major, self.minor.or_else(first).unwrap_or(0))
    }

    /// The release that a pin at this version moves to, if it is behind `target`.
    pub(super) fn raised_to(self, target: Self) -> Option<Version> {
        let first = target.first_release();
        if (self.major, self.minor.unwrap_or(u32::MAX)) < first {
            return Some(first);
        }
        // 22.5 is later than 20.19, and lacks some of what that has.
        let feature = target.newest_feature().filter(|it| !self.has(*it))?;
        (self.major..).find_map(|major| Some((major, feature.first_minor_of(major)?)))
    }

    pub(super) fn has(self, feature: Feature) -> bool {
        let first = feature.first_minor_of(self.major);
        first.is_some_and(|first| self.minor.is_none_or(|minor| minor >= first))
    }
}

impl From<Release> for NodeVersion {
    fn from(Release { major, minor }: Release) -> Self {
        Self { major, minor }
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
        self.release().fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    Modules,
    TopLevelAwait,
    StringExportNames,
    ModulesWithoutExtension,
    ImportAttributes,
    MetaDirname,
    RequireEsm,
    MetaMain,
}

impl Feature {
    pub(super) const ALL: [Self; 8] = [
        Self::Modules,
        Self::TopLevelAwait,
        Self::StringExportNames,
        Self::ModulesWithoutExtension,
        Self::ImportAttributes,
        Self::MetaDirname,
        Self::RequireEsm,
        Self::MetaMain,
    ];

    /// What Node needs to load an ES module of this name at all.
    pub(super) fn to_load(path: &RelPath) -> Self {
        if path.extension().is_empty() { Self::ModulesWithoutExtension } else { Self::Modules }
    }

    /// `None` if no release of that major version has it.
    pub(super) fn first_minor_of(self, major: u32) -> Option<u32> {
        let releases = self.first_releases();
        match releases.iter().find(|release| release.0 == major) {
            Some((_, minor)) => Some(*minor),
            None => releases.iter().all(|release| release.0 < major).then_some(0),
        }
    }

    pub(super) fn oldest(self) -> NodeVersion {
        let (major, minor) = self.first_releases()[0];
        NodeVersion::exactly(major, minor)
    }

    /// The first release of each major version that has it. Later major versions have it throughout.
    fn first_releases(self) -> &'static [(u32, u32)] {
        match self {
            Self::Modules => &[(14, 0)],
            Self::TopLevelAwait => &[(14, 8)],
            Self::StringExportNames => &[(16, 0)],
            Self::ModulesWithoutExtension => &[(18, 19), (20, 10)],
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
            Self::ModulesWithoutExtension => "^18.19 || >=20.10",
            Self::ImportAttributes => "^18.20 || >=20.10",
            Self::MetaDirname => "^20.11 || >=21.2",
            Self::RequireEsm => "^20.19 || >=22.12",
            Self::MetaMain => "^22.18 || >=24.2",
        }
    }
}
