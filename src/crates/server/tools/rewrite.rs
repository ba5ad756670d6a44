//! `ast_rewrite` and `regraft rewrite`.

use std::sync::Arc;

use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::wording::{count, excerpt};
use regraft_base::workspace::Workspace;
use regraft_js::search::Shape;
use regraft_refactor::rewrite::{Options, Report, rewrite};

use super::search::{Pattern, Scope};
use crate::engine::{Account, Refactoring, Step};
use crate::toolkit::{Action, Command, Flatten, Inputs, ToOptions, Tool, arguments, give};

pub const TOOL: Tool = Tool {
    name: "ast_rewrite",
    purpose: "Replace each match of pattern or rule (as in ast_search) with replacement; empty \
              deletes. path: file or folder. expected_count: refuse any other number of matches.",
    example: r#"{"pattern":"old($$$A)","replacement":"next($$$A)"}"#,
    action: Action::refactors::<Rewrite>(),
    command: Some(Command {
        name: "rewrite",
        about: "Print the diff that replaces each match of a pattern",
        examples: "\
Examples:
  regraft rewrite '$A.indexOf($B) !== -1' '$A.includes($B)' | git apply
  regraft rewrite 'console.log($$$)' '' --only lib --expected-count 12
  regraft rewrite --rule rule.yml 'next($$$ARGS)'",
    }),
};

/// Of a pattern or a replacement in a title.
const MAX_CODE_BYTES: usize = 60;

arguments! {
    struct Rewrite {
        #[command(flatten)]
        pattern: Pattern => Flatten,
        // Optional all the same, since a rule's `fix` can stand for it.
        /// The new code, with the pattern's names; an empty one deletes each match
        #[arg(required_unless_present = "rule")]
        replacement: Option<String> => give("the new code, as a string").required().may_be_empty(),
        #[command(flatten)]
        scope: Scope => Flatten,
        /// Refuse unless there are exactly this many matches
        #[arg(long, value_name = "N")]
        expected_count: Option<usize> => give("the number of matches that a search shows"),
    }
}

impl ToOptions for Rewrite {
    type Options = Options;

    fn options(self) -> Result<Options> {
        let Self { pattern, replacement, scope, expected_count } = self;
        Ok(Options { search: pattern.within(scope), replacement, expected_count })
    }

    fn inputs(&mut self) -> Result<Inputs> {
        self.pattern.load_rule()?;
        Ok(self.scope.inputs())
    }
}

impl Refactoring for Options {
    type Report = Report;

    fn run(&self, tree: &Arc<Workspace>, progress: &Progress) -> Result<Step<Report>> {
        rewrite(tree, self, progress).map(Step::from)
    }

    fn title(&self) -> String {
        let code = |text: &str| {
            excerpt(&text.split_whitespace().collect::<Vec<_>>().join(" "), MAX_CODE_BYTES)
        };
        let matches = match &self.search.shape {
            Shape::Pattern(pattern) => code(pattern),
            Shape::Rule(_) => "the matches of a rule".to_owned(),
        };
        match self.replacement.as_deref().map(code) {
            Some(new) if new.is_empty() => format!("Delete {matches}"),
            Some(new) => format!("Rewrite {matches} to {new}"),
            None => format!("Rewrite {matches}"),
        }
    }

    fn account(report: &Report, touched: usize) -> Account {
        if report.matches == 0 {
            let none = format!("none in {}", count(report.files_searched, "file"));
            let parsed_as = report.parsed_as.iter().map(|tree| ("Parsed as", tree.clone()));
            return [("Matches", none)].into_iter().chain(parsed_as).collect();
        }
        let (rewritten, left) = (report.rewritten, report.matches - report.rewritten);
        let files = count(touched, "file");
        vec![("Matches", format!("{rewritten} rewritten in {files}, {left} left"))]
    }
}
