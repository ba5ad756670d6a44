//! Where a patch stands with the broker.

use regraft_base::edit::{Level, RelPath};
use regraft_base::patch::PatchId;
use regraft_base::wording::{count, excerpt, printable, shortened};
use regraft_host::exchange::{State, Verdict};

use super::{MAX_BYTES, Reply, sentence, status_call};
use crate::jobs::PatchRecord;
use crate::proposal::Pending;

const MAX_STORY_BYTES: usize = 750;

#[derive(Clone, Copy, Debug)]
pub enum Standing<'a> {
    /// Made by this very call.
    New,
    InInbox,
    Judged(&'a Verdict),
    Withdrawn,
}

impl<'a> Standing<'a> {
    pub fn of(record: &'a PatchRecord) -> Self {
        match &record.verdict {
            _ if record.is_withdrawn() => Self::Withdrawn,
            Some(verdict) => Self::Judged(verdict),
            None => Self::InInbox,
        }
    }

    pub(super) fn can_be_built_on(self) -> bool {
        match self {
            Self::New | Self::InInbox => true,
            Self::Judged(verdict) => {
                matches!(verdict.state, State::Checking | State::Pending | State::Refused)
            }
            Self::Withdrawn => false,
        }
    }

    /// Whole lines, with a reason of at most `reason_bytes`.
    pub(super) fn lines(self, reason_bytes: usize) -> String {
        let verdict = match self {
            Self::New => return String::new(),
            Self::InInbox => {
                return "Verdict: none yet. It waits in the inbox for the broker.\n".into();
            }
            Self::Withdrawn => return "Verdict: none. It was withdrawn.\n".into(),
            Self::Judged(verdict) => verdict,
        };
        let code = verdict.code.as_ref().map(|code| format!(" ({})", excerpt(code, 40)));
        // The lines of a check's output are set off, so that none passes for the reply's own.
        let reason: Vec<_> = verdict.reason.lines().map(printable).collect();
        let reason = shortened(&reason.join("\n> "), reason_bytes);
        let mut lines =
            format!("Verdict: {}{}. {reason}\n", verdict.state, code.unwrap_or_default());
        if !verdict.next_step.is_empty() {
            lines.push_str(&format!("Next: {}\n", sentence(&verdict.next_step)));
        }
        lines
    }
}

impl Reply {
    pub fn patch(patch: &Pending, standing: Standing<'_>) -> Self {
        Self::patch_within(patch, standing, MAX_BYTES)
    }

    /// `replaced` is the verdict on the patch that the broker has narrowed to `patch`.
    pub fn narrowed(replaced: &Verdict, patch: &Pending, standing: Standing<'_>) -> Self {
        let story = format!(
            "{} is superseded. {}\n",
            replaced.id,
            excerpt(&replaced.reason, MAX_STORY_BYTES)
        );
        Self::plain(
            story.clone() + &Self::patch_within(patch, standing, MAX_BYTES - story.len()).text,
        )
    }

    fn patch_within(patch: &Pending, standing: Standing<'_>, bytes: usize) -> Self {
        let groups = patch.finding_groups();
        let findings = |wanted: fn(Level) -> bool| -> usize {
            groups.iter().filter(|it| wanted(it.level)).map(|it| it.findings.len()).sum()
        };
        let text = |reason_bytes| {
            format!(
                "{}: {}\n{}It has {}, {} and {} ({} to review).\nTo page through them: {}, or \"files\" \
             or \"diff\".",
                patch.id,
                sentence(patch.title()),
                standing.lines(reason_bytes),
                count(patch.depth(), "step"),
                count(patch.file_rows(&RelPath::root()).len(), "file"),
                count(findings(|_| true), "finding"),
                findings(|level| level == Level::Review),
                status_call(patch.id.as_str(), r#","show":"findings""#),
            )
        };
        // The reason gets all the room that is left.
        Self::plain(text(bytes.saturating_sub(text(0).len())))
    }

    /// `heir` is a pending patch that was built on it.
    pub fn withdrawn(id: &PatchId, heir: Option<&PatchId>) -> Self {
        let caveat = heir.map(|heir| {
            let cancel = status_call(heir.as_str(), r#","cancel":true"#);
            format!(" Its change is still part of {heir}.\nTo withdraw that too: {cancel}")
        });
        Self::plain(format!("Withdrew {id}.{}", caveat.unwrap_or_default()))
    }
}
