//! One argument as an agent meets it: its schema, and a lenient reading of its value.
//!
//! Some clients show a model no schema and check nothing, so `"true"` arrives for `true`. Schemas
//! do not come from schemars, whose `$ref` and type arrays break other clients.

use std::str::FromStr;

use regraft_base::error::Error;
use serde_json::{Map, Value, json};

use super::ArgumentError;

pub const TRUE_OR_FALSE: Expects = give("true or false");
pub const CURSOR: Expects = give("the cursor from the last reply's final line, or none");

/// `wording` completes "Give ...", in the reply to a bad value.
pub const fn give(wording: &'static str) -> Expects {
    Expects { wording, is_required: false, may_be_empty: false, is_path: false, accepts: |_| true }
}

/// What a parameter asks of an agent, besides a type.
#[derive(Clone, Copy, Debug)]
pub struct Expects {
    wording: &'static str,
    is_required: bool,
    pub(super) may_be_empty: bool,
    is_path: bool,
    pub(super) accepts: fn(&Value) -> bool,
}

impl Expects {
    /// In the schema. Only the field's type makes an absent argument an error.
    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// `""` is a value, and does not stand for an absent argument.
    pub const fn may_be_empty(self) -> Self {
        Self { may_be_empty: true, ..self }
    }

    /// An error about a path is then blamed on this argument.
    pub const fn path(self) -> Self {
        Self { is_path: true, ..self }
    }

    pub const fn only_if(self, accepts: fn(&Value) -> bool) -> Self {
        Self { accepts, ..self }
    }
}

/// The tool's description says what it means, since some clients show a model nothing else.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    json_type: &'static str,
    choices: &'static [&'static str],
    pub(super) expects: Expects,
}

impl Parameter {
    pub const fn of<T: Scalar>(name: &'static str, expects: Expects) -> Self {
        Self { name, json_type: T::JSON_TYPE, choices: T::CHOICES, expects }
    }

    pub fn is_path(&self) -> bool {
        self.expects.is_path
    }

    pub fn refuse(&self, given: &Value) -> Error {
        let (name, expected) = (self.name, self.expects.wording);
        ArgumentError::Malformed { name, given: given.to_string(), expected }.into()
    }

    pub fn missing(&self) -> Error {
        ArgumentError::Missing { name: self.name, expected: self.expects.wording }.into()
    }

    fn schema(&self) -> Value {
        match self.choices {
            [] if self.json_type == "array" => {
                json!({ "type": "array", "items": { "type": "object" } })
            }
            [] => json!({ "type": self.json_type }),
            choices => json!({ "type": self.json_type, "enum": choices }),
        }
    }
}

pub fn schema(parameters: &[Parameter]) -> Map<String, Value> {
    let properties = parameters.iter().map(|it| (it.name.to_owned(), it.schema()));
    let mut schema = Map::from_iter([
        ("type".to_owned(), "object".into()),
        ("properties".to_owned(), Value::Object(properties.collect())),
    ]);
    let required: Vec<_> =
        parameters.iter().filter(|it| it.expects.is_required).map(|it| it.name).collect();
    if !required.is_empty() {
        schema.insert("required".to_owned(), required.into());
    }
    schema
}

/// A type that one parameter's value can have.
pub trait Scalar: Sized {
    const JSON_TYPE: &str;
    /// Empty if any value of the type will do.
    const CHOICES: &[&str] = &[];

    fn from_json(value: &Value) -> Option<Self>;
}

impl Scalar for String {
    const JSON_TYPE: &str = "string";

    fn from_json(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }
}

impl Scalar for bool {
    const JSON_TYPE: &str = "boolean";

    fn from_json(value: &Value) -> Option<Self> {
        if let Value::Bool(value) = value {
            return Some(*value);
        }
        match String::from_json(value)?.trim().to_ascii_lowercase().as_str() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        }
    }
}

impl Scalar for u32 {
    const JSON_TYPE: &str = "integer";

    fn from_json(value: &Value) -> Option<Self> {
        integer(value)
    }
}

impl Scalar for usize {
    const JSON_TYPE: &str = "integer";

    fn from_json(value: &Value) -> Option<Self> {
        integer(value)
    }
}

/// Takes `7`, `7.0` and `" 7"`.
fn integer<T: FromStr>(value: &Value) -> Option<T> {
    let text = String::from_json(value)?;
    text.trim().strip_suffix(".0").unwrap_or(text.trim()).parse().ok()
}
