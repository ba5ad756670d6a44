//! `ast_search`.

use regraft_base::error::Result;
use serde_json::Value;

use super::{Effect, PATH, Tool};
use crate::engine::{Request, SearchOptions, Shape};
use crate::mcp::arguments::{self, Arguments, Parameter};

pub const PATTERN: Parameter =
    Parameter::string("pattern", "code with $A for a node and $$$A for several, or else a rule");
pub const RULE: Parameter =
    Parameter::string("rule", "an ast-grep rule in YAML or else a pattern, and not both");

pub const TOOL: Tool = Tool {
    name: "ast_search",
    purpose: "Search JavaScript and TypeScript by syntax. pattern: code, with $A for one node and \
              $$$A for several. Or rule: ast-grep YAML. path: file or folder.",
    effect: Effect::Lists(|given| options(given).map(Request::Search)),
    parameters: &[PATTERN, RULE, PATH],
    example: r#"{"pattern":"console.log($$$A)"}"#,
};

pub fn options(given: &Arguments) -> Result<SearchOptions> {
    let shape = match (given.text(&PATTERN)?, given.read(&RULE, rule)?) {
        (Some(pattern), None) => Shape::Pattern(pattern),
        (None, Some(rule)) => Shape::Rule(rule),
        (Some(_), Some(rule)) => return Err(RULE.refuse(&rule.into())),
        (None, None) => return Err(PATTERN.missing()),
    };
    Ok(SearchOptions { shape, only: given.text(&PATH)?.into_iter().collect() })
}

/// JSON is YAML too.
fn rule(value: &Value) -> Option<String> {
    if value.is_object() { Some(value.to_string()) } else { arguments::text(value) }
}
