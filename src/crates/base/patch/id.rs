//! The name of a patch.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Depends on the diff alone, so that whoever receives a patch can compute it again.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct PatchId(String);

impl PatchId {
    pub fn of(diff: &[u8]) -> Self {
        Self(format!("patch-{:.12x}", Sha256::digest(diff)))
    }

    /// An id that parses is safe in a file name, a URL and a branch's name.
    pub fn parse(text: &str) -> Option<Self> {
        is_id("patch-", text).then(|| Self(text.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Whether `text` is `prefix` and twelve hexadecimal digits.
pub fn is_id(prefix: &str, text: &str) -> bool {
    let is_hex = |digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f');
    text.strip_prefix(prefix).is_some_and(|digits| digits.len() == 12 && digits.bytes().all(is_hex))
}

impl TryFrom<String> for PatchId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("a patch id is `patch-` and 12 hexadecimal digits")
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
