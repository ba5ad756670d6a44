//! How a check went. The broker stores this with its review, so a new field needs a default.

use regraft_base::wording::{count, excerpt, list, printable, shortened};
use regraft_host::sandbox::Limit;
use serde::{Deserialize, Serialize};

use crate::reading::{Failure, Observed, tells_something};
use crate::regression::Regression;

const MAX_COMMAND_BYTES: usize = 100;
const MAX_HIDDEN_BYTES: usize = 300;
const MAX_WORSE_BYTES: usize = 200;
const LEAD_BYTES: usize = 3 << 10;
const BEFORE_TAIL: &str = "\n\n--- The output ends: ---\n";

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct CheckReport {
    pub command: String,
    pub is_confined: bool,
    pub before: Run,
    pub after: Run,
    /// What the patch makes worse, to follow the command's name: "passed 3 tests instead of 5".
    #[serde(default)]
    pub worse: Option<String>,
    /// It has both passed and failed on the same files.
    #[serde(default)]
    pub is_flaky: bool,
    /// Without the patch, it gets far enough to show what a patch breaks.
    #[serde(default)]
    pub can_tell: bool,
    /// How often it ran, with any patch or none.
    #[serde(default)]
    pub runs: usize,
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
    #[serde(default)]
    pub tests_passed: Option<u64>,
    /// What failed, and then the end of what it printed, without colours and secrets.
    pub output: String,
    /// Whether it failed and printed more than that.
    #[serde(default)]
    pub is_abridged: bool,
    /// All of it in that case. It is too large to be stored or sent with the rest.
    #[serde(skip)]
    pub whole_output: String,
    /// The length of the first part of `output`.
    #[serde(default)]
    lead_bytes: usize,
}

/// How all of them went, the worst first. `owner` comes before a flag: "The broker's ".
pub fn summary(reports: &[CheckReport], owner: &str) -> String {
    let (plain, mut others): (Vec<_>, Vec<_>) = reports.iter().partition(|it| it.is_plain_pass());
    others.sort_by_key(|it| it.worse.is_none());
    let mut sentences: Vec<_> = others.iter().map(|it| it.outcome(owner)).collect();
    if !plain.is_empty() {
        let names = list(plain.iter().map(|it| format!("`{}`", it.name())));
        sentences.push(format!("{names} passed, with the patch and without it."));
    }
    sentences.join(" ")
}

pub(crate) fn ending(status: Option<u8>, limit: Option<Limit>, seconds: f64) -> String {
    match (status, limit) {
        (Some(0), _) => "passed".into(),
        (Some(status), _) => format!("failed (status {status})"),
        (None, Some(limit)) => format!("was stopped at its limit of {limit}"),
        (None, None) => format!("was stopped after {seconds:.0} s"),
    }
}

impl CheckReport {
    pub(crate) fn new(
        command: String,
        before: &Observed,
        after: &Observed,
        regression: Option<&Regression>,
    ) -> Self {
        let news = regression.map(|it| &it.failures).filter(|it| !it.is_empty());
        Self {
            command,
            is_confined: true,
            before: Run::new(before, &before.failures),
            after: Run::new(after, news.unwrap_or(&after.failures)),
            worse: regression.map(|it| it.how.clone()),
            is_flaky: false,
            can_tell: before.can_tell(),
            runs: 0,
            hidden: after.hidden.clone(),
            needs_hidden: false,
        }
    }

    /// It passes without the patch, and not with it.
    pub fn is_broken(&self) -> bool {
        self.before.passed() && !self.after.passed() && self.worse.is_some()
    }

    /// It passes with the patch, and is no worse for it.
    pub fn is_good(&self) -> bool {
        self.after.passed() && self.worse.is_none()
    }

    fn is_plain_pass(&self) -> bool {
        self.is_good() && self.before.passed() && !self.is_flaky
    }

    fn name(&self) -> String {
        excerpt(&self.command, MAX_COMMAND_BYTES)
    }

