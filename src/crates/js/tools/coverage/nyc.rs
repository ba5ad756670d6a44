//! nyc's command line and settings.
//!
//! ```text
//! nyc --check-coverage --lines 95 mocha
//! { "nyc": { "lines": 95 } }     in package.json, or the same in .nycrc, YAML or JavaScript
//! ```

use regraft_base::edit::RelPath;
use serde_json::{Map, Value as Json};

use super::{Action, Flag};
use crate::config::Config;
use crate::project::arguments::Argument;
use crate::project::{PackageId, Project, is_relative};

/// In the order in which nyc looks for them.
const CONFIGS: [&str; 7] = [
    ".nycrc",
    ".nycrc.json",
    ".nycrc.yml",
    ".nycrc.yaml",
    "nyc.config.js",
    "nyc.config.cjs",
    "nyc.config.mjs",
];

const TAKE_A_VALUE: &[&str] = &[
    "branches",
    "cache-dir",
    "cwd",
    "exclude",
    "extension",
    "functions",
    "ignore-class-method",
    "include",
    "lines",
    "nycrc-path",
    "parser-plugins",
    "report-dir",
    "reporter",
    "require",
    "statements",
    "temp-dir",
];

/// How many files one chain of `extends` may have.
const MAX_BASES: usize = 8;

#[derive(Debug, Default)]
pub struct Settings {
    /// The nearest of nyc's own files.
    pub file: Option<RelPath>,
    /// Those of `package.json`, the file and their bases, under [long names](Flag::name).
    pub options: Map<String, Json>,
    /// Some of them cannot be read without running code.
    pub is_incomplete: bool,
}

impl Settings {
    pub(super) fn read(project: &Project, id: PackageId) -> Self {
        let (workspace, package) = (project.view().base(), project.package(id));
        let manifest = package.folder.child("package.json");
        let file = manifest
            .ancestors()
            .filter_map(RelPath::new)
            .flat_map(|folder| CONFIGS.map(|name| folder.child(name)))
            .find(|path| workspace.kind(path.as_str()).is_some());
        let mut settings = Self { file: file.clone(), ..Self::default() };
        if let Some(own) = package.manifest.get("nyc") {
            settings.add(project, &manifest, own, 0);
        }
        if let Some(file) = file {
            settings.add_file(project, &file, 0);
        }
        settings
    }

    fn add_file(&mut self, project: &Project, path: &RelPath, depth: usize) {
        let config = Config::read(project.view().base(), path).ok();
        match config.and_then(|config| config.root.to_json()) {
            Some(json) if depth < MAX_BASES => self.add(project, path, &json, depth),
            _ => self.is_incomplete = true,
        }
    }

    fn add(&mut self, project: &Project, path: &RelPath, json: &Json, depth: usize) {
        match json.get("extends").map(Json::as_str) {
            // It only chooses parser plugins.
            None | Some(Some("@istanbuljs/nyc-config-typescript")) => {}
            Some(Some(base))
                if is_relative(base)
                    && let Some(base) = path.sibling(base) =>
            {
                self.add_file(project, &base, depth + 1);
            }
            Some(_) => self.is_incomplete = true,
        }
        let own = json.as_object().into_iter().flatten().filter(|(key, _)| *key != "extends");
        self.options.extend(own.map(|(key, value)| (long_name(key), value.clone())));
    }
}

pub(super) fn read_arguments(arguments: &[Argument<'_>], text: &str) -> (Action, Vec<Flag>) {
    let (mut flags, rest) = read_flags(arguments);
    let action = match rest {
        [] => Action::Other,
        [first, more @ ..] if matches!(first.text, "report" | "check-coverage") => {
            let (more, rest) = read_flags(more);
            flags.extend(more);
            match first.text {
                _ if !rest.is_empty() => Action::Other,
                "report" => Action::Report,
                _ => Action::Check,
            }
        }
        [first, ..] if matches!(first.text, "instrument" | "merge") => Action::Other,
        [first, ..] => {
            Action::Measure(text[first.range.start..rest[rest.len() - 1].range.end].to_owned())
        }
    };
    (action, flags)
}

/// The options at the start of `arguments`, and what follows them.
pub(super) fn read_flags<'a, 'b>(mut rest: &'a [Argument<'b>]) -> (Vec<Flag>, &'a [Argument<'b>]) {
    let mut flags = Vec::new();
    while let [first, more @ ..] = rest {
        let Some((name, mut value)) = first.as_option() else {
            return (flags, if first.text == "--" { more } else { rest });
        };
        let (mut name, mut written) = (long_name(name), first.text.to_owned());
        rest = more;
        if let Some(negated) = name.strip_prefix("no-") {
            (name, value) = (negated.to_owned(), Some("false"));
        } else if let ([next, more @ ..], None) = (rest, value)
            && (TAKE_A_VALUE.contains(&&*name)
                || name.starts_with("watermarks")
                || matches!(next.text, "true" | "false"))
        {
            (value, rest) = (Some(next.text), more);
            written = format!("{written} {}", next.text);
        }
        flags.push(Flag { written: Some(written), ..Flag::new(&name, value) });
    }
    (flags, rest)
}

fn long_name(name: &str) -> String {
    let mut dashed = String::new();
    for character in name.chars() {
        dashed.extend(character.is_ascii_uppercase().then_some('-'));
        dashed.push(character.to_ascii_lowercase());
    }
    let long = match &*dashed {
        "a" => "all",
        "c" => "cache",
        "e" => "extension",
        "i" => "require",
        "n" => "include",
        "r" => "reporter",
        "s" => "silent",
        "t" | "temp-directory" => "temp-dir",
        "x" => "exclude",
        _ => return dashed,
    };
    long.to_owned()
}
