//! The reply to a call that failed, and a different one once it keeps failing.

use regraft_base::error::{Blame, Failure};
use regraft_base::patch::PatchId;
use regraft_base::secrets::mask_message;
use regraft_base::wording::{excerpt, printable};

use super::{Reply, reminder};
use crate::mcp::ask;
use crate::mcp::call::Call;
use crate::tools;

/// After this many like failures, the reply tells the agent to stop.
pub const LOOP: usize = 3;
const MAX_CAUSE_BYTES: usize = 560;
const MAX_REMEDY_BYTES: usize = 860;
const MAX_CALL_BYTES: usize = 320;

impl Reply {
    /// `times` counts this failure and those like it before.
    pub fn failure(
        call: &Call,
        failure: &Failure,
        times: usize,
        forgotten: Option<&PatchId>,
    ) -> Self {
        let field = call.field(&failure.blame).map(|name| format!("\"{}\"", excerpt(name, 40)));
        let cause = excerpt(&mask_message(&failure.cause), MAX_CAUSE_BYTES);
        let remedy = excerpt(&mask_message(&failure.remedy), MAX_REMEDY_BYTES);
        let corrected = corrected(call, failure);
        let mut text = if times < LOOP {
            let field = field.map(|name| format!(" in {name}")).unwrap_or_default();
            let shown = corrected.or_else(|| example(call, failure));
            let shown = shown.map(|call| format!("A correct call: {call}\n")).unwrap_or_default();
            format!("Error{field}: {cause}.\n{remedy}\n{shown}")
        } else {
            let tried = excerpt(&call.spelled(), MAX_CALL_BYTES);
            let unless = field.map(|name| format!(" with that {name}")).unwrap_or_default();
            let next = corrected.map_or(remedy, |call| format!("Call {call}"));
            format!(
                "Stop: this call has now failed {times} times in the same way. Do not send it \
                 again.\nTried: {tried}\nWhy it cannot work{unless}: {cause}.\nNext step: {next}\n"
            )
        };
        text.push_str(&reminder(forgotten));
        Self { text, is_error: true, job: None }
    }
}

/// The caller's own call, repaired, if that is all it takes and it can be shown whole.
fn corrected(call: &Call, failure: &Failure) -> Option<String> {
    let call = call.corrected(failure)?;
    ask::parse(&call).ok()?;
    Some(printable(&call.spelled()).into_owned()).filter(|text| text.len() <= MAX_CALL_BYTES)
}

/// None where the call was sound, and something else is in the way.
fn example(call: &Call, failure: &Failure) -> Option<String> {
    let tool = match failure.blame {
        Blame::Load | Blame::Unknown => return None,
        Blame::ToolName => failure.nearest.as_ref().unwrap_or(&call.tool),
        _ => &call.tool,
    };
    Some(ask::example_call(tools::named(tool).unwrap_or(&tools::ALL[0])))
}

#[cfg(test)]
mod tests {
    use regraft_base::error::Error;
    use regraft_base::workspace::WorkspaceError;

    use super::*;
    use crate::mcp::reply::MAX_BYTES;

    #[test]
    fn an_error_of_any_size_fits_and_keeps_its_point() {
        let long = "é\x1b".repeat(5000);
        let (path, root, entries) = (long.clone(), long.clone().into(), vec![long.clone(); 12]);
        let failure =
            Error::from(WorkspaceError::OutsideWorkspace { path, nearest: None, root, entries })
                .into();
        let arguments = [("path".to_owned(), long.into())].into_iter().collect();
        let call = Call { tool: "source_read".into(), arguments, ..Call::default() };
        for times in [1, LOOP] {
            let text = Reply::failure(&call, &failure, times, Some(&PatchId::of(b"abc"))).text;
            assert!(text.len() <= MAX_BYTES, "{} bytes", text.len());
            assert!(text.contains("is outside the workspace.\n"), "{text}");
            assert!(text.contains("Allowed paths"), "{text}");
        }
    }
}
