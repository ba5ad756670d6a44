//! istanbul's command line, on which its own options may follow the script that it runs.
//!
//! ```text
//! istanbul cover node_modules/mocha/bin/_mocha --report lcovonly -- --reporter dot
//! istanbul check-coverage --statements 100
//! ```

use super::{Action, Flag};
use crate::project::arguments::Argument;

/// `mocha --exit`, for the arguments `cover _mocha -- --exit`.
pub fn command_measured_by_istanbul(arguments: &[String]) -> Option<String> {
    let quoted: Vec<_> =
        arguments.iter().map(|it| shlex::try_quote(it).ok()).collect::<Option<_>>()?;
    let arguments: Vec<_> = quoted.iter().map(|text| Argument { text, range: 0..0 }).collect();
    match read_arguments(&arguments).0 {
        Action::Measure(command) => Some(command),
        _ => None,
    }
}

pub(super) fn read_arguments(arguments: &[Argument<'_>]) -> (Action, Vec<Flag>) {
    let end = arguments.iter().position(|it| it.text == "--").unwrap_or(arguments.len());
    let passed_on = arguments.iter().skip(end + 1).map(|it| it.text);
    let (mut flags, plain) = read_flags(&arguments[..end]);
    let has = |flags: &[Flag], name| flags.iter().any(|flag| flag.name == name);
    let action = match plain[..] {
        ["cover" | "test", script, ref more @ ..] => {
            if !has(&flags, "reporter") {
                flags.push(Flag::new("reporter", Some("lcov")));
            }
            if !has(&flags, "print") {
                flags.push(Flag::new("reporter", Some("text-summary")));
            }
            let program = program_for(script);
            let words = [&*program].into_iter().chain(more.iter().copied()).chain(passed_on);
            Action::Measure(words.collect::<Vec<_>>().join(" "))
        }
        ["report", ref formats @ ..] => {
            let formats = if formats.is_empty() { &["lcov"] } else { formats };
            flags.extend(formats.iter().map(|format| Flag::new("reporter", Some(format))));
            Action::Report
        }
        ["check-coverage"] => {
            // nyc wants 90% of the lines unless it is told otherwise.
            if !has(&flags, "lines") {
                flags.push(Flag::new("lines", Some("0")));
            }
            Action::Check
        }
        _ => Action::Other,
    };
    flags.retain_mut(print_as_reporter);
    (action, flags)
}

/// The options, and the other arguments.
fn read_flags<'a>(arguments: &[Argument<'a>]) -> (Vec<Flag>, Vec<&'a str>) {
    let (mut flags, mut plain, mut rest) = (Vec::new(), Vec::new(), arguments.iter());
    while let Some(argument) = rest.next() {
        let Some((name, value)) = argument.as_option() else {
            plain.push(argument.text);
            continue;
        };
        let with_value = match name {
            "report" => "reporter",
            "dir" => "report-dir",
            "x" => "exclude",
            "i" => "include",
            "branch" | "branches" => "branches",
            "function" | "functions" => "functions",
            "line" | "lines" => "lines",
            "statement" | "statements" => "statements",
            "print" | "root" | "config" => name,
            _ => {
                flags.push(Flag::new(
                    if name == "include-all-sources" { "all" } else { name },
                    value,
                ));
                continue;
            }
        };
        flags.push(Flag::new(with_value, value.or_else(|| Some(rest.next()?.text))));
    }
    (flags, plain)
}

/// Returns whether the flag is still needed.
fn print_as_reporter(flag: &mut Flag) -> bool {
    if flag.name == "print" {
        let reporter = match flag.value.as_deref() {
            Some("none") => return false,
            Some("summary") => "text-summary",
            _ => "text",
        };
        *flag = Flag::new("reporter", Some(reporter));
    }
    true
}

/// istanbul loads a script in its own process, which is why it needs `_mocha` for `mocha`.
fn program_for(script: &str) -> String {
    if script.ends_with("_mocha") {
        "mocha".to_owned()
    } else if script.contains("node_modules/.bin/") || !script.contains(['/', '.']) {
        script.to_owned()
    } else {
        format!("node {script}")
    }
}
