//! The tools of which no more than a name matters. One that needs more gets a file.

use super::{Purpose, Tool};

pub const TEST_RUNNERS: Tool = Tool {
    command_words: &[
        "_mocha", "expresso", "faucet", "grunt", "gulp", "lab", "nodeunit", "qunit", "uvu", "vows",
    ],
    purpose: Purpose::REQUIRES_TESTS,
    ..Tool::NONE
};

pub const BORP: Tool =
    Tool { command_words: &["borp"], purpose: Purpose::IMPORTS_ANY_TEST, ..Tool::NONE };

pub const TAPE: Tool = Tool { command_words: &["tape"], takes_folders: true, ..TEST_RUNNERS };

pub const BUNDLERS: Tool = Tool {
    command_words: &["browserify", "coffee", "esbuild", "ncc", "rollup", "tsup", "webpack"],
    purpose: Purpose::Builds,
    ..Tool::NONE
};

pub const CHORES: Tool = Tool { command_words: &["rimraf"], takes_folders: true, ..Tool::NONE };

/// The packages of tools that find more files than Node does, such as `./a.js` for `import './a'`.
pub const LOOSE_RESOLVERS: &[&str] = &[
    "astro",
    "bun",
    "esbuild",
    "next",
    "nuxt",
    "parcel",
    "react-scripts",
    "rollup",
    "tsx",
    "vite",
    "vitest",
    "webpack",
];
