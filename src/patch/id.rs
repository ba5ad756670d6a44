//! The name of a patch.

use std::fmt;

use serde::Serialize;
use sha2::{Digest, Sha256};

/// Depends on the diff alone, so that whoever receives a patch can compute it again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PatchId(String);

impl PatchId {
    pub fn of(diff: &[u8]) -> Self {
        Self(format!("patch-{:.12x}", Sha256::digest(diff)))
    }
}

impl fmt::Display for PatchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_the_start_of_the_sha256() {
        assert_eq!(PatchId::of(b"abc").to_string(), "patch-ba7816bf8f01");
    }
}
