//! Findings as a reader meets them: gathered by the step that they call for.

use std::collections::BTreeMap;

use regraft_base::edit::{Finding, Level};
use regraft_base::patch::ReceivedFinding;
use regraft_base::secrets::mask_message;
use serde::{Deserialize, Serialize};

use crate::engine::Row;

/// Findings of one code that call for the same next step.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct FindingGroup {
    pub level: Level,
    pub code: String,
    pub next_step: String,
    /// Never empty.
    pub findings: Vec<Occurrence>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Occurrence {
    pub file: String,
    line: u32,
    column: u32,
    pub reason: String,
}

impl Occurrence {
    /// `file:line:column`, not yet escaped.
    pub fn place(&self) -> String {
        format!("{}:{}:{}", self.file, self.line, self.column)
    }
}

impl FindingGroup {
    /// The most pressing first.
    pub fn all(findings: &[Finding]) -> Vec<Self> {
        gather(findings.iter().map(|it| {
            let (file, reason) = (it.file.to_string(), it.reason.clone());
            let (line, column) = (it.position.line, it.position.column);
            ((it.level, it.code, it.next_step), Occurrence { file, line, column, reason })
        }))
    }

    pub(super) fn all_received(findings: &[ReceivedFinding]) -> Vec<Self> {
        gather(findings.iter().map(|it| {
            let level = serde_json::from_value(it.level.as_str().into()).unwrap_or(Level::Review);
            let (file, reason) = (it.file.clone(), it.reason.clone());
            let occurrence = Occurrence { file, line: it.line, column: it.column, reason };
            ((level, &*it.code, &*it.next_step), occurrence)
        }))
    }

    /// Such as `review[some-code]`.
    pub fn label(&self) -> String {
        let level = match self.level {
            Level::Review => "review",
            Level::Left => "left",
            Level::Note => "note",
        };
        format!("{level}[{}]", self.code)
    }

    /// Each finding, then the step that they all call for.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let findings = self.findings.iter().map(|finding| Row {
            label: format!("{} {}:", self.label(), finding.place()),
            text: mask_message(&finding.reason).into_owned(),
        });
        findings.chain([Row { label: "  Next:".to_owned(), text: self.next_step.clone() }])
    }
}

fn gather<'a>(
    findings: impl Iterator<Item = ((Level, &'a str, &'a str), Occurrence)>,
) -> Vec<FindingGroup> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (key, occurrence) in findings {
        groups.entry(key).or_default().push(occurrence);
    }
    let group = |((level, code, next_step), findings): ((Level, &str, &str), _)| FindingGroup {
        level,
        code: code.to_owned(),
        next_step: next_step.to_owned(),
        findings,
    };
    groups.into_iter().map(group).collect()
}
