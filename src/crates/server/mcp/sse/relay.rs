//! Moves the messages of one streamable response onto a client's legacy stream.

use axum::body::{self, Body};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use serde_json::Value;
use tokio::sync::mpsc::Sender;

/// Returns the response to the client's post, without waiting for a call to end.
pub async fn deliver(response: Response, client: Sender<String>) -> Response {
    let (parts, body) = response.into_parts();
    if parts.headers.get(CONTENT_TYPE).is_some_and(|kind| kind == "text/event-stream") {
        tokio::spawn(pipe(body, client));
        return StatusCode::ACCEPTED.into_response();
    }
    let body = body::to_bytes(body, usize::MAX).await.unwrap_or_default();
    match serde_json::from_slice::<Value>(&body) {
        // Even an error goes on the stream, where the client looks for it. One that probes for a
        // newer revision falls back on reading that, while an HTTP error makes it give up.
        Ok(answer) if !answer["id"].is_null() => {
            // If the client has hung up, nobody is left to tell.
            let _ = client.send(answer.to_string()).await;
            StatusCode::ACCEPTED.into_response()
        }
        // A notification was accepted, or no request could be made out.
        _ => Response::from_parts(parts, body.into()),
    }
}

/// Ends early if the client hangs up. Dropping `response` then ends the call's wait.
async fn pipe(response: Body, client: Sender<String>) {
    let forward = async {
        let mut chunks = response.into_data_stream();
        let mut unread = Vec::new();
        while let Some(Ok(chunk)) = chunks.next().await {
            unread.extend_from_slice(&chunk);
            while let Some(line) = take_line(&mut unread) {
                // A message is one line of JSON, so no event has a second `data` field.
                if let Some(json) = line.strip_prefix("data:")
                    && client.send(json.trim().to_owned()).await.is_err()
                {
                    return;
                }
            }
        }
    };
    tokio::select! {
        () = forward => {}
        () = client.closed() => {}
    }
}

fn take_line(unread: &mut Vec<u8>) -> Option<String> {
    let end = memchr::memchr(b'\n', unread)?;
    let line = String::from_utf8_lossy(&unread[..end]).into_owned();
    unread.drain(..=end);
    Some(line)
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use futures_util::stream;
    use tokio::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn passes_each_message_however_the_bytes_are_cut() {
        let events = "data: {\"progress\":1}\n\n:\n\ndata: {\"text\":\"é\"}\n\n";
        let bytes = events.bytes().map(|byte| Ok::<_, Infallible>(vec![byte]));
        let (client, mut received) = mpsc::channel(8);
        pipe(Body::from_stream(stream::iter(bytes)), client).await;
        assert_eq!(received.recv().await.unwrap(), r#"{"progress":1}"#);
        assert_eq!(received.recv().await.unwrap(), r#"{"text":"é"}"#);
        assert_eq!(received.recv().await, None);
    }

    #[tokio::test]
    async fn drops_a_silent_response_when_the_client_hangs_up() {
        let (call, mut response) = mpsc::channel::<Result<Vec<u8>, Infallible>>(1);
        let response = Body::from_stream(stream::poll_fn(move |cx| response.poll_recv(cx)));
        let (client, _) = mpsc::channel(1);
        pipe(response, client).await;
        assert!(call.is_closed());
    }
}
