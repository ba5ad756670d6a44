//! A tool's parameters: their schema, and a lenient reading of what an agent sends for them.
//!
//! Some clients show a model no schema and check nothing, so `"true"` arrives for `true`. Schemas
//! are written by hand because derived ones hold `$ref` and type arrays, which break others.

use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::error::{Error, Result};

#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub json_type: &'static str,
    pub description: &'static str,
    /// Completes "Give ...", in the reply to a bad value.
    pub expected: &'static str,
}

impl Parameter {
    fn refuse(&self, given: &Value) -> Error {
        Error::Argument { name: self.name, given: given.to_string(), expected: self.expected }
    }
}

pub fn schema(parameters: &[Parameter]) -> JsonObject {
    let properties = parameters.iter().map(|Parameter { name, json_type, description, .. }| {
        ((*name).to_owned(), json!({ "type": json_type, "description": description }))
    });
    JsonObject::from_iter([
        ("type".to_owned(), "object".into()),
        ("properties".to_owned(), Value::Object(properties.collect())),
        ("additionalProperties".to_owned(), false.into()),
    ])
}

#[derive(Debug)]
pub struct Arguments(JsonObject);

impl Arguments {
    /// `null` and `""` stand for an absent argument.
    pub fn new(mut given: JsonObject, parameters: &[Parameter]) -> Result<Self> {
        given.retain(|_, value| !value.is_null() && value != "");
        let known: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
        match given.keys().find(|name| !known.contains(&name.as_str())) {
            Some(name) => Err(Error::UnknownArgument { name: name.clone(), known }),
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
}

pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

pub fn boolean(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| match text(value)?.trim().to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    })
}
