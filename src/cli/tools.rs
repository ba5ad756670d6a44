//! Turns the arguments of each command that reads a workspace into a request.

use std::fs;
use std::path::Path;

use regraft_base::error::Result;
use regraft_base::workspace::Location;
use regraft_js::search::SearchError;
use regraft_server::engine::{
    Engine, MigrateOptions, MoveOptions, OutOfReach, RenameOptions, Request, RewriteOptions,
    SearchOptions, Shape, SymbolQuery,
};
use regraft_server::proposal::{Answer, Patches};

use super::args::{MigrateArgs, StackArgs};
use super::list::{self, Found};
use super::tool_args::{
    MoveArgs, RefsArgs, RenameArgs, RewriteArgs, ScopeArgs, SearchArgs, ShapeArgs, SymbolArgs,
};
use super::{change, progress_bar, terminal};

pub fn migrate(args: &MigrateArgs) -> Result<()> {
    let request = Request::Migrate(MigrateOptions {
        only: args.only.clone(),
        target_node: args.target_node.as_deref().map(str::parse).transpose()?,
        esm_only: args.esm_only,
    });
    change::run(&Location::find(&args.dir)?, request, &args.output)
}

pub fn search(args: &SearchArgs) -> Result<Found> {
    let (location, options) = search_options(&args.shape, &args.scope)?;
    list::run(&location, Request::Search(options), &args.output)
}

pub fn rewrite(args: &RewriteArgs) -> Result<()> {
    let (location, search) = search_options(&args.shape, &args.scope)?;
    let (replacement, expected_count) = (args.replacement.clone(), args.expected_count);
    let request = Request::Rewrite(RewriteOptions { search, replacement, expected_count });
    change::run(&location, request, &args.output)
}

pub fn refs(args: &RefsArgs) -> Result<Found> {
    let location = Location::find(&args.symbol.workspace.dir)?;
    list::run(&location, Request::References(query(&args.symbol)), &args.output)
}

pub fn rename(args: &RenameArgs) -> Result<()> {
    let options = RenameOptions { query: query(&args.symbol), new_name: args.new_name.clone() };
    let location = Location::find(&args.symbol.workspace.dir)?;
    change::run(&location, Request::Rename(options), &args.output)
}

pub fn move_file(args: &MoveArgs) -> Result<()> {
    let request = Request::Move(MoveOptions { from: args.from.clone(), to: args.to.clone() });
    change::run(&Location::find(&args.workspace.dir)?, request, &args.output)
}

/// How far a patch may go, if other packages would have to change too.
#[derive(Clone, Copy)]
pub enum Reach {
    Workspace,
    Repository,
}

/// Confines this process, so that from here on it writes only to the folders of `emits_to`.
pub fn answer(
    location: &Location,
    request: Request,
    stack: &StackArgs,
    emits_to: Option<&Patches>,
    reach: Reach,
) -> Result<Answer> {
    super::exhaustion::explain();
    let pending = match &stack.on_patch {
        Some(id) => stack.folders.open(&location.repository)?.pending(id)?,
        None => None,
    };
    stack.confinement.enter_as_dry_run(location, &[], emits_to)?;
    let compute = |location: Location, request, pending| {
        let engine = Engine::one_shot(location)?;
        progress_bar::watch(|progress| Answer::compute(&engine, request, pending, progress))
    };
    let (Some(wider), Reach::Repository) = (request.for_root(location), reach) else {
        return compute(location.clone(), request, pending);
    };
    match compute(location.clone(), request, pending.clone()) {
        Err(cause) if matches!(cause.downcast(), Some(OutOfReach::Siblings { .. })) => {
            terminal::warn(&format!("{cause}, so the workspace is now the repository's root"));
            compute(location.of_repository(), wider, pending)
        }
        answer => answer,
    }
}

fn query(args: &SymbolArgs) -> SymbolQuery {
    SymbolQuery { file: args.file.clone(), symbol: args.symbol.clone(), line: args.line }
}

fn search_options(shape: &ShapeArgs, scope: &ScopeArgs) -> Result<(Location, SearchOptions)> {
    let shape = match shape.rule {
        true => Shape::Rule(rule_text(&shape.pattern)?),
        false => Shape::Pattern(shape.pattern.clone()),
    };
    let mut only = scope.only.clone();
    let mut dir = scope.dir.as_path();
    if let Some(name) = dir.file_name().filter(|_| dir.is_file()) {
        only.push(name.to_string_lossy().into_owned());
        dir = dir.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    }
    Ok((Location::find(dir)?, SearchOptions { shape, only }))
}

/// Every rule has a key, so a text without a colon can only be a path.
fn rule_text(given: &str) -> Result<String> {
    if given.contains(':') && !Path::new(given).exists() {
        return Ok(given.to_owned());
    }
    let read = fs::read_to_string(given);
    Ok(read
        .map_err(|error| SearchError::Rule { reason: format!("cannot read {given}: {error}") })?)
}
