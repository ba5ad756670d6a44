//! What a tool is made of. From one [`Tool`] come the MCP tool, the subcommand, and the way back
//! from a stored job.
//!
//! Must never know: any one tool.

mod action;
mod arguments;
mod given;
mod parameter;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

pub use self::action::{Action, Builder, Inputs, ToOptions};
pub(crate) use self::arguments::arguments;
pub use self::arguments::{Arguments, CliOnly, Field, Flatten};
pub use self::given::{ArgumentError, Given};
pub use self::parameter::{CURSOR, Expects, Parameter, Scalar, TRUE_OR_FALSE, give, schema};
use crate::engine::Work;

#[derive(Debug)]
pub struct Tool {
    /// As agents call it. Job stores and patch headers have it too, so it never changes.
    pub name: &'static str,
    /// Names every one of its own arguments: some clients show a model no schema.
    pub purpose: &'static str,
    /// The arguments of a correct call, as JSON.
    pub example: &'static str,
    pub action: Action,
    /// `None` for a tool that only agents need.
    pub command: Option<Command>,
}

/// A tool's subcommand. Its flags are the fields of the tool's arguments.
#[derive(Debug)]
pub struct Command {
    pub name: &'static str,
    pub about: &'static str,
    /// The end of its `--help`.
    pub examples: &'static str,
}

/// What every front end builds. Serialized, it is the `tool` and `arguments` of a stored job and of
/// a patch's header.
#[derive(Clone, Debug)]
pub struct Request {
    pub tool: &'static str,
    pub work: Work,
}

impl Serialize for Request {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut request = serializer.serialize_struct("Request", 2)?;
        request.serialize_field("tool", self.tool)?;
        request.serialize_field("arguments", &self.work.options())?;
        request.end()
    }
}
