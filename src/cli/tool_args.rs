//! The arguments of `search`, `rewrite`, `refs`, `rename` and `move`.

use std::path::PathBuf;

use clap::Args;

use super::args::{OutputArgs, StackArgs};

const SEARCH_EXAMPLES: &str = "\
Examples:
  regraft search 'console.log($$$)'               Every such call
  regraft search '$A === $A' lib                  The same code twice, in one folder
  regraft search --rule rule.yml                  An ast-grep rule
  regraft search 'require($NAME)' --json          With what each name captured";

const REWRITE_EXAMPLES: &str = "\
Examples:
  regraft rewrite '$A.indexOf($B) !== -1' '$A.includes($B)' | git apply
  regraft rewrite 'console.log($$$)' '' --only lib --expected-count 12
  regraft rewrite --rule rule.yml 'next($$$ARGS)'";

const REFS_EXAMPLES: &str = "\
Examples:
  regraft refs lib/cart.js total
  regraft refs lib/cart.js index --line 40 --json";

const RENAME_EXAMPLES: &str = "\
Examples:
  regraft rename lib/cart.js total sum | git apply
  regraft rename lib/cart.js index position --line 40";

const MOVE_EXAMPLES: &str = "\
Examples:
  regraft move lib/cart.js lib/shop/cart.js | git apply
  regraft move lib src --stat";

#[derive(Debug, Args)]
#[command(after_help = SEARCH_EXAMPLES)]
pub struct SearchArgs {
    #[command(flatten)]
    pub shape: ShapeArgs,
    #[command(flatten)]
    pub scope: ScopeArgs,
    #[command(flatten, next_help_heading = "Output")]
    pub output: ListArgs,
}

#[derive(Debug, Args)]
#[command(after_help = REWRITE_EXAMPLES)]
pub struct RewriteArgs {
    #[command(flatten)]
    pub shape: ShapeArgs,
    /// The new code, with the pattern's names; an empty one deletes each match
    #[arg(required_unless_present = "rule")]
    pub replacement: Option<String>,
    #[command(flatten)]
    pub scope: ScopeArgs,
    /// Refuse unless there are exactly this many matches
    #[arg(long, value_name = "N")]
    pub expected_count: Option<usize>,
    #[command(flatten, next_help_heading = "Output")]
    pub output: OutputArgs,
}

#[derive(Debug, Args)]
#[command(after_help = REFS_EXAMPLES)]
pub struct RefsArgs {
    #[command(flatten)]
    pub symbol: SymbolArgs,
    #[command(flatten, next_help_heading = "Output")]
    pub output: ListArgs,
}

#[derive(Debug, Args)]
#[command(after_help = RENAME_EXAMPLES)]
pub struct RenameArgs {
    #[command(flatten)]
    pub symbol: SymbolArgs,
    /// What to call it
    pub new_name: String,
    #[command(flatten, next_help_heading = "Output")]
    pub output: OutputArgs,
}

#[derive(Debug, Args)]
#[command(after_help = MOVE_EXAMPLES)]
pub struct MoveArgs {
    /// A file or folder, relative to the workspace
    pub from: String,
    /// Its new path
    pub to: String,
    #[command(flatten)]
    pub workspace: WorkspaceArg,
    #[command(flatten, next_help_heading = "Output")]
    pub output: OutputArgs,
}

#[derive(Debug, Args)]
pub struct ShapeArgs {
    /// Code, with $A for one node and $$$A for several
    pub pattern: String,
    /// PATTERN is an ast-grep rule: a YAML file, or YAML itself
    #[arg(long)]
    pub rule: bool,
}

#[derive(Debug, Args)]
pub struct ScopeArgs {
    /// The project's folder, or one file
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    /// Match only in this file or folder, relative to DIR; can be repeated
    #[arg(long, value_name = "PATH")]
    pub only: Vec<String>,
}

#[derive(Debug, Args)]
pub struct SymbolArgs {
    /// A file that declares or uses the symbol, relative to the workspace
    pub file: String,
    /// Its name
    pub symbol: String,
    /// A line that has it, if the name means several things in FILE
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub line: Option<u32>,
    #[command(flatten)]
    pub workspace: WorkspaceArg,
}

#[derive(Debug, Args)]
pub struct WorkspaceArg {
    /// The project's folder
    #[arg(long = "workspace", value_name = "DIR", default_value = ".")]
    pub dir: PathBuf,
}

/// What every command that lists takes.
#[derive(Debug, Args)]
pub struct ListArgs {
    /// Print the list and the findings as one JSON document
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub stack: StackArgs,
}
