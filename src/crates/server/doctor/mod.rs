//! Checks the local set-up, or the way to a server, and says how to fix what is wrong.
//!
//! Must never know: terminals. It meets a running server as a client would.

pub mod local;
pub mod remote;
mod sandbox;
mod set_up;

use std::borrow::Borrow;

use regraft_base::error::Error;

pub use self::set_up::SetUp;

/// Takes each check's name and outcome as soon as they are known, since the next may be slow.
pub type Report<'a> = dyn FnMut(&'static str, Outcome) + 'a;

#[derive(Debug)]
pub enum Outcome {
    /// With what was found.
    Passed(String),
    /// regraft works, but not in every way.
    Warning(Problem),
    Failed(Problem),
}

#[derive(Debug)]
pub struct Problem {
    pub cause: String,
    pub remedy: String,
}

impl Problem {
    fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into() }
    }
}

impl<E: Borrow<Error>> From<E> for Problem {
    fn from(error: E) -> Self {
        Self::new(error.borrow().to_string(), error.borrow().remedy())
    }
}
