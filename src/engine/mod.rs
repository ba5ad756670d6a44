//! The one `Request` that every front end builds, and its dispatch.
//!
//! Must never know: transports.

use crate::edit::{ChangeSet, Finding};
use crate::error::Result;
use crate::progress::Progress;
use crate::refactor::esm;
pub use crate::refactor::esm::{NodeVersion, Options as MigrateOptions, Report};
use crate::threads::parser_pool;
use crate::workspace::{Location, Workspace};

#[derive(Clone, Debug)]
pub enum Request {
    Migrate(MigrateOptions),
}

/// Paths are relative to the workspace. The changes have passed verification.
#[derive(Debug)]
pub struct Outcome {
    pub changes: ChangeSet,
    /// Sorted, the most pressing first.
    pub findings: Vec<Finding>,
    pub report: Report,
}

/// Blocks until the request is done, and writes nothing.
pub fn run(location: &Location, request: &Request, progress: &Progress) -> Result<Outcome> {
    parser_pool()?.install(|| {
        progress.begin("listing files", 0);
        let workspace = Workspace::open(location)?;
        match request {
            Request::Migrate(options) => {
                let (changes, findings, report) = esm::migrate(&workspace, options, progress)?;
                Ok(Outcome { changes, findings, report })
            }
        }
    })
}
