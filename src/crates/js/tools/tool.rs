//! What regraft needs to know of any tool.

pub struct Tool {
    /// The words that show that a script uses it, such as `mocha`, or `--test` for Node's runner.
    pub command_words: &'static [&'static str],
    pub purpose: Purpose,
    /// A bare argument is a folder, as in `mocha test`, and no subcommand, as in `vite build`.
    pub takes_folders: bool,
    /// The stems of the files that it reads with `require`, in some release that is still in use.
    /// It finds each as `.cjs` too.
    pub commonjs_configs: &'static [&'static str],
    /// Whether a file of this name, which is not JavaScript, names scripts for it to run.
    pub is_command_file: fn(&str) -> bool,
    /// Whether a file of this name sets up a place where the project runs, such as its Node version.
    pub is_environment_file: fn(&str) -> bool,
}

#[derive(Clone, Copy)]
pub enum Purpose {
    RunsTests {
        /// It may load them with `require`.
        requires: bool,
        /// The first major version that finds `.cjs` and `.mjs` tests by itself.
        any_extension_from: Option<u32>,
    },
    Builds,
    /// It reads the files that it is given, and runs none.
    Lints,
    Other,
}

impl Tool {
    pub const NONE: Self = Self {
        command_words: &[],
        purpose: Purpose::Other,
        takes_folders: false,
        commonjs_configs: &[],
        is_command_file: |_| false,
        is_environment_file: |_| false,
    };
}

impl Purpose {
    pub const IMPORTS_ANY_TEST: Self =
        Self::RunsTests { requires: false, any_extension_from: Some(0) };
    pub const REQUIRES_TESTS: Self = Self::RunsTests { requires: true, any_extension_from: None };
}

/// A test runner that puts its own `require` in the place of Node's, and it loads no ES module.
pub struct Runner {
    pub name: &'static str,
    /// The word that starts it in a script.
    pub command: &'static str,
    /// With one of these packages, `import` and `export` are compiled away before it sees them.
    pub compilers: &'static [&'static str],
    /// A module that it provides itself, so that no file has to be found for it.
    pub own_module: &'static str,
}
