//! What the job store and the broker's store have in common: versions, durability and JSON columns.

use std::path::Path;
use std::time::Duration;

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, Params, Row, ToSql, Transaction, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Each script leads from the version that is its index to the next. A released one is never edited.
pub struct Migrations(pub &'static [&'static str]);

#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("it has version {found}, and the latest known is {known}")]
    Newer { found: u32, known: u32 },
    #[error(transparent)]
    Failed(#[from] rusqlite::Error),
}

impl Migrations {
    /// Brings the store up to date, or leaves a newer one unchanged.
    pub fn open(&self, path: &Path, busy_limit: Duration) -> Result<Connection, Unusable> {
        let connection = Connection::open(path)?;
        connection.busy_timeout(busy_limit)?;
        if self.version_of(&connection)? < self.0.len() {
            let transaction = begin(&connection)?;
            // Asked again, since another process may have been first.
            for (version, script) in (1_u32..).zip(self.0).skip(self.version_of(&connection)?) {
                connection.execute_batch(script)?;
                connection.pragma_update(None, "user_version", version)?;
            }
            transaction.commit()?;
        }
        // An acknowledged job, like an approval, has to outlast a power cut.
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")?;
        Ok(connection)
    }

    pub fn version_of(&self, connection: &Connection) -> Result<usize, Unusable> {
        let found: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let known = self.0.len() as u32;
        if found > known { Err(Unusable::Newer { found, known }) } else { Ok(found as usize) }
    }
}

/// Takes the write lock at once, so that what it reads still holds when it writes.
pub fn begin(connection: &Connection) -> rusqlite::Result<Transaction<'_>> {
    Transaction::new_unchecked(connection, TransactionBehavior::Immediate)
}

pub fn rows<T>(
    connection: &Connection,
    sql: &str,
    parameters: impl Params,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    connection.prepare(sql)?.query_map(parameters, read)?.collect()
}

pub struct Json<T>(pub T);

impl<T: DeserializeOwned> Json<T> {
    pub fn column(row: &Row<'_>, index: usize) -> rusqlite::Result<T> {
        row.get(index).map(|Self(value)| value)
    }

    /// For a column that may be NULL.
    pub fn optional(row: &Row<'_>, index: usize) -> rusqlite::Result<Option<T>> {
        Ok(row.get::<_, Option<Self>>(index)?.map(|Self(value)| value))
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
