//! The store's file, which can be deleted or damaged behind a server's back.

use std::fs;
use std::path::Path;

use regraft_base::error::Result;
use regraft_base::os;
use rusqlite::{Connection, OpenFlags, ffi};

use super::{MIGRATIONS, Store, StoreError};

impl Store {
    /// SQLite goes on writing to a file that was deleted, and a restart would find nothing.
    pub fn reattach(&mut self) -> Result<()> {
        let found = inode(&self.path);
        if found == self.inode {
            return Ok(());
        }
        if found.is_none() {
            self.write_out()?;
        }
        // Closed first: SQLite finds a database's side files by their names.
        self.connection = self.checked(Connection::open_in_memory())?;
        self.inode = None;
        *self = Self::open(&self.path)?;
        tracing::warn!("the job store was deleted or replaced, and has been opened again");
        Ok(())
    }

    /// Saves the open database at its old path. Only `VACUUM` is checked: it fails if the rest did.
    fn write_out(&self) -> Result<()> {
        if let Some(folder) = self.path.parent() {
            let _ = os::create_private_folder(folder);
        }
        for side_file in ["sqlite-wal", "sqlite-shm"] {
            let _ = fs::remove_file(self.path.with_extension(side_file));
        }
        let path = self.path.as_os_str().as_encoded_bytes();
        self.run("VACUUM INTO CAST(? AS TEXT)", [path]).map(drop)
    }

    /// Changes nothing. `false` if there is no store yet.
    pub fn examine(path: &Path) -> Result<bool> {
        if !path.exists() {
            return Ok(false);
        }
        let look = || {
            let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            let health: String =
                connection.query_row("PRAGMA quick_check(1)", (), |it| it.get(0))?;
            if health != "ok" {
                let corrupt = ffi::Error::new(ffi::SQLITE_CORRUPT);
                return Err(rusqlite::Error::SqliteFailure(corrupt, Some(health)).into());
            }
            MIGRATIONS.version_of(&connection)
        };
        look().map_err(|why| StoreError::new(path, why))?;
        Ok(true)
    }
}

pub(super) fn inode(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| os::inode(&metadata))
}
