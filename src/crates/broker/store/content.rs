//! The bulk of a review: the bytes that were submitted, and those that would be committed.

use std::ops::Range;

use regraft_base::error::Result;
use regraft_base::patch::ReceivedHeader;
use rusqlite::OptionalExtension;
use rustc_hash::FxHashMap;

use super::{Json, Store};
use crate::BrokerError;
use crate::file_diff::FileDiff;
use crate::grouping::Grouping;
use crate::record::{Change, Content, Review};

pub const EVERY_POSITION: Range<u32> = 0..u32::MAX;
const CLOSED_WITH_OUTPUTS: u32 = 20;
const SPARE_BYTES: u32 = 4 << 20;

impl Store {
    pub fn add_submission(
        &self,
        review: &Review,
        header: Option<&ReceivedHeader>,
        bytes: &[u8],
    ) -> Result<()> {
        self.run("INSERT INTO submissions VALUES (?, ?, ?)", (review.number, Json(header), bytes))
    }

    /// `None` for a revert, and for an inbox entry that was not read.
    pub fn submission(&self, review: &Review) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT bytes FROM submissions WHERE review = ?";
        self.row(sql, [review.number], |row| row.get(0))
    }

    pub fn header(&self, review: &Review) -> Result<Option<ReceivedHeader>> {
        let sql = "SELECT header FROM submissions WHERE review = ?";
        Ok(self.row(sql, [review.number], |row| Json::column(row, 0))?.flatten())
    }

    pub fn add_content(&self, review: &Review, content: &Content) -> Result<()> {
        let changes = (0_u32..).zip(&content.changes).map(|(at, it)| (review.number, at, Json(it)));
        self.run_each("INSERT INTO changes VALUES (?, ?, ?)", changes)?;
        self.run(
            "INSERT INTO groupings VALUES (?, ?)",
            (review.number, Json(Grouping::of(content))),
        )?;
        self.run_each("INSERT OR IGNORE INTO blobs VALUES (?, ?)", &content.blobs)
    }

    /// A review of an earlier release has no groups, and so all of it is to be read.
    pub fn grouping(&self, review: &Review) -> Result<Grouping> {
        let sql = "SELECT record FROM groupings WHERE review = ?";
        let stored = self.row(sql, [review.number], |row| Json::column(row, 0))?;
        stored.map_or_else(|| self.changes(review).map(|changes| Grouping::none(&changes)), Ok)
    }

    pub fn keep_outputs(&self, review: &Review) -> Result<()> {
        let outputs: Vec<_> = review
            .checks
            .iter()
            .map(|it| [&it.before, &it.after].map(|run| &run.whole_output))
            .collect();
        self.run("INSERT OR REPLACE INTO outputs VALUES (?, ?)", (review.number, Json(outputs)))?;
        let old = "DELETE FROM outputs WHERE review IN (SELECT review FROM outputs JOIN reviews ON review = number
            WHERE NOT has_files ORDER BY review DESC LIMIT -1 OFFSET ?)";
        self.run(old, [CLOSED_WITH_OUTPUTS])
    }

    /// For each of its checks, without the patch and with it. Empty once they are no longer kept.
    pub fn outputs(&self, review: i64) -> Result<Vec<[String; 2]>> {
        let sql = "SELECT record FROM outputs WHERE review = ?";
        Ok(self.row(sql, [review], |row| Json::column(row, 0))?.unwrap_or_default())
    }

    pub fn changes(&self, review: &Review) -> Result<Vec<Change>> {
        self.changes_at(review, EVERY_POSITION)
    }

    /// Those of `hashes` that are here.
    pub fn blobs<'a>(
        &self,
        hashes: impl Iterator<Item = &'a str>,
    ) -> Result<FxHashMap<String, Vec<u8>>> {
        let mut select = self
            .0
            .prepare("SELECT hash, bytes FROM blobs WHERE hash = ?")
            .map_err(BrokerError::Store)?;
        let found = hashes.map(|hash| select.query_row([hash], |row| row.try_into()).optional());
        let blobs: rusqlite::Result<_> = found.filter_map(rusqlite::Result::transpose).collect();
        Ok(blobs.map_err(BrokerError::Store)?)
    }

    /// Empty while the review has its files.
    pub fn diffs_at(&self, review: &Review, positions: Range<u32>) -> Result<Vec<FileDiff>> {
        self.rows(
            "SELECT hunks, is_latin1 FROM diffs WHERE review = ? AND position >= ? AND position < ?
             ORDER BY position",
            (review.number, positions.start, positions.end),
            |row| Ok(FileDiff { hunks: row.get(0)?, is_latin1: row.get(1)? }),
        )
    }

    /// `diffs` has one for each change.
    pub fn keep_only_diffs(
        &self,
        review: &Review,
        diffs: impl Iterator<Item = FileDiff>,
    ) -> Result<()> {
        self.atomically(|| {
            let rows =
                (0_u32..).zip(diffs).map(|(at, it)| (review.number, at, it.hunks, it.is_latin1));
            self.run_each("INSERT INTO diffs VALUES (?, ?, ?, ?)", rows)?;
            self.run("UPDATE reviews SET has_files = 0 WHERE number = ?", [review.number])
        })
    }

    pub fn drop_unused_blobs(&self) -> Result<()> {
        self.run(
            "WITH open AS (
               SELECT changes.record FROM reviews JOIN changes ON review = number WHERE has_files)
             DELETE FROM blobs WHERE hash IN (
               SELECT hash FROM blobs
               EXCEPT SELECT record ->> '$.old.blob' FROM open
               EXCEPT SELECT record ->> '$.new.blob' FROM open)",
            [],
        )?;
        // SQLite fills free pages again, so the file is written anew only once they are most of it.
        let is_mostly_free =
            "SELECT 1 FROM pragma_freelist_count, pragma_page_count, pragma_page_size
             WHERE freelist_count * 2 > page_count AND freelist_count * page_size > ?";
        if self.exists(is_mostly_free, [SPARE_BYTES])? {
            self.run("VACUUM", [])?;
        }
        Ok(())
    }

    pub fn changes_at(&self, review: &Review, positions: Range<u32>) -> Result<Vec<Change>> {
        self.rows(
            "SELECT record FROM changes WHERE review = ? AND position >= ? AND position < ?
             ORDER BY position",
            (review.number, positions.start, positions.end),
            |row| Json::column(row, 0),
        )
    }
}
