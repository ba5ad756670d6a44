//! The line above the diff, which says where a patch came from.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::PatchId;
use crate::edit::RelPath;

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Header<'a, Report, Finding> {
    pub title: &'a str,
    pub tool: &'a str,
    pub arguments: Value,
    /// The folder that the header's own paths go by, relative to where the diff applies.
    pub workspace: &'a RelPath,
    pub supersedes: Option<PatchId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_steps: Vec<Step>,
    pub report: &'a Report,
    /// Those of the earlier steps too.
    pub findings: &'a [Finding],
}

/// A patch that a later one includes.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Step {
    pub id: PatchId,
    pub tool: String,
    pub arguments: Value,
    pub report: Value,
}

impl<Report: Serialize, Finding: Serialize> Header<'_, Report, Finding> {
    /// One line of JSON, so that git can never take a part of it for a diff.
    pub fn to_line(&self) -> String {
        #[derive(Serialize)]
        struct Versioned<T> {
            regraft_patch: u32,
            #[serde(flatten)]
            header: T,
        }
        let versioned = Versioned { regraft_patch: FORMAT_VERSION, header: self };
        serde_json::to_string(&versioned).expect("a header has only string keys") + "\n"
    }
}

/// A header as it was received. Anyone can write one, so it holds claims and not facts.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ReceivedHeader {
    pub title: String,
    pub tool: String,
    pub arguments: Value,
    pub workspace: String,
    pub supersedes: Option<PatchId>,
    pub earlier_steps: Vec<Step>,
    pub report: Value,
    pub findings: Vec<ReceivedFinding>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ReceivedFinding {
    pub level: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub code: String,
    pub reason: String,
    pub next_step: String,
    /// For a finding of a later step: where its place is once the whole patch is applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_result: Option<ResultPlace>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct ResultPlace {
    pub file: String,
    pub line: u32,
}

impl ReceivedFinding {
    /// Its file and line: of the result for a later step, and otherwise of the tree before the patch.
    pub fn place(&self) -> (&str, u32) {
        self.in_result.as_ref().map_or((&self.file, self.line), |it| (&it.file, it.line))
    }
}

impl ReceivedHeader {
    pub(super) fn from_line(line: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Version {
            regraft_patch: u32,
        }
        let Version { regraft_patch } = serde_json::from_slice(line).map_err(|e| e.to_string())?;
        if regraft_patch != FORMAT_VERSION {
            return Err(format!(
                "it has version {regraft_patch}, and this regraft reads version {FORMAT_VERSION}"
            ));
        }
        serde_json::from_slice(line).map_err(|error| error.to_string())
    }
}
