//! A secret that travels in an HTTP header.

use std::path::Path;
use std::{fs, io};

use regraft_base::error::Result;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::exchange::Folder;
use crate::serving::ServingError;

/// Has no `Debug`, so that it cannot slip into a log.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    /// `None` if no header could hold it.
    pub fn new(text: &str) -> Option<Self> {
        let text = text.trim();
        let is_usable = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
        is_usable.then(|| Self(text.to_owned()))
    }

    /// The content of `file` in `folder`, which is generated once.
    pub fn stored(folder: &Folder, file: &Path) -> Result<Self> {
        folder.create()?;
        if !file.exists() {
            generate(folder, file).map_err(|source| folder.failure(file, source))?;
        }
        Self::read(folder, file)
    }

    /// The content of `file` in `folder`, which must be there.
    pub fn read(folder: &Folder, file: &Path) -> Result<Self> {
        folder.require_private(file)?;
        let text = fs::read_to_string(file).map_err(|source| folder.failure(file, source))?;
        Ok(Self::new(&text)
            .ok_or_else(|| ServingError::Token { origin: file.display().to_string() })?)
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    /// Compares digests in constant time, so that not even the length leaks.
    pub fn matches(&self, presented: &str) -> bool {
        Sha256::digest(presented).ct_eq(&Sha256::digest(&self.0)).into()
    }
}

/// 256 bits that nobody can guess.
pub fn random_hex() -> io::Result<String> {
    let mut bytes = [0_u8; 32];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

fn generate(folder: &Folder, file: &Path) -> io::Result<()> {
    let secret = random_hex()?;
    match folder.draft(0o600, &[&secret, "\n"])?.persist_noclobber(file) {
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        // Of two processes that start together, both use the first one's secret.
        _ => Ok(()),
    }
}
