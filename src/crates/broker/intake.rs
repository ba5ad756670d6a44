//! Turns what arrives in the inbox into reviews, and notices when one goes stale.

use std::ops::ControlFlow::{self, Break, Continue};

use regraft_base::error::Result;
use regraft_base::patch::{Patch, ReceivedHeader};
use regraft_base::wording::{count, excerpt};
use regraft_host::exchange::State;

use super::inbox::{self, Arrival};
use super::record::{Content, DELIVERED, Review};
use super::validate::{self, Code, Refusal, Stop};
use super::{Actor, Broker, Turn};

const MAX_TITLE_BYTES: usize = 400;
const STALE_TO_WATCH: u32 = 20;

/// A submission that has been validated, and is yet to be stored.
pub(super) struct Examined {
    pub review: Review,
    content: Content,
    header: Option<ReceivedHeader>,
    bytes: Vec<u8>,
}

/// When the project's checks run for a patch that is taken in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Checks {
    BeforeItsVerdict,
    AtItsApproval,
}

impl Broker {
    pub(super) fn take_in(&self, checks: Checks) -> Result<()> {
        // A turn for each, so that a full inbox holds up no decision.
        self.arrivals()?
            .iter()
            .try_for_each(|arrival| self.take_turn(|turn| turn.take(arrival, checks)))
    }

    pub(super) fn arrivals(&self) -> Result<Vec<Arrival>> {
        let folder = self.patch_dir.inbox()?;
        inbox::list(folder.path()).map_err(|error| folder.failure(folder.path(), error))
    }

    /// Puts a valid patch in line for its checks, if it has any.
    pub(super) fn schedule_checks(&self, Examined { review, content, .. }: &mut Examined) {
        if review.state != State::Pending {
            return;
        }
        match self.checks_due(review, &content.changes, &review.base) {
            Ok(plan) => plan.into_iter().for_each(|plan| review.await_checks(&plan)),
            Err(error) => Stop::Failed(error).into_refusal().apply_to(review),
        }
    }

    /// A patch comes back once its files do, as after a look at another branch.
    pub(super) fn update_staleness(&self) -> Result<()> {
        self.take_turn(|turn| {
            let reviews =
                [turn.store.in_state(State::Pending)?, turn.store.gone_stale(STALE_TO_WATCH)?]
                    .concat();
            if reviews.is_empty() {
                return Ok(());
            }
            let head = turn.git.snapshot_of_head()?;
            for mut review in reviews {
                match (validate::require_fresh(&turn.store.changes(&review)?, &head), review.state)
                {
                    (Err(refusal), _) if refusal.reason != review.reason => {
                        refusal.apply_to(&mut review)
                    }
                    (Ok(()), State::Stale) => review.set_pending(),
                    _ => continue,
                }
                turn.store.update(&review, Actor::Broker)?;
            }
            Ok(())
        })
    }
}

