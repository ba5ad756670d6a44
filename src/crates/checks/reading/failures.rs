//! The tests that fail, the problems that a linter or a compiler reports, and the errors thrown.
//!
//! The problems of ESLint, standard, xo, tsc, tsd, JSHint, Biome and Prettier are known by their
//! layout. Other output goes to the log reader.

use std::sync::LazyLock;

use regex::Regex;
use regraft_base::wording::shortened;
use regraft_js::project::script::lines;
use regraft_logs::printed;
use serde::{Deserialize, Serialize};

use super::{generalized, pattern};

const MAX_FAILURES: usize = 5000;
const QUOTED_LINES: usize = 14;
const LINE_BYTES: usize = 400;
/// Node shows the line of code above the error, under its file's name.
const LINES_ABOVE_ERROR: usize = 5;

const PATH: &str = r"[^\s:()]+\.[a-z]{2,6}[0-9]?";

/// TAP, Mocha and Jasmine, Jest, Vitest and Node's own reporter, and ava.
static TEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:not ok [0-9]+ (?:- )?|[0-9]+\) |[●✖✘] |FAIL {2})(\S.*)"));
static NO_TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"# (?:TODO|SKIP)|● Console|✖ (?:failing tests:|[0-9]+ (?:problem|error))")
});
/// `a.js:1:2: text`, `a.ts(1,2): text`, JSHint's `a.js: line 1, col 2, text`, and Biome's `a.js format ━`.
static PROBLEM: LazyLock<Regex> = LazyLock::new(|| {
    let place = r":[0-9]+:[0-9]+:?|\([0-9]+,[0-9]+\):|: line [0-9]+, col [0-9]+,";
    pattern(&format!(r"^\s*(?:ERROR: )?({PATH})(?:(?:{place}) +(\S.*)| (\w+) +━+)$"))
});
/// ESLint, xo and tsd list these below the file's name.
static LISTED_PROBLEM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\s+(?:[✖⚠] +[0-9]+:[0-9]+|[0-9]+:[0-9]+ +(?:error|warning)) +(\S.*)")
});
static FILE_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"^ *({PATH})(?::[0-9]+:[0-9]+)?$")));
static UNFORMATTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"^\[(?:warn|error)\] ({PATH})(?::.*)?$")));
/// `TS2307`, `(no-undef)`, ESLint's last column, or Biome's `lint/style/x`.
static RULE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(TS[0-9]+):|\(([\w@/-]+)\)$| {2}([\w@/-]+)$|^(lint/\S+)"));
static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(?:# |Exception during run: |error: ')?((?:[A-Z]\w*)?Error(?: \[\w+\])?: .*|ERROR: Coverage .*)",
    )
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum FailureKind {
    /// Of a linter, a formatter or a compiler.
    Problem,
    Test,
    Error,
    /// What the log reader takes for a failure, in output that has none of the above.
    Record,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// The same in another run, and after lines have moved.
    pub key: String,
    /// A few lines of the output.
    pub quote: String,
}

impl Failure {
    /// Whether no timing or luck brings it about.
    pub fn is_certain(&self) -> bool {
        static CERTAIN: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                "SyntaxError|ReferenceError|ERR_REQUIRE_|ERR_MODULE_NOT_FOUND|Cannot find module",
            )
        });
        self.kind == FailureKind::Problem || CERTAIN.is_match(&self.quote)
    }
}

pub fn all_in(output: &str) -> Vec<Failure> {
    let (mut found, mut listed_file, mut starts) = (Vec::new(), "", Vec::new());
    for (offset, whole) in lines(output) {
        let (at, line) = (offset as usize, whole.trim_end());
        starts.push(at);
        let problem = |file: &str, text: &str, quote: String| {
            let rule = RULE.captures(text).and_then(|it| it.iter().skip(1).flatten().next());
            let key = format!(
                "{} {}",
                generalized(file),
                rule.map_or(generalized(text), |it| it.as_str().into())
            );
            Failure { kind: FailureKind::Problem, key, quote: shortened(&quote, 2 * LINE_BYTES) }
        };
        let failure = if let Some(it) = PROBLEM.captures(line) {
            let text = it.get(2).or(it.get(3)).map_or("", |it| it.as_str());
            problem(&it[1], text, line.trim().trim_end_matches('━').to_owned())
        } else if let Some(it) = LISTED_PROBLEM.captures(line) {
            let words: Vec<_> = line.split_whitespace().collect();
            problem(listed_file, &it[1], format!("{listed_file} {}", words.join(" ")))
        } else if let Some(it) = UNFORMATTED.captures(line) {
            problem(&it[1], "", line.to_owned())
        } else if let Some(it) = TEST.captures(line).filter(|_| !NO_TEST.is_match(line)) {
            let quote = quote(&output[printed::record_around(output, at, at)]);
            Failure { kind: FailureKind::Test, key: generalized(&it[1]), quote }
        } else if let Some(it) = ERROR.captures(line) {
            let floor = starts[starts.len().saturating_sub(LINES_ABOVE_ERROR + 1)];
            let record = printed::record_around(output, at, floor);
            let points_at_code = output[record.start..at].contains('^');
            let quote = quote(&output[if points_at_code { record.start } else { at }..record.end]);
            Failure { kind: FailureKind::Error, key: generalized(&it[1]), quote }
        } else {
            listed_file = FILE_NAME
                .captures(line)
                .and_then(|it| it.get(1))
                .map_or(listed_file, |it| it.as_str());
            continue;
        };
        found.push(failure);
        if found.len() == MAX_FAILURES {
            break;
        }
    }
    if found.is_empty() { records_in(output) } else { found }
}

/// Also the bare names of files, which is all that `prettier -l` prints.
fn records_in(output: &str) -> Vec<Failure> {
    // A package manager only repeats that the script has failed, and quotes it.
    let is_echo = |text: &&str| {
        ["npm ", "> ", "$ ", "error Command", "ELIFECYCLE"]
            .iter()
            .any(|it| text.trim_start().starts_with(it))
    };
    let names = output.lines().filter(|line| FILE_NAME.is_match(line));
    let records = printed::failures(output).into_iter().filter(|it| !is_echo(it)).chain(names);
    let failure = |record: &str| {
        let key = generalized(&shortened(record.lines().next().unwrap_or_default(), LINE_BYTES));
        Failure { kind: FailureKind::Record, key, quote: quote(record) }
    };
    records.take(MAX_FAILURES).map(failure).collect()
}

fn quote(record: &str) -> String {
    let indent = record.len() - record.trim_start_matches(' ').len();
    let kept = record.lines().filter(|line| tells_something(line)).take(QUOTED_LINES);
    let outdent = |line: &str| {
        let spaces = line.len() - line.trim_start_matches(' ').len();
        shortened(line[spaces.min(indent)..].trim_end(), LINE_BYTES)
    };
    kept.map(outdent).collect::<Vec<_>>().join("\n")
}

/// Frames in the runtime and in packages, and TAP's bookkeeping, would crowd out the message.
pub fn tells_something(line: &str) -> bool {
    let line = line.trim();
    let is_frame = line.starts_with("at ") || line.ends_with(')');
    let is_foreign = is_frame && (line.contains("node:") || line.contains("node_modules/"));
    let is_bookkeeping = ["---", "...", "duration_ms:", "failureType:", "type: '"]
        .iter()
        .any(|it| line.starts_with(it));
    !(line.is_empty() || is_foreign || is_bookkeeping)
}
