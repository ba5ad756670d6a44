//! A call as an agent sent it.

use regraft_base::error::{Blame, Failure, Result, UserError};
use regraft_base::patch::PatchId;
use rmcp::model::JsonObject;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::client::Client;
use super::repair::ARGUMENTS;
use crate::toolkit::Parameter;
use crate::tools;

#[derive(Debug, thiserror::Error)]
#[error("the arguments are no JSON object, but {0}")]
struct NoObject(String);

impl UserError for NoObject {
    fn remedy(&self) -> String {
        "Give one object, with a key for each argument.".into()
    }

    fn blame(&self) -> Blame {
        Blame::form(ARGUMENTS)
    }
}

/// Stored with a job, so that a late failure can still be traced to an argument.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Call {
    pub tool: String,
    pub arguments: JsonObject,
    #[serde(skip)]
    pub client: Client,
}

impl Call {
    /// Arguments that cannot be unpacked stay as they are, to be refused with the other mistakes.
    pub fn new(tool: String, given: JsonObject, client: Client) -> Self {
        Self { tool, client, arguments: unpacked(&given).and_then(Result::ok).unwrap_or(given) }
    }

    /// Fails for the arguments that [`Self::new`] could not unpack.
    pub fn require_object(&self) -> Result<()> {
        unpacked(&self.arguments).transpose().map(drop)
    }

    /// As an agent would write it. Not yet escaped.
    pub fn spelled(&self) -> String {
        format!("{} {}", self.tool, Value::Object(self.arguments.clone()))
    }

    /// The same for calls that differ only in order, absent arguments, a title, or `"7"` for `7`.
    pub fn identity(&self) -> String {
        let given = self.arguments.iter().filter(|(name, it)| !it.is_null() && *name != "title");
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut arguments: Vec<_> = given.map(|(name, value)| (name, plain(value))).collect();
        arguments.sort();
        format!("{} {arguments:?}", self.tool)
    }

    /// The argument whose value is to blame.
    pub fn field<'a>(&self, blame: &'a Blame) -> Option<&'a str> {
        let path = match blame {
            Blame::Form(name) | Blame::Choice(name) => return Some(name),
            Blame::Path(path) => path.as_str(),
            _ => return None,
        };
        let parameters = tools::named(&self.tool).ok()?.action.parameters();
        let paths = parameters.into_iter().filter(Parameter::is_path);
        let given = paths.filter_map(|it| Some((it.name, self.arguments.get(it.name)?)));
        let is_it = |value: &Value| value.as_str().is_some_and(|it| it == path);
        // The engine may have put the path in its normal form.
        given.min_by_key(|(_, value)| !is_it(value)).map(|(name, _)| name)
    }

    /// This call with the nearest name or path in the place of the wrong one.
    pub fn corrected(&self, failure: &Failure) -> Option<Self> {
        let mut call = self.clone();
        call.arguments.retain(|_, value| !value.is_null());
        let Some(nearest) = &failure.nearest else {
            // Small models fill in these too, though only a reply can give their values.
            let name =
                self.field(&failure.blame).filter(|it| matches!(*it, "on_patch" | "cursor"))?;
            let is_an_id = call
                .arguments
                .shift_remove(name)?
                .as_str()
                .is_some_and(|it| PatchId::parse(it.trim()).is_some());
            return (!is_an_id).then_some(call);
        };
        match &failure.blame {
            Blame::ToolName => call.tool.clone_from(nearest),
            Blame::ArgumentName(wrong) => {
                let value = call.arguments.shift_remove(wrong)?;
                call.arguments.entry(nearest).or_insert(value);
            }
            blame => drop(call.arguments.insert(self.field(blame)?.into(), nearest.clone().into())),
        }
        Some(call)
    }
}

/// `None` unless all arguments come as one, named `arguments`: as an object, or as its JSON text.
fn unpacked(given: &JsonObject) -> Option<Result<JsonObject>> {
    if given.len() > 1 {
        return None;
    }
    given.get(ARGUMENTS).cloned().map(object)
}

fn object(value: Value) -> Result<JsonObject> {
    match value {
        Value::Object(arguments) => Ok(arguments),
        Value::Null => Ok(JsonObject::new()),
        Value::String(text) if text.trim().is_empty() => Ok(JsonObject::new()),
        Value::String(text) => match serde_json::from_str(&text) {
            Ok(value) => object(value),
            Err(error) => Err(NoObject(format!("text that is not JSON ({error})")).into()),
        },
        other => Err(NoObject(other.to_string()).into()),
    }
}
