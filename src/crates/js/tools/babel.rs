//! Babel's settings, as they are outside tests.
//!
//! ```jsonc
//! { "presets": [["@babel/preset-env", { "modules": "commonjs" }]], "plugins": ["module-resolver"] }
//! ```

use super::{Purpose, Tool};
use crate::config::{Config, Value};
use crate::project::{PackageId, Project};

pub const TOOL: Tool = Tool {
    command_words: &["babel"],
    purpose: Purpose::Builds,
    takes_folders: true,
    commonjs_configs: &[".babelrc", "babel.config"],
    ..Tool::NONE
};

const FILES: &[&str] = &[
    ".babelrc",
    ".babelrc.json",
    ".babelrc.js",
    ".babelrc.cjs",
    "babel.config.js",
    "babel.config.cjs",
    "babel.config.mjs",
    "babel.config.json",
    "package.json",
];

#[derive(Debug, Default)]
pub struct Settings {
    /// Of its presets and plugins in any environment, such as `env` for `@babel/preset-env`.
    pub names: Vec<String>,
    /// Babel looks for them no further up than the `package.json` that is nearest to a source.
    pub is_file_relative: bool,
    /// It turns ES modules into CommonJS when it is run by itself.
    pub may_compile_modules: bool,
    /// It does so under a bundler too.
    pub forces_commonjs: bool,
}

impl Settings {
    pub fn read(project: &Project, package: PackageId) -> Self {
        let mut settings = Self::default();
        let manifest = project.package(package).folder.child("package.json");
        let paths = project
            .owners_of(&manifest)
            .flat_map(|it| FILES.iter().map(|name| it.folder.child(name)));
        for config in paths.filter_map(|path| Config::read(project.view().base(), &path).ok()) {
            let name = config.path.file_name();
            let root = if name == "package.json" {
                config.root.get("babel").found()
            } else {
                Some(&config.root)
            };
            if let Some(root) = root {
                settings.is_file_relative |= !name.starts_with("babel.config");
                settings.add(root);
            }
        }
        settings
    }

    fn add(&mut self, root: &Value) {
        let of_tests = root.get("env").get("test").found();
        let lists = ["presets", "plugins"].into_iter().flat_map(|key| root.anywhere(key));
        self.may_compile_modules |= !root.is_known();
        for item in lists.flat_map(Value::items) {
            let strings = item.strings();
            let name = short_name(strings.first().map_or("", |(name, _)| name));
            if !of_tests.is_some_and(|it| it.range.contains(item.range)) {
                let is_forced = name.contains("modules-commonjs")
                    || name.starts_with("es20")
                    || strings.iter().any(|(it, _)| matches!(*it, "cjs" | "commonjs" | "umd"));
                let keeps = item.anywhere("modules").iter().any(|it| it.as_bool() == Some(false));
                self.forces_commonjs |= is_forced && !keeps;
                self.may_compile_modules |= is_forced || !is_only_syntax(name) || name == "env";
            }
            self.names.push(name.to_owned());
        }
    }

    /// A preset or a plugin without which Node could not run the code, or would run it otherwise.
    pub fn beyond_node(&self) -> Option<&str> {
        self.names.iter().map(String::as_str).find(|name| !is_only_syntax(name))
    }
}

fn short_name(name: &str) -> &str {
    let starts = ["@babel/preset-", "@babel/plugin-", "@babel/", "babel-preset-", "babel-plugin-"];
    starts.iter().find_map(|start| name.strip_prefix(start)).unwrap_or(name)
}

/// Whether it only rewrites syntax that Node has by now.
fn is_only_syntax(name: &str) -> bool {
    const FEATURES: [&str; 9] = [
        "async-to-generator",
        "class-properties",
        "modules-commonjs",
        "nullish-coalescing-operator",
        "object-rest-spread",
        "optional-chaining",
        "private-methods",
        "runtime",
        "strict-mode",
    ];
    name == "env" || name.starts_with("es20") || FEATURES.iter().any(|it| name.ends_with(it))
}
