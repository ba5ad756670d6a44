//! The table of jobs.

use regraft_base::error::Result;
use regraft_host::sqlite::Json;
use rusqlite::Row;

use super::{Store, now, parsed};
use crate::jobs::engine::TaskText;
use crate::jobs::{JobId, Ticket};
use crate::proposal::Digest;

const COLUMNS: &str = "id, label, created, attempts, ended, is_unread";

#[derive(Debug)]
pub struct JobRow {
    pub id: JobId,
    pub label: String,
    pub created: i64,
    pub attempts: u32,
    pub ended: Option<i64>,
    pub is_unread: bool,
}

fn job_row(row: &Row<'_>) -> rusqlite::Result<JobRow> {
    Ok(JobRow {
        id: parsed(row, 0, JobId::parse)?,
        label: row.get(1)?,
        created: row.get(2)?,
        attempts: row.get(3)?,
        ended: row.get(4)?,
        is_unread: row.get(5)?,
    })
}

impl Store {
    /// It takes the place of an unread result of the same task.
    pub fn add_job(&self, id: &JobId, ticket: &Ticket, created: i64) -> Result<()> {
        let Ticket { label, call, task, task_hash } = ticket;
        self.run("UPDATE jobs SET is_unread = 0 WHERE task_hash = ? AND is_unread", [task_hash])?;
        let sql = "INSERT INTO jobs (id, label, task_hash, created, call, task) VALUES (?, ?, ?, ?, ?, ?)";
        self.run(sql, (id.as_str(), label, task_hash, created, call, &task.0)).map(drop)
    }

    pub fn open_job_for(&self, ticket: &Ticket) -> Result<Option<JobId>> {
        let sql = "SELECT id FROM jobs WHERE task_hash = ? AND ended IS NULL";
        self.row(sql, [&ticket.task_hash], |row| parsed(row, 0, JobId::parse))
    }

    /// Of jobs and patches, the latest first.
    pub fn all_ids(&self) -> Result<Vec<String>> {
        let sql = "SELECT id, made AS time FROM patches UNION ALL SELECT id, created FROM jobs \
                   ORDER BY time DESC";
        self.rows(sql, (), |row| row.get(0))
    }

    pub fn job(&self, id: &JobId) -> Result<Option<JobRow>> {
        self.row(&format!("SELECT {COLUMNS} FROM jobs WHERE id = ?"), [id.as_str()], job_row)
    }

    /// The oldest first.
    pub fn open_jobs(&self) -> Result<Vec<JobRow>> {
        let sql = format!("SELECT {COLUMNS} FROM jobs WHERE ended IS NULL ORDER BY number");
        self.rows(&sql, (), job_row)
    }

    /// The latest first.
    pub fn unread_jobs(&self) -> Result<Vec<JobRow>> {
        let sql = format!("SELECT {COLUMNS} FROM jobs WHERE is_unread ORDER BY number DESC");
        self.rows(&sql, (), job_row)
    }

    /// `None` once the job has ended.
    pub fn task(&self, id: &JobId) -> Result<Option<TaskText>> {
        let sql = "SELECT task FROM jobs WHERE id = ? AND ended IS NULL";
        self.row(sql, [id.as_str()], |row| row.get(0).map(TaskText))
    }

    pub fn call_and_digest(&self, id: &JobId) -> Result<(String, Option<Digest>)> {
        let read = |row: &Row<'_>| Ok((row.get(0)?, Json::optional(row, 1)?));
        let found = self.row("SELECT call, digest FROM jobs WHERE id = ?", [id.as_str()], read)?;
        Ok(found.unwrap_or_default())
    }

    pub fn count_attempt(&self, id: &JobId) -> Result<()> {
        self.run("UPDATE jobs SET attempts = attempts + 1 WHERE id = ?", [id.as_str()]).map(drop)
    }

    /// Returns whether it was still open. Without a digest, it counts as cancelled.
    pub fn end_job(&self, id: &JobId, digest: Option<&Digest>) -> Result<bool> {
        let sql = "UPDATE jobs SET ended = ?, is_unread = ?, digest = ?, task = NULL \
                   WHERE id = ? AND ended IS NULL";
        self.run(sql, (now(), digest.is_some(), digest.map(Json), id.as_str()))
    }

    pub fn replace_digest(&self, id: &JobId, digest: &Digest) -> Result<()> {
        let sql = "UPDATE jobs SET digest = ? WHERE id = ?";
        self.run(sql, (Json(digest), id.as_str())).map(drop)
    }

    pub fn mark_read(&self, id: &JobId) -> Result<()> {
        self.run("UPDATE jobs SET is_unread = 0 WHERE id = ?", [id.as_str()]).map(drop)
    }

    /// Also forgets the ended jobs that are not among the latest `most`.
    pub fn forget_jobs_before(&self, time: i64, most: u32) -> Result<()> {
        let sql = "DELETE FROM jobs WHERE coalesce(ended, created) < ? \
                   OR (ended IS NOT NULL AND number <= (SELECT max(number) FROM jobs) - ?)";
        self.run(sql, (time, most)).map(drop)
    }
}
