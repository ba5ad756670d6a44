//! Shortens a long record to the parts that say most.

use super::query::Query;
use super::record::json::{self, Role};
use super::record::{Line, lines, names_exception};

const MAX_BYTES: usize = 6 << 10;
const MAX_LINE_BYTES: usize = MAX_BYTES / 3;
const MAX_FIELD_BYTES: usize = 200;
/// Stands where a line was cut.
pub const GAP: &str = " ... ";
/// Starts a line that counts the lines which it stands for.
pub const LINES_CUT: &str = "... lines cut: ";

/// Keeps the start, and of the rest the causes, the last line and what the query finds.
pub fn abridge(record: &[u8], query: &Query, out: &mut Vec<u8>) {
    if record.len() <= MAX_BYTES {
        return out.extend(record);
    }
    let (start, focus) = (out.len(), query.focus(record));
    let (mut read, mut cut) = (0, 0);
    let count_cut = |cut: &mut usize, out: &mut Vec<u8>| {
        if *cut > 0 {
            out.extend(format!("{LINES_CUT}{}\n", std::mem::take(cut)).bytes());
        }
    };
    for raw in lines(record) {
        let (line, kept, place) = (Line::new(raw), out.len() - start, read..read + raw.len());
        read = place.end;
        let is_essential = place.end == record.len() || focus.is_some_and(|at| place.contains(&at));
        if !(is_essential
            || kept < MAX_BYTES / 2
            || (kept < MAX_BYTES && names_exception(line.cause())))
        {
            cut += 1;
            continue;
        }
        count_cut(&mut cut, out);
        if raw.len() > MAX_LINE_BYTES && line.is_json() {
            add_object(line.body, query, out);
        } else {
            add_part(raw.trim_ascii_end(), MAX_LINE_BYTES, query, out);
        }
        out.push(b'\n');
    }
    count_cut(&mut cut, out);
}

/// Flat, and with each value cut by itself.
fn add_object(object: &[u8], query: &Query, out: &mut Vec<u8>) {
    let start = out.len();
    let mut focus_is_kept = false;
    for field in json::fields(object) {
        let has_focus = !focus_is_kept && query.focus(field.value).is_some();
        let (bytes, room) = match field.role() {
            Role::Other => (MAX_FIELD_BYTES, MAX_LINE_BYTES / 2),
            _ => (MAX_LINE_BYTES, MAX_BYTES),
        };
        if has_focus || out.len() - start < room {
            focus_is_kept |= has_focus;
            let (mut value, key) = (Vec::new(), &field.key[..field.key.len().min(MAX_FIELD_BYTES)]);
            add_part(field.text().as_bytes(), bytes, query, &mut value);
            let value = serde_json::Value::from(String::from_utf8_lossy(&value)).to_string();
            out.push(if out.len() == start { b'{' } else { b',' });
            out.extend([b"\"", key, b"\":", value.as_bytes()].concat());
        }
    }
    out.push(b'}');
}

fn add_part(text: &[u8], bytes: usize, query: &Query, out: &mut Vec<u8>) {
    if text.len() <= bytes {
        return out.extend(text);
    }
    let from = query.focus(text).map_or(0, |at| at.saturating_sub(bytes / 4)).max(bytes / 2);
    let end = text.len().min(from + bytes / 2);
    let gap = |is_cut: bool| if is_cut { GAP.as_bytes() } else { b"" };
    out.extend(
        [&text[..bytes / 2], gap(from > bytes / 2), &text[from..end], gap(end < text.len())]
            .concat(),
    );
}
