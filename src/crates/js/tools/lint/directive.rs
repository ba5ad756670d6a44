//! A comment that turns rules of ESLint off, or on again, or that declares globals.
//!
//! ```js
//! // eslint-disable-next-line global-require, no-console -- why
//! /* global module, window:writable */
//! ```

use regraft_base::edit::Range;

use crate::syntax::Source;

/// The longer of two that start alike is first.
const KINDS: [&str; 4] =
    ["eslint-disable-next-line", "eslint-disable-line", "eslint-disable", "eslint-enable"];

const GLOBALS: [&str; 2] = ["globals ", "global "];

pub struct Directive<'a> {
    kind: &'static str,
    /// Or the globals. None stands for all rules.
    pub rules: Vec<&'a str>,
    /// The text before the rules, and after them.
    around: (&'a str, &'a str),
}

impl<'a> Directive<'a> {
    pub fn parse(comment: &'a str) -> Option<Self> {
        let body = comment.get(2..)?.trim_start();
        let mut kinds = KINDS.iter().chain(GLOBALS.iter().filter(|_| comment.starts_with("/*")));
        let (kind, rest) = kinds.find_map(|kind| Some((*kind, body.strip_prefix(kind)?)))?;
        let rest = rest.trim_start();
        let list = rest.trim_end_matches("*/").split(" --").next().unwrap_or_default().trim_end();
        let rules = list.split(',').map(str::trim).filter(|it| !it.is_empty()).collect();
        let around = (&comment[..comment.len() - rest.len()], &rest[list.len()..]);
        Some(Self { kind, rules, around })
    }

    pub fn declares_globals(&self) -> bool {
        GLOBALS.contains(&self.kind)
    }

    /// The code that it may be about, given where it is.
    pub fn reach(&self, source: Source<'_>, comment: Range) -> Range {
        let start = match self.kind {
            "eslint-disable-next-line" => source.next_line(comment.end),
            "eslint-disable-line" => source.line_start(comment.start),
            _ => return Range::new(0, source.end()),
        };
        Range::new(start, source.line_end(start))
    }

    pub fn with_rules(&self, rules: &[String]) -> String {
        [self.around.0, &rules.join(", "), self.around.1].concat()
    }
}
