//! Why the job store cannot be used.

use std::path::{Path, PathBuf};

use regraft_base::error::UserError;
use regraft_host::sqlite::Unusable;
use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot use the job store {}: {source}", .path.display())]
    Failed { path: PathBuf, source: rusqlite::Error },
    #[error("the job store has version {found}, and this regraft reads up to version {known}")]
    Newer { found: u32, known: u32 },
}

impl StoreError {
    pub fn new(path: &Path, why: Unusable) -> Self {
        match why {
            Unusable::Newer { found, known } => Self::Newer { found, known },
            Unusable::Failed(source) => Self::Failed { path: path.to_owned(), source },
        }
    }
}

impl UserError for StoreError {
    fn remedy(&self) -> String {
        let remedy = match self {
            Self::Failed { source, .. } if is_damage(source) => {
                "It is damaged. Move it away, with its -wal file, and the server starts a new one. \
                 Jobs are forgotten then; the token and the patches are not."
            }
            Self::Failed { .. } => {
                "Check its permissions and the free space, or give --state-dir another folder."
            }
            Self::Newer { .. } => "Upgrade regraft, or give --state-dir another folder.",
        };
        remedy.into()
    }
}

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error, rusqlite::Error::FromSqlConversionFailure(..))
        || matches!(error.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase))
}
