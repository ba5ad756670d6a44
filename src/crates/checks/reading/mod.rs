//! What a check's output says, beyond its exit status.

mod failures;
#[cfg(test)]
mod tests;
mod totals;

use std::sync::LazyLock;

use regex::Regex;
use regraft_base::escapes;
use regraft_base::secrets::mask_output;
use regraft_host::hiding::Values;
use regraft_host::sandbox::Limit;
use serde::{Deserialize, Serialize};

pub use self::failures::{Failure, FailureKind, tells_something};
pub use self::totals::Totals;
use crate::bench::Ended;

const TAIL_BYTES: usize = 6 << 10;

/// What pnpm and Turborepo put before the lines of each package.
static MARGIN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^(?:[\w@./-]+ |[\w@./-]+:)(?:pre|post)?(?:build|check|lint|test|type)[\w:-]*: ?")
});

/// One run of a check.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Observed {
    /// `None` if it was stopped at a limit.
    pub status: Option<u8>,
    pub limit: Option<Limit>,
    pub seconds: f64,
    pub totals: Totals,
    /// Empty if it passed.
    pub failures: Vec<Failure>,
    /// The end of what it printed.
    pub tail: String,
    /// Empty if it passed, or if the tail is all of it.
    pub whole: String,
    /// The credential files that it did not get as they are, and may have missed.
    pub hidden: Vec<String>,
    /// Those that hardly any check needs.
    pub also_hidden: Vec<String>,
    /// How often it was run again, of which this is the best.
    pub repeats: usize,
    /// Whether those runs differed.
    pub is_flaky: bool,
}

impl Observed {
    pub fn new(Ended { status, limit, time, output, .. }: Ended, values: &Values) -> Self {
        let status = limit.is_none().then_some(status);
        Self {
            limit,
            seconds: time.as_secs_f64(),
            ..Self::of_text(status, &masked(output, values))
        }
    }

    pub fn of_text(status: Option<u8>, output: &str) -> Self {
        let tail = tail(output).to_owned();
        let whole =
            if status == Some(0) || output.len() <= TAIL_BYTES { "" } else { output }.to_owned();
        let bare = MARGIN.replace_all(output, "");
        let failures = if status == Some(0) { Vec::new() } else { failures::all_in(&bare) };
        Self { status, totals: Totals::of(&bare), failures, tail, whole, ..Self::default() }
    }

    pub fn passed(&self) -> bool {
        self.status == Some(0)
    }

    pub fn has_failure(&self, failure: &Failure) -> bool {
        self.failures.iter().any(|it| it.key == failure.key)
    }

    /// Whether a patch that broke something could show in it. One that crashes at its start would
    /// fail in the same way whatever the patch does.
    pub fn can_tell(&self) -> bool {
        self.passed()
            || self.totals.passed.is_some_and(|passed| passed > 0)
            || self.failures.iter().any(|it| it.kind == FailureKind::Problem)
    }
}

/// Without colours and secrets. This comes before any cut, since half a secret matches nothing.
pub fn masked(mut output: Vec<u8>, values: &Values) -> String {
    let length = escapes::strip(&mut output);
    let output = String::from_utf8_lossy(&values.mask(&output[..length])).replace("\r\n", "\n");
    mask_output(&output).into_owned()
}

pub fn tail(output: &str) -> &str {
    &output[output.ceil_char_boundary(output.len().saturating_sub(TAIL_BYTES))..]
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are valid")
}

/// Without what differs from run to run, or by a rename to `.cjs`: numbers, and scripts' extensions.
fn generalized(text: &str) -> String {
    static VARYING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\.[cm]?[jt]sx?(?-u:\b)|file://|/tmp/[^\s'`:]+|[0-9][0-9.]*(?: ?m?s(?-u:\b))?")
    });
    VARYING.replace_all(text.trim(), "").into_owned()
}
