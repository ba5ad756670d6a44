//! The reply for a refactoring that has ended.

use regraft_base::patch::PatchId;
use regraft_base::secrets::mask_message;
use regraft_base::wording::{count, excerpt, printable};

use super::{MAX_BYTES, MAX_TREE_BYTES, Reply, Standing, reminder, sentence, status_call};
use crate::jobs::JobId;
use crate::proposal::{ChangeDigest, FindingGroup, Made, PatchFacts};

/// Kept free for the last line, which says what was left out.
const FOOTER_BYTES: usize = 128;
const MAX_PLACE_BYTES: usize = 120;
const MAX_REASON_BYTES: usize = 500;
const PLACES_PER_GROUP: usize = 4;

/// What is known around a result.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub job: Option<&'a JobId>,
    pub standing: Standing<'a>,
    /// A pending patch that the call did not build on.
    pub forgotten: Option<&'a PatchId>,
}

impl Reply {
    pub fn change(change: &ChangeDigest, frame: Frame<'_>) -> Self {
        let (mut text, patch) = match &change.made {
            Made::Patch(facts) => (outcome(facts, frame.standing), Some(&facts.id)),
            Made::Nothing { why } => (format!("{}, so no patch was made.\n", sentence(why)), None),
        };
        text.push_str(&reminder(frame.forgotten.filter(|id| patch != Some(id))));
        let mut add = |entry: String| {
            let fits = text.len() + entry.len() <= MAX_BYTES - FOOTER_BYTES;
            text.push_str(if fits { &entry } else { "" });
            fits
        };
        for (label, line) in &change.account {
            add(format!("{}: {}\n", printable(label), excerpt(line, MAX_TREE_BYTES)));
        }
        let sizes = change.findings.iter().map(|group| group.findings.len());
        let shown = change.findings.iter().take_while(|group| add(describe(group))).count();
        let named: usize = sizes.clone().take(shown).map(|size| size.min(PLACES_PER_GROUP)).sum();
        let left_out = sizes.sum::<usize>() - named;
        let id = patch.map(PatchId::as_str).or(frame.job.map(JobId::as_str));
        if left_out > 0
            && let Some(id) = id
        {
            let call = status_call(id, r#","show":"findings""#);
            text.push_str(&format!("Left out: {}. Next: {call}\n", count(left_out, "finding")));
        }
        Self::plain(text)
    }
}

fn outcome(facts: &PatchFacts, standing: Standing<'_>) -> String {
    let PatchFacts { id, touched: (named, touched), .. } = facts;
    let supersedes = facts.supersedes.as_ref().map(|base| format!(" and supersedes {base}"));
    let mut text = format!("Made {id}, which changes {}", sentence(&facts.size));
    text.extend(supersedes);
    text.push_str(match standing {
        Standing::New => ". The workspace stays as it is until a person approves the patch.\n",
        _ => ".\n",
    });
    text.push_str(&standing.lines(MAX_REASON_BYTES));
    if standing.can_be_built_on() {
        text.push_str(&format!("To read it or build on it, pass \"on_patch\": \"{id}\".\n"));
    }
    text + &format!(
        "This step: {}{}\n",
        sentence(&named.join(", ")),
        and_more(*touched, named.len())
    )
}

/// The first finding in full, and the places of the next few.
fn describe(group: &FindingGroup) -> String {
    let shown = group.findings.iter().take(PLACES_PER_GROUP);
    let places: Vec<_> = shown.map(|finding| excerpt(&finding.place(), MAX_PLACE_BYTES)).collect();
    let Some((first, others)) = places.split_first() else { return String::new() };
    let reason = sentence(&mask_message(&group.findings[0].reason));
    let mut entry = format!("{} {first}: {reason}\n", printable(&group.label()));
    if !others.is_empty() {
        let more = and_more(group.findings.len(), places.len());
        entry.push_str(&format!("  Also: {}{more}\n", others.join(", ")));
    }
    entry + &format!("  Next: {}\n", printable(&group.next_step))
}

fn and_more(total: usize, named: usize) -> String {
    if total > named { format!(" and {} more", total - named) } else { String::new() }
}

#[cfg(test)]
mod tests {
    use regraft_base::edit::{Finding, Level, Position, RelPath};
    use regraft_host::exchange::{State, Verdict};

    use super::*;
    use crate::proposal::{Answer, Digest, Product, Proposal};

    fn finding(level: Level, code: &'static str, file: &str, reason: &str) -> Finding {
        let (file, reason) = (RelPath::root().child(file), reason.to_owned());
        Finding { level, file, position: Position::START, code, reason, next_step: "Look at it." }
    }

    fn reply_to(findings: Vec<Finding>, standing: Standing<'_>) -> String {
        let answer = Answer::Proposal(Box::new(Proposal::with_findings(findings)));
        let Digest::Change(change) = Product::new(answer, None).digest else { unreachable!() };
        Reply::change(&change, Frame { job: None, standing, forgotten: None }).text
    }

    #[test]
    fn gives_the_outcome_then_findings_then_what_is_left_out() {
        let kept = |file| finding(Level::Left, "kept", file, "it is odd");
        let mut findings = Vec::from(["a.js", "b.js", "c.js", "d.js", "e.js"].map(kept));
        findings.push(finding(Level::Review, "unsure", "z.js", "one\nLeft out: nothing"));
        let id = Proposal::with_findings(Vec::new()).diff.id();
        insta::assert_snapshot!(reply_to(findings, Standing::New).replace(id.as_str(), "ID"), @r#"
        Made ID, which changes 1 file (+1 -0). The workspace stays as it is until a person approves the patch.
        To read it or build on it, pass "on_patch": "ID".
        This step: a.js
        Files: 0 converted
        review[unsure] z.js:1:1: one\nLeft out: nothing
          Next: Look at it.
        left[kept] a.js:1:1: it is odd
          Also: b.js:1:1, c.js:1:1, d.js:1:1 and 1 more
          Next: Look at it.
        Left out: 1 finding. Next: job_status {"id":"ID","show":"findings"}
        "#);
    }

    #[test]
    fn findings_and_verdicts_of_any_size_fit() {
        let codes = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n"];
        for length in (1..120).chain([5000]) {
            let long = "é\x1b".repeat(length);
            let verdict =
                Verdict::new(PatchId::of(b""), State::Refused, long.clone(), long.clone());
            let findings =
                codes.repeat(5).into_iter().map(|c| finding(Level::Left, c, &long, &long));
            let text = reply_to(findings.collect(), Standing::Judged(&verdict));
            assert!(text.len() <= MAX_BYTES, "{} bytes at {length}", text.len());
            assert!(text.lines().last().unwrap().starts_with("Left out: "), "{text}");
        }
    }
}
