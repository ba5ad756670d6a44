//! The one `Request` that every front end builds, and its dispatch.
//!
//! Requests and outcomes are plain data: they hold no handle to a workspace, a tree or a thread.
//!
//! Must never know: transports.

mod checkout;
mod pending;
mod step;
mod surroundings;

use std::sync::Arc;

use regraft_base::edit::{ChangeSet, Finding, RelPath};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::threads::parser_pool;
use regraft_base::workspace::{Cache, Location, Workspace};
use regraft_js::read;
pub use regraft_js::read::{Options as ReadOptions, Reading};
use regraft_js::search;
pub use regraft_js::search::{Matches, Options as SearchOptions, Shape};
use regraft_js::symbols;
pub use regraft_js::symbols::{Query as SymbolQuery, References};
use regraft_logs as logs;
pub use regraft_refactor::esm::{NodeVersion, Options as MigrateOptions, Report as MigrateReport};
pub use regraft_refactor::move_file::Options as MoveOptions;
pub use regraft_refactor::rename::Options as RenameOptions;
pub use regraft_refactor::replace_text::Options as EditOptions;
pub use regraft_refactor::rewrite::Options as RewriteOptions;
use regraft_refactor::unmasking::mask_findings;
use regraft_refactor::{move_file, rename, replace_text, rewrite};
use serde::{Deserialize, Serialize};

pub use self::checkout::Checkout;
pub use self::pending::PendingError;
use self::step::Step;
pub use self::surroundings::OutOfReach;

/// Serialized, it is the `tool` and `arguments` of a patch's header.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "tool", content = "arguments")]
pub enum Request {
    #[serde(rename = "ast_migrate_cjs_to_esm")]
    Migrate(MigrateOptions),
    #[serde(rename = "ast_rewrite")]
    Rewrite(RewriteOptions),
    #[serde(rename = "ast_rename_symbol")]
    Rename(RenameOptions),
    #[serde(rename = "ast_move_file")]
    Move(MoveOptions),
    #[serde(rename = "source_edit")]
    Edit(EditOptions),
    #[serde(rename = "ast_search")]
    Search(SearchOptions),
    #[serde(rename = "ast_find_references")]
    References(SymbolQuery),
    #[serde(rename = "source_read")]
    Read(ReadOptions),
    #[serde(rename = "log_search")]
    Logs(logs::Options),
}

/// Paths are relative to the workspace, and positions go by the tree that the request saw.
#[derive(Debug)]
pub enum Outcome {
    Change(Change),
    Listing(Listing),
    Logs(logs::Answer),
}

#[derive(Debug)]
pub struct Change {
    /// Of the pending patch and this step together, each of which has passed verification.
    pub changes: ChangeSet,
    /// The files that this step changes, where it leaves them.
    pub touched: Vec<RelPath>,
    /// `changes` holds a pending patch: one was given, and the disk does not have it yet.
    pub is_cumulative: bool,
    /// A sparse checkout leaves out none of the files that this step changes.
    pub is_checked_out: bool,
    /// This step's, sorted, the most pressing first.
    pub findings: Vec<Finding>,
    pub report: Report,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Report {
    Migrate(MigrateReport),
    Rewrite(rewrite::Report),
    Rename(rename::Report),
    Move(move_file::Report),
    Edit(replace_text::Report),
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Listing {
    Matches(Matches),
    References(References),
    Reading(Reading),
}

#[derive(Debug)]
pub struct Engine {
    location: Location,
    pool: rayon::ThreadPool,
    cache: Option<Arc<Cache>>,
    logs: logs::Scope,
}

impl Engine {
    /// For one request: it spends nothing on remembering.
    pub fn one_shot(location: Location) -> Result<Self> {
        Ok(Self {
            location,
            pool: parser_pool()?,
            cache: None,
            logs: logs::Scope::Confined(Vec::new()),
        })
    }

    /// Keeps texts and analyses between requests.
    pub fn caching(location: Location) -> Result<Self> {
        Ok(Self { cache: Some(Arc::default()), ..Self::one_shot(location)? })
    }

    pub fn with_logs(self, logs: logs::Scope) -> Self {
        Self { logs, ..self }
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn checkout(&self) -> Result<Checkout> {
        self.with_tree(|tree| Ok(Checkout::of(&tree, &self.location.prefix)))
    }

    /// How the workspace differs from another machine's, if it does.
    pub fn difference_from(&self, other: &Checkout) -> Result<Option<String>> {
        self.with_tree(|tree| Ok(other.difference(&tree, &self.location.prefix)))
    }

    fn with_tree<T: Send>(&self, work: impl FnOnce(Workspace) -> Result<T> + Send) -> Result<T> {
        self.pool.install(|| work(Workspace::list(&self.location, self.cache.clone())?))
    }

    /// Blocks until the request is done, and writes nothing. `pending` is the text of a patch, to
    /// be laid over the workspace.
    pub fn run(
        &self,
        request: &Request,
        pending: Option<&str>,
        progress: &Progress,
    ) -> Result<Outcome> {
        progress.begin("listing files", 0);
        self.pool.install(|| {
            if let Request::Logs(options) = request {
                let workspace = &self.location.root;
                let frames =
                    logs::Frames::new(workspace, || Some(self.tree_after(pending).ok()?.0));
                let sources =
                    logs::Sources { workspace, is_own: &|it| frames.is_own(it), scope: &self.logs };
                return logs::search(sources, options, &frames, progress).map(Outcome::Logs);
            }
            let (workspace, pending) = self.tree_after(pending)?;
            let mut outcome = dispatch(&workspace, &self.location, request, &pending, progress);
            if let Ok(
                Outcome::Change(Change { findings, .. })
                | Outcome::Listing(Listing::References(References { findings, .. })),
            ) = &mut outcome
            {
                mask_findings(&workspace, findings);
            }
            workspace.require_nothing_denied()?;
            if let Ok(Outcome::Change(change)) = &outcome {
                workspace.require_unchanged(&change.changes)?;
            }
            // This extra reference keeps its texts from being freed.
            workspace.discard(workspace.clone());
            outcome
        })
    }

    fn tree_after(&self, patch: Option<&str>) -> Result<(Arc<Workspace>, ChangeSet)> {
        let on_disk = Workspace::list(&self.location, self.cache.clone())?;
        let pending = match patch {
            Some(patch) => pending::changes(patch, &on_disk, &self.location)?,
            None => ChangeSet::default(),
        };
        Ok((on_disk.after(&pending), pending))
    }
}

fn dispatch(
    workspace: &Arc<Workspace>,
    location: &Location,
    request: &Request,
    pending: &ChangeSet,
    progress: &Progress,
) -> Result<Outcome> {
    let listing = match request {
        Request::Search(options) => Listing::Matches(search::search(workspace, options, progress)?),
        Request::References(query) => {
            Listing::References(symbols::find_references(workspace, query, progress)?)
        }
        Request::Logs(_) => unreachable!("it is answered with no listing of the tree"),
        Request::Read(options) => Listing::Reading(read::read(workspace, options)?),
        _ => {
            let step = Step::take(workspace, request, progress)?;
            let step = surroundings::fit(workspace, location, request, step, progress)?;
            return step.on_top_of(pending, workspace).map(Outcome::Change);
        }
    };
    Ok(Outcome::Listing(listing))
}
