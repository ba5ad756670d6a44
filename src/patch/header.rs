//! The line above the diff, which says where a patch came from.

use serde::Serialize;
use serde_json::Value;

use super::PatchId;
use crate::edit::{Finding, RelPath};

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Header<'a, Report> {
    pub title: &'a str,
    pub tool: &'a str,
    pub arguments: Value,
    /// The folder that the header's own paths go by, relative to where the diff applies.
    pub workspace: &'a RelPath,
    pub supersedes: Option<PatchId>,
    pub report: &'a Report,
    pub findings: &'a [Finding],
}

impl<Report: Serialize> Header<'_, Report> {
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
