//! The bearer token.

use std::env;
use std::path::PathBuf;

use super::StateDir;
use crate::error::{Error, Result};
use crate::serving::Secret;

pub const TOKEN_VARIABLE: &str = "REGRAFT_TOKEN";

#[derive(Clone)]
pub struct Token {
    secret: Secret,
    /// `None` for a token from the environment.
    file: Option<PathBuf>,
}

impl Token {
    /// The environment's token, or else the one in the state directory, which is generated once.
    pub fn obtain(state_dir: &StateDir) -> Result<Self> {
        if let Some(value) = env::var_os(TOKEN_VARIABLE).filter(|value| !value.is_empty()) {
            let unusable = || Error::Token { origin: TOKEN_VARIABLE.into() };
            let secret = Secret::new(&value.to_string_lossy()).ok_or_else(unusable)?;
            return Ok(Self { secret, file: None });
        }
        let folder = state_dir.folder()?;
        let file = folder.path().join("token");
        Ok(Self { secret: Secret::stored(&folder, &file)?, file: Some(file) })
    }

    /// The variable or the file that holds it.
    pub fn source(&self) -> String {
        self.file.as_ref().map_or_else(|| TOKEN_VARIABLE.into(), |file| file.display().to_string())
    }

    pub fn generated_secret(&self) -> Option<&str> {
        self.file.is_some().then_some(self.secret.expose())
    }

    pub(super) fn matches(&self, presented: &str) -> bool {
        self.secret.matches(presented)
    }
}
