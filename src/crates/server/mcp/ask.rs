//! A tool as agents meet it: its entry in `tools/list`, and what a call to it asks for.
//!
//! Besides its own arguments, a tool takes those that go with its action, such as `on_patch`.

use regraft_base::error::Result;
use rmcp::model::ToolAnnotations;
use serde_json::Value;

use super::call::Call;
use super::paging::{CURSOR, Cursor};
use crate::toolkit::{Action, Given, Parameter, Request, Scalar, Tool, give, schema};
use crate::tools::{self, StatusQuery};

const MAX_TITLE_CHARACTERS: usize = 200;

const ON_PATCH: Parameter =
    Parameter::of::<String>("on_patch", give("the id of a patch, as a string"));
const TITLE: Parameter =
    Parameter::of::<Title>("title", give("a string of at most 200 characters"));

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
}

pub fn parse(call: &Call) -> Result<(Ask, Cursor)> {
    let tool = tools::named(&call.tool)?;
    call.require_object()?;
    let given = Given::new(call.arguments.clone(), &parameters(tool))?;
    let ask = match tool.action.builder() {
        None => Ask::Status(StatusQuery::new(&given)?),
        Some(builder) => Ask::Step(Step {
            request: Request { tool: tool.name, work: builder.read_call(&given)? },
            on_patch: given.read(&ON_PATCH)?.map(|id: String| id.trim().to_owned()),
            title: given.read(&TITLE)?.map(|Title(line)| line).filter(|line| !line.is_empty()),
        }),
    };
    let cursor = match tool.action {
        // The engine reads a log search's cursor.
        Action::SearchesLogs(_) => Cursor::at_start(tool.name, given),
        _ => Cursor::new(tool.name, given)?,
    };
    Ok((ask, cursor))
}

pub fn definition(tool: &Tool) -> rmcp::model::Tool {
    let annotations = ToolAnnotations::new().open_world(false);
    let annotations = match tool.action {
        Action::LooksUp(_) | Action::SearchesLogs(_) => annotations.read_only(true),
        // It can cancel a job, and withdraw a patch.
        Action::Reports(_) => annotations.destructive(true),
        // A patch lands in the inbox.
        _ => annotations.destructive(false),
    };
    let mut listed = parameters(tool);
    // All of `tools/list` has to fit in 8,000 bytes, for a small context. The server's instructions
    // name the title. Replies give `on_patch` and `cursor` with their values: a small model that
    // reads of them here makes one up.
    listed.retain(|it| it.name != TITLE.name);
    let description = format!("{} E.g. {}", tool.purpose, tool.example);
    rmcp::model::Tool::new(tool.name, description, schema(&listed)).annotate(annotations)
}

pub fn example_call(tool: &Tool) -> String {
    // A model copies what it is shown, and no job has the example's id.
    let arguments = if matches!(tool.action, Action::Reports(_)) { "{}" } else { tool.example };
    format!("{} {arguments}", tool.name)
}

/// The common ones come last, even one that the tool declares in order to read it.
fn parameters(tool: &Tool) -> Vec<Parameter> {
    let common = common_parameters(tool.action);
    let mut parameters = tool.action.parameters();
    parameters.retain(|own| common.iter().all(|it| it.name != own.name));
    parameters.extend(common);
    parameters
}

fn common_parameters(action: Action) -> &'static [Parameter] {
    match action {
        Action::LooksUp(_) | Action::SearchesLogs(_) => &[ON_PATCH, CURSOR],
        Action::Refactors(_) => &[ON_PATCH, TITLE],
        Action::ListsOrRefactors(_) => &[ON_PATCH, TITLE, CURSOR],
        Action::Reports(_) => &[CURSOR],
    }
}

/// Made into one line.
struct Title(String);

impl Scalar for Title {
    const JSON_TYPE: &str = "string";

    fn from_json(value: &Value) -> Option<Self> {
        let line = String::from_json(value)?.split_whitespace().collect::<Vec<_>>().join(" ");
        (line.chars().count() <= MAX_TITLE_CHARACTERS).then_some(Self(line))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_tool_names_its_arguments_and_its_example_makes_its_own_request() {
        for tool in tools::ALL {
            let description = definition(tool).description.unwrap();
            for Parameter { name, .. } in
                tool.action.parameters().into_iter().filter(|it| it.name != CURSOR.name)
            {
                assert!(description.contains(name), "{} does not name {name}", tool.name);
            }
            let arguments = serde_json::from_str(tool.example).unwrap();
            let (ask, _) =
                parse(&Call { tool: tool.name.into(), arguments, ..Call::default() }).unwrap();
            let Ask::Step(step) = ask else { continue };
            let json = json!(step.request);
            assert_eq!(json["tool"], tool.name);
            let read_back: Request = serde_json::from_value(json.clone()).unwrap();
            assert_eq!(json!(read_back), json);
        }
    }
}
