//! `ast_migrate_cjs_to_esm` and `regraft migrate`.

use std::path::PathBuf;
use std::sync::Arc;

use regraft_base::edit::{Leeway, Narrowing, RelPath};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::wording::{count, excerpt};
use regraft_base::workspace::Workspace;
use regraft_js::symbols::files::Files;
use regraft_js::types::Types;
use regraft_refactor::esm::{Hold, NodeVersion, Options, Report, migrate};
use serde_json::Value;

use super::shared::PATH;
use crate::engine::{Account, Refactoring, Step, from_root};
use crate::toolkit::{
    Action, CliOnly, Command, Inputs, Scalar, TRUE_OR_FALSE, ToOptions, Tool, arguments, give,
};

const MAX_REASON_BYTES: usize = 200;

pub const TOOL: Tool = Tool {
    name: "ast_migrate_cjs_to_esm",
    purpose: "Convert CommonJS (require) to ES modules (import). Optional: path, target_node, \
              esm_only.",
    example: r#"{"target_node":"22"}"#,
    action: Action::refactors::<Migrate>(),
    command: Some(Command {
        name: "migrate",
        about: "Print the diff that migrates CommonJS to ES modules",
        examples: "\
Examples:
  regraft migrate --stat                    List the files that would change
  regraft migrate | git apply               Apply the migration
  regraft migrate --prove                   Keep only what passes the project's checks
  regraft migrate --only lib --only bin     Convert two folders
  regraft migrate --target-node 18          Use only what Node.js 18 has
  regraft migrate --json | jq .findings     Read every finding",
    }),
};

arguments! {
    struct Migrate {
        /// The project's folder
        #[arg(default_value = ".")]
        dir: PathBuf => CliOnly,
        /// Convert only this file or folder, relative to DIR; can be repeated
        #[arg(long = "only")]
        path: Vec<String> => PATH,
        /// The oldest Node.js that must run the result [default: 20.19, or the project's older pin]
        #[arg(long, value_name = "MAJOR[.MINOR]")]
        target_node: Option<String> =>
            give(r#"a Node.js version from 14 on, as a string such as "22" or "20.10""#)
                .only_if(is_node_version),
        /// Drop support for consumers that require() the package
        #[arg(long)]
        esm_only: bool => TRUE_OR_FALSE,
    }
}

fn is_node_version(value: &Value) -> bool {
    let Some(text) = String::from_json(value) else { return false };
    // As numbers, 20.1 and 20.10 are the same.
    let is_ambiguous =
        value.is_number() && text.split_once('.').is_some_and(|(_, minor)| minor.len() == 1);
    !is_ambiguous && text.parse::<NodeVersion>().is_ok()
}

impl ToOptions for Migrate {
    type Options = Options;

    fn options(self) -> Result<Options> {
        let target_node = self.target_node.as_deref().map(str::parse).transpose()?;
        Ok(Options { only: self.path, target_node, esm_only: self.esm_only, ..Options::default() })
    }

    fn inputs(&mut self) -> Result<Inputs> {
        Ok(Inputs::workspace(&self.dir))
    }
}

impl Refactoring for Options {
    type Report = Report;

    // It changes the compiler's settings, which only the project's own version can judge.
    const IS_TYPE_CHECKED: bool = false;

    fn run(
        &self,
        tree: &Arc<Workspace>,
        _types: &Types,
        progress: &Progress,
    ) -> Result<Step<Report>> {
        migrate(tree, self, progress).map(Step::from)
    }

    fn title(&self) -> String {
        "Migrate CommonJS to ES modules".to_owned()
    }

    fn account(report: &Report, _touched: usize) -> Account {
        let files = report.files;
        let others = [
            (files.left, "left"),
            (files.already_esm, "already ESM"),
            (files.skipped, "skipped"),
            (files.not_selected, "not selected"),
        ];
        let others = others.iter().filter(|(number, _)| *number > 0);
        let others: String = others.map(|(number, what)| format!(", {number} {what}")).collect();
        let mut lines = vec![("Files", format!("{} converted{others}", files.converted))];

        for (label, tally) in [("Requires", report.requires), ("Exports", report.exports)] {
            let (converted, bridged, left) = (tally.converted, tally.bridged, tally.left);
            if converted + bridged + left > 0 {
                let line = format!("{converted} converted, {bridged} bridged, {left} left");
                lines.push((label, line));
            }
        }
        lines.extend(report.node.iter().map(|range| ("Node.js", format!("needs {range}"))));
        if !report.became_strict.is_empty() {
            let files = count(report.became_strict.len(), "file");
            lines.push(("Strict", format!("{files} became strict")));
        }
        for Hold { files, finding } in &report.holds {
            let place = format!("{}:{}", finding.file, finding.position.line);
            let reason = excerpt(&finding.reason, MAX_REASON_BYTES);
            let line =
                format!("{} by {place}: {reason} {}", count(*files, "file"), finding.next_step);
            lines.push(("Held", line));
        }
        if let Some(command) = &report.install_command {
            let why = report.install_reasons.join("; ");
            lines.push(("Install", format!("`{command}`, then migrate again: {why}")));
        }
        lines
    }

    fn for_root(&self, prefix: &RelPath) -> Option<Self> {
        let only = match self.only.as_slice() {
            [] => vec![prefix.to_string()],
            paths => paths.iter().map(|path| from_root(path, prefix)).collect(),
        };
        let narrowing = self.narrowing.with_paths(|path| prefix.join(path.as_str()));
        Some(Self { only, narrowing, ..self.clone() })
    }

    fn held_back(&self, more: &Narrowing) -> Option<Self> {
        let mut options = self.clone();
        options.narrowing.extend(more.clone());
        Some(options)
    }

    fn leeway(report: &Report) -> Leeway {
        report.leeway()
    }

    /// Only if a file outside the workspace loads one inside, as with `require('../a/helper')`.
    fn needs_root(whole: &Arc<Workspace>, prefix: &RelPath) -> bool {
        let files = Files::new(whole);
        let inside = whole.files().filter(|path| path.is_within(prefix)).collect();
        files.importing(&inside, |_| true).into_iter().any(|it| !files.path(it).is_within(prefix))
    }

    fn narrow(mut wide: Report, own: Report, prefix: &RelPath) -> Report {
        let inside = |path: &RelPath| RelPath::new(path.below(prefix)?);
        wide.became_strict = wide.became_strict.iter().filter_map(inside).collect();
        wide.converted = wide.converted.iter().filter_map(inside).collect();
        wide.holds.retain_mut(|Hold { finding, .. }| {
            inside(&finding.file).map(|file| finding.file = file).is_some()
        });
        wide.install_command = own.install_command;
        wide.files.not_selected = own.files.not_selected;
        wide
    }
}
