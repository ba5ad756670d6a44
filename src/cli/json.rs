//! The documents that `--json` prints. Within a version, fields are added and never changed.

use std::borrow::Cow;

use regraft_base::edit::{Finding, RelPath};
use regraft_base::patch::{FileStat, PatchId};
use regraft_server::engine::Listing;
use regraft_server::proposal::{Proposal, Published};
use serde::Serialize;
use serde_json::{Value, json};

use super::proof::Proof;
use super::terminal::Page;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    workspace: &'a RelPath,
    patch_id: Option<PatchId>,
    patch_file: Option<Cow<'a, str>>,
    supersedes: Option<&'a PatchId>,
    report: &'a Value,
    proof: Option<&'a Proof>,
    checks_not_run: &'a [String],
    findings: &'a [Finding],
    files: &'a [FileStat],
    diff: &'a str,
}

pub fn document(
    proposal: &Proposal,
    published: Option<&Published>,
    proof: Option<&Proof>,
    page: &mut Page,
) {
    let Proposal { workspace, diff, findings, report, .. } = proposal;
    let document = Document {
        version: VERSION,
        workspace,
        patch_id: (!diff.is_empty()).then(|| diff.id()),
        patch_file: published.map(|patch| patch.path.to_string_lossy()),
        supersedes: proposal.base.as_ref().map(|base| &base.id),
        report: &report.json,
        proof,
        checks_not_run: if proof.is_some() { &[] } else { &proposal.checks },
        findings,
        files: diff.files(),
        diff: diff.text(),
    };
    page.lines(&serde_json::to_string_pretty(&document).expect("a document has only string keys"));
}

pub fn listing(listing: &dyn Listing, workspace: &RelPath, page: &mut Page) {
    page.lines(&listing.to_document(&json!({ "version": VERSION, "workspace": workspace })));
}

pub fn logs(answer: Value, page: &mut Page) {
    #[derive(Serialize)]
    struct Versioned {
        version: u32,
        #[serde(flatten)]
        answer: Value,
    }
    let document = Versioned { version: VERSION, answer };
    page.lines(&serde_json::to_string_pretty(&document).expect("a document has only string keys"));
}
