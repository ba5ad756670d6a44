//! The header of a proposal's patch, which also speaks for the steps that came before.

use std::cell::OnceCell;

use regraft_base::edit::{FileChange, Finding, RelPath};
use regraft_base::patch::{Header, ReceivedFinding, ResultPlace, Step, line_map};
use regraft_base::wording::excerpt;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Pending, Proposal};

const MAX_TITLE_BYTES: usize = 200;

/// A finding as the header has it.
#[derive(Serialize)]
#[serde(untagged)]
enum Listed<'a> {
    Inherited(ReceivedFinding),
    Own {
        #[serde(flatten)]
        finding: &'a Finding,
        #[serde(skip_serializing_if = "Option::is_none")]
        in_result: Option<ResultPlace>,
    },
}

impl Proposal {
    /// Without a title, the patch is named for all of its steps.
    pub(super) fn title(&self, given: Option<&str>) -> String {
        let own_title = &self.report.title;
        let title = match (given, &self.base) {
            (Some(title), _) => title.to_owned(),
            (None, Some(base)) => format!("{}; {own_title}", base.header.title),
            (None, None) => own_title.clone(),
        };
        match title.chars().count() > MAX_TITLE_BYTES {
            true => excerpt(&title, MAX_TITLE_BYTES),
            false => title,
        }
    }

    /// The patch file.
    pub fn text(&self, title: Option<&str>) -> String {
        self.header_line(title) + self.diff.text()
    }

    pub(super) fn header_line(&self, title: Option<&str>) -> String {
        let title = self.title(title);
        let inherited = self.base.iter().flat_map(|base| base.findings(&self.workspace));
        let follow = self.follower();
        let inherited = inherited.map(|it| {
            Listed::Inherited(ReceivedFinding {
                in_result: it.in_result.as_ref().map(|at| follow(&at.file, at.line)),
                ..it
            })
        });
        let own = self.findings.iter().map(|finding| {
            let place = || follow(finding.file.as_str(), finding.position.line);
            Listed::Own { finding, in_result: self.base.is_some().then(place) }
        });
        let findings: Vec<_> = inherited.chain(own).collect();
        let header = Header {
            title: &title,
            arguments: self.request.work.options(),
            tool: self.request.tool,
            workspace: &self.workspace,
            supersedes: self.base.as_ref().map(|base| base.id.clone()),
            earlier_steps: self.base.iter().flat_map(Pending::steps).collect(),
            report: &self.report.json,
            findings: &findings,
        };
        header.to_line()
    }

    /// Where a line is after the last step.
    fn follower(&self) -> impl Fn(&str, u32) -> ResultPlace {
        let changes = self.last_step.files().iter();
        let by_path: FxHashMap<_, _> =
            changes.map(|it| (it.path().as_str(), (it, OnceCell::new()))).collect();
        move |file, line| match by_path.get(file) {
            Some((FileChange::Edit { to, before, after, .. }, map)) => ResultPlace {
                file: to.to_string(),
                line: map.get_or_init(|| line_map(before, after))(line),
            },
            Some((FileChange::Rename { to, .. }, _)) => ResultPlace { file: to.to_string(), line },
            _ => ResultPlace { file: file.to_owned(), line },
        }
    }
}

impl Pending {
    fn steps(&self) -> impl Iterator<Item = Step> {
        let header = &self.header;
        let last = Step {
            id: self.id.clone(),
            tool: header.tool.clone(),
            arguments: header.arguments.clone(),
            report: header.report.clone(),
        };
        header.earlier_steps.iter().cloned().chain([last])
    }

    /// Its findings, with paths that go by `workspace`. A later patch repeats them, since its
    /// reviewer never sees this one.
    fn findings(&self, workspace: &RelPath) -> impl Iterator<Item = ReceivedFinding> {
        let rebased = move |file: &str| {
            let whole = RelPath::new(&self.header.workspace).and_then(|it| it.join(file));
            let file = whole.map_or_else(|| file.to_owned(), |it| it.relative_to(workspace));
            file.strip_prefix("./").unwrap_or(&file).to_owned()
        };
        self.header.findings.iter().map(move |finding| {
            let in_result = finding
                .in_result
                .as_ref()
                .map(|it| ResultPlace { file: rebased(&it.file), line: it.line });
            ReceivedFinding { file: rebased(&finding.file), in_result, ..finding.clone() }
        })
    }
}
