//! How a check went. It is stored with its review.

use regraft_base::escapes;
use regraft_base::secrets::mask_output;
use regraft_base::wording::{excerpt, list, printable};
use regraft_host::hiding::Values;
use regraft_host::sandbox::Limit;
use serde::{Deserialize, Serialize};

use super::run::Ended;

const MAX_COMMAND_BYTES: usize = 100;
const MAX_HIDDEN_BYTES: usize = 300;
const OUTPUT_BYTES: usize = 6 << 10;
/// The outcome and the output together fit what an agent is shown of a verdict.
const VERDICT_BYTES: usize = 900;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct CheckReport {
    pub command: String,
    pub is_confined: bool,
    pub before: Run,
    pub after: Run,
    /// The credential files that it did not get as they are.
    #[serde(default)]
    pub hidden: Vec<String>,
    /// Whether it fails without the patch only for lack of those.
    #[serde(default)]
    pub needs_hidden: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Run {
    /// `None` if it was stopped at a limit.
    pub status: Option<u8>,
    #[serde(default)]
    pub limit: Option<Limit>,
    pub seconds: f64,
    /// The end of what it printed, without colours and secrets.
    pub output: String,
}

impl CheckReport {
    /// How the runs ended, and what a person can do about it.
    pub fn outcome(&self) -> String {
        let mut outcome = self.comparison();
        // A test that lacks its key may well hang, and no limit would be enough.
        if let Some(limit) = self.after.limit.or(self.before.limit)
            && !self.needs_hidden
        {
            outcome += &format!(" The broker's --check-{} raises that limit.", limit.flag());
        }
        let has_failed = self.after.status.is_some_and(|status| status != 0);
        if self.needs_hidden || (has_failed && !self.hidden.is_empty()) {
            if self.needs_hidden {
                outcome += " It passes without the patch once nothing is hidden, so this says nothing of the patch.";
            }
            let files = excerpt(&list(&self.hidden), MAX_HIDDEN_BYTES);
            outcome +=
                &format!(" Hidden from it: {files}. The broker's --allow-read FILE allows one.");
        }
        outcome
    }

    fn comparison(&self) -> String {
        let (command, after) = (excerpt(&self.command, MAX_COMMAND_BYTES), self.after.ending());
        match (self.before.passed(), self.after.passed()) {
            (true, true) => format!("`{command}` passed, with the patch and without it."),
            (false, false) if self.before.limit.is_none() || self.after.limit.is_some() => {
                format!("`{command}` {after} with the patch, and did not pass without it either.")
            }
            _ => format!(
                "`{command}` {after} with the patch, and {} without it.",
                self.before.ending()
            ),
        }
    }

    /// The last lines that it printed with the patch, if it failed.
    pub fn last_words(&self) -> Option<String> {
        let output = (!self.after.passed()).then_some(&self.after.output)?;
        let lines: Vec<_> = output.lines().map(str::trim).filter(|it| !it.is_empty()).collect();
        // Frames in the runtime and in packages would crowd out the message above them.
        let is_foreign = |line: &str| {
            line.starts_with("at ") && (line.contains("node:") || line.contains("node_modules/"))
        };
        let lines: Vec<_> = lines.into_iter().filter(|it| !is_foreign(it)).map(printable).collect();
        let text = lines.join("\n");
        let room = VERDICT_BYTES.saturating_sub(self.outcome().len());
        let start = text.ceil_char_boundary(text.len().saturating_sub(room));
        let whole_lines = match text[start..].split_once('\n') {
            Some((_cut_line, rest)) if start > 0 => rest,
            _ => &text[start..],
        };
        (!whole_lines.is_empty()).then(|| whole_lines.to_owned())
    }
}

impl Run {
    /// The output is masked before it is cut, since half a secret matches nothing.
    pub(super) fn new(
        Ended { status, limit, time, mut output, .. }: Ended,
        values: &Values,
    ) -> Self {
        let length = escapes::strip(&mut output);
        let output = String::from_utf8_lossy(&values.mask(&output[..length])).replace("\r\n", "\n");
        let output = mask_output(&output);
        let start = output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_BYTES));
        let status = limit.is_none().then_some(status);
        Self { status, limit, seconds: time.as_secs_f64(), output: output[start..].to_owned() }
    }

    pub fn passed(&self) -> bool {
        self.status == Some(0)
    }

    pub fn ending(&self) -> String {
        match (self.status, self.limit) {
            (Some(0), _) => "passed".into(),
            (Some(status), _) => format!("failed (status {status})"),
            (None, Some(limit)) => format!("was stopped at its limit of {limit}"),
            (None, None) => format!("was stopped after {:.0} s", self.seconds),
        }
    }
}
