//! Why a pattern or a rule cannot be used.

use regraft_base::error::{Blame, UserError};

#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    #[error("the pattern is not usable: {reason}")]
    Pattern { reason: String },
    #[error("the rule is not usable: {reason}")]
    Rule { reason: String },
}

impl UserError for SearchError {
    fn remedy(&self) -> String {
        match self {
            Self::Pattern { .. } => {
                "Give one complete expression or statement, with $A for a node and $$$A for \
                 several. For part of one, give a rule whose pattern has a context and a selector."
                    .into()
            }
            Self::Rule { .. } => "Give one ast-grep rule in YAML, such as \
                 `{pattern: 'f($A)', inside: {kind: class_body, stopBy: end}}`."
                .into(),
        }
    }

    fn blame(&self) -> Blame {
        match self {
            Self::Pattern { .. } => Blame::form("pattern"),
            Self::Rule { .. } => Blame::form("rule"),
        }
    }
}
