//! The table of the patches that jobs have made.

use regraft_base::error::Result;
use regraft_base::patch::PatchId;
use regraft_host::exchange::Verdict;
use regraft_host::sqlite::Json;
use rusqlite::Row;

use super::{Store, now, optional, parsed};
use crate::jobs::PatchRecord;

const SELECT: &str =
    "SELECT id, title, supersedes, made, is_due, is_cancelled, verdict FROM patches";

fn record(row: &Row<'_>) -> rusqlite::Result<PatchRecord> {
    Ok(PatchRecord {
        id: parsed(row, 0, PatchId::parse)?,
        title: row.get(1)?,
        supersedes: optional(row, 2, PatchId::parse)?,
        made: row.get(3)?,
        is_due: row.get(4)?,
        is_cancelled: row.get(5)?,
        // A damaged copy is as good as none: the broker's file is read again.
        verdict: Json::optional(row, 6).unwrap_or_default(),
    })
}

impl Store {
    /// A patch that is made again counts as the latest, and as not yet judged.
    pub fn add_patch(&self, id: &PatchId, title: &str, supersedes: Option<&PatchId>) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO patches (id, title, supersedes, made, is_due) \
                   VALUES (?, ?, ?, ?, 1)";
        self.run(sql, (id.as_str(), title, supersedes.map(PatchId::as_str), now())).map(drop)
    }

    pub fn patch(&self, id: &PatchId) -> Result<Option<PatchRecord>> {
        self.row(&format!("{SELECT} WHERE id = ?"), [id.as_str()], record)
    }

    /// The latest first.
    pub fn patches(&self) -> Result<Vec<PatchRecord>> {
        self.rows(&format!("{SELECT} ORDER BY number DESC"), (), record)
    }

    pub fn latest_patch(&self) -> Result<Option<PatchRecord>> {
        self.row(&format!("{SELECT} ORDER BY number DESC LIMIT 1"), (), record)
    }

    pub fn unjudged_patches(&self) -> Result<Vec<PatchRecord>> {
        self.rows(
            &format!("{SELECT} WHERE verdict IS NULL AND NOT is_cancelled ORDER BY number"),
            (),
            record,
        )
    }

    pub fn mark_delivered(&self, id: &PatchId) -> Result<()> {
        self.run("UPDATE patches SET is_due = 0 WHERE id = ?", [id.as_str()]).map(drop)
    }

    pub fn mark_cancelled(&self, id: &PatchId) -> Result<()> {
        let sql = "UPDATE patches SET is_cancelled = 1, is_due = 0 WHERE id = ?";
        self.run(sql, [id.as_str()]).map(drop)
    }

    pub fn set_verdict(&self, verdict: &Verdict) -> Result<()> {
        let sql = "UPDATE patches SET verdict = ? WHERE id = ?";
        self.run(sql, (Json(verdict), verdict.id.as_str())).map(drop)
    }

    pub fn forget_patch(&self, id: &PatchId) -> Result<()> {
        self.run("DELETE FROM patches WHERE id = ?", [id.as_str()]).map(drop)
    }

    pub fn forget_patches_before(&self, time: i64) -> Result<()> {
        self.run("DELETE FROM patches WHERE made < ?", [time]).map(drop)
    }
}
