//! Moves a file or a folder.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::edit::{ChangeSet, Finding};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::workspace::Workspace;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    pub from: String,
    pub to: String,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub from: crate::edit::RelPath,
    pub to: crate::edit::RelPath,
    pub moved: usize,
    pub paths_updated: usize,
}

pub fn move_file(
    _: &Arc<Workspace>,
    _: &Options,
    _: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    Err(Error::Crashed("not built yet".into()))
}
