//! What each of the user's tools forbids, and the edits that it needs, one in each file.
//!
//! Code that a tool accepts as it is set up comes first, then an edit of its settings, and last a
//! request for a new dev dependency.
//!
//! `regraft_js::tools` finds a tool and reads its settings.

pub mod builds;
pub mod c8;
mod hooks;
mod jest;
mod jshint;
pub mod lint;
mod mocha;
pub mod path_aliases;
mod tap;
mod test_runners;
mod types;
mod typescript;
mod vitest;
mod xo;

use std::env;
use std::sync::LazyLock;

use regraft_base::edit::Code;
use regraft_js::project::script::Word;

use super::emit::Emitter;
use super::follow_up::{FollowUp, Script};
use super::rules::Rule;

/// In a debug build, names a tool to do without. So a test can see what a proof makes up for.
const FORGET_VARIABLE: &str = "REGRAFT_FORGET_TOOL";

/// In the order in which they edit.
/// Jest comes last, since how it is to run the tests depends on what the others allow.
const ALL: &[(&str, Tool)] = &[
    ("hooks", hooks::TOOL),
    ("builds", builds::TOOL),
    ("c8", c8::TOOL),
    ("jshint", jshint::TOOL),
    ("lint", lint::TOOL),
    ("mocha", mocha::TOOL),
    ("path_aliases", path_aliases::TOOL),
    ("tap", tap::TOOL),
    ("test_runners", test_runners::TOOL),
    ("types", types::TOOL),
    ("typescript", typescript::TOOL),
    ("jest", jest::TOOL),
    ("xo", xo::TOOL),
    ("vitest", vitest::TOOL),
];

pub static TOOLS: LazyLock<Vec<&Tool>> = LazyLock::new(|| {
    let forgotten = env::var(FORGET_VARIABLE).ok().filter(|_| cfg!(debug_assertions));
    ALL.iter().filter(|(name, _)| forgotten.as_deref() != Some(name)).map(|it| &it.1).collect()
});

pub struct Tool {
    pub rules: &'static [Rule],
    /// Those that its edits report.
    pub codes: &'static [Code],
    /// Adds to the edits of a file that converts.
    pub edit_module: fn(&mut Emitter<'_>),
    /// Adds to the edits of any module whose text may change, whether or not it converts.
    pub edit_any_module: fn(&mut Emitter<'_>),
    /// What a whole script in `package.json` has to become, given what the tools before have made of it.
    pub edit_command: fn(&Script<'_>, &str) -> Option<String>,
    /// What one word of a script in `package.json` has to become. The first tool that answers wins.
    pub edit_script: fn(&mut Script<'_>, &Word<'_>) -> Option<String>,
    /// Edits its configuration, or reports what a person has to change there.
    pub edit_settings: fn(&mut FollowUp<'_>),
}

impl Tool {
    const NONE: Self = Self {
        rules: &[],
        codes: &[],
        edit_module: |_| {},
        edit_any_module: |_| {},
        edit_command: |_, _| None,
        edit_script: |_, _| None,
        edit_settings: |_| {},
    };
}
