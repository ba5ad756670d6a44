//! The tools of which no more than a name matters. One that needs more gets a file.

use super::{Job, Tool};

pub const TEST_RUNNERS: Tool = Tool {
    programs: &[
        "_mocha", "expresso", "faucet", "grunt", "gulp", "lab", "nodeunit", "qunit", "uvu", "vows",
    ],
    job: Job::REQUIRES_TESTS,
    ..Tool::NONE
};

pub const TAPE: Tool = Tool { programs: &["tape"], takes_folders: true, ..TEST_RUNNERS };

pub const BUNDLERS: Tool = Tool {
    programs: &["browserify", "coffee", "esbuild", "ncc", "rollup", "tsup", "webpack"],
    job: Job::Builds,
    ..Tool::NONE
};

pub const LINTERS: Tool = Tool {
    programs: &["standard", "standardx", "jshint", "xo"],
    job: Job::Lints,
    takes_folders: true,
    commonjs_configs: &[".xo-config", "xo.config"],
    ..Tool::NONE
};

pub const CHORES: Tool = Tool {
    programs: &["rimraf"],
    takes_folders: true,
    commonjs_configs: &[
        ".commitlintrc",
        ".huskyrc",
        ".lintstagedrc",
        ".ncurc",
        ".postcssrc",
        ".releaserc",
        ".stylelintrc",
        ".versionrc",
        "commitlint.config",
        "husky.config",
        "postcss.config",
        "release.config",
        "stylelint.config",
    ],
    ..Tool::NONE
};
