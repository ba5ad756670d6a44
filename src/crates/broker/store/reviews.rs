//! The reviews. Each change of state is audited, and makes a verdict due.

use regraft_base::error::Result;
use regraft_base::patch::PatchId;
use regraft_host::exchange::State;
use rusqlite::Params;
use rustc_hash::FxHashMap;

use super::{Json, Store};
use crate::record::Review;
use crate::{Actor, BrokerError};

impl Store {
    /// Gives the review its number.
    pub fn insert(&self, review: &mut Review, actor: Actor) -> Result<()> {
        self.atomically(|| {
            self.run("INSERT INTO reviews (record) VALUES (?)", [Json(&*review)])?;
            review.number = self.0.last_insert_rowid();
            self.audit(&review.id, review.state.name(), actor, &review.reason)
        })
    }

    pub fn update(&self, review: &Review, actor: Actor) -> Result<()> {
        self.update_as(review, review.state.name(), actor)
    }

    pub fn update_as(&self, review: &Review, event: &str, actor: Actor) -> Result<()> {
        self.atomically(|| {
            self.save(review)?;
            self.audit(&review.id, event, actor, &review.reason)
        })
    }

    /// For a change that is no event.
    pub fn save(&self, review: &Review) -> Result<()> {
        let sql = "UPDATE reviews SET record = ?, verdict_is_due = 1 WHERE number = ?";
        self.run(sql, (Json(review), review.number))
    }

    /// For one that was taken back before it had a verdict.
    pub fn forget(&self, review: &Review) -> Result<()> {
        self.atomically(|| {
            for table in ["changes", "groupings", "outputs", "submissions"] {
                self.run(&format!("DELETE FROM {table} WHERE review = ?"), [review.number])?;
            }
            self.run("DELETE FROM reviews WHERE number = ?", [review.number])?;
            self.audit(
                &review.id,
                "withdrawn",
                Actor::Broker,
                "Its sender took it out of the inbox.",
            )
        })?;
        self.drop_unused_blobs()
    }

    pub fn review(&self, number: i64) -> Result<Review> {
        let found = self.select("reviews WHERE number = ?", [number])?.pop();
        Ok(found.ok_or_else(|| BrokerError::NoSuchPatch(format!("with review number {number}")))?)
    }

    pub fn latest(&self, id: &PatchId) -> Result<Option<Review>> {
        Ok(self.select("reviews WHERE id = ? ORDER BY number DESC LIMIT 1", [id.as_str()])?.pop())
    }

    /// The latest review of the patch that a person means by an id, or by its first digits.
    pub fn find(&self, given: &str) -> Result<Review> {
        let start =
            format!("patch-{}", given.trim_start_matches("patch-").trim_end_matches(".patch"));
        if start == "patch-" {
            return Err(BrokerError::NoSuchPatch(given.to_owned()).into());
        }
        let mut found = self.select("latest_reviews WHERE instr(id, ?) = 1 LIMIT 2", [&start])?;
        match found.pop() {
            Some(review) if found.is_empty() => Ok(review),
            Some(_) => Err(BrokerError::AmbiguousPatch(start).into()),
            None => Err(BrokerError::NoSuchPatch(given.to_owned()).into()),
        }
    }

    /// All that are open, oldest first, then as many as `closed` others, newest first.
    pub fn queue(&self, closed: u32) -> Result<Vec<Review>> {
        let mut queue = self.select(
            "reviews WHERE state IN ('checking', 'pending', 'approved') ORDER BY number",
            [],
        )?;
        queue.extend(self.select(
            "latest_reviews WHERE state NOT IN ('checking', 'pending', 'approved') ORDER BY number DESC LIMIT ?",
            [closed],
        )?);
        Ok(queue)
    }

    pub fn in_state(&self, state: State) -> Result<Vec<Review>> {
        self.select("reviews WHERE state = ? ORDER BY number", [state.name()])
    }

    pub fn closed_with_files(&self) -> Result<Vec<Review>> {
        self.select(
            "reviews WHERE has_files AND state NOT IN ('checking', 'pending', 'approved')",
            [],
        )
    }

    pub fn closed_count(&self) -> Result<u32> {
        let sql = "SELECT count(*) FROM latest_reviews WHERE state NOT IN ('checking', 'pending', 'approved')";
        Ok(self.row(sql, [], |row| row.get(0))?.unwrap_or(0))
    }

    /// The undecided patches that `review` takes the place of.
    pub fn superseded_by(&self, review: &Review) -> Result<Vec<Review>> {
        let mut chain = self.included_in(review)?;
        chain.retain(Review::is_undecided);
        Ok(chain)
    }

    /// For each patch that an open one includes, the latest such.
    pub fn replacements(&self) -> Result<FxHashMap<PatchId, PatchId>> {
        let mut all = FxHashMap::default();
        for later in self.queue(0)? {
            all.extend(self.included_in(&later)?.into_iter().map(|it| (it.id, later.id.clone())));
        }
        Ok(all)
    }

    /// The patches that `review` says it includes, directly or through others.
    pub fn included_in(&self, review: &Review) -> Result<Vec<Review>> {
        let (mut chain, mut next) = (Vec::<Review>::new(), review.supersedes.clone());
        // Headers can claim a circle.
        while let Some(id) =
            next.filter(|id| *id != review.id && chain.iter().all(|it| it.id != *id))
            && let Some(earlier) = self.latest(&id)?
        {
            next = earlier.supersedes.clone();
            chain.push(earlier);
        }
        Ok(chain)
    }

    pub fn with_verdict_due(&self) -> Result<Vec<Review>> {
        self.select("latest_reviews WHERE verdict_is_due ORDER BY number", [])
    }

    pub fn set_verdict_due(&self, review: &Review, is_due: bool) -> Result<()> {
        self.run("UPDATE reviews SET verdict_is_due = ? WHERE number = ?", (is_due, review.number))
    }

    /// Has the patch's verdict written, now and from now on, under the name `source` too.
    pub fn answer_under(&self, source: &str, review: &Review) -> Result<()> {
        self.run("INSERT OR REPLACE INTO sources VALUES (?, ?)", (source, review.id.as_str()))?;
        self.set_verdict_due(review, true)
    }

    pub fn sources_of(&self, id: &PatchId) -> Result<Vec<String>> {
        self.rows("SELECT name FROM sources WHERE id = ?", [id.as_str()], |row| row.get(0))
    }

    /// Those that passed validation before they went stale, newest first.
    pub fn gone_stale(&self, limit: u32) -> Result<Vec<Review>> {
        self.select(
            "latest_reviews WHERE state = 'stale' AND record ->> 'content_hash' != ''
             ORDER BY number DESC LIMIT ?",
            [limit],
        )
    }

    fn select(&self, from: &'static str, parameters: impl Params) -> Result<Vec<Review>> {
        self.rows(&format!("SELECT number, record FROM {from}"), parameters, |row| {
            Ok(Review { number: row.get(0)?, ..Json::column(row, 1)? })
        })
    }
}
