//! The audit log: what was decided, by whom, and when.

use regraft_base::error::Result;
use regraft_base::patch::PatchId;
use regraft_base::wording::printable;
use serde::Serialize;

use super::Store;
use crate::Actor;
use crate::record::now;

#[derive(Debug, Serialize)]
pub struct Event {
    /// In UTC, as RFC 3339 writes it.
    pub time: String,
    pub id: String,
    pub event: String,
    pub actor: String,
    pub detail: String,
}

impl Store {
    pub fn audit(&self, id: &PatchId, event: &str, actor: Actor, detail: &str) -> Result<()> {
        tracing::info!("{id} {event}: {}", printable(detail));
        self.run(
            "INSERT INTO audit (time, id, event, actor, detail) VALUES (?, ?, ?, ?, ?)",
            (now(), id.as_str(), event, actor.name(), detail),
        )
    }

    /// Those of one patch, or of all. The oldest comes first.
    pub fn events(&self, id: Option<&PatchId>) -> Result<Vec<Event>> {
        self.rows(
            "SELECT strftime('%Y-%m-%dT%H:%M:%SZ', time, 'unixepoch'), id, event, actor, detail
             FROM audit WHERE ?1 IS NULL OR id = ?1 ORDER BY number",
            [id.map(PatchId::as_str)],
            |row| {
                let (time, id, event, actor, detail) = row.try_into()?;
                Ok(Event { time, id, event, actor, detail })
            },
        )
    }
}
