//! Moves the messages of one streamable response onto a client's legacy stream.

use axum::body::Body;
use futures_util::StreamExt;
use tokio::sync::mpsc::Sender;

/// Ends early if the client hangs up. Dropping `response` then cancels the call.
pub async fn pipe(response: Body, client: Sender<String>) {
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
