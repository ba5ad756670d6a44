//! `ast_find_references`.

use regraft_base::error::Result;

use super::{Effect, FILE, LINE, Tool, line};
use crate::engine::{Request, SymbolQuery};
use crate::mcp::arguments::{Arguments, Parameter};

pub const SYMBOL: Parameter =
    Parameter::string("symbol", "a name that the file declares or uses").required();

pub const TOOL: Tool = Tool {
    name: "ast_find_references",
    purpose: "Find all uses of a variable, function, class, type or export, across files. symbol: \
              its name. file: one that has it. line: if ambiguous.",
    effect: Effect::Lists(|given| query(given).map(Request::References)),
    parameters: &[FILE, SYMBOL, LINE],
    example: r#"{"file":"lib/a.js","symbol":"parse"}"#,
};

pub fn query(given: &Arguments) -> Result<SymbolQuery> {
    Ok(SymbolQuery {
        file: given.required_text(&FILE)?,
        symbol: given.required_text(&SYMBOL)?,
        line: line(given)?,
    })
}
