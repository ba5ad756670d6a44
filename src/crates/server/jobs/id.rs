//! The name of a job.

use std::fmt;

use regraft_base::patch::is_id;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct JobId(String);

impl JobId {
    pub(super) fn random() -> Self {
        Self(format!("job-{}", random_digits()))
    }

    /// An id that parses is safe in a key and in a reply.
    pub fn parse(text: &str) -> Option<Self> {
        is_id("job-", text).then(|| Self(text.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Twelve, in hexadecimal.
pub(super) fn random_digits() -> String {
    format!("{:012x}", getrandom::u64().expect("the system has a source of randomness") >> 16)
}
