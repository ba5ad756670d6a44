//! Lists the tools and takes calls to them, on any transport.

use std::sync::Arc;
use std::time::{Duration, Instant};

use regraft_base::error::{Blame, Error, UserError};
use regraft_host::serving::ServingError;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::{Semaphore, mpsc};

use super::ask;
use super::call::Call;
use super::desk::{Desk, Pace};
use super::reply::Reply;
use super::throttle::Throttle;
use crate::jobs::Jobs;
use crate::tools;

const INSTRUCTIONS: &str = "These tools read and refactor one JavaScript or TypeScript repository. Paths \
    are relative to it. Prefer an ast_ tool to source_edit: one call changes every file that needs it. \
    No tool writes. A change is a patch that a person approves, and title names it for them. Only after a \
    reply has named a patch, pass its id as on_patch to read its result or change more. After an error, do what its text says.";

/// Each waits on a thread of tokio's blocking pool, which has 512.
const MAX_CALLS: usize = 400;
/// Some clients give up on a call that reports nothing.
const REPEAT_PROGRESS: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
enum Overload {
    #[error("calls are coming faster than the limit of {0} a second")]
    TooFast(u32),
    #[error("{MAX_CALLS} calls are already waiting for their answers")]
    TooManyCalls,
}

impl UserError for Overload {
    fn remedy(&self) -> String {
        "Nothing was started. Wait a second, then call again.".into()
    }

    fn blame(&self) -> Blame {
        Blame::Load
    }
}

#[derive(Clone, Debug)]
pub struct Tools(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    desk: Desk,
    throttle: Throttle,
    seats: Arc<Semaphore>,
}

impl Tools {
    pub fn new(jobs: Arc<Jobs>, pace: Pace) -> Self {
        let throttle = Throttle::new(pace.calls_per_second);
        let seats = Arc::new(Semaphore::new(MAX_CALLS));
        Self(Arc::new(Shared { desk: Desk::new(jobs, pace), throttle, seats }))
    }

    /// Calls that are waiting answer with their jobs' ids.
    pub fn stop_waiting(&self) {
        self.0.desk.jobs.workers().stop();
    }

    async fn answer(&self, call: Call, context: &RequestContext<RoleServer>) -> Reply {
        let desk = &self.0.desk;
        if !self.0.throttle.admits(Instant::now()) {
            return desk.refuse(&call, Overload::TooFast(desk.pace.calls_per_second));
        }
        let Ok(seat) = self.0.seats.clone().try_acquire_owned() else {
            return desk.refuse(&call, Overload::TooManyCalls);
        };
        let (report, reports) = mpsc::unbounded_channel();
        let shared = self.0.clone();
        let answering = tokio::task::spawn_blocking(move || {
            let _seat = seat;
            shared.desk.answer(&call, &mut |activity| report.send(activity.to_owned()).is_ok())
        });
        // A caller that goes away ends the wait, and not the job: it may call again, or ask for it.
        context.ct.run_until_cancelled(relay_progress(reports, context)).await;
        answering.await.unwrap_or_else(|error| {
            let error = error.try_into_panic().map_or_else(transport_error, Error::from_panic);
            desk.refuse(&Call::default(), error)
        })
    }
}

fn transport_error(error: tokio::task::JoinError) -> Error {
    ServingError::Transport(error.to_string()).into()
}

/// The number only counts the notifications, since no job knows its whole size.
async fn relay_progress(
    mut reports: mpsc::UnboundedReceiver<String>,
    context: &RequestContext<RoleServer>,
) {
    let token = context.meta.get_progress_token();
    let (mut sent, mut last) = (0.0, (String::new(), Instant::now()));
    while let Some(activity) = reports.recv().await {
        let is_news = activity != last.0 || last.1.elapsed() >= REPEAT_PROGRESS;
        if !is_news {
            continue;
        }
        let Some(token) = token.clone() else { continue };
        sent += 1.0;
        let progress = ProgressNotificationParam::new(token, sent).with_message(&activity);
        last = (activity, Instant::now());
        // If the transport has failed, sending the reply will show that.
        let _ = context.peer.notify_progress(progress).await;
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("regraft", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::ALL.iter().map(ask::definition).collect()))
    }

    /// Never a protocol error: a model does not get to read those, and some clients pause a server
    /// after a few.
    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = Call::new(params.name.into(), params.arguments.unwrap_or_default());
        let reply = self.answer(call, &context).await;
        tracing::info!("tool call: {}", reply.first_line());
        Ok(CallToolResult::from(reply).into())
    }
}
