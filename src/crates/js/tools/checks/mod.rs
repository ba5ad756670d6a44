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
mod loosened;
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
    piece: Option<Piece>,
}

/// Where in a script a command stands.
#[derive(Clone, Debug, Deserialize, Serialize)]
struct Piece {
    script: String,
    index: usize,
    of: usize,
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
    let (checks, passed_over) = choice::choose(&scripts, &in_ci, read);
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
        Self { folder: folder.clone(), command, kind, parts: Vec::new(), piece: None }
    }

    /// As a person would type it in the project's top folder.
    pub fn name(&self) -> String {
        match self.folder.is_root() {
            true => self.command.clone(),
            false => format!("cd {} && {}", shell::quoted(self.folder.as_str()), self.command),
        }
    }

    /// A piece of a script is run as `scripts` have it, since a patch may have given it a flag.
    pub fn command_with(&self, scripts: &Scripts) -> String {
        let Some(Piece { script, index, of }) = &self.piece else { return self.command.clone() };
        let Some(text) = scripts.text(&self.folder, script) else { return self.command.clone() };
        let steps = shell::steps(text);
        if steps.len() == *of { steps[*index] } else { text }.to_owned()
    }
}
