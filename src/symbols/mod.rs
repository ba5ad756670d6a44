//! Which names mean the same thing, within a file and across files.
//!
//! Must never know: any one refactoring.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::edit::{Finding, Position, RelPath};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::workspace::Workspace;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Query {
    pub file: String,
    pub symbol: String,
    pub line: Option<u32>,
}

#[derive(Debug, Serialize)]
pub struct References {
    pub name: String,
    pub kind: &'static str,
    pub references: Vec<Reference>,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
pub struct Reference {
    pub file: RelPath,
    #[serde(flatten)]
    pub position: Position,
    pub role: Role,
    pub name: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Declaration,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        "declaration"
    }
}

pub fn find_references(_: &Arc<Workspace>, _: &Query, _: &Progress) -> Result<References> {
    Err(Error::Crashed("not built yet".into()))
}
