//! How many tests pass, and how much they cover.
//!
//! ```text
//! Tests:       1 failed, 41 passed, 42 total
//! All files  |   97.3 |    88.1 |     100 |    97.3 |
//!  parse.js  |   95.2 |    ...
//! ```

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{generalized, pattern};

const PASSED: &[&str] = &[
    r"Tests:? .*?([0-9]+) passed",      // Jest, Vitest
    r"([0-9]+) passing",                // Mocha
    r"[#ℹ] pass +([0-9]+)",             // Node, tape
    r"# \{ total: .*?pass: ([0-9]+)",   // tap
    r"Asserts: +([0-9]+) pass",         // tap's other reporters
    r"# tests = ([0-9]+)/",             // brittle
    r"([0-9]+) tests? passed",          // ava, lab
    r"([0-9]+) specs?, [0-9]+ failure", // Jasmine, which counts those that fail too
    r"Passed: +([0-9]+)$",              // uvu
    r"([0-9]+) pass$",                  // Bun
];

static SUMMARY: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("(?m)^ *(?:{})", PASSED.join("|"))));
static PASSED_TEST: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^ *(?:ok [0-9]+|[✓✔√] )"));
static COVERAGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^(?:[#ℹ] )?(?:[Aa]ll files *\||Statements *:) *([0-9.]+|Unknown)")
});
static MEASURED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^(?:[#ℹ] )? *([^\s|]+\.[cm]?[jt]sx?) *\| *[0-9.]+ *\|"));
static STATEMENTS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^Statements *:.*\( *[0-9]+/([0-9]+) *\)"));

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Totals {
    pub passed: Option<u64>,
    /// The percentage of statements, in each report that it printed.
    pub coverage: Vec<f64>,
    /// The files in those reports. A tool that cannot see an ES module leaves it out, and the
    /// percentage may well rise.
    pub measured: Vec<String>,
    pub statements: Option<u64>,
}

impl Totals {
    pub fn of(output: &str) -> Self {
        let numbers = |regex: &Regex| -> Vec<&str> {
            let groups =
                regex.captures_iter(output).filter_map(|it| it.iter().skip(1).flatten().next());
            groups.map(|it| it.as_str()).collect()
        };
        let sum = |regex| {
            numbers(regex).iter().flat_map(|it| it.parse::<u64>()).reduce(u64::saturating_add)
        };
        let one_by_one = || Some(PASSED_TEST.find_iter(output).count() as u64).filter(|it| *it > 0);
        Self {
            passed: sum(&SUMMARY).or_else(one_by_one),
            coverage: numbers(&COVERAGE).iter().map(|it| it.parse().unwrap_or(0.0)).collect(),
            measured: numbers(&MEASURED).into_iter().map(str::to_owned).collect(),
            statements: sum(&STATEMENTS),
        }
    }

    /// The files that are measured here and not in `later`. A table cuts a long name at its start.
    pub fn unmeasured_in(&self, later: &Self) -> Vec<&str> {
        let stem = |name: &String| generalized(name.trim_start_matches("..."));
        let later: BTreeSet<_> = later.measured.iter().map(stem).collect();
        let is_there = |name: &String| {
            let name = stem(name);
            later.contains(&name)
                || later.iter().any(|it| it.ends_with(&name) || name.ends_with(it))
        };
        self.measured.iter().filter(|it| !is_there(it)).map(String::as_str).collect()
    }
}
