//! A tool's parameters: their schema, and a lenient reading of what an agent sends for them.
//!
//! Some clients show a model no schema and check nothing, so `"true"` arrives for `true`. Schemas
//! are written by hand because derived ones hold `$ref` and type arrays, which break others.

use regraft_base::error::{Error, Result};
use regraft_base::nearest;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::repair::ARGUMENTS;
use crate::mcp::McpError;

/// The tool's description says what it means, since some clients show a model nothing else.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    json_type: &'static str,
    /// Completes "Give ...", in the reply to a bad value.
    expected: &'static str,
    is_required: bool,
    may_be_empty: bool,
    choices: &'static [&'static str],
}

impl Parameter {
    pub const fn string(name: &'static str, expected: &'static str) -> Self {
        Self {
            name,
            json_type: "string",
            expected,
            is_required: false,
            may_be_empty: false,
            choices: &[],
        }
    }

    pub const fn integer(name: &'static str, expected: &'static str) -> Self {
        Self { json_type: "integer", ..Self::string(name, expected) }
    }

    pub const fn boolean(name: &'static str) -> Self {
        Self { json_type: "boolean", ..Self::string(name, "true or false") }
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// `""` is a value, and does not stand for an absent argument.
    pub const fn may_be_empty(self) -> Self {
        Self { may_be_empty: true, ..self }
    }

    pub const fn one_of(self, choices: &'static [&'static str]) -> Self {
        Self { choices, ..self }
    }

    fn schema(&self) -> Value {
        match self.choices {
            [] => json!({ "type": self.json_type }),
            choices => json!({ "type": self.json_type, "enum": choices }),
        }
    }

    pub fn refuse(&self, given: &Value) -> Error {
        McpError::Argument { name: self.name, given: given.to_string(), expected: self.expected }
            .into()
    }

    pub fn missing(&self) -> Error {
        McpError::MissingArgument { name: self.name, expected: self.expected }.into()
    }
}

pub fn schema(parameters: &[Parameter]) -> JsonObject {
    let properties = parameters.iter().map(|it| (it.name.to_owned(), it.schema()));
    let mut schema = JsonObject::from_iter([
        ("type".to_owned(), "object".into()),
        ("properties".to_owned(), Value::Object(properties.collect())),
    ]);
    let required: Vec<_> =
        parameters.iter().filter(|it| it.is_required).map(|it| it.name).collect();
    if !required.is_empty() {
        schema.insert("required".to_owned(), required.into());
    }
    schema.insert("additionalProperties".to_owned(), false.into());
    schema
}

#[derive(Debug)]
pub struct Arguments(JsonObject);

impl Arguments {
    /// `null` and `""` stand for an absent argument.
    pub fn new(mut given: JsonObject, parameters: &[Parameter]) -> Result<Self> {
        unpacked(&given).transpose()?;
        let may_be_empty =
            |name: &str| parameters.iter().any(|it| it.name == name && it.may_be_empty);
        given.retain(|name, value| !value.is_null() && (value != "" || may_be_empty(name)));
        let known: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
        match given.keys().find(|name| !known.contains(&name.as_str())) {
            Some(name) => {
                let unused: Vec<_> =
                    known.iter().copied().filter(|it| !given.contains_key(*it)).collect();
                Err(McpError::UnknownArgument {
                    name: name.clone(),
                    nearest: meant(name, &unused),
                    known,
                }
                .into())
            }
            None => Ok(Self(given)),
        }
    }

    /// `None` if the argument is absent; an error if `convert` makes nothing of it.
    pub fn read<T>(
        &self,
        parameter: &Parameter,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let given = self.0.get(parameter.name);
        given.map(|value| convert(value).ok_or_else(|| parameter.refuse(value))).transpose()
    }

    pub fn text(&self, parameter: &Parameter) -> Result<Option<String>> {
        self.read(parameter, text)
    }

    pub fn required_text(&self, parameter: &Parameter) -> Result<String> {
        self.text(parameter)?.ok_or_else(|| parameter.missing())
    }

    /// These arguments as JSON, with one of them set.
    pub fn with(&self, parameter: &Parameter, value: Value) -> String {
        let mut arguments = self.0.clone();
        arguments.insert(parameter.name.to_owned(), value);
        Value::Object(arguments).to_string()
    }
}

/// `None` unless all arguments come as one, named `arguments`: as an object, or as its JSON text.
pub fn unpacked(given: &JsonObject) -> Option<Result<JsonObject>> {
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
            Err(error) => {
                Err(McpError::ArgumentsNoObject(format!("text that is not JSON ({error})")).into())
            }
        },
        other => Err(McpError::ArgumentsNoObject(other.to_string()).into()),
    }
}

/// The argument that an unknown name stands for.
fn meant(name: &str, unused: &[&'static str]) -> Option<&'static str> {
    const SYNONYMS: [&[&str]; 4] = [
        &["path", "file", "from", "dir", "directory", "folder", "source", "src"],
        &["to", "dest", "destination", "target"],
        &["symbol", "name", "old_name", "identifier"],
        &["id", "job", "patch"],
    ];
    let offered = |words: &&[&str]| unused.iter().copied().find(|it| words.contains(it));
    let mut alike = SYNONYMS.iter().filter(|words| nearest::name(name, **words).is_some());
    nearest::name(name, unused).copied().or_else(|| alike.find_map(offered))
}

pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

pub fn number<T: std::str::FromStr>(value: &Value) -> Option<T> {
    let text = text(value)?;
    text.trim().strip_suffix(".0").unwrap_or(text.trim()).parse().ok()
}

pub fn boolean(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| match text(value)?.trim().to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    })
}
