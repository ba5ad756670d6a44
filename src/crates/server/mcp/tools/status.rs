//! `job_status`.

use regraft_base::error::Result;
use regraft_base::patch::PatchId;
use serde_json::Value;

use super::{Effect, PATH, Tool};
use crate::jobs::JobId;
use crate::mcp::arguments::{self, Arguments, Parameter};

const ID: Parameter = Parameter::string("id", "the id of a job or a patch, as a string");
const SHOW: Parameter = Parameter::string("show", "summary, findings, files or diff")
    .one_of(&["summary", "findings", "files", "diff"]);
const CANCEL: Parameter = Parameter::boolean("cancel");

pub const TOOL: Tool = Tool {
    name: "job_status",
    purpose: "Wait for a job, or get a patch's review verdict. id: a job or patch; leave it out \
              for a recap of all work so far. show: summary, findings, files or diff. path: show \
              only that file or folder. cancel: true stops a job or withdraws a patch.",
    effect: Effect::Reports,
    parameters: &[ID, SHOW, PATH, CANCEL],
    example: r#"{"id":"job-8c41f07a92d5"}"#,
};

#[derive(Debug)]
pub struct StatusQuery {
    pub subject: Option<Subject>,
    pub show: Show,
    pub path: Option<String>,
    pub cancel: bool,
}

#[derive(Debug)]
pub enum Subject {
    Job(JobId),
    Patch(PatchId),
    Garbled(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Show {
    Summary,
    Findings,
    Files,
    Diff,
}

pub fn query(given: &Arguments) -> Result<StatusQuery> {
    let query = StatusQuery {
        subject: given.text(&ID)?.map(subject),
        show: given.read(&SHOW, show)?.unwrap_or(Show::Summary),
        path: given.text(&PATH)?,
        cancel: given.read(&CANCEL, arguments::boolean)?.unwrap_or(false),
    };
    let needs_subject = query.cancel || query.show != Show::Summary;
    if needs_subject && query.subject.is_none() { Err(ID.missing()) } else { Ok(query) }
}

fn subject(text: String) -> Subject {
    let id = text.trim();
    let subject = JobId::parse(id).map(Subject::Job).or(PatchId::parse(id).map(Subject::Patch));
    subject.unwrap_or(Subject::Garbled(text))
}

fn show(value: &Value) -> Option<Show> {
    Some(match arguments::text(value)?.trim().to_ascii_lowercase().as_str() {
        "summary" => Show::Summary,
        "findings" => Show::Findings,
        "files" => Show::Files,
        "diff" => Show::Diff,
        _ => return None,
    })
}
