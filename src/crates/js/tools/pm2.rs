//! pm2, which starts a script from inside a program of its own.
//!
//! ```js
//! module.exports = { apps: [{ script: 'server.js' }] };   // ecosystem.config.js
//! ```

use regraft_base::edit::RelPath;

use crate::project::Version;

/// Before it, pm2 hands every script to `require`.
pub const IMPORTS_FROM: Version = (4, 3);

pub fn is_command(word: &str) -> bool {
    matches!(word.rsplit('/').next(), Some("pm2" | "pm2-runtime" | "pm2-docker" | "pm2-dev"))
}

pub fn is_process_file(path: &RelPath) -> bool {
    let is_data = matches!(path.extension(), "json" | "yml" | "yaml");
    path.stem().split(['.', '-']).any(|word| match word {
        "ecosystem" | "pm2" => true,
        "process" | "processes" => is_data || path.stem().ends_with(".config"),
        _ => false,
    })
}