impl Turn<'_> {
    fn take(&self, arrival: &Arrival, checks: Checks) -> Result<()> {
        let checking = self.store.in_state(State::Checking)?;
        // Another of regraft's processes may have had its turn first.
        if !arrival.is_unchanged()
            || self.store.is_stuck(&arrival.identity())?
            || checking.iter().any(|it| it.is_in_inbox && it.source == arrival.name())
        {
            return Ok(());
        }
        let received = match arrival.read() {
            Ok(bytes) => self.receive(bytes, arrival.name())?,
            Err(refusal) => Break(self.refuse_unread(arrival.name(), refusal)?),
        };
        let review = match received {
            Break(review) => review,
            // Its sender has taken it back meanwhile.
            Continue(_) if arrival.is_gone() => return Ok(()),
            Continue(mut examined) => {
                if checks == Checks::BeforeItsVerdict {
                    self.broker.schedule_checks(&mut examined);
                }
                examined.review.is_in_inbox = examined.review.state == State::Checking;
                let earlier = self.store.latest(&examined.review.id)?;
                self.open_review(examined, earlier, Actor::Broker)?
            }
        };
        if review.state == State::Checking { Ok(()) } else { self.answer(arrival, &review) }
    }

    /// The entry goes only once the store has it and its verdict is written.
    pub(super) fn answer(&self, arrival: &Arrival, review: &Review) -> Result<()> {
        self.store.answer_under(&arrival.name(), review)?;
        self.announce()?;
        arrival.remove().or_else(|_| self.store.set_stuck(&arrival.identity()))
    }

    fn refuse_unread(&self, source: String, refusal: Refusal) -> Result<Review> {
        // No diff starts with a NUL, so this takes no patch's id.
        let mut review = Review::new(format!("\0{source}").as_bytes(), source.clone(), source);
        refusal.apply_to(&mut review);
        self.store.insert(&mut review, Actor::Broker)?;
        Ok(review)
    }

    /// Breaks with the stored review that answers for these bytes, if there is one.
    fn receive(&self, bytes: Vec<u8>, source: String) -> Result<ControlFlow<Review, Examined>> {
        let review = Review::new(Patch::diff_of(&bytes), source.clone(), source);
        let answer = match self.store.latest(&review.id)? {
            Some(earlier) if earlier.diff_hash != review.diff_hash => {
                self.refuse_same_id(review, &bytes)
            }
            Some(earlier) if earlier.state == State::Checking => Ok(earlier),
            Some(earlier) if self.still_answers(&earlier)? => self.repeat(earlier, &review.source),
            _ => return Ok(Continue(self.examine(review, bytes))),
        };
        answer.map(Break)
    }

    pub(super) fn examine(&self, mut review: Review, bytes: Vec<u8>) -> Examined {
        let patch = Patch::parse(&bytes);
        let header = patch.as_ref().ok().and_then(|patch| patch.header.as_ref());
        review.supersedes = header.and_then(|header| header.supersedes.clone());
        let validated = match &patch {
            Ok(patch) => {
                review.title = title_of(patch);
                self.validate(patch, &mut review)
            }
            Err(malformed) => Err(Refusal::from(malformed).into()),
        };
        let content = validated.unwrap_or_else(|stop| {
            stop.into_refusal().apply_to(&mut review);
            Content::default()
        });
        let header = patch.ok().and_then(|patch| patch.header);
        Examined { review, content, header, bytes }
    }

    pub(super) fn open_review(
        &self,
        Examined { mut review, content, header, bytes }: Examined,
        earlier: Option<Review>,
        actor: Actor,
    ) -> Result<Review> {
        // A delivered patch no longer applies, which is no news.
        let is_valid = matches!(review.state, State::Checking | State::Pending);
        if let Some(delivered) = earlier.filter(|it| DELIVERED.contains(&it.state) && !is_valid) {
            return self.repeat(delivered, &review.source);
        }
        self.store.atomically(|| {
            self.store.insert(&mut review, actor)?;
            self.store.add_submission(&review, header.as_ref(), &bytes)?;
            self.store.add_content(&review, &content)
        })?;
        Ok(review)
    }

    fn validate(
        &self,
        patch: &Patch<'_>,
        review: &mut Review,
    ) -> std::result::Result<Content, Stop> {
        let head = self.git.snapshot_of_head()?;
        let (content, warnings) = validate::patch(self.broker, patch, &head)?;
        review.set_content(&content, &head.commit);
        review.warnings = warnings;
        Ok(content)
    }

    pub(super) fn still_answers(&self, earlier: &Review) -> Result<bool> {
        Ok(match (earlier.state, &earlier.delivery) {
            (State::Checking | State::Pending | State::Approved | State::Rejected, _) => true,
            (State::Superseded, _) => {
                let narrowed =
                    earlier.narrowed_to.as_ref().map(|id| self.store.latest(id)).transpose()?;
                narrowed
                    .flatten()
                    .is_some_and(|it| matches!(it.state, State::Pending | State::Rejected))
            }
            (State::Branched | State::PullRequest, Some(delivery)) => {
                self.git.tip_of(&delivery.branch)?.is_some()
            }
            _ => false,
        })
    }

    fn repeat(&self, earlier: Review, source: &str) -> Result<Review> {
        self.store.audit(
            &earlier.id,
            "repeated",
            Actor::Broker,
            &format!("It arrived again, as {source}."),
        )?;
        Ok(earlier)
    }

    /// An id has 48 bits, so two diffs can be made to share one. The first keeps it for good.
    fn refuse_same_id(&self, review: Review, bytes: &[u8]) -> Result<Review> {
        let mut refused = Review::new(review.diff_hash.as_bytes(), review.title, review.source);
        Code::SameId
            .because(format!("Another diff has the id {}.", review.id))
            .apply_to(&mut refused);
        self.store.atomically(|| {
            self.store.insert(&mut refused, Actor::Broker)?;
            self.store.add_submission(&refused, None, bytes)
        })?;
        Ok(refused)
    }
}

fn title_of(patch: &Patch<'_>) -> String {
    let given = patch.header.iter().flat_map(|header| header.title.split_whitespace());
    let title = match (given.collect::<Vec<_>>().join(" "), &patch.files[..]) {
        (given, _) if !given.is_empty() => given,
        (_, [file]) if file.old_path.is_none() => format!("Add {}", file.path()),
        (_, [file]) if file.new_path.is_none() => format!("Remove {}", file.path()),
        (_, [file]) => format!("Update {}", file.path()),
        (_, [first, second]) => format!("Update {} and {}", first.path(), second.path()),
        (_, files) => {
            format!("Update {} and {}", files[0].path(), count(files.len() - 1, "other file"))
        }
    };
    excerpt(&title, MAX_TITLE_BYTES)
}
