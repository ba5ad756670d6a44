//! Before version 18, tap starts nyc by itself: from 13 on unless it is told not to, and from 15
//! on it wants 100% too.
//!
//! ```text
//! tap --branches=90 test/*.js     measures `tap --no-coverage test/*.js`, with four thresholds
//! ```

use serde_json::Value as Json;

use super::{Action, Flag, nyc};
use crate::project::arguments::{Argument, unquoted};
use crate::project::script::words;
use crate::project::{PackageId, Project};
use crate::tools::tap;

const THRESHOLDS: [&str; 4] = ["branches", "functions", "lines", "statements"];

#[derive(Debug)]
pub(super) struct Tap {
    major: u32,
    /// The options on coverage in `.taprc` and `package.json`.
    settings: Vec<Flag>,
    /// The reporters that some command adds to a script: `npm test -- --coverage-report=lcov`.
    forwarded: Vec<String>,
}

impl Tap {
    pub fn read<'a>(
        project: &Project,
        id: PackageId,
        commands: impl Iterator<Item = &'a str>,
    ) -> Option<Self> {
        let mut commands = commands.peekable();
        commands.peek()?;
        let (major, _) = project.version_of(id, "tap").filter(|(major, _)| *major < 18)?;
        let mut settings = Vec::new();
        for (name, value) in tap::settings(project, id) {
            let values = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
            let text = |value: &Json| value.as_str().map_or_else(|| value.to_string(), Into::into);
            settings.extend(values.iter().filter_map(|it| coverage_flag(&name, Some(&text(it)))));
        }
        let forwarded = commands
            .flat_map(str::lines)
            .filter_map(|line| Some(line.split_once(" -- ")?.1))
            .flat_map(words)
            .filter(|word| word.previous == "--coverage-report");
        Some(Self { major, settings, forwarded: forwarded.map(|it| it.text.into()).collect() })
    }

    /// `None` if this run counts nothing. `after` is the text that follows its arguments.
    pub fn read_arguments(
        &self,
        program: &str,
        arguments: &[Argument<'_>],
        after: &str,
    ) -> Option<(Action, Vec<Flag>)> {
        let (own, others) = split_arguments(arguments);
        let is_piped = after.trim_start().starts_with(['|', '>']);
        if is_piped && others.is_empty() && values(&own, "coverage-report").next().is_some() {
            return Some((Action::Report, reporters(values(&own, "coverage-report"))));
        }
        let given = [&self.settings[..], &own].concat();
        let is_on = |name| values(&given, name).last().map(|value| value != "false");
        let has_threshold = is_on("100") == Some(true)
            || THRESHOLDS.iter().any(|name| values(&given, name).next().is_some());
        let checks = is_on("check-coverage").unwrap_or(has_threshold || self.major >= 15);
        let is_implied = checks || is_on("coverage-report") == Some(true);
        if !is_on("coverage").unwrap_or(is_implied || self.major >= 13) {
            return None;
        }
        let mut flags = if checks { self.thresholds(&given) } else { Vec::new() };
        flags.extend(self.all_reporters(&given));
        flags.extend(values(&given, "coverage-map").map(|it| Flag::new("coverage-map", Some(it))));
        flags.extend(passed_to_nyc(&given));
        let words = [program, "--no-coverage"].into_iter().chain(others);
        Some((Action::Measure(words.collect::<Vec<_>>().join(" ")), flags))
    }

    fn thresholds(&self, given: &[Flag]) -> Vec<Flag> {
        let is_full = self.major >= 13 || values(given, "100").next().is_some();
        let levels = THRESHOLDS.map(|name| {
            (name, values(given, name).last().unwrap_or(if is_full { "100" } else { "0" }))
        });
        if levels.iter().all(|(_, level)| *level == "100") {
            return vec![Flag::new("100", None)];
        }
        let levels = levels.into_iter().map(|(name, level)| Flag::new(name, Some(level)));
        [Flag::new("check-coverage", None)].into_iter().chain(levels).collect()
    }

    fn all_reporters(&self, given: &[Flag]) -> Vec<Flag> {
        let mut names: Vec<_> = values(given, "coverage-report").collect();
        if names.is_empty() && !self.forwarded.is_empty() {
            names.push("text");
        }
        reporters(names.into_iter().chain(self.forwarded.iter().map(String::as_str)))
    }
}

fn reporters<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Flag> {
    let mut reporters = Vec::new();
    for name in names {
        let reporter = match name {
            "html" => "lcov",
            "false" => "none",
            _ => name,
        };
        if !reporters.contains(&reporter) {
            reporters.push(reporter);
        }
    }
    reporters.into_iter().map(|it| Flag::new("reporter", Some(it))).collect()
}

fn values<'a>(flags: &'a [Flag], name: &'a str) -> impl Iterator<Item = &'a str> {
    let named = flags.iter().filter(move |flag| flag.name == name);
    named.map(|flag| flag.value.as_deref().unwrap_or("true"))
}

fn passed_to_nyc(given: &[Flag]) -> Vec<Flag> {
    let arguments = values(given, "nyc-arg").map(|it| Argument { text: unquoted(it), range: 0..0 });
    let (flags, _) = nyc::read_flags(&arguments.collect::<Vec<_>>());
    // A value from the settings has never met a shell.
    let quoted = |value: String| if value.contains('*') { format!("\"{value}\"") } else { value };
    flags.into_iter().map(|it| Flag { value: it.value.map(quoted), written: None, ..it }).collect()
}

/// The options on coverage, and all other arguments.
fn split_arguments<'a>(arguments: &[Argument<'a>]) -> (Vec<Flag>, Vec<&'a str>) {
    let (mut own, mut others, mut rest) = (Vec::new(), Vec::new(), arguments.iter());
    while let Some(argument) = rest.next() {
        let Some(mut flag) = argument.as_option().and_then(|(a, b)| coverage_flag(a, b)) else {
            others.push(argument.text);
            continue;
        };
        if flag.value.is_none() && !matches!(&*flag.name, "coverage" | "check-coverage" | "100") {
            flag.value = rest.next().map(|next| next.text.to_owned());
        }
        own.push(flag);
    }
    (own, others)
}

fn coverage_flag(name: &str, value: Option<&str>) -> Option<Flag> {
    const OTHERS: [&str; 6] =
        ["100", "check-coverage", "coverage", "coverage-map", "coverage-report", "nyc-arg"];
    let (name, value) = name.strip_prefix("no-").map_or((name, value), |it| (it, Some("false")));
    let name = if name == "cov" { "coverage" } else { name };
    (OTHERS.contains(&name) || THRESHOLDS.contains(&name)).then(|| Flag::new(name, value))
}
