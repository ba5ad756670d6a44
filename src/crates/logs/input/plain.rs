//! Takes off what a terminal or Docker has wrapped around a program's output.

use memchr::memchr_iter;
use regraft_base::escapes;

use super::unescape::unescape_json;
use crate::record::{Line, json, line_end, line_start, opens_with_level};

const DOCKER_LINE: &[u8] = b"{\"log\":\"";

/// Works in place and returns the new length. Line ends always stay.
pub fn make_plain(text: &mut [u8]) -> usize {
    let length = escapes::strip(text);
    unwrap_json(&mut text[..length])
}

/// The part of [`make_plain`] for text with no colours.
pub fn unwrap_json(text: &mut [u8]) -> usize {
    let length = unwrap_docker_lines(text);
    unescape_json(&mut text[..length])
}

/// Makes a line feed of each carriage return that ends a line by itself. One that only redraws a
/// progress bar stays, so that the lines keep the numbers that other tools give them.
pub fn end_lines_at_lone_returns(text: &mut [u8]) {
    let mut read = 0;
    while let Some(found) =
        memchr_iter(b'\r', &text[read..]).find(|at| text.get(read + at + 1) != Some(&b'\n'))
    {
        let line = read + line_start(&text[read..], found)..line_end(text, read + found);
        let end = line.start + text[line.clone()].trim_ascii_end().len();
        let starts_a_record = |piece: &[u8]| {
            let line = Line::new(piece);
            line.has_prefix() || line.is_json() || line.is_frame() || opens_with_level(line.text())
        };
        let mut later_pieces = text[line.start..end].split(|byte| *byte == b'\r').skip(1);
        if line.len() == text.len() || later_pieces.any(starts_a_record) {
            let end = if text[line.clone()].ends_with(b"\n") { end } else { line.end };
            text[line.start..end].iter_mut().filter(|it| **it == b'\r').for_each(|it| *it = b'\n');
        }
        read = line.end;
    }
}

fn unwrap_docker_lines(text: &mut [u8]) -> usize {
    let length = text.len();
    // The first line may be the rest of one.
    if ![0, line_end(&text[..length], 0)]
        .iter()
        .any(|start| text[*start..length].starts_with(DOCKER_LINE))
    {
        return length;
    }
    let (mut read, mut written, mut inner) = (0, 0, Vec::new());
    while read < length {
        let end = line_end(&text[..length], read);
        inner.clear();
        if unwrap_docker(&text[read..end], &mut inner).is_some() && inner.len() <= end - read {
            text[written..written + inner.len()].copy_from_slice(&inner);
            written += inner.len();
        } else {
            text.copy_within(read..end, written);
            written += end - read;
        }
        read = end;
    }
    written
}

/// Writes a line of Docker's `json-file` as Kubernetes would have.
fn unwrap_docker(line: &[u8], out: &mut Vec<u8>) -> Option<()> {
    let mut fields = json::fields(line.starts_with(DOCKER_LINE).then_some(line)?);
    let (log, stream) = (fields.next()?, fields.next().filter(|it| it.key == b"stream")?);
    let time = fields.find(|it| it.key == b"time")?;
    out.extend([time.value, b" ", stream.value, b" F "].into_iter().flatten());
    out.extend(log.text().trim_end().bytes().map(|byte| if byte == b'\n' { b' ' } else { byte }));
    out.extend(line.ends_with(b"\n").then_some(b'\n'));
    Some(())
}
