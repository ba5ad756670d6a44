//! `log_search` and `regraft logs`.

use std::path::PathBuf;

use regraft_base::error::Result;
use regraft_logs::Options;

use super::shared::PATH;
use crate::toolkit::{
    Action, CURSOR, CliOnly, Command, Expects, Inputs, ToOptions, Tool, arguments, give,
};

pub const TOOL: Tool = Tool {
    name: "log_search",
    purpose: "Search logs. query: words, a question or a /regex/. Optional: path, since, until (a \
              time, or 15m).",
    example: r#"{"query":"why did the build fail"}"#,
    action: Action::searches_logs::<LogSearch>(),
    command: Some(Command {
        name: "logs",
        about: "Answer a question about logs of any size, in 2 KB",
        examples: "\
Examples:
  regraft logs 'why did the build fail' ci.log
  regraft logs ECONNREFUSED /var/log/shop --since 2h
  regraft logs '/took \\d{4,}ms/' app.log app.log.1.gz
  regraft logs errors 'logs/**/*.log' --json
  regraft logs timeout app.log --cursor app.log:5120
  npm test 2>&1 | regraft logs 'which tests failed' -",
    }),
};

const TIME: Expects = give("a time such as 2026-03-01T14:30:00Z, or an age such as 15m");

arguments! {
    struct LogSearch {
        /// Words, an error message, a question or a /regex/
        query: String => give("words, an error message, a question or a /regex/"),
        // An agent chooses among the logs that its server allows, and a person names any.
        #[arg(skip)]
        path: Option<String> => PATH,
        /// Log files, folders or globs of them, or - for stdin
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf> => CliOnly,
        /// Leave out what is older: 2026-03-01, 2026-03-01T14:30:00Z, 14:30, or an age such as 2h
        #[arg(long, value_name = "TIME")]
        since: Option<String> => TIME,
        /// Leave out what is newer
        #[arg(long, value_name = "TIME")]
        until: Option<String> => TIME,
        /// A cursor from the last answer for more groups, or a FILE:LINE for the lines around it
        #[arg(long, allow_hyphen_values = true)]
        cursor: Option<String> => CURSOR,
        /// The project that stack frames are looked up in
        #[arg(long, value_name = "DIR", default_value = ".")]
        workspace: PathBuf => CliOnly,
    }
}

impl ToOptions for LogSearch {
    type Options = Options;

    fn options(self) -> Result<Options> {
        let Self { query, path, since, until, cursor, .. } = self;
        Ok(Options { query, path, since, until, cursor, wants_data: false })
    }

    fn inputs(&mut self) -> Result<Inputs> {
        Ok(Inputs { workspace: self.workspace.clone(), logs: self.paths.clone() })
    }
}
