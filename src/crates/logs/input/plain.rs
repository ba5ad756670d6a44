//! Takes off what a terminal or Docker has wrapped around a program's output.

use regraft_base::escapes;

use crate::record::{json, line_end};

const DOCKER_LINE: &[u8] = b"{\"log\":\"";

/// Works in place and returns the new length. Line ends always stay.
pub fn make_plain(text: &mut [u8]) -> usize {
    let length = escapes::strip(text);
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
