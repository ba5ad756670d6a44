//! `source_edit`.

use regraft_base::error::Result;

use super::{Effect, FILE, Tool};
use crate::engine::{EditOptions, Request};
use crate::mcp::arguments::{Arguments, Parameter};

const OLD_TEXT: Parameter = Parameter::string("old_text", "text that is in the file once");
const NEW_TEXT: Parameter =
    Parameter::string("new_text", "the new text, as a string").required().may_be_empty();

pub const TOOL: Tool = Tool {
    name: "source_edit",
    purpose: "Edit a file: replace old_text, which must be in it exactly once, with new_text. \
              Without old_text, create the file.",
    effect: Effect::MakesPatch(request),
    parameters: &[FILE, OLD_TEXT, NEW_TEXT],
    example: r#"{"file":"lib/a.js","old_text":"n = 1","new_text":"n = 2"}"#,
};

fn request(given: &Arguments) -> Result<Request> {
    Ok(Request::Edit(EditOptions {
        file: given.required_text(&FILE)?,
        old_text: given.text(&OLD_TEXT)?,
        new_text: given.required_text(&NEW_TEXT)?,
    }))
}
