//! Whether a check has got worse with a patch, and how.

use std::sync::LazyLock;

use regex::Regex;
use regraft_base::wording::{count, excerpt, list};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::reading::{Failure, FailureKind, Observed, Totals};
use crate::report::ending;

/// A migration removes statements that were covered, and c8 counts otherwise than nyc.
const COVERAGE_MARGIN: f64 = 10.0;
/// A report may lose one file in this many, such as one that is left with only re-exports.
const UNMEASURED_SHARE: usize = 5;
const QUOTE_BYTES: usize = 260;

static ERROR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\w*Error(?: \[\w+\])?: |^error: '").expect("it is valid"));

#[derive(Clone, Debug)]
pub struct Regression {
    /// Completes a sentence about the check: "passed 3 tests, and 5 without the patch".
    pub how: String,
    /// Those that the patch brings, the most telling first.
    pub failures: Vec<Failure>,
    /// Files that the coverage no longer has.
    pub unmeasured: Vec<String>,
    /// Tests have failed, and all the others have passed.
    has_run_all: bool,
}

impl Regression {
    pub fn between(before: &Observed, after: &Observed) -> Option<Self> {
        let mut failures = new_failures(before, after);
        // Mocha names a test once as it runs, and again with its error.
        failures.sort_by_key(|it| (it.kind != FailureKind::Problem, !it.quote.contains("Error")));
        let names_any = |run: &Observed| run.failures.iter().any(|it| it.kind <= FailureKind::Test);
        let how = if !after.passed()
            && (before.passed() || before.limit.is_none() && after.limit.is_some())
        {
            Some(ending(after.status, after.limit, after.seconds))
        } else if before.limit.is_some() {
            None
        } else if !failures.is_empty() {
            Some("failed in a new way".to_owned())
        } else if !after.passed() && names_any(before) && !names_any(after) {
            Some("failed before it came to what it checks".to_owned())
        } else if !after.passed() && !names_any(before) && before.status != after.status {
            Some(format!(
                "{}, and with another status before",
                ending(after.status, after.limit, after.seconds)
            ))
        } else {
            shortfall(&before.totals, &after.totals)
        };
        let unmeasured = before.totals.unmeasured_in(&after.totals).into_iter().map(str::to_owned);
        let unmeasured = unmeasured.filter(|_| !after.totals.coverage.is_empty()).collect();
        let failed: FxHashSet<_> =
            failures.iter().filter(|it| it.kind == FailureKind::Test).map(|it| &it.key).collect();
        let counts = before.totals.passed.zip(after.totals.passed);
        let has_run_all = !failed.is_empty()
            && counts.is_some_and(|(then, now)| now + failed.len() as u64 >= then);
        Some(Self { how: how?, failures, unmeasured, has_run_all })
    }

    /// Whether a second run could tell nothing new.
    pub fn is_certain(&self) -> bool {
        self.failures.iter().any(Failure::is_certain)
    }

    /// What is left of it once the tests that passed in an `earlier` run are taken for flaky.
    pub fn persisting(mut self, earlier: &Self) -> Option<Self> {
        let is_test = |it: &Failure| it.kind == FailureKind::Test;
        if !self.has_run_all || !earlier.has_run_all || self.is_certain() {
            return Some(self);
        }
        self.failures
            .retain(|it| !is_test(it) || earlier.failures.iter().any(|old| old.key == it.key));
        self.failures.iter().any(is_test).then_some(self)
    }

    /// A sentence that quotes `failure`, or else the first, or else `last_line`.
    pub fn describe(&self, check: &str, failure: Option<&Failure>, last_line: &str) -> String {
        let quote = failure.or(self.failures.first()).map_or(last_line.to_owned(), gist);
        match quote.as_str() {
            "" => format!("`{check}` {}.", self.how),
            _ => format!("`{check}` {}: \"{}\".", self.how, excerpt(&quote, QUOTE_BYTES)),
        }
    }
}

/// Its first line, and the one that has the error.
fn gist(failure: &Failure) -> String {
    let mut lines = failure.quote.lines().map(str::trim);
    let first = lines.next().unwrap_or_default();
    let is_message = |line: &&str| ERROR.is_match(line);
    match lines.clone().find(is_message).or(lines.next()).filter(|_| !is_message(&first)) {
        Some(message) => format!("{}: {message}", first.trim_end_matches(':')),
        None => first.to_owned(),
    }
}

