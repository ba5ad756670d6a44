//! The arguments of one call, checked against the names that its tool knows.

use regraft_base::error::{Blame, Result, UserError};
use regraft_base::nearest;
use serde_json::{Map, Value};

use super::{Parameter, Scalar};

#[derive(Debug, thiserror::Error)]
pub enum ArgumentError {
    #[error("there is no argument named {name:?}")]
    Unknown { name: String, nearest: Option<&'static str>, known: Vec<&'static str> },
    #[error("the argument {name} cannot be {given}")]
    Malformed { name: &'static str, given: String, expected: &'static str },
    #[error("the argument {name} is missing")]
    Missing { name: &'static str, expected: &'static str },
}

impl UserError for ArgumentError {
    fn remedy(&self) -> String {
        match self {
            Self::Unknown { known, .. } => format!("The arguments are: {}.", known.join(", ")),
            Self::Malformed { expected, .. } | Self::Missing { expected, .. } => {
                format!("Give {expected}.")
            }
        }
    }

    fn blame(&self) -> Blame {
        match self {
            Self::Unknown { name, .. } => Blame::ArgumentName(name.clone()),
            Self::Malformed { name, .. } | Self::Missing { name, .. } => Blame::form(name),
        }
    }

    fn nearest(&self) -> Option<&str> {
        match self {
            Self::Unknown { nearest, .. } => *nearest,
            Self::Malformed { .. } | Self::Missing { .. } => None,
        }
    }
}

#[derive(Debug)]
pub struct Given(Map<String, Value>);

impl Given {
    /// `null` and `""` stand for an absent argument.
    pub fn new(mut given: Map<String, Value>, parameters: &[Parameter]) -> Result<Self> {
        let may_be_empty =
            |name: &str| parameters.iter().any(|it| it.name == name && it.expects.may_be_empty);
        given.retain(|name, value| !value.is_null() && (value != "" || may_be_empty(name)));
        let known: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
        let Some(name) = given.keys().find(|name| !known.contains(&name.as_str())) else {
            return Ok(Self(given));
        };
        let unused: Vec<_> = known.iter().copied().filter(|it| !given.contains_key(*it)).collect();
        let nearest = meant(name, &unused);
        Err(ArgumentError::Unknown { name: name.clone(), nearest, known }.into())
    }

    /// `None` if the argument is absent.
    pub fn read<T: Scalar>(&self, parameter: &Parameter) -> Result<Option<T>> {
        let Some(value) = self.0.get(parameter.name) else { return Ok(None) };
        match T::from_json(value) {
            Some(read) if (parameter.expects.accepts)(value) => Ok(Some(read)),
            _ => Err(parameter.refuse(value)),
        }
    }

    /// These arguments as JSON, with one of them set.
    pub fn with(&self, parameter: &Parameter, value: Value) -> String {
        let mut arguments = self.0.clone();
        arguments.insert(parameter.name.to_owned(), value);
        Value::Object(arguments).to_string()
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
