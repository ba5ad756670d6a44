//! The header of a proposal's patch, which also speaks for the steps that came before.

use regraft_base::edit::RelPath;
use regraft_base::patch::{Header, ReceivedFinding, Step};
use regraft_base::wording::excerpt;
use serde_json::{Value, json};

use super::{Pending, Proposal};

const MAX_TITLE_BYTES: usize = 200;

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
        let findings: Vec<Value> = inherited
            .map(|finding| json!(finding))
            .chain(self.findings.iter().map(|finding| json!(finding)))
            .collect();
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
        self.header.findings.iter().map(move |finding| {
            let whole = RelPath::new(&self.header.workspace).and_then(|it| it.join(&finding.file));
            let file = whole.map_or_else(|| finding.file.clone(), |it| it.relative_to(workspace));
            let file = file.strip_prefix("./").unwrap_or(&file).to_owned();
            ReceivedFinding { file, ..finding.clone() }
        })
    }
}
