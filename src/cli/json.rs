//! The documents that `--json` prints. Within a version, fields are added and never changed.

use std::borrow::Cow;

use regraft_base::edit::{Finding, RelPath};
use regraft_base::patch::{FileStat, PatchId};
use regraft_server::engine::{Listing, Report};
use regraft_server::proposal::{Proposal, Published};
use serde::Serialize;

use super::terminal::Page;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    workspace: &'a RelPath,
    patch_id: Option<PatchId>,
    patch_file: Option<Cow<'a, str>>,
    supersedes: Option<&'a PatchId>,
    report: &'a Report,
    findings: &'a [Finding],
    files: &'a [FileStat],
    diff: &'a str,
}

pub fn document(proposal: &Proposal, published: Option<&Published>, page: &mut Page) {
    let Proposal { workspace, diff, findings, report, .. } = proposal;
    let document = Document {
        version: VERSION,
        workspace,
        patch_id: (!diff.is_empty()).then(|| diff.id()),
        patch_file: published.map(|patch| patch.path.to_string_lossy()),
        supersedes: proposal.base.as_ref().map(|base| &base.id),
        report,
        findings,
        files: diff.files(),
        diff: diff.text(),
    };
    write(&document, page);
}

pub fn listing(listing: &Listing, workspace: &RelPath, page: &mut Page) {
    #[derive(Serialize)]
    struct Document<'a> {
        version: u32,
        workspace: &'a RelPath,
        #[serde(flatten)]
        listing: &'a Listing,
    }
    write(&Document { version: VERSION, workspace, listing }, page);
}

fn write(document: &impl Serialize, page: &mut Page) {
    page.lines(&serde_json::to_string_pretty(document).expect("a document has only string keys"));
}
