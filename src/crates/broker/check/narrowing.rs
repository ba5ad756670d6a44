//! Replaces a patch that makes a check worse with a smaller one that does not.
//!
//! The header only says how to ask for that patch. It counts if asking gives the very diff that was
//! submitted, and what comes of it is validated like any other submission.

use regraft_base::edit::{Leeway, Narrowing, RelPath};
use regraft_base::error::Result;
use regraft_base::patch::Patch;
use regraft_base::real_path::RealPath;
use regraft_base::wording::{count, excerpt, list};
use regraft_base::workspace::GitSettings;
use regraft_checks::remake::{Order, Rights};
use regraft_checks::{Candidate, Changes, Halt, Narrowed, Prover};
use regraft_host::exchange::State;
use serde_json::{Value, json};

use super::Checking;
use super::trial::Results;
use crate::record::Review;
use crate::{Actor, Broker, Turn};

const MAX_NAMES_BYTES: usize = 240;
const MAX_WHY_BYTES: usize = 400;

/// How a patch can be made again.
pub struct Origin {
    order: Order,
    pub leeway: Leeway,
}

/// A narrowed patch that is yet to be validated and stored.
pub struct Successor {
    results: Results,
    narrowed: Narrowed,
}

impl Broker {
    /// `None` for a patch that has nothing to give up, or that nobody can make again.
    pub(super) fn origin_of(&self, review: &Review) -> Result<Option<Origin>> {
        let header = self.home.open_store()?.header(review)?.filter(|it| !it.tool.is_empty());
        let origin = || {
            let (header, root) = (header?, self.git.root());
            let workspace = root.join(RelPath::new(&header.workspace)?.as_str()).real().ok()?;
            let earlier = header.earlier_steps.iter().map(|it| (&it.tool, &it.arguments));
            let steps = earlier.chain([(&header.tool, &header.arguments)]);
            let order = Order {
                workspace: workspace.starts_with(root).then_some(workspace)?,
                git: GitSettings::of(root),
                pending: None,
                steps: steps
                    .map(|(tool, arguments)| json!({ "tool": tool, "arguments": arguments }))
                    .collect(),
                title: Some(review.title.clone()),
                may_widen: false,
                rights: Rights { private: self.settings.private.clone(), ..Rights::default() },
                narrowing: Narrowing::default(),
            };
            let Candidate { id, leeway, .. } = order.make(&Narrowing::default()).ok()?;
            (id == review.id && !leeway.files.is_empty()).then_some(Origin { order, leeway })
        };
        Ok(origin())
    }

    /// `review` has its results, and the stored one is still being checked.
    pub(super) fn tell_of_narrowing(&self, review: &Review) -> Result<()> {
        self.take_turn(|turn| {
            let Some(mut stored) = turn.still_checking(review)? else { return Ok(()) };
            stored.reason = format!(
                "{} The broker is looking for the largest part that passes.",
                review.outcome()
            );
            turn.store.save(&stored)
        })
    }
}

impl Origin {
    /// If no part of the patch is left, the reason of `review` says so.
    pub fn narrow(
        &self,
        prover: &mut Prover<'_>,
        whole: Candidate,
        review: &mut Review,
    ) -> std::result::Result<Option<Narrowed>, Halt> {
        let why_not = match prover.narrow(whole, &|narrowing| self.order.make(narrowing)) {
            Ok(Some(narrowed)) if !narrowed.candidate.changes.is_empty() => {
                return Ok(Some(narrowed));
            }
            Ok(Some(Narrowed { is_cut_short: true, .. })) | Err(Halt::OutOfTime) => {
                "No part of it was found to pass within the broker's --prove-time-limit.".to_owned()
            }
            Ok(_) => "Holding files back does not help.".to_owned(),
            Err(Halt::Failed(error)) => {
                format!("It could not be narrowed: {}", error.in_one_line())
            }
            Err(Halt::Abandoned) => return Err(Halt::Abandoned),
        };
        review.reason += &format!(" {why_not}");
        Ok(None)
    }
}

impl Successor {
    pub fn new(results: Results, narrowed: Narrowed) -> Self {
        Self { results, narrowed }
    }

    /// Its file, whose header names the patch that it replaces.
    fn text(&self, replaced: &Review) -> String {
        let Changes::Patch(text) = &self.narrowed.candidate.changes else {
            unreachable!("it was made again")
        };
        let (header, diff) = text.split_once('\n').expect("it has a header");
        let mut header: Value = serde_json::from_str(header).unwrap_or_default();
        header["supersedes"] = json!(replaced.id);
        format!("{header}\n{diff}")
    }

    /// What it gives up, and the first reason.
    fn story(&self) -> String {
        let Narrowing { without, held, .. } = &self.narrowed.narrowing;
        let names = |names: String| excerpt(&names, MAX_NAMES_BYTES);
        let files =
            format!("holds back {}: {}", count(held.len(), "file"), names(list(held.keys())));
        let forms =
            format!("does without {}", names(list(without.keys().map(|it| format!("`{it}`")))));
        let parts =
            [(without.len(), forms), (held.len(), files)].into_iter().filter(|(size, _)| *size > 0);
        let why = held.values().chain(without.values()).next().map_or("", String::as_str);
        format!(
            "{}. {}",
            parts.map(|it| it.1).collect::<Vec<_>>().join(" and "),
            excerpt(why, MAX_WHY_BYTES)
        )
    }
}

impl Turn<'_> {
    /// Opens the successor's review. `review` keeps its verdict if that is no valid patch.
    pub(super) fn supersede(
        &self,
        review: &mut Review,
        successor: Successor,
        checking: &Checking,
    ) -> Result<()> {
        let text = successor.text(review);
        let fresh = Review::new(
            Patch::diff_of(text.as_bytes()),
            review.title.clone(),
            review.source.clone(),
        );
        let id = fresh.id.clone();
        self.broker.patch_dir.publish_narrowed(&id, &text)?;
        let earlier = self.store.latest(&id)?;
        if !earlier.as_ref().map_or(Ok(false), |it| self.still_answers(it))? {
            let mut examined = self.examine(fresh, text.into_bytes());
            let narrowed = &mut examined.review;
            if narrowed.state != State::Pending {
                review.reason += &format!(" A narrowed patch was not valid: {}", narrowed.reason);
                return Ok(());
            }
            // The commit that it was checked on. If HEAD has moved, an approval sees to that.
            narrowed.base.clone_from(&review.base);
            narrowed.set_results(successor.results.clone(), checking);
            self.store.keep_outputs(&self.open_review(examined, earlier, Actor::Broker)?)?;
        }
        let reason = format!(
            "It made a check worse, so the broker has narrowed it to {id}, which {}",
            successor.story()
        );
        review.set_state(State::Superseded, reason, "Follow that patch instead.");
        review.narrowed_to = Some(id);
        Ok(())
    }
}
