//! The routes that the page calls. They are the page's own, and change with it.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use regraft_base::error::{Error, ProcessError, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Actor, Approval, Broker, BrokerError};

const CLOSED_IN_QUEUE: u32 = 100;

type Shared = State<Arc<Broker>>;
type Id = Path<String>;

#[derive(Deserialize)]
struct Rejection {
    reason: String,
}

pub fn router(broker: Arc<Broker>) -> Router {
    let queue = |broker: Shared| {
        answer(broker, |it| {
            let (repository, destination) =
                (it.repository().to_string_lossy(), it.destination().ok());
            let patches = it.queue(CLOSED_IN_QUEUE)?;
            Ok(json!({ "repository": repository, "destination": destination, "patches": patches }))
        })
    };
    let detail = |broker: Shared, Path(id): Id| answer(broker, move |it| it.detail(&id));
    let diffs = |broker: Shared, Path((review, start, end))| {
        answer(broker, move |it| it.diffs(review, start..end))
    };
    let whole_diff = |broker: Shared, Path((review, position))| {
        answer(broker, move |it| it.whole_diff(review, position))
    };
    let approve = |broker: Shared, Path(id): Id, Json(approval): Json<Approval>| {
        answer(broker, move |it| it.approve(&id, &approval, Actor::Page))
    };
    let reject = |broker: Shared, Path(id): Id, Json(Rejection { reason })| {
        answer(broker, move |it| it.reject(&id, &reason, Actor::Page))
    };
    let retry = |broker: Shared, Path(id): Id| answer(broker, move |it| it.retry(&id, Actor::Page));
    let revert =
        |broker: Shared, Path(id): Id| answer(broker, move |it| it.revert(&id, Actor::Page));
    Router::new()
        .route("/queue", get(queue))
        .route("/patches/{id}", get(detail))
        .route("/patches/{id}/approve", post(approve))
        .route("/patches/{id}/reject", post(reject))
        .route("/patches/{id}/retry", post(retry))
        .route("/patches/{id}/revert", post(revert))
        .route("/reviews/{review}/diffs/{start}/{end}", get(diffs))
        .route("/reviews/{review}/files/{position}", get(whole_diff))
        .with_state(broker)
}

/// The broker blocks, on git and on its turn. The work goes on if the browser hangs up.
async fn answer<T: Serialize>(
    State(broker): Shared,
    work: impl FnOnce(&Broker) -> Result<T> + Send + 'static,
) -> Response {
    let task =
        tokio::task::spawn_blocking(move || work(&broker).map(|it| Json(it).into_response()));
    let result =
        task.await.unwrap_or_else(|panic| Err(ProcessError::Crashed(panic.to_string()).into()));
    result.unwrap_or_else(|error| Failure::from(error).into_response())
}

pub struct Failure {
    pub status: StatusCode,
    pub cause: String,
    pub remedy: String,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.downcast() {
            Some(BrokerError::NoSuchPatch(_)) => StatusCode::NOT_FOUND,
            Some(BrokerError::NoReason | BrokerError::AmbiguousPatch(_)) => StatusCode::BAD_REQUEST,
            _ if error.is_refusal() => StatusCode::CONFLICT,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self { status, cause: error.to_string(), remedy: error.remedy() }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "cause": self.cause, "remedy": self.remedy }))).into_response()
    }
}
