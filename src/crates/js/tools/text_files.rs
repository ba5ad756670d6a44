//! What a file that is no script may do with the scripts that it names, going by its own name.
//!
//! ```text
//! Procfile           web: node server       runs it
//! .somethingrc       plugin: ./lib/x.js     may do anything with it
//! .npmignore         lib/old.js             only lists it
//! ```

use regraft_base::edit::RelPath;

use super::{docker, is_command_file, is_named_after_tool, workflows};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextKind {
    /// Its lines are commands, or hold some.
    Commands,
    /// The settings of a tool that is not known.
    Settings,
    /// The settings of a tool that reads the files and loads none, or that has rules of its own.
    Selection,
    /// A list of files to leave out.
    IgnoreList,
    Docs,
}

const COMMAND_STEMS: &[&str] = &[
    "Makefile",
    "makefile",
    "GNUmakefile",
    "Procfile",
    "Jenkinsfile",
    "Justfile",
    "justfile",
    "crontab",
];
const COMMAND_EXTENSIONS: &[&str] = &["zsh", "fish", "service", "cron"];
const SETTINGS_EXTENSIONS: &[&str] = &[
    "",
    "bazel",
    "bzl",
    "cfg",
    "cmake",
    "conf",
    "config",
    "gradle",
    "groovy",
    "gyp",
    "hcl",
    "ini",
    "j2",
    "json",
    "json5",
    "jsonc",
    "nix",
    "opts",
    "plist",
    "properties",
    "py",
    "rb",
    "tf",
    "toml",
    "tpl",
    "xml",
    "yaml",
    "yml",
];
const SELECTING_TOOLS: &[&str] = &[
    "biome",
    "bower",
    "c8",
    "codeclimate",
    "codecov",
    "codeql",
    "component",
    "cspell",
    "dependabot",
    "editorconfig",
    "gitattributes",
    "jsconfig",
    "jsdoc",
    "knip",
    "labeler",
    "oxlint",
    "renovate",
    "sonar",
    "tsconfig",
    "typedoc",
];

/// `None` for data, for assets, and for what rightly names old things, such as a changelog.
pub fn text_kind(path: &RelPath) -> Option<TextKind> {
    let (name, extension) = (path.file_name(), path.extension());
    let is_doc = matches!(extension, "md" | "mdx" | "markdown" | "rst" | "adoc");
    let is_commands = is_command_file(path)
        || docker::is_dockerfile(name)
        || workflows::is_workflow(path)
        || COMMAND_STEMS.contains(&path.stem())
        || COMMAND_EXTENSIONS.contains(&extension)
        || (extension.is_empty() && path.folder().ends_with(".husky"));
    if is_commands {
        return Some(TextKind::Commands);
    }
    if !is_doc && !SETTINGS_EXTENSIONS.contains(&extension) {
        return None;
    }
    let lower = name.to_ascii_lowercase();
    let has_word = |words: &[&str]| {
        lower.split(['.', '-', '_']).any(|it| words.contains(&it.strip_suffix("rc").unwrap_or(it)))
    };
    let is_record =
        has_word(&["changelog", "changes", "history", "lock", "shrinkwrap", "releases"])
            || path.folder().starts_with(".changeset");
    // Such as LICENSE and AUTHORS.
    let is_notice = extension.is_empty() && !name.contains(char::is_lowercase);
    Some(match name {
        _ if is_record || is_notice => return None,
        // These follow a rename by rules of their own.
        "package.json" | ".eslintignore" => return None,
        _ if has_word(&["eslint", "oxlint"]) => return None,
        _ if is_doc => TextKind::Docs,
        _ if name.starts_with('.') && name.ends_with("ignore") => TextKind::IgnoreList,
        _ if is_named_after_tool(name) || has_word(SELECTING_TOOLS) => TextKind::Selection,
        _ => TextKind::Settings,
    })
}
