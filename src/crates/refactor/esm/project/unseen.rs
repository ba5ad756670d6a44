//! What may run the project's files from places that the migration cannot read or edit.

use std::fs;
use std::path::PathBuf;

use regraft_base::edit::RelPath;
use regraft_base::workspace::{Kind, Workspace};
use regraft_js::modules::{Format, scan_requires};

use super::Project;
use crate::esm::findings::{Code, Remark};

/// Of an ignored folder, only this many entries are looked at.
const MAX_ENTRIES: usize = 50;

impl Project<'_> {
    pub(super) fn report_renamed_programs(&mut self) {
        let (graph, survey) = (self.plan.graph, self.plan.survey);
        for (id, new) in &self.renamed {
            let (module, role) = (graph.module(*id), survey.role(*id));
            let is_tool_config = role.stays.as_ref().is_some_and(|it| it.code == Code::ToolConfig);
            let is_program =
                module.referrers.is_empty() && module.problem.is_none() && !role.required_blindly;
            if is_program && !(role.is_test || role.indifferent || is_tool_config) {
                let reason = format!(
                    "Nothing imports it, so it may be run by its name, which is now {new}."
                );
                self.remarks.push((module.path.clone(), Remark::new(Code::Renamed, 0, reason)));
            }
        }
    }

    pub(super) fn report_ignored_scripts(&mut self) {
        let workspace = self.plan.graph.workspace();
        for (path, kind) in workspace.entries() {
            let is_ignored = matches!(kind, Kind::IgnoredFile | Kind::IgnoredFolder);
            let is_a_tools = path.file_name().starts_with('.')
                || matches!(path.file_name(), "node_modules" | "coverage");
            if is_ignored
                && !is_a_tools
                && self.becomes_module_scope(path)
                && !self.plan.survey.is_compiler_output(path)
                && has_commonjs(workspace, workspace.root().join(path.as_str()))
            {
                let reason = "Git ignores it, and it holds CommonJS that Node would now take for an ES module.";
                self.remarks.push((path.clone(), Remark::new(Code::IgnoredScript, 0, reason)));
            }
        }
    }

    fn becomes_module_scope(&self, path: &RelPath) -> bool {
        let mut folders = path.ancestors().filter_map(RelPath::new);
        let nearest = folders
            .find(|it| self.new_format(it).is_some() || self.plan.graph.package_at(it).is_some());
        nearest.is_some_and(|folder| self.new_format(&folder) == Some(Format::Module))
    }
}

/// For a file, or for the files directly in a folder that has no manifest of its own.
fn has_commonjs(workspace: &Workspace, path: PathBuf) -> bool {
    let mut files: Vec<_> = match fs::read_dir(&path) {
        Ok(_) if path.join("package.json").exists() => return false,
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(_) => vec![path],
    };
    files.retain(|file| file.extension().is_some_and(|extension| extension == "js"));
    files.sort_unstable();
    let mut texts =
        files.iter().take(MAX_ENTRIES).filter_map(|file| workspace.read_outside(file).ok());
    texts.any(|text| text.contains("module.exports") || scan_requires(&text).next().is_some())
}
