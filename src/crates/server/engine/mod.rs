//! Does a tool's work: on top of a pending patch, and within the rest of the repository.
//!
//! Work and its outcome are plain data: they hold no handle to a workspace, a tree or a thread.
//!
//! Must never know: any one refactoring, transports.

mod checkout;
mod language_server;
mod lookup;
mod pending;
mod refactoring;
mod surroundings;

use std::sync::Arc;

use regraft_base::edit::{Narrowing, RelPath};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::threads::parser_pool;
use regraft_base::workspace::{Cache, Location, Workspace};
use regraft_logs as logs;
use serde_json::{Value, json};

pub use self::checkout::Checkout;
pub use self::language_server::{LanguageServer, find_language_server};
use self::lookup::AnyLookup;
pub use self::lookup::{Listing, Lookup, Row};
use self::pending::Tree;
use self::refactoring::AnyRefactoring;
pub use self::refactoring::{Account, Change, Refactoring, Report, Step};
pub use self::surroundings::{OutOfReach, from_root};

/// A tool's options, by the way in which the engine runs them.
#[derive(Clone, Debug)]
pub enum Work {
    Refactoring(Arc<dyn AnyRefactoring>),
    Lookup(Arc<dyn AnyLookup>),
    LogSearch(logs::Options),
}

impl Work {
    pub fn refactoring(options: impl Refactoring) -> Self {
        Self::Refactoring(Arc::new(options))
    }

    pub fn lookup(options: impl Lookup) -> Self {
        Self::Lookup(Arc::new(options))
    }

    pub fn options(&self) -> Value {
        match self {
            Self::Refactoring(it) => it.options(),
            Self::Lookup(it) => it.options(),
            Self::LogSearch(options) => json!(options),
        }
    }

    pub fn may_need_types(&self) -> bool {
        match self {
            Self::Refactoring(it) => it.may_need_types(),
            Self::Lookup(it) => it.may_need_types(),
            Self::LogSearch(_) => false,
        }
    }

    /// See [`Refactoring::held_back`]. The paths of `narrowing` go by the repository.
    pub fn held_back(&self, narrowing: &Narrowing, Location { prefix, .. }: &Location) -> Self {
        let narrowing = narrowing.with_paths(|path| RelPath::new(path.below(prefix)?));
        let Self::Refactoring(it) = self else { return self.clone() };
        it.work_held_back(&narrowing).unwrap_or_else(|| self.clone())
    }

    /// See [`Refactoring::for_root`]. `None` too if the workspace is the root already.
    pub fn for_root(&self, Location { prefix, .. }: &Location) -> Option<Self> {
        match self {
            Self::Refactoring(it) if !prefix.is_root() => it.work_for_root(prefix),
            _ => None,
        }
    }
}

/// Paths are relative to the workspace, and positions go by the tree that the work saw.
#[derive(Debug)]
pub enum Outcome {
    Change(Box<Change>),
    Listing(Box<dyn Listing>),
    Logs(logs::Answer),
}

#[derive(Debug)]
pub struct Engine {
    location: Location,
    pool: rayon::ThreadPool,
    cache: Option<Arc<Cache>>,
    logs: logs::Scope,
    language_server: LanguageServer,
}

impl Engine {
    /// For one piece of work: it spends nothing on remembering.
    pub fn one_shot(location: Location) -> Result<Self> {
        Ok(Self {
            location,
            pool: parser_pool()?,
            cache: None,
            logs: logs::Scope::Confined(Vec::new()),
            language_server: LanguageServer::default(),
        })
    }

    /// Keeps texts and analyses from one piece of work to the next.
    pub fn caching(location: Location) -> Result<Self> {
        Ok(Self { cache: Some(Arc::default()), ..Self::one_shot(location)? })
    }

    pub fn with_logs(self, logs: logs::Scope) -> Self {
        Self { logs, ..self }
    }

    pub fn with_types(self, language_server: LanguageServer) -> Self {
        Self { language_server, ..self }
    }

    /// Only another process can start it again.
    pub fn has_lost_types(&self) -> bool {
        self.language_server.0.has_stopped()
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

    /// Blocks until the work is done, and writes nothing. `pending` is the text of a patch, to be
    /// laid over the workspace.
    pub fn run(&self, work: &Work, pending: Option<&str>, progress: &Progress) -> Result<Outcome> {
        progress.begin("listing files", 0);
        self.pool.install(|| match work {
            Work::Refactoring(it) => self.on_top_of(pending, |tree| {
                let change = it.change(tree, &self.location, &self.language_server.0, progress)?;
                Ok(Outcome::Change(change.into()))
            }),
            Work::Lookup(it) => self.on_top_of(pending, |tree| {
                it.list(&tree.workspace, &self.language_server.0, progress).map(Outcome::Listing)
            }),
            Work::LogSearch(options) => {
                // The tree is listed only if a stack frame has to be looked up.
                let workspace = &self.location.root;
                let frames =
                    logs::Frames::new(workspace, || Some(self.tree(pending).ok()?.workspace));
                let sources =
                    logs::Sources { workspace, is_own: &|it| frames.is_own(it), scope: &self.logs };
                logs::search(sources, options, &frames, progress).map(Outcome::Logs)
            }
        })
    }

    fn on_top_of(
        &self,
        pending: Option<&str>,
        work: impl FnOnce(&Tree) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let tree = self.tree(pending)?;
        let outcome = work(&tree);
        // A file that the sandbox has denied explains whatever else went wrong.
        tree.workspace.require_nothing_denied()?;
        // This extra reference keeps its texts from being freed.
        tree.workspace.discard(tree.workspace.clone());
        outcome
    }

    fn tree(&self, pending: Option<&str>) -> Result<Tree> {
        Tree::new(Workspace::list(&self.location, self.cache.clone())?, pending, &self.location)
    }
}
