//! What every error has: a cause and a remedy.
//!
//! Each module has an enum of its own errors, and implements [`UserError`] for it. `?` then turns it
//! into an [`Error`], which is all that a caller needs to report it.

mod failure;
mod process;

use std::any::Any;
use std::fmt;

pub use self::failure::{Blame, Failure};
pub use self::process::ProcessError;
use crate::wording::printable;

/// Opens the remedy for a boundary. Without it, a small model tries one spelling after another.
pub const FINAL: &str = "This is final: no other spelling, tool or retry gets past it.";

pub type Result<T> = std::result::Result<T, Error>;

/// An error that a user can see. `Display` gives its cause.
pub trait UserError: std::error::Error + Any + Send + Sync {
    /// The way out, in whole sentences.
    fn remedy(&self) -> String;

    /// Whether the request was sound, and regraft declined.
    fn is_refusal(&self) -> bool {
        false
    }

    fn blame(&self) -> Blame {
        Blame::Unknown
    }

    /// What was probably meant by a name or a path that does not exist.
    fn nearest(&self) -> Option<&str> {
        None
    }
}

#[derive(Debug)]
pub struct Error(Box<dyn UserError>);

impl Error {
    pub fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        ProcessError::Crashed(Self::panic_text(payload)).into()
    }

    pub fn panic_text(payload: Box<dyn Any + Send>) -> String {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or_else(|| payload.downcast_ref::<&str>().copied());
        message.unwrap_or("it left no message").to_owned()
    }

    /// The error that this was made from, if that is an `E`.
    pub fn downcast<E: UserError>(&self) -> Option<&E> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    pub fn is_refusal(&self) -> bool {
        self.0.is_refusal()
    }

    pub fn remedy(&self) -> String {
        match self.0.nearest() {
            Some(nearest) => format!("Did you mean {nearest}? {}", self.0.remedy()),
            None => self.0.remedy(),
        }
    }

    /// The cause and the remedy, for a log or a verdict.
    pub fn in_one_line(&self) -> String {
        let cause = self.to_string();
        printable(&format!("{}. {}", cause.trim_end_matches('.'), self.remedy())).into_owned()
    }
}

impl<E: UserError> From<E> for Error {
    fn from(error: E) -> Self {
        Self(Box::new(error))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl std::error::Error for Error {}
