//! The tools, one file each. `move_file.rs` is a short one to copy.
//!
//! Must never know: jobs, transports, terminals.

mod shared;

use regraft_base::error::{Blame, Result, UserError};
use regraft_base::nearest;
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

pub use self::status::{Show, StatusQuery};
use crate::toolkit::{Request, Tool};

/// Declares each module, and lists its `TOOL`.
macro_rules! tools {
    ($($module:ident,)*) => {
        $(mod $module;)*

        pub static ALL: &[Tool] = &[$($module::TOOL),*];
    };
}

// In the order of `tools/list`. The first is harmless when called with no arguments, as some clients
// do to try a server.
tools! {
    read,
    search,
    references,
    migrate,
    rewrite,
    rename,
    move_file,
    move_symbol,
    signature,
    imports,
    unused,
    edit,
    status,
    logs,
}

pub fn named(name: &str) -> Result<&'static Tool> {
    if let Some(tool) = ALL.iter().find(|tool| tool.name == name) {
        return Ok(tool);
    }
    let nearest = nearest::name(name, ALL.iter().map(|tool| tool.name));
    Err(UnknownTool { name: name.to_owned(), nearest }.into())
}

#[derive(Debug, thiserror::Error)]
#[error("there is no tool named {name:?}")]
struct UnknownTool {
    name: String,
    nearest: Option<&'static str>,
}

impl UserError for UnknownTool {
    fn remedy(&self) -> String {
        let names: Vec<_> = ALL.iter().map(|tool| tool.name).collect();
        format!("The tools are: {}.", names.join(", "))
    }

    fn blame(&self) -> Blame {
        Blame::ToolName
    }

    fn nearest(&self) -> Option<&str> {
        self.nearest
    }
}

impl<'de> Deserialize<'de> for Request {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Stored {
            tool: String,
            arguments: Value,
        }
        let stored = Stored::deserialize(deserializer)?;
        let tool = named(&stored.tool).map_err(de::Error::custom)?;
        let Some(builder) = tool.action.builder() else {
            return Err(de::Error::custom(format!("{} is never a job", tool.name)));
        };
        let work = builder.read_stored(stored.arguments).map_err(de::Error::custom)?;
        Ok(Self { tool: tool.name, work })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The hash of this text is how a call finds its open job, also one of an earlier release.
    #[test]
    fn a_stored_request_is_written_back_byte_for_byte() {
        for stored in [
            r#"{"tool":"ast_migrate_cjs_to_esm","arguments":{"only":["."],"target_node":"22.12","esm_only":true}}"#,
            r#"{"tool":"ast_rewrite","arguments":{"rule":"pattern: a()","only":[],"replacement":null,"expected_count":1}}"#,
            r#"{"tool":"ast_rename_symbol","arguments":{"file":"a.js","symbol":"a","line":1,"new_name":"b"}}"#,
            r#"{"tool":"ast_search","arguments":{"pattern":"a($A)","only":["a.js"]}}"#,
            r#"{"tool":"log_search","arguments":{"query":"a","path":null,"since":"2h","until":null,"cursor":"3"}}"#,
        ] {
            let request: Request = serde_json::from_str(stored).unwrap();
            assert_eq!(serde_json::to_string(&request).unwrap(), stored);
        }
    }

    #[test]
    fn a_stored_request_for_no_tool_of_the_engine_is_an_error() {
        for (tool, cause) in [("ast_inline", "no tool named"), ("job_status", "never a job")] {
            let stored = serde_json::json!({ "tool": tool, "arguments": {} });
            let error = serde_json::from_value::<Request>(stored).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