    /// How the runs ended, and what a person can do about it. See [`summary`] for `owner`.
    pub fn outcome(&self, owner: &str) -> String {
        let mut outcome = self.comparison();
        if self.is_flaky {
            outcome += " It is flaky: it has both passed and failed on the same files.";
        }
        // A test that lacks its key may well hang, and no limit would be enough.
        if let Some(limit) = self.after.limit.or(self.before.limit)
            && !self.needs_hidden
        {
            outcome += &format!(" {owner}--check-{} raises that limit.", limit.flag());
        }
        let has_failed = self.after.status.is_some_and(|status| status != 0);
        if self.needs_hidden || (has_failed && !self.hidden.is_empty()) {
            if self.needs_hidden {
                outcome += " It passes without the patch once nothing is hidden, so this says nothing of the patch.";
            }
            let files = excerpt(&list(&self.hidden), MAX_HIDDEN_BYTES);
            outcome += &format!(" Hidden from it: {files}. {owner}--allow-read FILE allows one.");
        }
        outcome
    }

    fn comparison(&self) -> String {
        let (command, before, after) = (self.name(), self.before.ending(), self.after.ending());
        let worse = self.worse.as_ref().map(|how| excerpt(how, MAX_WORSE_BYTES));
        match (self.before.passed(), self.after.passed(), worse) {
            (true, true, None) => format!("`{command}` passed, with the patch and without it."),
            (true, false, None) => {
                format!("`{command}` {after} with the patch, but no test failed in every run.")
            }
            (_, true, Some(how)) => format!("With the patch, `{command}` {how}."),
            (false, false, Some(how)) => {
                format!(
                    "`{command}` did not pass without the patch, and is worse with it: it {how}."
                )
            }
            (false, false, None) if self.before.limit.is_none() || self.after.limit.is_some() => {
                format!("`{command}` {after} with the patch, and did not pass without it either.")
            }
            _ => format!("`{command}` {after} with the patch, and {before} without it."),
        }
    }
}

impl Run {
    fn new(run: &Observed, failures: &[Failure]) -> Self {
        let mut lead = String::new();
        for failure in failures {
            if lead.len() < LEAD_BYTES
                && !lead.contains(failure.quote.lines().next().unwrap_or_default())
            {
                lead += &format!("{}\n", failure.quote);
            }
        }
        let lead = lead.trim_end();
        let output = if lead.is_empty() {
            run.tail.clone()
        } else {
            [lead, BEFORE_TAIL, &run.tail].concat()
        };
        let Observed { status, limit, seconds, .. } = *run;
        Self {
            status,
            limit,
            seconds,
            tests_passed: run.totals.passed,
            output,
            is_abridged: !run.whole.is_empty(),
            whole_output: run.whole.clone(),
            lead_bytes: lead.len(),
        }
    }

    pub fn passed(&self) -> bool {
        self.status == Some(0)
    }

    pub fn ending(&self) -> String {
        ending(self.status, self.limit, self.seconds)
    }

    /// Such as "passed in 1.2 s, 41 tests passing".
    pub fn result(&self) -> String {
        let time = self.status.map(|_| format!(" in {:.1} s", self.seconds));
        let tests = self.tests_passed.map(|it| format!(", {} passing", count(it as usize, "test")));
        [self.ending(), time.unwrap_or_default(), tests.unwrap_or_default()].concat()
    }

    /// What failed, or else its last lines, in whole lines of at most `bytes` under a heading.
    pub fn gist(&self, bytes: usize) -> Option<String> {
        let (heading, text) = match self.output.get(..self.lead_bytes) {
            _ if self.passed() => return None,
            Some("") | None => ("Its output ends:", &*self.output),
            Some(lead) => ("What failed:", lead),
        };
        let mut lines: Vec<_> =
            text.lines().filter(|it| tells_something(it)).map(str::trim).collect();
        let is_from_end = self.lead_bytes == 0;
        if is_from_end {
            lines.reverse();
        }
        let mut room = bytes;
        let fitting = lines
            .iter()
            .map(|line| shortened(&printable(line), bytes.saturating_sub(1)))
            .take_while(|line| {
                room.checked_sub(line.len() + 1).inspect(|left| room = *left).is_some()
            });
        let mut lines: Vec<_> = fitting.collect();
        if is_from_end {
            lines.reverse();
        }
        (!lines.is_empty()).then(|| format!("{heading}\n{}", lines.join("\n")))
    }
}
