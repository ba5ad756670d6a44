//! What may run the project's files from places that the migration cannot read or edit.
//!
//! ```text
//! node backup.js   in a crontab, when backup.js has become backup.cjs
//! scratch.js       which git ignores, in a folder that is now for ES modules
//! ```

use std::fs;
use std::path::PathBuf;

use regraft_base::edit::{Code, Level, RelPath};
use regraft_base::workspace::{Kind, Workspace};
use regraft_js::project::Format;
use regraft_js::recognize::scan::scan_requires;

use super::FollowUp;
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::rules::tool_configs::TOOL_CONFIG;

pub const RENAMED: Code = Code {
    name: "renamed",
    level: Level::Review,
    meaning: "**A program got another extension.** Scripts in `package.json` follow it, and \
              whatever runs it from outside does not",
    next_step: "Update whatever runs it from outside the repository.",
};

pub const IGNORED_SCRIPT: Code = Code {
    name: "ignored-script",
    level: Level::Review,
    meaning: "**A file or folder that git ignores holds CommonJS, in a folder that is now for ES \
              modules**",
    next_step: "Rename those files to .cjs, or give their folder a package.json with \"type\": \
                \"commonjs\".",
};

/// Of an ignored folder, at most this many `.js` files are read.
const MAX_SCRIPTS: usize = 50;

impl FollowUp<'_> {
    pub(super) fn report_renamed_programs(&mut self) {
        let plan = self.plan;
        for (&id, new) in &self.renamed {
            let module = plan.graph.module(id);
            let is_program = module.referrers.is_empty()
                && module.problem.is_none()
                && !plan.has(id, Constraint::RequiredUnseen)
                && !plan.has(id, Constraint::AnyFormat);
            let is_found_by_a_tool =
                plan.survey.is_test(id) || plan.constraints.stays_for(id, &TOOL_CONFIG);
            if is_program && !is_found_by_a_tool {
                let reason = format!(
                    "Nothing imports it, so it may be run by its name, which is now {new}."
                );
                self.remarks.push((module.path.clone(), Remark::new(&RENAMED, 0, reason)));
            }
        }
    }

    pub(super) fn report_ignored_scripts(&mut self) {
        let workspace = self.plan.graph.workspace();
        for (path, kind) in workspace.entries() {
            let is_ignored = matches!(kind, Kind::IgnoredFile | Kind::IgnoredFolder);
            let belongs_to_a_tool = path.file_name().starts_with('.')
                || matches!(path.file_name(), "node_modules" | "coverage");
            if is_ignored
                && !belongs_to_a_tool
                && self.becomes_module_scope(path)
                && !self.plan.survey.is_compiler_output(path)
                && has_commonjs(workspace, workspace.root().join(path.as_str()))
            {
                let reason = "Git ignores it, and it holds CommonJS that Node would now take for an ES module.";
                self.remarks.push((path.clone(), Remark::new(&IGNORED_SCRIPT, 0, reason)));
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
        files.iter().take(MAX_SCRIPTS).filter_map(|file| workspace.read_outside(file).ok());
    texts.any(|text| text.contains("module.exports") || scan_requires(&text).next().is_some())
}
