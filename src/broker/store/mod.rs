//! The broker's SQLite store.

mod audit;
mod content;
mod reviews;

use std::path::Path;
use std::time::Duration;

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, Params, Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::audit::Event;
use super::Flags;
use crate::error::{BrokerError, Result};

/// Each leads from the version that is its index to the next. A released one is never edited.
const MIGRATIONS: &[&str] = &[include_str!("v1.sql")];

pub struct Store(Connection);

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let store = Self(Connection::open(path)?);
        store.0.busy_timeout(Duration::from_secs(60))?;
        let found: u32 = store.0.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let known = MIGRATIONS.len() as u32;
        if found > known {
            return Err(BrokerError::NewerStore { found, known }.into());
        }
        // An approval has to outlast a power cut, since the commit that follows it may.
        store.0.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")?;
        for (version, migration) in (1..).zip(MIGRATIONS).skip(found as usize) {
            store.atomically(|| {
                store.0.execute_batch(migration)?;
                Ok(store.0.pragma_update(None, "user_version", version)?)
            })?;
        }
        Ok(store)
    }

    /// Keeps all that `work` writes, or none of it. Calls can nest.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.0.is_autocommit() {
            return work();
        }
        let immediate = rusqlite::TransactionBehavior::Immediate;
        let transaction = rusqlite::Transaction::new_unchecked(&self.0, immediate)?;
        let value = work()?;
        transaction.commit()?;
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
        Ok(self.0.prepare("SELECT 1 FROM stuck_entries WHERE identity = ?")?.exists([identity])?)
    }

    pub fn set_stuck(&self, identity: &str) -> Result<()> {
        self.run("INSERT OR IGNORE INTO stuck_entries VALUES (?)", [identity])
    }

    fn setting<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let sql = "SELECT value FROM settings WHERE name = ?";
        Ok(self.0.query_row(sql, [name], |row| Json::column(row, 0)).optional()?)
    }

    fn set_setting(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, Json(value)))
    }

    fn run(&self, sql: &str, parameters: impl Params) -> Result<()> {
        self.0.execute(sql, parameters)?;
        Ok(())
    }

    fn rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.0.prepare(sql)?.query_map(parameters, read)?.collect::<rusqlite::Result<_>>()?)
    }
}

struct Json<T>(T);

impl<T: DeserializeOwned> Json<T> {
    fn column(row: &Row<'_>, index: usize) -> rusqlite::Result<T> {
        row.get(index).map(|Self(value)| value)
    }
}

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, to: Assign<'_>) -> rusqlite::Result<()> {
        let json = serde_json::to_string(&self.0);
        json.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.to_sql(to)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}
