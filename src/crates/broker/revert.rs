//! Rolls a delivered patch back. The revert is a review of its own, approved from the start, so it
//! is delivered and audited like any other.

use regraft_base::error::{Error, Result};
use regraft_base::patch::count_lines;
use regraft_host::exchange::State;
use rustc_hash::FxHashMap;

use super::decide::require_state;
use super::deliver::{Resume, commit_message, trailer};
use super::git::Snapshot;
use super::record::{Change, Content, DELIVERED, Delivery, Destination, Review, Side};
use super::validate::{Stop, Watched, require_fresh, require_no_collision, verify_in_child};
use super::view::Summary;
use super::{Actor, Broker, Turn};
use crate::BrokerError;

impl Broker {
    /// Returns the revert, once it is delivered.
    pub fn revert(&self, given: &str, actor: Actor) -> Result<Summary> {
        self.take_turn(|turn| {
            let original = turn.store.find(given)?;
            let mut unfinished = turn.store.in_state(State::Approved)?.into_iter();
            if let Some(revert) = unfinished.find(|it| it.reverts == Some(original.number)) {
                return turn.deliver(revert);
            }
            turn.resume_deliveries(Resume::Due)?;
            require_state(&original, DELIVERED, "reverted")?;
            let revert = turn.approve_revert(&original, actor)?;
            turn.deliver(revert)
        })
    }
}

impl Turn<'_> {
    fn approve_revert(&self, original: &Review, actor: Actor) -> Result<Review> {
        let delivered = original.delivery.as_ref().expect("it was delivered");
        if original.reverts.is_some() {
            return Err(cannot(
                original,
                "it is a revert; submit the original patch again instead",
            ));
        }
        self.git.require_no_operation()?;
        let patch = self.content(original)?;
        let head = self.git.snapshot_of_head()?;
        let is_checked_out = self.holds(&head, delivered, &patch)?
            || (original.state == State::Merged
                && self.git.has_commit_saying(&trailer(original), &head.commit)?);
        let (base, destination) = if is_checked_out {
            self.broker.require_deliverable()?;
            let destination = self.broker.destination()?;
            self.require_ready_for(&destination, &head.commit)?;
            (head, destination)
        } else {
            let is_pushed = original.state == State::PullRequest;
            if is_pushed && !self.find_pull_request(original)?.is_some_and(|it| it.is_open) {
                return Err(cannot(
                    original,
                    "its pull request is closed or has moved on; if it was merged, pull first",
                ));
            }
            let tip = match self.git.tip_of(&delivered.branch)? {
                Some(tip) if original.state != State::Merged => tip,
                _ => return Err(cannot(original, "the checked-out branch does not have it")),
            };
            let destination =
                if is_pushed { delivered.destination.clone() } else { Destination::Branch };
            (self.git.snapshot_of(tip)?, destination)
        };

        let content = self.inverse(original, patch, &base)?;
        let check = || -> std::result::Result<(), Stop> {
            require_fresh(&content.changes, &base)?;
            require_no_collision(&content.changes, &base)?;
            // Later work may have come to need what the patch added.
            if is_checked_out && delivered.commit.as_ref() != Some(&base.commit) {
                verify_in_child(self.broker, &content, Watched::default(), &base)?;
            }
            Ok(())
        };
        check()
            .map_err(|stop| cannot(original, stop.into_refusal().reason.trim_end_matches('.')))?;

        let identity =
            format!("\0revert {} {} {}", original.id, base.commit, self.store.events(None)?.len());
        let title = format!("Revert \"{}\"", original.title);
        let mut revert = Review::new(identity.as_bytes(), title, String::new());
        revert.reverts = Some(original.number);
        revert.set_content(&content, &base.commit);
        let message = commit_message(&revert, delivered.commit.as_deref());
        self.set_approved(&mut revert, destination, base.commit, message)?;
        if !is_checked_out && let Some(delivery) = &mut revert.delivery {
            (delivery.branch, delivery.url) = (delivered.branch.clone(), delivered.url.clone());
        }
        self.store.atomically(|| {
            self.store.insert(&mut revert, actor)?;
            self.store.add_content(&revert, &content)
        })?;
        Ok(revert)
    }

    /// A squash or a rebase leaves the files, and not the commit.
    fn holds(&self, head: &Snapshot, delivered: &Delivery, patch: &Content) -> Result<bool> {
        let has_result = |change: &Change| match (&change.new, head.files.get(change.path())) {
            (Some(new), Some(entry)) => entry.is(new),
            (new, entry) => new.is_none() && entry.is_none(),
        };
        let commit = delivered.commit.as_deref().unwrap_or_default();
        Ok(patch.changes.iter().all(has_result) || self.git.is_in_history(commit, &head.commit)?)
    }

    /// Undoes the patch on `base`, and keeps what later commits did to the same files.
    fn inverse(&self, original: &Review, patch: Content, base: &Snapshot) -> Result<Content> {
        let mut inverse = Content { blobs: patch.blobs, ..Content::default() };
        for Change { old, new, added, removed } in patch.changes {
            let mut change = Change { old: new, new: old, added: removed, removed: added };
            if let (Some(delivered), Some(restored)) = (&change.old, &change.new)
                && let Some(entry) = base
                    .files
                    .get(&delivered.path)
                    .filter(|it| it.is_regular() && !it.is(delivered))
            {
                let current = entry.at(&delivered.path);
                let merged = self.merge(current, delivered, restored, &mut inverse.blobs)?;
                let conflict =
                    format!("later commits changed the same lines of {}", delivered.path);
                change = merged.ok_or_else(|| cannot(original, &conflict))?;
            }
            inverse.changes.extend((change.old != change.new).then_some(change));
        }
        if inverse.changes.is_empty() {
            return Err(cannot(original, "later commits have undone it already"));
        }
        Ok(inverse)
    }

    /// Does to `current` what leads from `delivered` to `restored`. `None` on a conflict.
    fn merge(
        &self,
        current: Side,
        delivered: &Side,
        restored: &Side,
        blobs: &mut FxHashMap<String, Vec<u8>>,
    ) -> Result<Option<Change>> {
        let keeps_mode = delivered.executable == restored.executable;
        let executable = if keeps_mode { current.executable } else { restored.executable };
        let mut new = Side { path: restored.path.clone(), executable, blob: current.blob.clone() };
        if delivered.blob == restored.blob {
            return Ok(Some(Change { old: Some(current), new: Some(new), added: 0, removed: 0 }));
        }
        blobs.extend(self.git.read_blobs(&[&current.blob])?);
        let mut call = self.git.call(&["merge-file", "--stdout", "--quiet"]);
        for (name, side) in
            [("current", &current), ("delivered", delivered), ("restored", restored)]
        {
            call = call.arg(self.broker.home.write_scratch_file(name, &blobs[&side.blob])?);
        }
        let Ok(merged) = call.attempt()? else { return Ok(None) };
        let lines = count_lines(&blobs[&current.blob], &merged);
        new.blob = self.git.blob_hash(&merged);
        blobs.insert(new.blob.clone(), merged);
        Ok(Some(Change {
            old: Some(current),
            new: Some(new),
            added: lines.added,
            removed: lines.removed,
        }))
    }
}

fn cannot(original: &Review, reason: &str) -> Error {
    BrokerError::CannotRevert { id: original.id.clone(), reason: reason.to_owned() }.into()
}
