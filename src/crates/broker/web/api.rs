//! The routes that the page calls. They are the page's own, and change with it.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use regraft_base::edit::RelPath;
use regraft_base::error::{Error, ProcessError, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::view::Extent;
use crate::{Actor, Approval, Broker, BrokerError};

type Shared = State<Arc<Broker>>;
type Id = Path<String>;

#[derive(Deserialize)]
struct Rejection {
    reason: String,
}

#[derive(Deserialize)]
struct Wanted {
    positions: Vec<u32>,
    extent: Extent,
}

#[derive(Deserialize)]
struct Place {
    file: RelPath,
    line: usize,
}

pub fn router(broker: Arc<Broker>) -> Router {
    let queue = |broker: Shared, Path(closed)| answer(broker, move |it| queue(it, closed));
    let detail = |broker: Shared, Path(id): Id| answer(broker, move |it| it.detail(&id));
    let diffs = |broker: Shared, Path(review), Json(Wanted { positions, extent })| {
        answer(broker, move |it| it.diffs(review, &positions, extent))
    };
    let lines = |broker: Shared, Path(review), Json(Place { file, line })| {
        answer(broker, move |it| it.lines_around(review, &file, line))
    };
    let running =
        |broker: Shared, Path(review)| answer(broker, move |it| Ok(it.running_check(review)));
    let outputs = |broker: Shared, Path(review)| answer(broker, move |it| it.whole_outputs(review));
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
        .route("/queue/{closed}", get(queue))
        .route("/patches/{id}", get(detail))
        .route("/patches/{id}/approve", post(approve))
        .route("/patches/{id}/reject", post(reject))
        .route("/patches/{id}/retry", post(retry))
        .route("/patches/{id}/revert", post(revert))
        .route("/reviews/{review}/diffs", post(diffs))
        .route("/reviews/{review}/lines", post(lines))
        .route("/reviews/{review}/running", get(running))
        .route("/reviews/{review}/outputs", get(outputs))
        .with_state(broker)
}

fn queue(broker: &Broker, closed: u32) -> Result<Value> {
    Ok(json!({
        "repository": broker.repository().to_string_lossy(),
        "patch_dir": broker.flags.patch_dir.as_ref().map(|_| broker.patch_dir().to_string_lossy()),
        "destination": broker.destination().ok(),
        "patches": broker.queue(closed)?,
        "closed": broker.closed_count()?,
    }))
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
            Some(
                BrokerError::NoReason | BrokerError::LongReason(_) | BrokerError::AmbiguousPatch(_),
            ) => StatusCode::BAD_REQUEST,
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
