//! Replies: plain text that always fits a small model's context.

mod change;
mod failure;
mod recap;
mod standing;

use regraft_base::error::Result;
use regraft_base::patch::PatchId;
use regraft_base::wording::{excerpt, printable};
use regraft_logs as logs;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

pub use self::change::Frame;
pub use self::failure::LOOP;
pub use self::standing::Standing;
use super::call::Call;
use super::paging::{CURSOR, Cursor};
use crate::engine::Row;
use crate::jobs::{Job, JobId, JobState};
use crate::proposal::ListDigest;

const MAX_BYTES: usize = 2048;
const MAX_SENTENCE_BYTES: usize = 240;
const MAX_TREE_BYTES: usize = 700;

/// Made only in this folder, from parts of bounded size.
#[derive(Debug)]
pub struct Reply {
    text: String,
    is_error: bool,
    /// The job that the call has started, and that has outlasted it.
    pub job: Option<Job>,
}

impl Reply {
    fn plain(text: String) -> Self {
        Self { text, is_error: false, job: None }
    }

    /// Every page counts what was not seen.
    pub fn list(list: &ListDigest, cursor: &Cursor, forgotten: Option<&PatchId>) -> Result<Self> {
        let mut head = sentence(&list.headline) + "\n";
        if let Some(tree) = &list.parsed_as {
            head.push_str(&format!("Parsed as: {}\n", excerpt(tree, MAX_TREE_BYTES)));
        }
        if let Some(unseen) = &list.not_seen {
            head.push_str(&format!("Not seen: {}. The list ends with them.\n", sentence(unseen)));
        }
        Self::page(head + &reminder(forgotten), &list.rows, cursor)
    }

    pub fn logs(answer: &logs::Answer, call: &Call) -> Self {
        let last_line = answer.more.as_ref().map(|more| {
            let (mut next, cursor) = (call.clone(), Value::from(&*more.cursor));
            next.arguments.insert(CURSOR.name.into(), cursor.clone());
            let short = format!("the same {} with \"cursor\":{cursor}", call.tool);
            more.line(&[printable(&next.spelled()).into_owned(), short])
        });
        Self::plain(answer.text.clone() + &last_line.unwrap_or_default())
    }

    pub fn rows(headline: &str, rows: &[Row], cursor: &Cursor) -> Result<Self> {
        Self::page(sentence(headline) + "\n", rows, cursor)
    }

    fn page(head: String, rows: &[Row], cursor: &Cursor) -> Result<Self> {
        let page = cursor.page(rows, MAX_BYTES - head.len())?;
        Ok(Self::plain(head + &page))
    }

    /// For a job that is open or was cancelled.
    pub fn unfinished(job @ Job { id, state, .. }: &Job) -> Self {
        Self::plain(match state {
            JobState::Open(activity) => format!(
                "Not done yet: {id} is {}, after {} s. It goes on by itself.\nTo wait for its \
                 result, call: {}",
                sentence(activity),
                job.age().as_secs(),
                status_call(id.as_str(), "")
            ),
            _ => format!("{id} was cancelled, and made no patch."),
        })
    }

    pub fn instead_of_result(self, job: Job) -> Self {
        Self { job: Some(job), ..self }
    }

    pub fn cancelled() -> Self {
        Self { is_error: true, ..Self::plain("The call was cancelled.".into()) }
    }

    pub fn too_late(job: &JobId, patch: Option<&PatchId>) -> Self {
        let next = match patch {
            Some(id) => {
                format!("To withdraw its patch: {}", status_call(id.as_str(), r#","cancel":true"#))
            }
            None => format!("For its result: {}", status_call(job.as_str(), "")),
        };
        Self::plain(format!("{job} had already ended, so nothing was cancelled.\n{next}"))
    }

    /// The outcome, fit for a log.
    pub fn first_line(&self) -> &str {
        self.text.lines().next().unwrap_or_default()
    }
}

impl From<Reply> for CallToolResult {
    fn from(reply: Reply) -> Self {
        let text = reply.text.trim_end_matches('\n');
        debug_assert!(text.len() <= MAX_BYTES, "{text}");
        let content = vec![ContentBlock::text(&text[..text.floor_char_boundary(MAX_BYTES)])];
        if reply.is_error { Self::error(content) } else { Self::success(content) }
    }
}

fn sentence(text: &str) -> String {
    excerpt(text, MAX_SENTENCE_BYTES)
}

/// `more` is further members of the JSON object, each after a comma.
fn status_call(id: &str, more: &str) -> String {
    format!(r#"job_status {{"id":"{id}"{more}}}"#)
}

/// For a call with no `on_patch`, while an earlier patch is pending.
fn reminder(forgotten: Option<&PatchId>) -> String {
    let line = |id| {
        format!("This call did not see the pending {id}. To include it, pass it as \"on_patch\".\n")
    };
    forgotten.map(line).unwrap_or_default()
}
