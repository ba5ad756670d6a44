//! The arguments and words that unrelated tools have in common.

use std::collections::BTreeSet;
use std::path::PathBuf;

use regraft_base::edit::RelPath;
use regraft_base::wording::count;
use regraft_js::members::Decisions;

use crate::engine::from_root;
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
    #[derive(Default)]
    pub struct Line {
        /// The symbol's line, if several things in FILE have that name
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

const PLACES: Expects = give("places such as lib/a.js:3, with commas between, or all");

arguments! {
    /// What the caller decides where a member's types leave doubt.
    pub struct Doubts {
        /// Also change a use that an earlier run listed as in doubt: FILE:LINE[:COLUMN], a file, a folder, or all; can be repeated
        #[arg(long, value_name = "PLACE")]
        include: Vec<String> => PLACES,
        /// Leave alone a use that an earlier run listed as in doubt; can be repeated
        #[arg(long, value_name = "PLACE")]
        exclude: Vec<String> => PLACES,
    }
}

impl Doubts {
    pub fn decisions(&self) -> Decisions {
        let split = |given: &[String]| {
            given
                .iter()
                .flat_map(|it| it.split(','))
                .map(|it| it.trim().to_owned())
                .filter(|it| !it.is_empty())
                .collect()
        };
        Decisions { include: split(&self.include), exclude: split(&self.exclude) }
    }
}

pub fn decisions_from_root(decisions: &Decisions, prefix: &RelPath) -> Decisions {
    let wider = |places: &[String]| {
        places
            .iter()
            .map(|it| if it == "all" { it.clone() } else { from_root(it, prefix) })
            .collect()
    };
    Decisions { include: wider(&decisions.include), exclude: wider(&decisions.exclude) }
}

/// Such as "3 files". Each counts once.
pub fn count_files<'a>(paths: impl Iterator<Item = &'a RelPath>) -> String {
    count(paths.collect::<BTreeSet<_>>().len(), "file")
}
