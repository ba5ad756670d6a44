//! The queue and the audit log, as lines or as JSON.

use regraft_base::error::Result;
use regraft_base::wording::count;
use regraft_broker::Broker;
use regraft_broker::view::Event;
use serde::Serialize;
use serde_json::json;

use super::review::{size, state_style};
use crate::cli::terminal::{Page, style};

const JSON_VERSION: u32 = 1;
const CLOSED_IN_LIST: u32 = 20;

pub fn queue(broker: &Broker, as_json: bool, page: &mut Page) -> Result<()> {
    let patches = broker.queue(if as_json { u32::MAX } else { CLOSED_IN_LIST })?;
    if as_json {
        document("patches", &patches, page);
        return Ok(());
    }
    if patches.is_empty() {
        page.line(&format!(
            "No patch has arrived in {}.",
            broker.patch_dir().join("inbox").display()
        ));
    }
    let width = patches.iter().map(|patch| patch.state.name().len()).max().unwrap_or(0);
    for patch in &patches {
        page.plain(&format!("{}  ", patch.id));
        page.styled(state_style(patch.state), &format!("{:width$}", patch.state.name()));
        page.plain(&format!("  {}", patch.title));
        match &patch.code {
            Some(code) => page.styled(style::HINT, &format!("  {code}")),
            None => page.styled(style::HINT, &format!("  {}", size(patch))),
        };
        if let Some(later) = &patch.replaced_by {
            page.styled(style::WARNING, &format!("  replaced by {later}"));
        }
        if patch.warnings > 0 {
            page.styled(style::WARNING, &format!("  {}", count(patch.warnings, "warning")));
        }
        page.end_line();
    }
    if let more @ 1.. = broker.closed_count()?.saturating_sub(CLOSED_IN_LIST) {
        page.line(&format!("And {more} more that are closed; --json lists them all."));
    }
    Ok(())
}

pub fn log(events: &[Event], as_json: bool, page: &mut Page) {
    if as_json {
        return document("events", events, page);
    }
    for Event { time, id, event, actor, detail } in events {
        page.plain(&format!("{time}  {id}  ")).styled(style::STRONG, event);
        page.line(&format!(" ({actor}): {detail}"));
    }
}

fn document(name: &str, items: &[impl Serialize], page: &mut Page) {
    page.lines(&format!("{:#}", json!({ "version": JSON_VERSION, name: items })));
}
