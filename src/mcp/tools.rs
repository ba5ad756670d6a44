//! Lists the tools and answers calls to them, on any transport.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::migrate::{self, Call};
use super::reply::Reply;
use super::runner::Runner;
use crate::error::{Error, Result};
use crate::exchange::PatchDir;
use crate::progress::Progress;
use crate::proposal::{MIGRATE_TOOL, Proposal};
use crate::workspace::Location;

#[derive(Clone, Debug)]
pub struct Tools(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    location: Location,
    patch_dir: PatchDir,
    runner: Runner,
}

impl Tools {
    pub fn new(location: Location, patch_dir: PatchDir) -> Self {
        Self(Arc::new(Shared { location, patch_dir, runner: Runner::default() }))
    }

    async fn call(&self, params: CallToolRequestParams) -> Result<Reply> {
        if params.name != MIGRATE_TOOL {
            return Err(Error::UnknownTool { name: params.name.into(), known: vec![MIGRATE_TOOL] });
        }
        let Call { request, title } = migrate::parse(params.arguments.unwrap_or_default())?;
        let shared = self.0.clone();
        let work = move || {
            let proposal = Proposal::compute(&shared.location, request, &Progress::default())?;
            let published = proposal.publish(&shared.patch_dir, title.as_deref())?;
            Ok(Reply::proposal(&proposal, published.as_ref().map(|patch| &patch.id)))
        };
        self.0.runner.run(work).await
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
        Ok(ListToolsResult::with_all_items(vec![migrate::definition()]))
    }

    /// Never a protocol error: a model does not get to read those, and some clients pause a server
    /// after a few.
    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        _context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let outcome = self.call(params).await;
        let reply = outcome.unwrap_or_else(|error| Reply::error(&error, &migrate::example()));
        tracing::info!("tool call: {}", reply.first_line());
        Ok(CallToolResult::from(reply).into())
    }
}
