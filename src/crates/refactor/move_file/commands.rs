//! The paths in a command of `package.json`.
//!
//! ```text
//! test -> spec
//! "mocha test"                ->  "mocha spec"
//! "npm run test"                  stays, since that names a script
//! "cd app && node test/a.js"      is reported, since the path may start elsewhere
//! ```

use regraft_js::project::script::{Word, replace_words, words};
use regraft_js::symbols::findings;
use regraft_js::tools;

use super::configuration::{Configuration, Literal};
use super::settings::Names;
use super::spelling::split_glob;

impl Configuration<'_> {
    pub(super) fn command(&mut self, string: Literal<'_>) {
        let script = string.text;
        let (mut old_globs, mut new_globs) = (Vec::new(), Vec::new());
        let new_script = replace_words(script, words(script), |word| {
            let names = if word.text.contains('/') { Names::PathOrModule } else { Names::Path };
            let new = self.follow(word.text, &self.base, names);
            if split_glob(word.text).is_some() {
                old_globs.push(word.text);
                new_globs.push(new.clone().unwrap_or_else(|| word.text.to_owned()));
            }
            let new = new?;
            if names_a_program(word) {
                return None;
            }
            if is_surely_a_path(word) && !follows_cd(word, script) && needs_no_quotes(&new) {
                return Some(new);
            }
            let reason = format!("{:?} may have to become {new:?}.", word.text);
            self.report(findings::NAMED_ELSEWHERE, string, reason);
            None
        });
        if new_script != script {
            self.set(string, &new_script);
        }
        for old in old_globs {
            self.check_covers(string, old, &new_globs);
        }
    }
}

/// What stands right before `word` in its own command, up to a space.
fn argument_before<'a>(word: &Word<'a>) -> Option<&'a str> {
    word.command_before().split_whitespace().next_back()
}

/// The `test` of `test -f a` or of `npm run test`.
fn names_a_program(word: &Word<'_>) -> bool {
    let names_a_script = matches!(argument_before(word), Some("run" | "npm" | "pnpm" | "yarn"));
    (word.starts_command() || names_a_script) && !word.text.contains('/')
}

fn is_surely_a_path(word: &Word<'_>) -> bool {
    word.text.contains(['/', '.'])
        || words(word.command_before()).any(|it| tools::takes_folders(it.text))
}

/// The `b` of `cd a && node b`, but not the `a`.
fn follows_cd(word: &Word<'_>, script: &str) -> bool {
    words(&script[..word.offset]).any(|it| it.text == "cd") && argument_before(word) != Some("cd")
}

fn needs_no_quotes(path: &str) -> bool {
    words(path).map(|word| word.text).eq([path]) && !path.contains(['$', '!'])
}
