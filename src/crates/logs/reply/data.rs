//! All the groups as JSON. Fields are added, and never changed.

use serde_json::{Value, json};

use super::Frames;
use super::example::Example;
use crate::group::{Group, Place};
use crate::input::Logs;
use crate::query::Query;
use crate::scan::Found;

pub fn data(
    logs: &Logs,
    query: &Query,
    found: &Found,
    skipped: usize,
    frames: &Frames<'_>,
) -> Value {
    let place = |Place { file, line, time }: Place| json!({ "file": logs.files[file as usize].label, "line": line, "time": time });
    let group = |Group { kind, tally, example, .. }: &Group| {
        json!({
            "severity": kind.severity,
            "count": tally.count,
            "first": place(tally.first),
            "last": place(tally.last),
            "example": example.trim_end(),
            "sources": Example::new(example, query, frames).sources,
        })
    };
    let unread = found.failed.iter().chain(&logs.skipped);
    let unread = unread.map(|it| json!({ "file": it.label, "reason": it.reason.to_string() }));
    json!({
        "files": Value::from_iter(logs.files.iter().map(|file| &*file.label)),
        "lines": found.lines,
        "records": found.records(),
        "ungrouped": found.ungrouped,
        "undated": found.undated,
        "is_partial": found.is_partial,
        "not_read": Value::from_iter(unread),
        "groups": Value::from_iter(found.groups.iter().skip(skipped).map(group)),
    })
}
