//! Jest runs tests with a module loader of its own. That cannot `require` an ES module, needs a
//! flag to `import` one, and does not apply `jest.mock` to one.
//!
//! ```js
//! const api = require('./api');                   // jest.mock('./db.js', () => ({ get: jest.fn() }));
//! jest.mock('./db', () => ({ get: jest.fn() }));  // jest.unstable_mockModule('./db.js', () => jest.requireMock('./db.js'));
//!                                                 // const api = await import('./api.js');
//! ```
//!
//! Where Babel already compiles `import` for Jest, or the flag cannot be set, Babel turns the files
//! back into CommonJS instead, and mocks stay as they are. So does the compiler of [`typescript`].

mod automock;
mod calls;
mod commands;
mod compiled;
mod emit;
mod forms;
mod mapper;
mod mocks;
mod order;
mod package_mocks;
mod sandbox;
mod settings;
mod thresholds;
mod typescript;

pub use self::typescript::can_keep_aliases;
use super::Tool;
use crate::esm::emit::Emitter;
use crate::esm::follow_up::FollowUp;

pub const TOOL: Tool = Tool {
    rules: &[
        settings::RULE,
        sandbox::RULE,
        mapper::RULE,
        mocks::RULE,
        package_mocks::RULE,
        forms::RULE,
        thresholds::RULE,
    ],
    codes: &[],
    edit_module,
    edit_command: commands::edit_command,
    edit_settings,
    ..Tool::NONE
};

fn edit_module(file: &mut Emitter<'_>) {
    let Some(jest) = sandbox::jest_of(file.plan.survey, file.plan.constraints, file.id) else {
        return;
    };
    if sandbox::is_compiled(file.plan.constraints, file.id) {
        compiled::unwrap_defaults(file);
    } else {
        emit::convert_mocks(file, jest);
    }
}

fn edit_settings(out: &mut FollowUp<'_>) {
    commands::edit_manifests(out);
    settings::follow_renames(out);
    mapper::widen_patterns(out);
    package_mocks::add_mappings(out);
    compiled::add_plugins(out);
    automock::write_helpers(out);
    typescript::edit_settings(out);
}
