//! The commands by which a project checks itself, from its scripts and from what its CI runs.
//!
//! ```json
//! "build": "tsc",                     // npm run build
//! "test": "npm run lint && mocha",    // npm test
//! "lint": "eslint .",                 // part of that already
//! "format": "prettier --write ."      // never
//! ```

mod calls;
mod choice;
mod ci;
mod harm;
mod kind;
mod leaf;
mod loosened;
mod outputs;
mod scripts;
mod shell;
#[cfg(test)]
mod tests;
mod weakened;

use regraft_base::edit::RelPath;
use serde::{Deserialize, Serialize};

pub use self::kind::Kind;
pub use self::loosened::loosened;
pub use self::scripts::Scripts;
pub use self::weakened::Weakened;
use super::workflows::is_workflow;

/// The text of one of the project's files, or `None` if there is no such file.
pub type Read<'a> = &'a dyn Fn(&RelPath) -> Option<String>;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Check {
    pub folder: RelPath,
    /// For a shell, in `folder`.
    pub command: String,
    pub kind: Kind,
    /// What it runs one after the other. If one fails, the rest would go untried.
    pub parts: Vec<Check>,
    origin: Origin,
}

/// Where its command comes from, since a patch may change that.
#[derive(Clone, Debug, Deserialize, Serialize)]
enum Origin {
    Fixed,
    /// One of the steps of a script.
    Piece {
        script: String,
        index: usize,
        of: usize,
    },
    /// It loads one of the files that the build makes.
    Output {
        index: usize,
    },
}

#[derive(Debug, Default)]
pub struct Found {
    /// Builds come first, since the others may need their output.
    pub checks: Vec<Check>,
    /// Scripts with a check's name that do something else too: each command, and a clause such as
    /// "it changes files".
    pub passed_over: Vec<(String, &'static str)>,
    pub scripts: Scripts,
}

/// `files` are all of the project's. A package that is no workspace counts only if it `is_touched`.
/// npm stands in for a package manager that is not `installed`.
pub fn find<'a>(
    files: impl Iterator<Item = &'a RelPath>,
    read: Read<'_>,
    is_touched: &dyn Fn(&RelPath) -> bool,
    is_installed: &dyn Fn(&str) -> bool,
) -> Found {
    let files: Vec<_> = files.filter(|it| has_checks(it)).collect();
    let scripts = Scripts::read(&files, read, is_touched, is_installed);
    let workflows = files.iter().filter(|path| is_workflow(path));
    let in_ci: Vec<_> = workflows.flat_map(|path| ci::commands(path, read)).collect();
    let (mut checks, passed_over) = choice::choose(&scripts, &in_ci, read);
    if checks.iter().any(|check| check.kind == Kind::Build) {
        checks.extend(outputs::checks(&scripts, read));
    }
    Found { checks, passed_over, scripts }
}

fn has_checks(path: &RelPath) -> bool {
    (path.file_name() == "package.json" && !path.is_installed()) || is_workflow(path)
}

impl Check {
    /// One that a person has named.
    pub fn given(folder: &RelPath, command: &str) -> Self {
        Self::plain(folder, command.to_owned(), Kind::of_name(command).unwrap_or(Kind::Other))
    }

    fn plain(folder: &RelPath, command: String, kind: Kind) -> Self {
        Self { folder: folder.clone(), command, kind, parts: Vec::new(), origin: Origin::Fixed }
    }

    /// As a person would type it in the project's top folder.
    pub fn name(&self) -> String {
        match self.folder.is_root() {
            true => self.command.clone(),
            false => format!("cd {} && {}", shell::quoted(self.folder.as_str()), self.command),
        }
    }

    /// The command as `scripts` have it, where a patch may have added a flag or renamed a file.
    pub fn command_with(&self, scripts: &Scripts) -> String {
        let changed = match &self.origin {
            Origin::Fixed => None,
            Origin::Piece { script, index, of } => scripts.text(&self.folder, script).map(|text| {
                let steps = shell::steps(text);
                if steps.len() == *of { steps[*index] } else { text }.to_owned()
            }),
            Origin::Output { index } => outputs::command(scripts, &self.folder, *index),
        };
        changed.unwrap_or_else(|| self.command.clone())
    }

    /// Whether regraft has thought of it, and not the project.
    pub fn loads_output(&self) -> bool {
        matches!(self.origin, Origin::Output { .. })
    }
}
