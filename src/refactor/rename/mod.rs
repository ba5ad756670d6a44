//! Renames a symbol.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::edit::{ChangeSet, Finding};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::workspace::Workspace;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    pub query: crate::symbols::Query,
    pub new_name: String,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub kind: &'static str,
    pub places: usize,
}

pub fn rename(
    _: &Arc<Workspace>,
    _: &Options,
    _: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    Err(Error::Crashed("not built yet".into()))
}
