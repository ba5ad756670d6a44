//! `job_status`. It asks about the server itself, so its replies are made in `mcp/status.rs`.

use clap::ValueEnum;
use regraft_base::error::Result;
use serde_json::Value;

use super::shared::PATH;
use crate::toolkit::{
    Action, Arguments, Expects, Given, Parameter, Scalar, TRUE_OR_FALSE, Tool, arguments, give,
};

pub const TOOL: Tool = Tool {
    name: "job_status",
    purpose: "Wait for a job, or get a patch's verdict. No id: a recap. show, path: details. \
              cancel: true withdraws.",
    example: r#"{"id":"job-8c41f07a92d5"}"#,
    action: Action::Reports(StatusQuery::parameters),
    command: None,
};

const ID: Expects = give("the id of a job or a patch, as a string");

arguments! {
    pub struct StatusQuery {
        pub id: Option<String> => ID,
        show: Option<Show> => give("summary, findings, files or diff"),
        pub path: Option<String> => PATH,
        pub cancel: bool => TRUE_OR_FALSE,
    }
}

impl StatusQuery {
    pub fn new(given: &Given) -> Result<Self> {
        let query = Self::read(given)?;
        if query.id.is_none() && (query.cancel || query.show() != Show::Summary) {
            return Err(Parameter::of::<String>("id", ID).missing());
        }
        Ok(query)
    }

    pub fn show(&self) -> Show {
        self.show.unwrap_or(Show::Summary)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Show {
    Summary,
    Findings,
    Files,
    Diff,
}

impl Scalar for Show {
    const JSON_TYPE: &str = "string";
    const CHOICES: &[&str] = &["summary", "findings", "files", "diff"];

    fn from_json(value: &Value) -> Option<Self> {
        let ignore_case = true;
        Self::from_str(String::from_json(value)?.trim(), ignore_case).ok()
    }
}
