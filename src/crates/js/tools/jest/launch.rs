//! The ways in which a command starts Jest.
//!
//! ```text
//! cross-env CI=1 jest      npx jest      pnpm exec jest      node node_modules/.bin/jest
//! ```

use crate::project::Manifest;
use crate::project::script::{Word, words};

/// These run the rest of their line as a command.
const WRAPPERS: &[&str] = &[
    "c8",
    "cross-env",
    "cross-env-shell",
    "dotenv",
    "dotenvx",
    "env",
    "env-cmd",
    "nyc",
    "time",
    "xvfb-run",
];

/// These take `jest` for the name of a script, a package or a folder.
const BYSTANDERS: &[&str] =
    &["cd", "echo", "eslint", "mkdir", "npm-run-all", "rimraf", "rm", "run-p", "run-s", "standard"];

/// These find a program in `node_modules`.
const LAUNCHERS: &[&[&str]] = &[
    &["npx"],
    &["npx", "--no-install"],
    &["npm", "exec"],
    &["pnpm"],
    &["pnpm", "exec"],
    &["yarn"],
    &["yarn", "exec"],
    &["yarn", "run"],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Launch {
    /// The word is a command, which this many words of a launcher come before: one in `npx jest`.
    Command(usize),
    /// The word is the script that `node` is given.
    Script,
    /// Some other program is given the word, and may well run it.
    Indirect,
}

impl Launch {
    /// `None` if this word of a command in `manifest`'s package does not start Jest.
    pub fn at(word: &Word<'_>, manifest: &Manifest) -> Option<Self> {
        let is_path =
            ["/.bin/jest", "/bin/jest", "/bin/jest.js"].iter().any(|end| word.text.ends_with(end));
        let command = word.command_before();
        // `npm run test:jest` and `--env=jest`
        if !(is_path || word.text == "jest") || command.ends_with([':', '=']) {
            return None;
        }
        let before: Vec<_> = words(command).map(|it| it.text).collect();
        if is_path && before.contains(&"node") {
            return Some(Self::Script);
        }
        let has_script = manifest.get("scripts").is_some_and(|it| it.get("jest").is_some());
        if let Some(launcher) = LAUNCHERS.iter().find(|launcher| before.ends_with(launcher)) {
            let prefers_script = matches!(launcher, ["yarn" | "pnpm"] | [_, "run"]);
            return (!(prefers_script && has_script)).then_some(Self::Command(launcher.len()));
        }
        let has_any = |names: &[&str]| before.iter().any(|it| names.contains(it));
        let is_installed = has_any(&["npm", "pnpm", "yarn"]) && has_any(&["add", "i", "install"]);
        if has_any(BYSTANDERS) || is_installed || matches!(word.previous, "run" | "run-script") {
            return None;
        }
        // `doppler run -- jest` and `concurrently "jest --watch" lint`
        let is_handed_over = word.previous == "--" || command.ends_with(['"', '\'']);
        let is_command = word.starts_command() || is_handed_over || has_any(WRAPPERS);
        // A package manager may run it in another folder.
        let is_command = is_command && !has_any(&["exec", "workspace", "workspaces"]);
        Some(if is_command { Self::Command(0) } else { Self::Indirect })
    }
}