/// Tests and problems are counted. One error more or less is the same trouble.
fn new_failures(before: &Observed, after: &Observed) -> Vec<Failure> {
    let mut known = FxHashMap::<&str, usize>::default();
    for failure in &before.failures {
        let times = if failure.kind <= FailureKind::Test { 1 } else { usize::MAX };
        let entry = known.entry(&failure.key).or_default();
        *entry = entry.saturating_add(times);
    }
    let is_new = |failure: &&Failure| match known.get_mut(&*failure.key) {
        Some(left @ 1..) => {
            *left -= 1;
            false
        }
        _ => true,
    };
    after.failures.iter().filter(is_new).cloned().collect()
}

fn shortfall(before: &Totals, after: &Totals) -> Option<String> {
    let (passed, passed_before) = (after.passed.unwrap_or(0), before.passed.unwrap_or(0));
    if passed < passed_before {
        return Some(format!(
            "passed {} instead of {passed_before}",
            count(passed as usize, "test")
        ));
    }
    let mean = |it: &Totals| it.coverage.iter().sum::<f64>() / it.coverage.len().max(1) as f64;
    if mean(after) < mean(before) - COVERAGE_MARGIN {
        return Some(match after.coverage.is_empty() {
            true => format!("reported no coverage instead of {:.0}%", mean(before)),
            false => format!("covered {:.0}% instead of {:.0}%", mean(after), mean(before)),
        });
    }
    let unmeasured = before.unmeasured_in(after);
    if unmeasured.len() * UNMEASURED_SHARE > before.measured.len() && !after.coverage.is_empty() {
        return Some(format!("no longer measured the coverage of {}", list(unmeasured)));
    }
    let (now, then) = after.statements.zip(before.statements)?;
    (now < then / 2).then(|| format!("measured the coverage of {now} statements instead of {then}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn how(before: (u8, &str), after: (u8, &str)) -> Option<String> {
        let [before, after] =
            [before, after].map(|(status, text)| Observed::of_text(Some(status), text));
        Regression::between(&before, &after).map(|it| it.describe("c", None, ""))
    }

    #[test]
    fn passing_is_not_enough() {
        let table = |all: u32, files: &str| {
            let rows: String = files.split(' ').map(|it| format!(" {it} | 90 | 90 |\n")).collect();
            format!("# pass 5\nAll files | {all} | 90 |\n{rows}")
        };
        let before = table(90, "a.js b.js");
        for (after, expected) in [
            (table(85, "a.js b.cjs"), None),
            (before.replace("pass 5", "pass 4"), Some("`c` passed 4 tests instead of 5.")),
            (String::new(), Some("`c` passed 0 tests instead of 5.")),
            (table(0, "a.js b.js"), Some("`c` covered 0% instead of 90%.")),
            ("# pass 5".into(), Some("`c` reported no coverage instead of 90%.")),
            (table(95, "b.js"), Some("`c` no longer measured the coverage of a.js.")),
        ] {
            assert_eq!(how((0, &before), (0, &after)).as_deref(), expected);
        }
    }

    #[test]
    fn a_check_that_failed_before_may_fail_only_in_the_same_way() {
        let (tests, lint) = ("not ok 1 - old\nok 2 - b\n", "a.js:1:1: Bad. (semi)\n");
        for (before, after, expected) in [
            (tests, "ok 1 - b\nnot ok 2 - old\n", None),
            (tests, "ok 1 - old\nnot ok 2 - b\n", Some("not ok 2 - b")),
            (lint, "a.cjs:7:2: Bad. (semi)\n", None),
            (lint, "a.js:1:1: Bad. (semi)\na.js:2:1: Bad. (semi)\n", Some("a.js:2:1")),
            (lint, "a.js:1:1: Bad. (quotes)\n", Some("(quotes)")),
            (lint, "Oops!\n", Some("before it came to what it checks")),
            ("Error: refused 10.0.0.1\n", "Error: refused 10.0.0.2\n", None),
            ("Error: refused\n", "SyntaxError: a\n", Some("SyntaxError: a")),
        ] {
            let how = how((1, before), (1, after));
            assert_eq!(how.is_some(), expected.is_some(), "{after}: {how:?}");
            assert!(
                how.as_deref().unwrap_or_default().contains(expected.unwrap_or_default()),
                "{how:?}"
            );
        }
    }
}
