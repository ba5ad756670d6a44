//! Lists the tools and answers calls to them, on any transport.

use std::sync::{Arc, Mutex, PoisonError};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, JsonObject,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::reply::Reply;
use super::runner::Runner;
use super::tools::{self, Call, Tool};
use crate::engine::Engine;
use crate::error::Result;
use crate::exchange::State;
use crate::patch::PatchId;
use crate::progress::Progress;
use crate::proposal::{Answer, Patches};
use crate::workspace::Location;

#[derive(Clone, Debug)]
pub struct Tools(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    engine: Engine,
    patches: Patches,
    runner: Runner,
    /// The last patch that this server made.
    latest: Mutex<Option<PatchId>>,
}

impl Tools {
    pub fn new(location: Location, patches: Patches) -> Result<Self> {
        let engine = Engine::caching(location)?;
        Ok(Self(Arc::new(Shared {
            engine,
            patches,
            runner: Runner::default(),
            latest: Mutex::default(),
        })))
    }

    async fn call(&self, tool: &'static Tool, arguments: JsonObject) -> Result<Reply> {
        let call = tool.parse(arguments)?;
        let shared = self.0.clone();
        let work = move || {
            let forgotten = if call.on_patch.is_none() { shared.still_pending() } else { None };
            let reply = shared.answer(call, forgotten.as_ref());
            Ok(reply
                .unwrap_or_else(|it| Reply::error(&it, &tool.example_call(), forgotten.as_ref())))
        };
        self.0.runner.run(work).await
    }
}

impl Shared {
    fn still_pending(&self) -> Option<PatchId> {
        let id = self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()?;
        let state = self.patches.patch_dir.verdict(&id).map(|verdict| verdict.state);
        matches!(state, None | Some(State::Pending | State::Refused)).then_some(id)
    }

    fn answer(&self, call: Call, forgotten: Option<&PatchId>) -> Result<Reply> {
        let Call { request, on_patch, title, cursor } = call;
        let pending = on_patch.map(|id| self.patches.pending(&id)).transpose()?.flatten();
        match Answer::compute(&self.engine, request, pending, &Progress::default())? {
            Answer::Proposal(proposal) => {
                let published = self.patches.publish(&proposal, title.as_deref())?;
                let made = published.as_ref().filter(|it| it.not_kept.is_none()).map(|it| &it.id);
                if made.is_some() {
                    *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = made.cloned();
                }
                let forgotten = forgotten.filter(|id| made != Some(id));
                Ok(Reply::proposal(&proposal, published.as_ref(), forgotten))
            }
            Answer::Listing(listing) => Reply::listing(&listing, &cursor, forgotten),
        }
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("regraft", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::ALL.iter().map(Tool::definition).collect()))
    }

    /// Never a protocol error: a model does not get to read those, and some clients pause a server
    /// after a few.
    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        _context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let reply = match tools::named(&params.name) {
            Ok(tool) => {
                let outcome = self.call(tool, params.arguments.unwrap_or_default()).await;
                outcome.unwrap_or_else(|error| Reply::error(&error, &tool.example_call(), None))
            }
            Err(error) => Reply::error(&error, &tools::ALL[0].example_call(), None),
        };
        tracing::info!("tool call: {}", reply.first_line());
        Ok(CallToolResult::from(reply).into())
    }
}
