//! Gets a tool call past rmcp if its `arguments` are no object, as when a client passes on a model's
//! JSON text. rmcp would answer with a protocol error, which a model does not get to read.
//!
//! ```text
//! "arguments": "{\"path\":\"a.js\"}"   becomes   "arguments": { "arguments": "{\"path\":\"a.js\"}" }
//! ```
//!
//! [`Call::new`](super::call::Call::new) takes them out again.

use serde_json::{Value, json};

pub const ARGUMENTS: &str = "arguments";

pub fn wrap_arguments(message: &mut Value) {
    if message["method"] == "tools/call"
        && let Some(arguments) = message.pointer_mut("/params/arguments")
        && !arguments.is_object()
    {
        *arguments = json!({ ARGUMENTS: arguments.take() });
    }
}
