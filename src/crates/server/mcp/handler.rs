//! Lists the tools and takes calls to them, on any transport.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::http::request::Parts;
use regraft_base::error::{Blame, Error, UserError};
use regraft_host::serving::ServingError;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CancelTaskParams, CreateTaskResult,
    GetTaskParams, GetTaskResult, Implementation, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ServerCapabilities, ServerConfig, UpdateTaskParams,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::sync::{Semaphore, mpsc};

use super::ask;
use super::call::Call;
use super::cancellations::{Cancellations, RequestKey};
use super::client::Client;
use super::desk::{Caller, Desk, Pace};
use super::reply::Reply;
use super::tasks::task_of;
use super::throttle::Throttle;
use crate::jobs::{Jobs, LedgerError};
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
    cancellations: Cancellations,
}

impl Tools {
    pub fn new(jobs: Arc<Jobs>, pace: Pace) -> Self {
        let throttle = Throttle::new(pace.calls_per_second);
        let seats = Arc::new(Semaphore::new(MAX_CALLS));
        Self(Arc::new(Shared {
            desk: Desk::new(jobs, pace),
            throttle,
            seats,
            cancellations: Cancellations::default(),
        }))
    }

    /// Calls that are waiting answer with their jobs' ids.
    pub fn stop_waiting(&self) {
        self.0.desk.jobs.workers().stop();
    }

    /// Is given each message before rmcp is.
    pub(super) fn overhear(&self, client: &Client, message: &Value) {
        if self.0.cancellations.overhear(client, message) {
            self.0.desk.jobs.ledger.wake();
        }
    }

    pub(super) fn is_cancelled(&self, request: &RequestKey) -> bool {
        self.0.cancellations.contains(request)
    }

    async fn answer(&self, call: Call, context: &RequestContext<RoleServer>) -> Reply {
        let desk = &self.0.desk;
        if !self.0.throttle.admits(Instant::now()) {
            return desk.refuse(&call, Overload::TooFast(desk.pace.calls_per_second));
        }
        let Ok(seat) = self.0.seats.clone().try_acquire_owned() else {
            return desk.refuse(&call, Overload::TooManyCalls);
        };
        let (report, mut reports) = mpsc::unbounded_channel();
        let (shared, request) = (self.0.clone(), (Client::of(context), context.id.clone()));
        let has_closed_stream = Arc::new(AtomicBool::new(false));
        let closed = has_closed_stream.clone();
        let answering = tokio::task::spawn_blocking(move || {
            let _seat = seat;
            let has_cancelled =
                &|| closed.load(Ordering::Relaxed) || shared.cancellations.contains(&request);
            let goes_on = &mut |now: &str| !has_cancelled() && report.send(now.to_owned()).is_ok();
            let answer = || shared.desk.answer(&call, Caller { goes_on, has_cancelled });
            shared.cancellations.while_under_way(&request, answer)
        });
        let relayed = context.ct.run_until_cancelled(relay_progress(&mut reports, context)).await;
        // From 2026-07-28 on, closing the response is how a client cancels. An earlier client may
        // have lost its connection, and call again, so its job goes on.
        if relayed.is_none() && context.extensions.get::<Parts>().is_some() && is_modern(context) {
            has_closed_stream.store(true, Ordering::Relaxed);
            desk.jobs.ledger.wake();
        }
        drop(reports);
        answering.await.unwrap_or_else(|error| {
            let error = error.try_into_panic().map_or_else(transport_error, Error::from_panic);
            desk.refuse(&Call::default(), error)
        })
    }

    /// The store may block.
    async fn about_task<T: Send + 'static>(
        &self,
        ask: impl FnOnce(&Desk) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, ErrorData> {
        let shared = self.0.clone();
        let answer = tokio::task::spawn_blocking(move || ask(&shared.desk)).await;
        answer.map_err(transport_error).flatten().map_err(|error| match error.downcast() {
            Some(LedgerError::Unknown { .. }) => ErrorData::invalid_params(error.to_string(), None),
            _ => ErrorData::internal_error(error.in_one_line(), None),
        })
    }
}

/// Whether the client speaks 2026-07-28, or a later revision.
fn is_modern(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| !version.has_initialize())
}

fn transport_error(error: tokio::task::JoinError) -> Error {
    ServingError::Transport(error.to_string()).into()
}

/// The number only counts the notifications, since no job knows its whole size.
async fn relay_progress(
    reports: &mut mpsc::UnboundedReceiver<String>,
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
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_tasks().build())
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
        let client = Client::of(&context).with_name(&context);
        let call = Call::new(params.name.into(), params.arguments.unwrap_or_default(), client);
        let reply = self.answer(call, &context).await;
        tracing::info!("tool call: {}", reply.first_line());
        let takes_tasks = context.client_capabilities().is_some_and(|it| it.supports_tasks());
        Ok(match &reply.job {
            Some(job) if takes_tasks && is_modern(&context) => {
                CallToolResponse::Task(CreateTaskResult::new(task_of(job)))
            }
            _ => CallToolResult::from(reply).into(),
        })
    }

    async fn get_task(
        &self,
        params: GetTaskParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<GetTaskResult, ErrorData> {
        self.about_task(move |desk| desk.task(&params.task_id)).await.map(GetTaskResult::new)
    }

    /// No task asks for input, and answers that nobody asked for are to be ignored.
    async fn update_task(
        &self,
        params: UpdateTaskParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.about_task(move |desk| desk.task(&params.task_id)).await.map(drop)
    }

    async fn cancel_task(
        &self,
        params: CancelTaskParams,
        _context: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.about_task(move |desk| desk.cancel_task(&params.task_id)).await
    }
}
