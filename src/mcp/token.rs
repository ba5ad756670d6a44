//! The bearer token.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::StateDir;
use crate::error::{Error, Result};
use crate::exchange::Folder;

pub const TOKEN_VARIABLE: &str = "REGRAFT_TOKEN";

/// Has no `Debug`, so that it cannot slip into a log.
#[derive(Clone)]
pub struct Token {
    secret: String,
    /// `None` for a token from the environment.
    file: Option<PathBuf>,
}

impl Token {
    /// The environment's token, or else the one in the state directory, which is generated once.
    pub fn obtain(state_dir: &StateDir) -> Result<Self> {
        let token = match env::var_os(TOKEN_VARIABLE).filter(|value| !value.is_empty()) {
            Some(value) => Self { secret: value.to_string_lossy().trim().to_owned(), file: None },
            None => Self::stored_in(&state_dir.folder()?)?,
        };
        // No client could send anything else in a header.
        if token.secret.is_empty() || !token.secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::Token { origin: token.source() });
        }
        Ok(token)
    }

    fn stored_in(folder: &Folder) -> Result<Self> {
        folder.create()?;
        let file = folder.path().join("token");
        if !file.exists() {
            generate(folder, &file).map_err(|source| folder.failure(&file, source))?;
        }
        folder.require_private(&file)?;
        let text = fs::read_to_string(&file).map_err(|source| folder.failure(&file, source))?;
        Ok(Self { secret: text.trim().to_owned(), file: Some(file) })
    }

    /// The variable or the file that holds it.
    pub fn source(&self) -> String {
        self.file.as_ref().map_or_else(|| TOKEN_VARIABLE.into(), |file| file.display().to_string())
    }

    pub fn generated_secret(&self) -> Option<&str> {
        self.file.is_some().then_some(&self.secret)
    }

    /// Compares digests in constant time, so that not even the length leaks.
    pub(super) fn matches(&self, presented: &str) -> bool {
        Sha256::digest(presented).ct_eq(&Sha256::digest(&self.secret)).into()
    }
}

fn generate(folder: &Folder, file: &Path) -> io::Result<()> {
    let mut bytes = [0_u8; 32];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    let secret: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    match folder.draft(0o600, &[&secret, "\n"])?.persist_noclobber(file) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        // Of two servers that start together, both use the first one's token.
        _ => Ok(()),
    }
}
