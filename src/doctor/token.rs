//! Finds the token that a server would use, and never generates one.

use std::env;

use crate::error::{Error, Result};
use crate::exchange::Folder;
use crate::mcp::TOKEN_VARIABLE;
use crate::serving::Secret;

pub struct Token {
    pub secret: Secret,
    /// The variable or the file that holds it.
    pub source: String,
}

impl Token {
    pub fn from_environment() -> Result<Option<Self>> {
        let Some(value) = env::var_os(TOKEN_VARIABLE).filter(|value| !value.is_empty()) else {
            return Ok(None);
        };
        let unusable = || Error::Token { origin: TOKEN_VARIABLE.into() };
        let secret = Secret::new(&value.to_string_lossy()).ok_or_else(unusable)?;
        Ok(Some(Self { secret, source: TOKEN_VARIABLE.into() }))
    }

    pub fn stored(state: &Folder) -> Result<Option<Self>> {
        let file = state.path().join("token");
        if !file.exists() {
            return Ok(None);
        }
        Ok(Some(Self { secret: Secret::read(state, &file)?, source: file.display().to_string() }))
    }
}
