//! The types of a JavaScript package: the tools that read its hand-written declarations, and tsc
//! where it checks the JavaScript itself.

mod check_js;
mod declarations;
mod jsdoc;

use super::Tool;
use crate::esm::follow_up::{FollowUp, Script};

pub const TOOL: Tool = Tool {
    rules: &[check_js::RULE, check_js::REQUIRES, jsdoc::RULE, declarations::RULE],
    edit_any_module: jsdoc::follow_imports,
    edit_command,
    edit_settings,
    ..Tool::NONE
};

fn edit_command(script: &Script<'_>, text: &str) -> Option<String> {
    let with_tests = declarations::name_tests_for_tsd(script, text);
    check_js::edit_flags(script, with_tests.as_deref().unwrap_or(text)).or(with_tests)
}

fn edit_settings(out: &mut FollowUp<'_>) {
    check_js::edit_configs(out);
    declarations::follow_in_tsconfigs(out);
    declarations::name_in_manifests(out);
}
