//! What a check looks at, by its name or by its programs.

use serde::{Deserialize, Serialize};

/// In the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum Kind {
    Build,
    Types,
    Lint,
    Format,
    Test,
    /// Such as `verify`, which may do any of these.
    Other,
    /// It loads what the build has made.
    Output,
}

/// The first that fits counts, so `test:types` is about types.
const NAMES: &[(Kind, &str)] = &[
    (Kind::Types, "attw checktypes flow tsd typecheck types typescript typings"),
    (Kind::Lint, "eslint jshint lint oxlint standard tslint xo"),
    (Kind::Format, "fmt format formatting prettier"),
    (Kind::Test, "cov cover coverage jest mocha spec test tests unit vitest"),
    (Kind::Build, "build bundle compile package tsc"),
    (Kind::Other, "check ci validate verify"),
];
const PROGRAMS: &[(Kind, &str)] = &[
    (Kind::Test, "_mocha ava borp brittle jasmine jest lab mocha qunit tap tape uvu vitest"),
    (Kind::Types, "attw flow svelte-check tsd tstyche vue-tsc"),
    (Kind::Lint, "biome eslint jshint oxlint publint semistandard standard tslint xo"),
    (Kind::Format, "dprint prettier"),
    (Kind::Build, "babel esbuild ncc rollup swc tsc tsdown tsup unbuild webpack"),
];
/// A script with one of these in its name needs more than a checkout, or checks no code.
const SIDELINES: &str = "analyze android bench benchmark benchmarks browser browsers bun clean \
    commit cypress demo deno doc docker docs e2e example examples fuzz html ios live md markdown \
    perf playwright remote report sauce site staged storybook ui website";

impl Kind {
    pub fn of_name(name: &str) -> Option<Self> {
        if name.contains("type-check") || name.contains("type:check") {
            return Some(Self::Types);
        }
        let kind = NAMES.iter().find(|(_, words)| has_any(name, words))?.0;
        // `build:types` makes them.
        Some(if name.starts_with("build") { Self::Build } else { kind })
    }

    pub fn of_command(words: &[String]) -> Option<Self> {
        let has = |word: &str| words.iter().any(|it| it == word);
        match words.first()?.as_str() {
            "tsc" if has("--noEmit") => Some(Self::Types),
            "node" | "tsx" if has("--test") => Some(Self::Test),
            program => PROGRAMS.iter().find(|(_, all)| is_among(program, all)).map(|it| it.0),
        }
    }
}

pub fn is_sideline(name: &str) -> bool {
    has_any(name, SIDELINES)
}

/// Whether a part of a name such as `test:ci` is among `words`.
pub fn has_any(name: &str, words: &str) -> bool {
    name.split(|it: char| !it.is_ascii_alphanumeric())
        .any(|part| is_among(&part.to_ascii_lowercase(), words))
}

pub fn is_among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|it| it == word)
}
