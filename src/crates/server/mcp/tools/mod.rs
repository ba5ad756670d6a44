//! The table of tools. Each says what it advertises, and what request it makes of a call.

mod edit;
mod logs;
mod migrate;
mod move_file;
mod read;
mod references;
mod rename;
mod rewrite;
mod search;
mod status;

use regraft_base::error::Result;
use regraft_base::nearest;
use rmcp::model::ToolAnnotations;
use serde_json::Value;

pub use self::status::{Show, StatusQuery, Subject};
use super::arguments::{self, Arguments, Parameter};
use super::call::Call;
use super::paging::{CURSOR, Cursor};
use crate::engine::Request;
use crate::mcp::McpError;

/// The first is harmless when called with no arguments, as some clients do to try a server.
pub static ALL: [Tool; 10] = [
    read::TOOL,
    search::TOOL,
    references::TOOL,
    migrate::TOOL,
    rewrite::TOOL,
    rename::TOOL,
    move_file::TOOL,
    edit::TOOL,
    status::TOOL,
    logs::TOOL,
];

const MAX_TITLE_CHARACTERS: usize = 200;

const PATH: Parameter = Parameter::string("path", "one file or folder, as a string");
const FILE: Parameter = Parameter::string("file", "the path of one file, as a string").required();
const LINE: Parameter = Parameter::integer("line", "one line number, counted from 1");
const ON_PATCH: Parameter = Parameter::string("on_patch", "the id of a patch, as a string");
const TITLE: Parameter = Parameter::string("title", "a string of at most 200 characters");

#[derive(Clone, Copy, Debug)]
enum Effect {
    Lists(fn(&Arguments) -> Result<Request>),
    MakesPatch(fn(&Arguments) -> Result<Request>),
    /// On jobs and patches, with no work for the engine.
    Reports,
}

#[derive(Debug)]
pub struct Tool {
    name: &'static str,
    /// Names every one of `parameters`: some clients show a model no schema.
    purpose: &'static str,
    effect: Effect,
    /// Without those that come with the effect.
    parameters: &'static [Parameter],
    example: &'static str,
}

#[derive(Debug)]
pub enum Ask {
    Step(Step),
    Status(StatusQuery),
}

#[derive(Debug)]
pub struct Step {
    pub request: Request,
    pub on_patch: Option<String>,
    pub title: Option<String>,
    pub makes_patch: bool,
}

pub fn named(name: &str) -> Result<&'static Tool> {
    Ok(ALL.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let known: Vec<_> = ALL.iter().map(|tool| tool.name).collect();
        let nearest = nearest::name(name, known.iter().copied());
        McpError::UnknownTool { name: name.to_owned(), nearest, known }
    })?)
}

impl Tool {
    pub fn definition(&self) -> rmcp::model::Tool {
        let annotations = ToolAnnotations::new().open_world(false);
        // Not read-only, since a patch lands in the inbox, or leaves it.
        let changes = annotations.clone().read_only(false).destructive(false).idempotent(true);
        let (common, annotations) = match self.effect {
            Effect::Lists(_) => (
                "on_patch: id of a patch to see applied. cursor: next page.",
                annotations.read_only(true),
            ),
            Effect::MakesPatch(_) => (
                "Makes a patch for review. on_patch: id of a patch to build on. title: its name.",
                changes,
            ),
            Effect::Reports => ("cursor: next page.", changes),
        };
        let description = format!("{} {common} Example: {}", self.purpose, self.example);
        rmcp::model::Tool::new(self.name, description, arguments::schema(&self.all_parameters()))
            .annotate(annotations)
    }

    pub fn example_call(&self) -> String {
        // A model copies what it is shown, and no job has the example's id.
        let arguments = if matches!(self.effect, Effect::Reports) { "{}" } else { self.example };
        format!("{} {arguments}", self.name)
    }

    pub fn parse(&self, call: &Call) -> Result<(Ask, Cursor)> {
        let given = Arguments::new(call.arguments.clone(), &self.all_parameters())?;
        let ask = match self.effect {
            Effect::Reports => Ask::Status(status::query(&given)?),
            Effect::Lists(request) | Effect::MakesPatch(request) => Ask::Step(Step {
                request: request(&given)?,
                on_patch: given.text(&ON_PATCH)?.map(|id| id.trim().to_owned()),
                title: given.read(&TITLE, title)?.filter(|title| !title.is_empty()),
                makes_patch: matches!(self.effect, Effect::MakesPatch(_)),
            }),
        };
        // The engine reads a log search's cursor.
        let is_paged = !matches!(ask, Ask::Step(Step { request: Request::Logs(_), .. }));
        Ok((
            ask,
            if is_paged {
                Cursor::new(self.name, given)?
            } else {
                Cursor::at_start(self.name, given)
            },
        ))
    }

    fn all_parameters(&self) -> Vec<Parameter> {
        let common: &[_] = match self.effect {
            Effect::Lists(_) => &[ON_PATCH, CURSOR],
            Effect::MakesPatch(_) => &[ON_PATCH, TITLE],
            Effect::Reports => &[CURSOR],
        };
        [self.parameters, common].concat()
    }
}

fn title(value: &Value) -> Option<String> {
    let line = arguments::text(value)?.split_whitespace().collect::<Vec<_>>().join(" ");
    (line.chars().count() <= MAX_TITLE_CHARACTERS).then_some(line)
}

/// Models send 0 for a number that they mean to leave out.
fn line(given: &Arguments) -> Result<Option<u32>> {
    Ok(given.read(&LINE, arguments::number)?.filter(|line| *line > 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_names_its_arguments_and_its_example_makes_its_own_request() {
        for tool in &ALL {
            let description = tool.definition().description.unwrap();
            for Parameter { name, .. } in tool.all_parameters() {
                assert!(description.contains(name), "{} does not name {name}", tool.name);
            }
            let arguments = serde_json::from_str(tool.example).unwrap();
            let (ask, _) = tool.parse(&Call { tool: tool.name.into(), arguments }).unwrap();
            let Ask::Step(step) = ask else { continue };
            let json = serde_json::json!(step.request);
            assert_eq!(json["tool"], tool.name);
            let read_back: Request = serde_json::from_value(json.clone()).unwrap();
            assert_eq!(serde_json::json!(read_back), json);
        }
    }
}
