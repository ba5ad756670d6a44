//! The arguments and words that unrelated tools have in common.

use std::collections::BTreeSet;
use std::path::PathBuf;

use regraft_base::edit::RelPath;
use regraft_base::wording::count;

use crate::toolkit::{Expects, Inputs, arguments, give};

pub const PATH: Expects = give("one file or folder, as a string").path();
pub const FILE: Expects = give("the path of one file, as a string").path();

#[derive(Debug, Default, clap::Args)]
pub struct WorkspaceFlag {
    /// The project's folder
    #[arg(long = "workspace", value_name = "DIR", default_value = ".")]
    dir: PathBuf,
}

impl WorkspaceFlag {
    pub fn inputs(&self) -> Inputs {
        Inputs::workspace(&self.dir)
    }
}

arguments! {
    pub struct Line {
        /// A line that has it, if the name means several things in FILE
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        line: Option<u32> => give("one line number, counted from 1"),
    }
}

impl Line {
    /// Models send 0 for a number that they mean to leave out.
    pub fn number(&self) -> Option<u32> {
        self.line.filter(|line| *line > 0)
    }
}

/// Such as "3 files". Each counts once.
pub fn count_files<'a>(paths: impl Iterator<Item = &'a RelPath>) -> String {
    count(paths.collect::<BTreeSet<_>>().len(), "file")
}
