//! Every reason for which a patch is refused, each with its stable code and the agent's next step.

use regraft_base::error::Error;
use regraft_base::patch::{Malformed, Problem};
use regraft_base::wording::excerpt;
use regraft_host::exchange::State;

use crate::record::Review;

const MAX_REASON_BYTES: usize = 1200;

macro_rules! codes {
    ($($variant:ident $name:literal $next_step:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code { $($variant),* }

        impl Code {
            #[cfg(test)]
            const ALL: &[Self] = &[$(Self::$variant),*];

            fn name_and_next_step(self) -> (&'static str, &'static str) {
                match self { $(Self::$variant => ($name, $next_step)),* }
            }
        }
    };
}

const BY_HAND: &str = "Leave that out, and ask a person to make that change.";

codes! {
    Unreadable "unreadable" "Put a regular file that the broker can read in the inbox.",
    TooLarge "too-large" "Split the change into smaller patches.",
    Malformed "malformed" "Submit all that `git diff --no-color` prints, with no other option and nothing added.",
    SameId "same-id" "Change the patch in any way, and submit it again.",
    Empty "empty" "Submit a patch that changes something.",
    UnsafePath "unsafe-path" "Use plain paths from the repository's root, outside `.git`.",
    Symlink "symlink" BY_HAND,
    Submodule "submodule" BY_HAND,
    Binary "binary" BY_HAND,
    Filtered "filtered" BY_HAND,
    Collision "collision" "Choose a name that differs from the existing one in more than case.",
    Bidi "bidi" "Write the character as an escape, such as `\\u202e`.",
    Protected "protected" "Leave that out, or ask a person to start the broker with `--allow` for that path.",
    Unverified "unverified" "Correct those files, or make the patch again if they are newer than it, and submit that.",
    CheckFailed "check-failed" "Correct what the output shows, with `on_patch` or in a new patch.",
    Changed "changed" "Make the patch again from the files as they are now, with paths from the repository's root.",
    Uncommitted "uncommitted" "If that work is the patch itself, undo it in the checkout. If not, ask a person to commit or stash it. Then submit again.",
    BrokerFailure "broker-failure" "Tell a person: the fault is not in the patch.",
}

impl Code {
    pub fn because(self, reason: impl AsRef<str>) -> Refusal {
        Refusal { code: self, reason: excerpt(reason.as_ref(), MAX_REASON_BYTES) }
    }
}

#[derive(Debug)]
pub struct Refusal {
    pub code: Code,
    pub reason: String,
}

impl Refusal {
    pub fn apply_to(self, review: &mut Review) {
        let is_stale = matches!(self.code, Code::Changed | Code::Uncommitted);
        let (name, next_step) = self.code.name_and_next_step();
        review.set_state(
            if is_stale { State::Stale } else { State::Refused },
            self.reason,
            next_step,
        );
        review.code = Some(name.to_owned());
    }
}

impl From<&Malformed> for Refusal {
    fn from(malformed: &Malformed) -> Self {
        match &malformed.problem {
            problem @ Problem::Path(_) => Code::UnsafePath.because(format!("{problem}.")),
            problem @ Problem::Binary(_) => Code::Binary.because(format!("{problem}.")),
            _ => Code::Malformed.because(format!("It is not a git diff. At {malformed}.")),
        }
    }
}

/// Why validation ended early.
#[derive(Debug)]
pub enum Stop {
    Refused(Refusal),
    /// The fault is the broker's or the machine's.
    Failed(Error),
}

impl Stop {
    pub fn into_refusal(self) -> Refusal {
        match self {
            Self::Refused(refusal) => refusal,
            Self::Failed(error) => Code::BrokerFailure
                .because(format!("It could not be checked: {}", error.in_one_line())),
        }
    }
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_explains_every_code() {
        let manual = include_str!("../../../../docs/broker.md");
        for (name, _) in Code::ALL.iter().map(|code| code.name_and_next_step()) {
            assert!(manual.contains(&format!("| `{name}` |")), "{name}");
        }
    }
}
