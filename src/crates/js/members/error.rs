//! Why a member's uses cannot be told.

use regraft_base::edit::{Place, RelPath};
use regraft_base::error::{Blame, UserError};

/// As many as fit a reply.
const LISTED_BYTES: usize = 560;

#[derive(Debug, thiserror::Error)]
pub enum MemberError {
    #[error("the object of {name:?} at {place} has no known type")]
    Untyped { name: String, place: Place },
    #[error("{file} has {name:?}, and does not parse")]
    Unparsed { name: String, file: RelPath },
    #[error("{name:?} may also be meant at {}", regraft_base::wording::count(.places.len(), "other place"))]
    Doubts { name: String, places: Vec<(Place, &'static str)> },
    #[error("{given:?} is none of the places that are in doubt")]
    NoSuchDoubt { given: String, argument: &'static str },
}

impl UserError for MemberError {
    fn remedy(&self) -> String {
        match self {
            Self::Untyped { .. } => "Name it where it is declared, as Class.member.".into(),
            Self::Unparsed { .. } => "Repair or simplify that code, then run again.".into(),
            Self::Doubts { places, .. } => {
                let (mut list, mut listed) = (String::new(), 0);
                for (place, why) in places {
                    if list.len() < LISTED_BYTES {
                        list += &format!("{place} ({why}); ");
                        listed += 1;
                    }
                }
                let more = if listed < places.len() { "its references list the rest" } else { "" };
                format!(
                    "In doubt: {}. Call again with include for those that mean it, and exclude for the others. \
                     Each takes places, files or folders with commas between, or \"all\" for the rest.",
                    (list + more).trim_end_matches("; ")
                )
            }
            Self::NoSuchDoubt { .. } => "Call again without it, to have them listed.".into(),
        }
    }

    fn is_refusal(&self) -> bool {
        true
    }

    fn blame(&self) -> Blame {
        match self {
            Self::Untyped { .. } => Blame::choice("symbol"),
            Self::NoSuchDoubt { argument, .. } => Blame::choice(argument),
            Self::Unparsed { .. } | Self::Doubts { .. } => Blame::Unknown,
        }
    }
}
