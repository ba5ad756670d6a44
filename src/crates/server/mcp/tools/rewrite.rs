//! `ast_rewrite`.

use regraft_base::error::Result;

use super::search::{self, PATTERN, RULE};
use super::{Effect, PATH, Tool};
use crate::engine::{Request, RewriteOptions};
use crate::mcp::arguments::{self, Arguments, Parameter};

const REPLACEMENT: Parameter =
    Parameter::string("replacement", "the new code, as a string").required().may_be_empty();
const EXPECTED_COUNT: Parameter =
    Parameter::integer("expected_count", "the number of matches that a search shows");

pub const TOOL: Tool = Tool {
    name: "ast_rewrite",
    purpose: "Replace each match of pattern or rule (as in ast_search) with replacement; empty \
              deletes. path: file or folder. expected_count: refuse any other number of matches.",
    effect: Effect::MakesPatch(request),
    parameters: &[PATTERN, RULE, REPLACEMENT, PATH, EXPECTED_COUNT],
    example: r#"{"pattern":"old($$$A)","replacement":"next($$$A)"}"#,
};

fn request(given: &Arguments) -> Result<Request> {
    Ok(Request::Rewrite(RewriteOptions {
        search: search::options(given)?,
        replacement: given.text(&REPLACEMENT)?,
        expected_count: given.read(&EXPECTED_COUNT, arguments::number)?,
    }))
}
