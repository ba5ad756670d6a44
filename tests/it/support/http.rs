//! An HTTP client that sends exactly the headers it is given.

use std::io::{Read, Write};
use std::net::TcpStream;

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: String,
}

/// Sends JSON with the `usual` headers, but for `changes`. An empty value drops a header.
pub fn send_http(
    address: &str,
    request: &str,
    usual: &[(&str, &str)],
    changes: &[(&str, &str)],
    body: &str,
) -> Response {
    let mut stream = begin_http(address, request, usual, changes, body);
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    let (head, body) = answer.split_once("\r\n\r\n").unwrap();
    let status = head.split(' ').nth(1).unwrap().parse().unwrap();
    Response { status, head: head.into(), body: body.into() }
}

/// As [`send_http`], but leaves the answer unread.
pub fn begin_http(
    address: &str,
    request: &str,
    usual: &[(&str, &str)],
    changes: &[(&str, &str)],
    body: &str,
) -> TcpStream {
    let length = body.len().to_string();
    let basic =
        [("Host", address), ("Content-Type", "application/json"), ("Content-Length", &length)];
    let kept = basic
        .iter()
        .chain(usual)
        .filter(|(name, _)| changes.iter().all(|(other, _)| other != name));
    let headers = kept.chain(changes).filter(|(_, value)| !value.is_empty());
    let headers: String = headers.map(|(name, value)| format!("{name}: {value}\r\n")).collect();

    // HTTP/1.0 has the answer end with the connection, and never in chunks.
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(format!("{request} HTTP/1.0\r\n{headers}\r\n{body}").as_bytes()).unwrap();
    stream
}
