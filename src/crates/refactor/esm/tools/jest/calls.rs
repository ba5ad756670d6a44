//! The calls of one file to Jest's registry of modules.
//!
//! ```js
//! jest.mock('./db');             // replaces a module
//! jest.requireActual('./db');    // loads one
//! jest.resetModules();           // names none
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::{LOAD, MockCall, Site, SiteId, SiteKind};
use regraft_js::graph::{Graph, Module, ModuleId, Target};

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub id: SiteId,
    pub site: &'a Site,
    pub mock: &'a MockCall,
    pub target: &'a Target,
}

pub fn calls(module: &Module) -> impl Iterator<Item = Call<'_>> {
    module.facts.sites.indices().filter_map(|id| Call::at(module, id))
}

/// The calls of one file that replace `target`.
pub fn mocks_of<'a>(module: &'a Module, target: &'a Target) -> impl Iterator<Item = Call<'a>> {
    calls(module).filter(move |call| call.replaces() && call.target.is_same(target))
}

/// The calls of all files that name a module, each with its file.
pub fn calls_on(graph: &Graph, id: ModuleId) -> impl Iterator<Item = (ModuleId, Call<'_>)> {
    let referrers = graph.module(id).referrers.iter();
    referrers.filter_map(|&(from, site)| Some((from, Call::at(graph.module(from), site)?)))
}

/// The mock whose factory has the code at `range`.
pub fn factory_around(module: &Module, range: Range) -> Option<Call<'_>> {
    calls(module).find(|call| call.mock.factory.as_ref().is_some_and(|it| it.range.contains(range)))
}

impl<'a> Call<'a> {
    fn at(module: &'a Module, id: SiteId) -> Option<Self> {
        let (site, target) = module.site(id);
        let SiteKind::Mock(mock) = &site.kind else { return None };
        Some(Self { id, site, mock, target })
    }

    pub fn method(self) -> &'a str {
        &self.mock.method
    }

    pub fn replaces(self) -> bool {
        matches!(self.method(), "mock" | "doMock" | "setMock")
    }

    pub fn restores(self) -> bool {
        matches!(self.method(), "unmock" | "dontMock" | "deepUnmock")
    }

    pub fn resets(self) -> bool {
        matches!(self.method(), "resetModules" | "isolateModules")
    }

    /// Babel moves it to the top of its block.
    pub fn is_hoisted(self) -> bool {
        matches!(self.method(), "mock" | "unmock" | "deepUnmock" | "disableAutomock")
    }

    /// Its statement, if that is sure to run as the file loads.
    pub fn top_level_statement(self) -> Option<Range> {
        self.mock.statement.filter(|_| self.site.routine == LOAD && !self.site.conditional)
    }
}
