//! The bearer token.

use std::env;
use std::path::PathBuf;

use regraft_base::error::Result;
use regraft_host::exchange::Folder;
use regraft_host::serving::{Secret, ServingError};

use super::StateDir;

pub const TOKEN_VARIABLE: &str = "REGRAFT_TOKEN";
const FILE_NAME: &str = "token";

#[derive(Clone)]
pub struct Token {
    secret: Secret,
    /// `None` for a token from the environment.
    file: Option<PathBuf>,
}

impl Token {
    /// The environment's token, or else the one in the state directory, which is generated once.
    pub fn obtain(state_dir: &StateDir) -> Result<Self> {
        if let Some(supplied) = Self::from_environment()? {
            return Ok(supplied);
        }
        let folder = state_dir.folder()?;
        let file = folder.path().join(FILE_NAME);
        Ok(Self { secret: Secret::stored(&folder, &file)?, file: Some(file) })
    }

    pub fn from_environment() -> Result<Option<Self>> {
        let Some(value) = env::var_os(TOKEN_VARIABLE).filter(|value| !value.is_empty()) else {
            return Ok(None);
        };
        let unusable = || ServingError::Token { origin: TOKEN_VARIABLE.into() };
        let secret = Secret::new(&value.to_string_lossy()).ok_or_else(unusable)?;
        Ok(Some(Self { secret, file: None }))
    }

    /// Never generates one.
    pub fn stored(state: &Folder) -> Result<Option<Self>> {
        let file = state.path().join(FILE_NAME);
        if !file.exists() {
            return Ok(None);
        }
        Ok(Some(Self { secret: Secret::read(state, &file)?, file: Some(file) }))
    }

    pub fn secret(&self) -> &Secret {
        &self.secret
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
