//! What may run the project's files from places that the migration cannot read or edit.
//!
//! ```text
//! scratch.js       which git ignores, in a folder that is now for ES modules
//! ```

use std::fs;
use std::path::PathBuf;

use regraft_base::edit::{Code, Level, RelPath};
use regraft_base::workspace::{Kind, Workspace};
use regraft_js::project::Format;
use regraft_js::recognize::scan::scan_requires;

use super::FollowUp;
use crate::esm::findings::Remark;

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
