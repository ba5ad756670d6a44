//! The failures that a search has seen, to be quoted for what it gives up.

use regraft_base::edit::RelPath;

use crate::blame::Suspects;
use crate::reading::{Failure, tells_something};
use crate::regression::Regression;
use crate::{Candidate, Prover};

pub struct Evidence<'a> {
    check: String,
    runs: Vec<FailedRun<'a>>,
}

struct FailedRun<'a> {
    candidate: &'a Candidate,
    regression: &'a Regression,
    named: Vec<(&'a RelPath, &'a Failure)>,
    last_line: &'a str,
}

impl<'a> Evidence<'a> {
    pub fn of(
        prover: &'a Prover<'_>,
        check: usize,
        failed: &'a [Candidate],
        suspects: impl Fn(&'a Candidate) -> Suspects<'a>,
    ) -> Self {
        let run = |candidate: &'a Candidate| {
            let (tried, suspects) = (prover.tried(candidate, check)?, suspects(candidate));
            let regression = tried.regression.as_ref()?;
            let named =
                regression.failures.iter().filter_map(|it| Some((suspects.named_by(it)?, it)));
            let last_line = tried.run.tail.lines().rfind(|it| tells_something(it));
            let last_line = last_line.filter(|_| !tried.run.passed()).unwrap_or_default().trim();
            Some(FailedRun { candidate, regression, named: named.collect(), last_line })
        };
        let runs = failed.iter().filter_map(run).collect();
        Self { check: prover.baseline.checks[check].name(), runs }
    }

    /// A sentence about the first failure that names `file`.
    pub fn naming(&self, file: &RelPath) -> Option<String> {
        self.runs.iter().find_map(|run| {
            let (_, failure) = run.named.iter().find(|(named, _)| *named == file)?;
            Some(run.regression.describe(&self.check, Some(failure), ""))
        })
    }

    /// A sentence about the last run with a patch that `fits`.
    pub fn latest(&self, fits: impl Fn(&Candidate) -> bool) -> String {
        let run = self.runs.iter().rfind(|run| fits(run.candidate));
        run.map(|it| it.regression.describe(&self.check, None, it.last_line)).unwrap_or_default()
    }
}
