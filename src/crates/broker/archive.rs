//! The store has whole files only for a patch that is open. Of a closed one it keeps the diffs, and
//! has the files again from those and git's objects, as for a revert.

use std::ops::Range;

use regraft_base::error::Result;
use regraft_base::patch::CONTEXT_LINES;

use super::file_diff::FileDiff;
use super::record::{Change, Content, Review};
use super::store::{EVERY_POSITION, Store};
use super::{Broker, Turn};
use crate::BrokerError;

impl Turn<'_> {
    pub(super) fn archive_closed(&self) -> Result<()> {
        let closed = self.store.closed_with_files()?;
        for review in &closed {
            let content = self.content(review)?;
            let diff = |change| FileDiff::between(content.texts(change), CONTEXT_LINES);
            self.store.keep_only_diffs(review, content.changes.iter().map(diff))?;
        }
        if closed.is_empty() { Ok(()) } else { self.store.drop_unused_blobs() }
    }

    pub(super) fn content(&self, review: &Review) -> Result<Content> {
        self.broker.content_at(&self.store, review, EVERY_POSITION)
    }
}

impl Broker {
    pub(super) fn content_at(
        &self,
        store: &Store,
        review: &Review,
        positions: Range<u32>,
    ) -> Result<Content> {
        let changes = store.changes_at(review, positions.clone())?;
        let altered = || changes.iter().filter(|change| change.alters_bytes());
        let mut blobs = store.blobs(altered().flat_map(Change::sides).map(|it| &*it.blob))?;
        let diffs = store.diffs_at(review, positions)?;
        if diffs.is_empty() {
            return Ok(Content { changes, blobs, ..Content::default() });
        }

        // Git has the old files unless history was rewritten, and the new ones only after a delivery.
        let old: Vec<_> = altered().flat_map(|it| &it.old).map(|it| &*it.blob).collect();
        blobs.extend(self.git.find_blobs(&old)?);
        let lacks_old =
            |it: &&Change| it.old.as_ref().is_some_and(|it| !blobs.contains_key(&it.blob));
        let new: Vec<_> =
            altered().filter(lacks_old).flat_map(|it| &it.new).map(|it| &*it.blob).collect();
        blobs.extend(self.git.find_blobs(&new)?);

        for (change, diff) in changes.iter().zip(diffs).filter(|(it, _)| it.alters_bytes()) {
            let known = [&change.old, &change.new].map(|side| match side {
                Some(side) => blobs.get(&side.blob).map(Vec::as_slice),
                None => Some(&[][..]),
            });
            let (side, bytes) = match known {
                [Some(_), Some(_)] => continue,
                [Some(before), None] => (&change.new, diff.after(before)),
                [None, after] => (&change.old, after.and_then(|after| diff.before(after))),
            };
            match side.as_ref().zip(bytes) {
                Some((side, bytes)) if self.git.blob_hash(&bytes) == side.blob => {
                    blobs.insert(side.blob.clone(), bytes)
                }
                _ => return Err(BrokerError::FileGone(change.path().to_string()).into()),
            };
        }
        Ok(Content { changes, blobs, ..Content::default() })
    }
}
