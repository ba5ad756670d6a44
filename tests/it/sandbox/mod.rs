//! Confinement, as users meet it. What each policy denies is tested beside it, in `src/crates/host/sandbox`.

mod command;
mod missing_layers;
mod scene;
mod secrets;
mod server;

use crate::support::Project;

/// The workspace `packages/app` imports a package that is installed at the repository's root.
fn monorepo() -> Project {
    Project::new(&[
        (".gitignore", "node_modules\nbuilt.js\n"),
        ("package.json", r#"{"private":true}"#),
        ("node_modules/dep/package.json", r#"{"name":"dep","main":"main.js"}"#),
        ("node_modules/dep/main.js", "exports.one = 1;\n"),
        ("packages/app/package.json", r#"{"name":"app","private":true}"#),
        ("packages/app/index.js", "const { one } = require('dep');\nconsole.log(one);\n"),
        ("packages/app/built.js", "console.log(2);\n"),
    ])
}
