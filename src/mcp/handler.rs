//! Lists the tools and answers calls to them, on any transport.

use std::sync::Arc;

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
}

impl Tools {
    pub fn new(location: Location, patches: Patches) -> Result<Self> {
        let engine = Engine::caching(location)?;
        Ok(Self(Arc::new(Shared { engine, patches, runner: Runner::default() })))
    }

    async fn call(&self, tool: &'static Tool, arguments: JsonObject) -> Result<Reply> {
        let call = tool.parse(arguments)?;
        let shared = self.0.clone();
        self.0.runner.run(move || shared.answer(call)).await
    }
}

impl Shared {
    fn answer(&self, Call { request, on_patch, title, cursor }: Call) -> Result<Reply> {
        let pending = on_patch.map(|id| self.patches.pending(&id)).transpose()?.flatten();
        match Answer::compute(&self.engine, request, pending, &Progress::default())? {
            Answer::Proposal(proposal) => {
                let published = self.patches.publish(&proposal, title.as_deref())?;
                Ok(Reply::proposal(&proposal, published.as_ref()))
            }
            Answer::Listing(listing) => Reply::listing(&listing, &cursor),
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
                outcome.unwrap_or_else(|error| Reply::error(&error, &tool.example_call()))
            }
            Err(error) => Reply::error(&error, &tools::ALL[0].example_call()),
        };
        tracing::info!("tool call: {}", reply.first_line());
        Ok(CallToolResult::from(reply).into())
    }
}
