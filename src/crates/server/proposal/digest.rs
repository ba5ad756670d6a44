//! An answer as plain data, which can leave the engine's process and be stored with its job.

use regraft_base::error::{Error, Failure};
use regraft_base::patch::PatchId;
use regraft_logs as logs;
use serde::{Deserialize, Serialize};

use super::{Answer, FindingGroup, Proposal, not_seen};
use crate::engine::{Listing, Row};

const FILES_NAMED: usize = 5;

/// All that a request gives.
#[derive(Debug, Deserialize, Serialize)]
pub struct Product {
    pub digest: Digest,
    /// The patch file, if the digest names one.
    pub patch: Option<String>,
}

/// Part of the job store's format: a new field needs a default.
#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Digest {
    Change(ChangeDigest),
    List(ListDigest),
    Logs(logs::Answer),
    Failure(Failure),
}

#[derive(Debug, Deserialize, Serialize)]
pub struct ChangeDigest {
    pub made: Made,
    pub account: Vec<(String, String)>,
    pub findings: Vec<FindingGroup>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Made {
    Patch(PatchFacts),
    Nothing { why: String },
}

#[derive(Debug, Deserialize, Serialize)]
pub struct PatchFacts {
    pub id: PatchId,
    pub title: String,
    pub size: String,
    pub supersedes: Option<PatchId>,
    /// The first few files that this step changes, and how many there are.
    pub touched: (Vec<String>, usize),
}

#[derive(Debug, Deserialize, Serialize)]
pub struct ListDigest {
    pub headline: String,
    pub parsed_as: Option<String>,
    pub not_seen: Option<String>,
    /// The findings come last.
    pub rows: Vec<Row>,
}

impl Product {
    pub fn new(answer: Answer, title: Option<&str>) -> Self {
        match answer {
            Answer::Proposal(proposal) => Self::of_proposal(&proposal, title),
            Answer::Logs(answer) => Self { digest: Digest::Logs(answer), patch: None },
            Answer::Listing(listing) => {
                Self { digest: Digest::List(ListDigest::new(&*listing)), patch: None }
            }
        }
    }

    pub fn failure(error: impl Into<Error>) -> Self {
        Self { digest: Digest::Failure(error.into().into()), patch: None }
    }

    fn of_proposal(proposal: &Proposal, title: Option<&str>) -> Self {
        let (made, patch) = match proposal.without_patch() {
            Some(why) => (Made::Nothing { why }, None),
            None => {
                let named = proposal.touched.iter().take(FILES_NAMED).map(ToString::to_string);
                let facts = PatchFacts {
                    id: proposal.diff.id(),
                    title: proposal.title(title),
                    size: proposal.size(),
                    supersedes: proposal.base.as_ref().map(|base| base.id.clone()),
                    touched: (named.collect(), proposal.touched.len()),
                };
                (Made::Patch(facts), Some(proposal.text(title)))
            }
        };
        let account = proposal.account().into_iter().map(|(label, line)| (label.to_owned(), line));
        let findings = FindingGroup::all(&proposal.findings);
        let change = ChangeDigest { made, account: account.collect(), findings };
        Self { digest: Digest::Change(change), patch }
    }
}

impl Digest {
    pub fn patch(&self) -> Option<&PatchFacts> {
        match self {
            Self::Change(ChangeDigest { made: Made::Patch(facts), .. }) => Some(facts),
            _ => None,
        }
    }
}

impl ListDigest {
    fn new(listing: &dyn Listing) -> Self {
        let mut rows = listing.rows();
        for group in FindingGroup::all(listing.findings()) {
            rows.extend(group.rows());
        }
        Self {
            headline: listing.headline(),
            parsed_as: listing.parsed_as().map(str::to_owned),
            not_seen: not_seen(listing.findings()),
            rows,
        }
    }
}
