//! One struct for a tool's arguments, on the command line and over MCP.
//!
//! ```text
//! arguments! {
//!     struct Count {
//!         /// The name to count                        the help of the command
//!         #[arg(long, value_name = "NAME")]            how clap takes it
//!         symbol: Option<String>                       the parameter's name and type
//!             => give("a name, as a string"),          what an agent hears after a bad value
//!     }
//! }
//! ```
//!
//! | Type | An agent that leaves it out gets |
//! | --- | --- |
//! | `String` | An error |
//! | `Option<T>` | `None` |
//! | `bool` | `false` |
//! | `Vec<T>` | An empty list. An agent gives one item, and a person can repeat the flag |
//!
//! After `=>`, [`CliOnly`] keeps a field from agents, and [`Flatten`] takes in another such struct.
//! `#[arg(skip)]` keeps a field from the command line.

use regraft_base::error::Result;

use super::{Expects, Given, Parameter, Scalar};

macro_rules! arguments {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$flag:meta])* $field_visibility:vis $field:ident: $type:ty => $how:expr,)*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Debug, clap::Args)]
        $visibility struct $name {
            $($(#[$flag])* $field_visibility $field: $type,)*
        }

        impl $crate::toolkit::Arguments for $name {
            fn parameters() -> Vec<$crate::toolkit::Parameter> {
                use $crate::toolkit::Field;
                [$(Field::<$type>::parameters($how, stringify!($field)),)*].concat()
            }

            fn read(given: &$crate::toolkit::Given) -> regraft_base::error::Result<Self> {
                use $crate::toolkit::Field;
                Ok(Self { $($field: Field::read($how, stringify!($field), given)?,)* })
            }
        }
    };
}
pub(crate) use arguments;

/// The agent's side of a struct of arguments. The command line's side is its `clap::Args`.
pub trait Arguments: Sized {
    fn parameters() -> Vec<Parameter>;

    /// Of several mistakes, it reports the first in the order of [`Self::parameters`].
    fn read(given: &Given) -> Result<Self>;
}

/// What can follow `=>` for a field of type `T`.
pub trait Field<T> {
    fn parameters(self, name: &'static str) -> Vec<Parameter>;
    fn read(self, name: &'static str, given: &Given) -> Result<T>;
}

/// A field that agents do not see. For them it has its type's default.
#[derive(Debug)]
pub struct CliOnly;

impl<T: Default> Field<T> for CliOnly {
    fn parameters(self, _name: &'static str) -> Vec<Parameter> {
        Vec::new()
    }

    fn read(self, _name: &'static str, _given: &Given) -> Result<T> {
        Ok(T::default())
    }
}

/// A field whose own fields count as the tool's. It goes with `#[command(flatten)]`.
#[derive(Debug)]
pub struct Flatten;

impl<T: Arguments> Field<T> for Flatten {
    fn parameters(self, _name: &'static str) -> Vec<Parameter> {
        T::parameters()
    }

    fn read(self, _name: &'static str, given: &Given) -> Result<T> {
        T::read(given)
    }
}

impl<T: Slot> Field<T> for Expects {
    fn parameters(self, name: &'static str) -> Vec<Parameter> {
        let is_required = T::fill(None).is_none();
        vec![Parameter::of::<T::Value>(name, if is_required { self.required() } else { self })]
    }

    fn read(self, name: &'static str, given: &Given) -> Result<T> {
        let parameter = Parameter::of::<T::Value>(name, self);
        T::fill(given.read(&parameter)?).ok_or_else(|| parameter.missing())
    }
}

/// The type of a field that holds one parameter.
pub trait Slot: Sized {
    type Value: Scalar;

    /// `None` if it cannot do without a value.
    fn fill(value: Option<Self::Value>) -> Option<Self>;
}

impl Slot for String {
    type Value = Self;

    fn fill(value: Option<Self>) -> Option<Self> {
        value
    }
}

impl Slot for bool {
    type Value = Self;

    fn fill(value: Option<Self>) -> Option<Self> {
        Some(value.unwrap_or(false))
    }
}

impl<T: Scalar> Slot for Option<T> {
    type Value = T;

    fn fill(value: Option<T>) -> Option<Self> {
        Some(value)
    }
}

impl<T: Scalar> Slot for Vec<T> {
    type Value = T;

    fn fill(value: Option<T>) -> Option<Self> {
        Some(value.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, FromArgMatches};
    use serde_json::{Value, json};

    use super::*;
    use crate::toolkit::{TRUE_OR_FALSE, give, schema};

    arguments! {
        struct Depth {
            #[arg(long)]
            depth: Option<u32> => give("a number"),
        }
    }

    arguments! {
        struct Count {
            symbol: String => give("a name"),
            #[arg(long = "only")]
            path: Vec<String> => give("a path"),
            #[command(flatten)]
            depth: Depth => Flatten,
            #[arg(skip)]
            exact: bool => TRUE_OR_FALSE,
            #[arg(long)]
            colour: bool => CliOnly,
        }
    }

    fn read(call: Value) -> Result<Count> {
        Count::read(&Given::new(serde_json::from_value(call).unwrap(), &Count::parameters())?)
    }

    #[test]
    fn one_struct_gives_the_schema_the_call_and_the_flags() {
        let properties = json!({
            "symbol": { "type": "string" },
            "path": { "type": "string" },
            "depth": { "type": "integer" },
            "exact": { "type": "boolean" },
        });
        let schema = schema(&Count::parameters());
        assert_eq!((&schema["properties"], &schema["required"]), (&properties, &json!(["symbol"])));

        let call = read(json!({ "symbol": "a", "path": "lib", "depth": "2", "exact": "" }));
        let command = Count::augment_args(clap::Command::new("count"));
        let matches = command.get_matches_from(["count", "a", "--only", "lib", "--depth", "2"]);
        for count in [call.unwrap(), Count::from_arg_matches(&matches).unwrap()] {
            let Count { symbol, path, depth: Depth { depth }, exact, colour } = count;
            assert_eq!((symbol, path, depth), ("a".into(), vec!["lib".into()], Some(2)));
            assert!(!exact && !colour);
        }
    }

    #[test]
    fn the_first_mistake_is_named() {
        let mistake = |call| read(call).unwrap_err().to_string();
        assert_eq!(mistake(json!({ "depth": "deep" })), "the argument symbol is missing");
        assert_eq!(mistake(json!({ "symbol": 1, "depth": -1 })), "the argument depth cannot be -1");
        assert_eq!(mistake(json!({ "colour": true })), "there is no argument named \"colour\"");
    }
}
