//! What one file of a dependency does, as far as its text shows.
//!
//! ```js
//! Module._load = function () {};   // hooks into `require`
//! console.log('ready');            // is not indented, and so prints as the file loads
//! ```

use bitflags::bitflags;
use memchr::memmem;

use crate::facts::builtins;
use crate::facts::effects::Resources;
use crate::project::Rules;
use crate::recognize::scan::{Lead, scan, scan_requires};

/// The start of a line is looked for only this far back, since a minified file is one line.
const MAX_LINE: usize = 200;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Habits: u8 {
        /// It reads `require.main.filename` or the like, which throws under an ES module entry.
        const READS_MAIN = 1;
        /// It replaces a part of `require`, as a tracing agent does.
        const HOOKS_REQUIRE = 1 << 1;
        /// It asks the stack which file has called it.
        const FINDS_CALLER = 1 << 2;
        /// It takes the folder of that file, and does not expect a URL there.
        const TAKES_CALLERS_FOLDER = 1 << 3;
        const LISTS_FOLDERS = 1 << 4;
        /// It loads a path that it is given.
        const LOADS_ANYTHING = 1 << 5;
        /// It runs a file as the main module, in a process that Node started with another.
        const LAUNCHES = 1 << 6;
    }
}

impl Habits {
    /// Packages that tell a function which file has called it.
    pub const CALLER_FINDERS: &[&str] =
        &["caller", "caller-path", "callsite", "callsites", "get-caller-file", "parent-module"];
}

pub struct Specifier<'a> {
    pub text: &'a str,
    pub rules: Rules,
    /// It seems to load as the file does, and not in a function or under a condition.
    pub is_eager: bool,
}

pub fn specifiers(text: &str) -> Vec<Specifier<'_>> {
    let has_module_syntax = ["import ", "export "].iter().any(|it| starts_a_line(text, it));
    let found: Vec<_> = if has_module_syntax {
        let rules = |lead| if lead == Lead::Require { Rules::Require } else { Rules::Import };
        let loads = scan(text).filter(|it| it.lead != Lead::Other);
        loads.map(|it| (it.specifier, it.literal, rules(it.lead))).collect()
    } else {
        scan_requires(text).map(|(it, literal)| (it, literal, Rules::Require)).collect()
    };
    let in_code = found.into_iter().filter_map(|(specifier, literal, rules)| {
        let line = code_before(text, literal.start as usize)?;
        let is_eager = !line.starts_with([' ', '\t'])
            && !["function", "=>", "if ("].iter().any(|it| line.contains(it));
        Some(Specifier { text: specifier, rules, is_eager })
    });
    in_code.collect()
}

pub struct Conduct {
    pub habits: Habits,
    /// What its top-level code changes.
    pub writes: Resources,
    pub patches: Vec<(String, String)>,
}

