//! Has tsc read and write the format that `package.json` now gives, or else go on as it did.
//!
//! ```jsonc
//! "module": "commonjs", "moduleResolution": "node"   // both become "nodenext"
//! ```

mod committed;
mod edits;
mod options;
mod sources;
mod stubs;

use super::Tool;
use crate::esm::follow_up::{FollowUp, Script};

pub const TOOL: Tool = Tool {
    rules: &[sources::RULE, committed::RULE, stubs::RULE],
    edit_command,
    edit_settings,
    ..Tool::NONE
};

fn edit_command(script: &Script<'_>, text: &str) -> Option<String> {
    let with_flags = edits::edit_flags(script, text);
    Some(committed::remove_marker(script, &with_flags).unwrap_or(with_flags))
}

fn edit_settings(out: &mut FollowUp<'_>) {
    edits::edit_configs(out);
    committed::report(out);
    stubs::write_anew(out);
}
