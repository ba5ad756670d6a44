//! The broker's SQLite store.

mod audit;
mod baselines;
mod content;
mod reviews;

use std::path::Path;
use std::time::Duration;

use regraft_base::error::Result;
use regraft_host::sqlite::{self, Json, Migrations, Unusable};
use rusqlite::{Connection, OptionalExtension, Params, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::audit::Event;
pub use self::content::EVERY_POSITION;
use super::Flags;
use crate::BrokerError;

const MIGRATIONS: Migrations =
    Migrations(&[include_str!("v1.sql"), include_str!("v2.sql"), include_str!("v3.sql")]);

pub struct Store(Connection);

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        match MIGRATIONS.open(path, Duration::from_secs(60)) {
            Ok(connection) => Ok(Self(connection)),
            Err(Unusable::Newer { found, known }) => {
                Err(BrokerError::NewerStore { found, known }.into())
            }
            Err(Unusable::Failed(error)) => Err(BrokerError::Store(error).into()),
        }
    }

    /// Keeps all that `work` writes, or none of it. Calls can nest.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.0.is_autocommit() {
            return work();
        }
        let transaction = sqlite::begin(&self.0).map_err(BrokerError::Store)?;
        let value = work()?;
        transaction.commit().map_err(BrokerError::Store)?;
        Ok(value)
    }

    /// A store serves one repository. It follows one that has moved.
    pub fn claim_for(&self, repository: &Path) -> Result<()> {
        let ours = repository.to_string_lossy();
        match self.setting::<String>("repository")? {
            Some(owner) if owner == ours => Ok(()),
            Some(owner) if Path::new(&owner).exists() => {
                Err(BrokerError::OtherRepository(owner).into())
            }
            _ => self.set_setting("repository", &ours),
        }
    }

    pub fn last_flags(&self) -> Result<Flags> {
        Ok(self.setting("flags")?.unwrap_or_default())
    }

    pub fn set_last_flags(&self, flags: &Flags) -> Result<()> {
        self.set_setting("flags", flags)
    }

    pub fn is_stuck(&self, identity: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM stuck_entries WHERE identity = ?", [identity])
    }

    pub fn set_stuck(&self, identity: &str) -> Result<()> {
        self.run("INSERT OR IGNORE INTO stuck_entries VALUES (?)", [identity])
    }

    fn setting<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let sql = "SELECT value FROM settings WHERE name = ?";
        self.row(sql, [name], |row| Json::column(row, 0))
    }

    fn set_setting(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, Json(value)))
    }

    fn run(&self, sql: &str, parameters: impl Params) -> Result<()> {
        self.run_each(sql, [parameters])
    }

    fn run_each(&self, sql: &str, rows: impl IntoIterator<Item: Params>) -> Result<()> {
        let mut statement = self.0.prepare(sql).map_err(BrokerError::Store)?;
        for parameters in rows {
            statement.execute(parameters).map_err(BrokerError::Store)?;
        }
        Ok(())
    }

    fn exists(&self, sql: &str, parameters: impl Params) -> Result<bool> {
        Ok(self.row(sql, parameters, |_| Ok(()))?.is_some())
    }

    fn row<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.0.query_row(sql, parameters, read).optional().map_err(BrokerError::Store)?)
    }

    fn rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(sqlite::rows(&self.0, sql, parameters, read).map_err(BrokerError::Store)?)
    }
}
