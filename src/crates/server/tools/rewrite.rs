//! `ast_rewrite` and `regraft rewrite`.

use std::sync::Arc;

use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::wording::{count, excerpt};
use regraft_base::workspace::Workspace;
use regraft_js::search::Shape;
use regraft_js::symbols::Query;
use regraft_js::types::Types;
use regraft_refactor::rewrite::{Options, Report, rewrite};

use super::search::{Pattern, Scope};
use crate::engine::{Account, Refactoring, Step};
use crate::toolkit::{
    Action, Command, Expects, Flatten, Inputs, Parameter, ToOptions, Tool, arguments, give,
};

pub const TOOL: Tool = Tool {
    name: "ast_rewrite",
    purpose: "Replace code everywhere: each match of pattern ($A: one node, $$$A: several) or rule \
              becomes replacement; empty deletes it. Optional: path, expected_count, imports to add, \
              symbol (FILE#name: only its uses).",
    example: r#"{"pattern":"old($$$A)","replacement":"next($$$A)"}"#,
    action: Action::refactors::<Rewrite>(),
    command: Some(Command {
        name: "rewrite",
        about: "Print the diff that replaces each match of a pattern",
        examples: "\
Examples:
  regraft rewrite '$A.indexOf($B) !== -1' '$A.includes($B)' | git apply
  regraft rewrite 'console.log($$$)' '' --only lib --expected-count 12
  regraft rewrite --rule rule.yml 'next($$$ARGS)'
  regraft rewrite 'get($A)' 'at($A)' --symbol a.js#get --imports \"import { at } from './at.js'\"",
    }),
};

/// Of a pattern or a replacement in a title.
const MAX_CODE_BYTES: usize = 60;
const SYMBOL: Expects =
    give("a file that declares or imports it and its name, as in lib/a.js#parse");

arguments! {
    struct Rewrite {
        #[command(flatten)]
        pattern: Pattern => Flatten,
        // Optional all the same, since a rule's `fix` can stand for it.
        /// The new code, which can use the pattern's $A and $$$A; '' deletes each match
        #[arg(required_unless_present = "rule")]
        replacement: Option<String> => give("the new code, as a string").required().may_be_empty(),
        #[command(flatten)]
        scope: Scope => Flatten,
        /// Refuse unless there are exactly this many matches
        #[arg(long, value_name = "N")]
        expected_count: Option<usize> => give("the number of matches that a search shows"),
        /// Match only uses of the NAME that FILE declares or imports, as in lib/a.js#get or lib/a.js:3#get
        #[arg(long, value_name = "FILE#NAME")]
        symbol: Option<String> => SYMBOL,
        /// Import statements for the replacement's names, with paths from the workspace's root
        #[arg(long, value_name = "CODE")]
        imports: Option<String> => give("import statements, as a string"),
    }
}

impl ToOptions for Rewrite {
    type Options = Options;

    fn options(self) -> Result<Options> {
        let Self { pattern, replacement, scope, expected_count, symbol, imports } = self;
        let query = |given: String| match given.split_once('#') {
            Some((place, name)) => {
                let numbered = place
                    .rsplit_once(':')
                    .and_then(|(file, line)| Some((file, line.parse().ok()?)));
                Ok(Query {
                    file: numbered.map_or(place, |it| it.0).into(),
                    symbol: name.into(),
                    line: numbered.map(|it| it.1),
                })
            }
            None => Err(Parameter::of::<String>("symbol", SYMBOL).refuse(&given.into())),
        };
        Ok(Options {
            search: pattern.within(scope),
            replacement,
            expected_count,
            symbol: symbol.map(query).transpose()?,
            imports,
        })
    }

    fn inputs(&mut self) -> Result<Inputs> {
        self.pattern.load_rule()?;
        Ok(self.scope.inputs())
    }
}

impl Refactoring for Options {
    type Report = Report;

    fn run(
        &self,
        tree: &Arc<Workspace>,
        types: &Types,
        progress: &Progress,
    ) -> Result<Step<Report>> {
        rewrite(tree, self, types, progress).map(Step::from)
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