impl Conduct {
    pub fn of(text: &str, specifiers: &[Specifier<'_>]) -> Self {
        let loads_any = |names: &[&str]| specifiers.iter().any(|it| names.contains(&it.text));
        let has = |word| uses(text, word).next().is_some();
        let finds_caller = loads_any(Habits::CALLER_FINDERS) || has(".getFileName()");
        let takes_folder = finds_caller
            && has("dirname(")
            && !["'file:", "\"file:", "^file:", "fileURLToPath"].into_iter().any(has);
        let can_hook = loads_any(&["module", "node:module"]) || has("module.constructor");
        let launches =
            || uses(text, "._load(").any(|(_, rest)| first_line(rest).contains(", true)"));
        let mut habits = Habits::empty();
        habits.set(Habits::READS_MAIN, reads_main(text));
        habits.set(Habits::HOOKS_REQUIRE, can_hook && hooks_require(text));
        habits.set(Habits::FINDS_CALLER, finds_caller);
        habits.set(Habits::TAKES_CALLERS_FOLDER, takes_folder);
        habits.set(Habits::LISTS_FOLDERS, has("readdir") || loads_any(&["glob", "fast-glob"]));
        habits.set(Habits::LOADS_ANYTHING, loads_anything(text));
        habits.set(Habits::LAUNCHES, can_hook && launches());
        Self { habits, writes: top_level_writes(text), patches: patches(text, specifiers) }
    }
}

/// A file that tests for `require.main` anywhere is taken to be ready for its absence.
fn reads_main(text: &str) -> bool {
    let all: Vec<_> = uses(text, "require.main").chain(uses(text, "process.mainModule")).collect();
    let reads = |rest: &str| rest.starts_with(['.', '[']);
    let is_test = |(before, rest): &(&str, &str)| {
        let is_compared = before.ends_with("== ") || first_line(rest).contains("= module");
        !reads(rest) && !is_compared
    };
    all.iter().any(|(_, rest)| reads(rest)) && !all.iter().any(is_test)
}

/// `require(file)` or `import(file)`, and not a bundler's `__require(12)`.
fn loads_anything(text: &str) -> bool {
    let mut calls = uses(text, "require(").chain(uses(text, "import("));
    calls.any(|(before, argument)| {
        !before.ends_with(|it: char| it.is_alphanumeric() || it == '_')
            && (argument.starts_with(|it: char| it.is_alphabetic() || it == '_')
                || argument.starts_with("`${"))
    })
}

fn hooks_require(text: &str) -> bool {
    [
        "._load",
        "._resolveFilename",
        ".prototype.require",
        "extensions['.js']",
        "extensions[\".js\"]",
    ]
    .into_iter()
    .any(|part| uses(text, part).any(|(_, rest)| is_assignment(rest)))
}

fn top_level_writes(text: &str) -> Resources {
    let assigns = |object| {
        uses(text, object)
            .any(|(before, rest)| before.is_empty() && is_assignment(split_name(rest).1))
    };
    let calls = |callee| starts_a_line(text, callee);
    let found = [
        (Resources::OUTPUT, calls("console.") || calls("process.stdout.write(")),
        (Resources::PROCESS, assigns("process.env.") || calls("require('dotenv').config(")),
        (Resources::GLOBALS, assigns("global.") || assigns("globalThis.")),
    ];
    found.into_iter().filter(|(_, is_found)| *is_found).fold(Resources::NONE, |a, b| a.and(b.0))
}

/// Each `fs.name = ` or `require('fs').name = `, for a builtin called `fs`.
fn patches(text: &str, specifiers: &[Specifier<'_>]) -> Vec<(String, String)> {
    let names = specifiers.iter().map(|it| it.text.trim_start_matches("node:"));
    let mut loaded: Vec<_> = names.filter(|name| builtins::is_known(name)).collect();
    loaded.sort_unstable();
    loaded.dedup();
    let assigned = |builtin| {
        uses(text, builtin).filter_map(move |(before, rest)| {
            let member = rest.trim_start_matches(['\'', '"', ')']).strip_prefix('.')?;
            let (name, rest) = split_name(member);
            let is_patch = is_assignment(rest)
                && !before.ends_with(|it: char| it.is_alphanumeric() || it == '.')
                && builtins::exports(builtin, name, false);
            is_patch.then(|| (builtin.to_owned(), name.to_owned()))
        })
    };
    loaded.into_iter().flat_map(assigned).collect()
}

/// For each `word` that is not in a comment, its line up to there and all the text after it.
fn uses<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    memmem::find_iter(text.as_bytes(), word)
        .filter_map(move |at| Some((code_before(text, at)?, &text[at + word.len()..])))
}

fn starts_a_line(text: &str, word: &str) -> bool {
    uses(text, word).any(|(before, _)| before.is_empty())
}

/// The line up to `at`, unless it is a comment.
fn code_before(text: &str, at: usize) -> Option<&str> {
    let near = &text[text.floor_char_boundary(at.saturating_sub(MAX_LINE))..at];
    let line = near.rsplit('\n').next().unwrap_or(near);
    let code = line.trim_start();
    (!code.starts_with('*') && !code.starts_with("//")).then_some(line)
}

fn first_line(text: &str) -> &str {
    text[..text.floor_char_boundary(MAX_LINE)].lines().next().unwrap_or_default()
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len()))
}

fn is_assignment(rest: &str) -> bool {
    rest.trim_start().strip_prefix('=').is_some_and(|value| !value.starts_with(['=', '>']))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conduct(text: &str) -> Conduct {
        Conduct::of(text, &specifiers(text))
    }

    #[test]
    fn a_guard_or_a_comment_is_no_read_of_the_main_module() {
        let reads = |text| conduct(text).habits.contains(Habits::READS_MAIN);
        assert!(reads("root = dirname(process.mainModule.filename)"));
        assert!(reads("if (require.main === module) run();\nroot = require.main.path"));
        assert!(!reads("root = require.main && require.main.filename"));
        assert!(!reads("/**\n * Defaults to require.main.filename\n */"));
    }

    #[test]
    fn only_what_is_not_indented_runs_as_the_file_loads() {
        assert_eq!(conduct("console.log(1);\nglobal.a == 1").writes, Resources::OUTPUT);
        assert_eq!(conduct("function f() {\n  process.env.A = 1;\n}").writes, Resources::NONE);
    }

    #[test]
    fn a_patch_replaces_an_export_of_a_builtin_that_the_file_loads() {
        let text = "const fs = require('node:fs'); fs.stat = f; fs.other = f; http.get = f;";
        assert_eq!(conduct(text).patches, [("fs".to_owned(), "stat".to_owned())]);
    }
}
