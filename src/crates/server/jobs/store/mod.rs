//! The server's SQLite store. Several servers on one workspace can share it.

mod error;
mod file;
mod jobs;
mod patches;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use regraft_base::error::Result;
use regraft_host::sqlite::{self, Migrations};
use rusqlite::{Connection, Params, Row};

use self::error::StoreError;
pub use self::jobs::JobRow;

const MIGRATIONS: Migrations = Migrations(&[include_str!("v1.sql")]);
const BUSY_LIMIT: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct Store {
    connection: Connection,
    path: PathBuf,
    /// Of the file that `connection` has open.
    inode: Option<u64>,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let connection =
            MIGRATIONS.open(path, BUSY_LIMIT).map_err(|why| StoreError::new(path, why))?;
        let store = Self { connection, path: path.to_owned(), inode: file::inode(path) };
        // The state folder may be all that can be written.
        store.checked(store.connection.execute_batch("PRAGMA temp_store = MEMORY"))?;
        Ok(store)
    }

    /// Keeps all that `work` writes, or none of it.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = self.checked(sqlite::begin(&self.connection))?;
        let value = work()?;
        self.checked(transaction.commit())?;
        Ok(value)
    }

    pub fn origin(&self) -> Result<String> {
        Ok(self.row("SELECT name FROM origin", (), |row| row.get(0))?.unwrap_or_default())
    }

    /// Whether it changed a row.
    fn run(&self, sql: &str, parameters: impl Params) -> Result<bool> {
        Ok(self.checked(self.connection.execute(sql, parameters))? > 0)
    }

    fn row<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.rows(sql, parameters, read)?.pop())
    }

    fn rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.checked(sqlite::rows(&self.connection, sql, parameters, read))
    }

    fn checked<T>(&self, result: rusqlite::Result<T>) -> Result<T> {
        Ok(result.map_err(|source| StoreError::Failed { path: self.path.clone(), source })?)
    }
}

pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs().cast_signed())
}

/// The time that lies `age` back.
pub fn ago(age: Duration) -> i64 {
    now() - age.as_secs().cast_signed()
}

/// A text column that `parse` makes sense of.
fn parsed<T>(
    row: &Row<'_>,
    column: usize,
    parse: impl FnOnce(&str) -> Option<T>,
) -> rusqlite::Result<T> {
    let damaged = || {
        let reason = "its value is damaged".into();
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, reason)
    };
    parse(&row.get::<_, String>(column)?).ok_or_else(damaged)
}

/// Like [`parsed`], for a column that may be NULL.
fn optional<T>(
    row: &Row<'_>,
    column: usize,
    parse: impl FnOnce(&str) -> Option<T>,
) -> rusqlite::Result<Option<T>> {
    let is_null = row.get_ref(column)? == rusqlite::types::ValueRef::Null;
    (!is_null).then(|| parsed(row, column, parse)).transpose()
}
