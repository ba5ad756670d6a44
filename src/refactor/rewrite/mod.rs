use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::edit::{ChangeSet, Finding};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::search;
use crate::workspace::Workspace;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    #[serde(flatten)]
    pub search: search::Options,
    /// `None` takes a rule's `fix`.
    pub replacement: Option<String>,
    pub expected_count: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub matches: usize,
    pub rewritten: usize,
    pub files_searched: usize,
    /// Only if nothing matched.
    pub parsed_as: Option<String>,
}

pub fn rewrite(
    _: &Arc<Workspace>,
    _: &Options,
    _: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    Err(Error::Crashed("not built yet".into()))
}
