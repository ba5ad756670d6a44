//! The document that `--json` prints. Within a version, fields are added and never changed.

use std::borrow::Cow;

use serde::Serialize;

use super::terminal::Page;
use crate::edit::{Finding, RelPath};
use crate::engine::Report;
use crate::patch::{FileStat, PatchId};
use crate::proposal::{Proposal, Published};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    workspace: &'a RelPath,
    patch_id: Option<PatchId>,
    patch_file: Option<Cow<'a, str>>,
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
        report,
        findings,
        files: diff.files(),
        diff: diff.text(),
    };
    page.lines(&serde_json::to_string_pretty(&document).expect("a document has only string keys"));
}
