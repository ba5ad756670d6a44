//! The one `Request` that every front end builds, and its dispatch.
//!
//! Must never know: transports.

use crate::edit::{ChangeSet, Finding};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::refactor::esm;
pub use crate::refactor::esm::{NodeVersion, Options as MigrateOptions, Report};
use crate::workspace::{Location, Workspace};

/// Parsers and tree walks recurse once for each level of nesting. Only the pages that are touched
/// take memory.
const STACK_BYTES: usize = 512 << 20;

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
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .build()
        .map_err(|error| Error::Threads(error.to_string()))?;
    pool.install(|| {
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
