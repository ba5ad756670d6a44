//! `ast_search` and `regraft search`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regraft_base::edit::Finding;
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::wording::count;
use regraft_base::workspace::Workspace;
use regraft_js::search::{Matches, Options, SearchError, Shape, search, search_text};
use regraft_js::types::Types;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::shared::{PATH, count_files};
use crate::engine::{Listing, Lookup, Row};
use crate::toolkit::{
    Action, Arguments, CliOnly, Command, Given, Inputs, Parameter, Scalar, ToOptions, Tool,
    arguments, give,
};

pub const TOOL: Tool = Tool {
    name: "ast_search",
    purpose: "Find code by pattern ($A: one node, $$$A: several) or ast-grep rule, or plain text \
              in any file. path: where.",
    example: r#"{"pattern":"log($$$A)"}"#,
    action: Action::looks_up::<Search>(),
    command: Some(Command {
        name: "search",
        about: "List the code that matches a pattern",
        examples: "\
Examples:
  regraft search 'console.log($$$)'               Every such call
  regraft search '$A === $A' lib                  The same code twice, in one folder
  regraft search --rule rule.yml                  An ast-grep rule
  regraft search --text API_URL                   Plain text, in files of any kind
  regraft search 'require($NAME)' --json          With what each name captured",
    }),
};

#[derive(Debug, clap::Args)]
struct Search {
    #[command(flatten)]
    pattern: Pattern,
    /// PATTERN is plain text, to be found in files of any kind
    #[arg(long, conflicts_with = "rule")]
    text: bool,
    #[command(flatten)]
    scope: Scope,
}

const TEXT: Parameter =
    Parameter::of::<String>("text", give("the text to find, and then no pattern or rule"));

impl Arguments for Search {
    fn parameters() -> Vec<Parameter> {
        [Pattern::parameters(), vec![TEXT], Scope::parameters()].concat()
    }

    fn read(given: &Given) -> Result<Self> {
        let (pattern, text) = match (given.read::<String>(&TEXT)?, Pattern::read(given)) {
            (Some(text), Ok(_)) => return Err(TEXT.refuse(&text.into())),
            (Some(text), Err(_)) => (Pattern { pattern: text, rule: false }, true),
            (None, pattern) => (pattern?, false),
        };
        Ok(Self { pattern, text, scope: Scope::read(given)? })
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Wanted {
    Code(Options),
    Text { text: String, only: Vec<String> },
}

impl ToOptions for Search {
    type Options = Wanted;

    fn options(self) -> Result<Wanted> {
        Ok(match self.text {
            true if self.pattern.pattern.is_empty() => return Err(TEXT.missing()),
            true => Wanted::Text { text: self.pattern.pattern, only: self.scope.path },
            false => Wanted::Code(self.pattern.within(self.scope)),
        })
    }

    fn inputs(&mut self) -> Result<Inputs> {
        self.pattern.load_rule()?;
        Ok(self.scope.inputs())
    }
}

impl Lookup for Wanted {
    type Found = Matches;

    fn run(&self, tree: &Arc<Workspace>, _types: &Types, progress: &Progress) -> Result<Matches> {
        match self {
            Self::Code(options) => search(tree, options, progress),
            Self::Text { text, only } => search_text(tree, text, only),
        }
    }
}

impl Listing for Matches {
    fn headline(&self) -> String {
        let total = self.matches.len();
        if total == 0 {
            let member = self.as_member.iter().map(|(search, found)| {
                format!(" That name exists only as a member: {search} finds {found}.")
            });
            return format!(
                "No match in {}.{}",
                count(self.files_searched, "file"),
                member.collect::<String>()
            );
        }
        let noun = if total == 1 { "match" } else { "matches" };
        let files = count_files(self.matches.iter().map(|it| &it.file));
        format!("{total} {noun} in {files}, of {} searched.", self.files_searched)
    }

    fn parsed_as(&self) -> Option<&str> {
        self.parsed_as.as_deref()
    }

    fn rows(&self) -> Vec<Row> {
        self.matches.iter().map(|it| Row::at(&it.file, it.position, it.in_context())).collect()
    }

    fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

/// What to match. A person gives one text and a switch, and an agent one of two texts.
#[derive(Debug, clap::Args)]
pub struct Pattern {
    /// Code, with $A for one node and $$$A for several
    pattern: String,
    /// PATTERN is an ast-grep rule: a YAML file, or YAML itself
    #[arg(long)]
    rule: bool,
}

const PATTERN: Parameter = Parameter::of::<String>(
    "pattern",
    give("code with $A for a node and $$$A for several, or else a rule"),
);
const RULE: Parameter =
    Parameter::of::<Yaml>("rule", give("an ast-grep rule in YAML or else a pattern, and not both"));

impl Arguments for Pattern {
    fn parameters() -> Vec<Parameter> {
        vec![PATTERN, RULE]
    }

    fn read(given: &Given) -> Result<Self> {
        match (given.read(&PATTERN)?, given.read(&RULE)?) {
            (Some(pattern), None) => Ok(Self { pattern, rule: false }),
            (None, Some(Yaml(rule))) => Ok(Self { pattern: rule, rule: true }),
            (Some(_), Some(Yaml(rule))) => Err(RULE.refuse(&rule.into())),
            (None, None) => Err(PATTERN.missing()),
        }
    }
}

impl Pattern {
    pub fn within(self, scope: Scope) -> Options {
        let shape = if self.rule { Shape::Rule } else { Shape::Pattern };
        Options { shape: shape(self.pattern), only: scope.path }
    }

    /// Puts a rule's text in the place of its path.
    pub fn load_rule(&mut self) -> Result<()> {
        let given = &self.pattern;
        // Every rule has a key, so a text without a colon can only be a path.
        if self.rule && (!given.contains(':') || Path::new(given).exists()) {
            self.pattern = fs::read_to_string(given).map_err(|error| SearchError::Rule {
                reason: format!("cannot read {given}: {error}"),
            })?;
        }
        Ok(())
    }
}

struct Yaml(String);

impl Scalar for Yaml {
    const JSON_TYPE: &str = "string";

    fn from_json(value: &Value) -> Option<Self> {
        match value {
            // JSON is YAML too.
            Value::Object(_) => Some(Self(value.to_string())),
            _ => String::from_json(value).map(Self),
        }
    }
}

arguments! {
    /// Where to match.
    pub struct Scope {
        /// The project's folder, or one file
        #[arg(default_value = ".")]
        dir: PathBuf => CliOnly,
        /// Only this file or folder, relative to DIR; can be repeated
        #[arg(long = "only")]
        pub path: Vec<String> => PATH,
    }
}

impl Scope {
    /// For `lib/a.js`, the workspace is `lib`, and only `a.js` is searched.
    pub fn inputs(&mut self) -> Inputs {
        if self.dir.is_file()
            && let Some(name) = self.dir.file_name()
        {
            self.path.push(name.to_string_lossy().into_owned());
            let folder = self.dir.parent().filter(|it| *it != Path::new(""));
            return Inputs::workspace(folder.unwrap_or(Path::new(".")));
        }
        Inputs::workspace(&self.dir)
    }
}
