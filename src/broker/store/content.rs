//! The bulk of a review: the bytes that were submitted, and those that would be committed.

use std::ops::Range;

use rusqlite::OptionalExtension;

use super::{Json, Store};
use crate::broker::record::{Change, Content, Review};
use crate::error::Result;
use crate::patch::ReceivedHeader;

const EVERY_POSITION: Range<u32> = 0..u32::MAX;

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
        Ok(self.0.query_row(sql, [review.number], |row| row.get(0)).optional()?)
    }

    pub fn header(&self, review: &Review) -> Result<Option<ReceivedHeader>> {
        let sql = "SELECT header FROM submissions WHERE review = ?";
        Ok(self.0.query_row(sql, [review.number], |row| Json::column(row, 0)).optional()?.flatten())
    }

    pub fn add_content(&self, review: &Review, content: &Content) -> Result<()> {
        let mut add_change = self.0.prepare("INSERT INTO changes VALUES (?, ?, ?)")?;
        for (position, change) in (0_u32..).zip(&content.changes) {
            add_change.execute((review.number, position, Json(change)))?;
        }
        let mut add_blob = self.0.prepare("INSERT OR IGNORE INTO blobs VALUES (?, ?)")?;
        for blob in &content.blobs {
            add_blob.execute(blob)?;
        }
        Ok(())
    }

    pub fn changes(&self, review: &Review) -> Result<Vec<Change>> {
        self.changes_at(review, EVERY_POSITION)
    }

    pub fn content(&self, review: &Review) -> Result<Content> {
        self.content_at(review, EVERY_POSITION)
    }

    pub fn content_at(&self, review: &Review, positions: Range<u32>) -> Result<Content> {
        let mut content =
            Content { changes: self.changes_at(review, positions)?, ..Content::default() };
        let mut select = self.0.prepare("SELECT bytes FROM blobs WHERE hash = ?")?;
        for side in content.changes.iter().filter(|it| it.alters_bytes()).flat_map(Change::sides) {
            content
                .blobs
                .insert(side.blob.clone(), select.query_row([&side.blob], |row| row.get(0))?);
        }
        Ok(content)
    }

    fn changes_at(&self, review: &Review, positions: Range<u32>) -> Result<Vec<Change>> {
        self.rows(
            "SELECT record FROM changes WHERE review = ? AND position >= ? AND position < ?
             ORDER BY position",
            (review.number, positions.start, positions.end),
            |row| Json::column(row, 0),
        )
    }
}
