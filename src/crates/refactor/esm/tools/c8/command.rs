//! Writes c8's command line for that of another counter.
//!
//! ```text
//! nyc -a --cache mocha               c8 --all mocha
//! istanbul cover _mocha -- -R dot    c8 --reporter=lcov --reporter=text-summary mocha -R dot
//! tap --100                          c8 --100 -- tap --no-coverage
//! ```

use regraft_base::edit::Range;
use regraft_js::tools::coverage::{Action, Call, Coverage, Flag};
use regraft_js::tools::typescript::Compilation;

use super::switches;
use crate::esm::follow_up::{FollowUp, Script};
use crate::esm::survey::Survey;

/// What becomes of one of nyc's options.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counterpart {
    Same,
    /// It is about instrumenting code or caching the result, and c8 does neither.
    Needless,
    Missing,
}

pub fn counterpart(name: &str, value: Option<&str>) -> Counterpart {
    match name {
        "100"
        | "all"
        | "branches"
        | "check-coverage"
        | "clean"
        | "exclude"
        | "exclude-after-remap"
        | "exclude-node-modules"
        | "extension"
        | "functions"
        | "include"
        | "lines"
        | "per-file"
        | "report-dir"
        | "reporter"
        | "silent"
        | "skip-full"
        | "statements"
        | "temp-dir" => Counterpart::Same,
        _ if name.starts_with("watermarks") => Counterpart::Same,
        "babel-cache" | "cache" | "cache-dir" | "compact" | "eager" | "es-modules"
        | "parser-plugins" | "preserve-comments" | "produce-source-map" | "show-process-tree"
        | "skip-empty" | "source-map" | "use-spawn-wrap" | "verbose" => Counterpart::Needless,
        _ if name.starts_with("hook-") => Counterpart::Needless,
        "instrument" if value != Some("false") => Counterpart::Needless,
        "require" if value.is_some_and(only_maps_stacks) => Counterpart::Needless,
        _ => Counterpart::Missing,
    }
}

/// For a list of modules to preload, as JSON or as a flag's value.
fn only_maps_stacks(modules: &str) -> bool {
    let mut names = modules.split([',', '[', ']', '"', '\'']).filter(|it| !it.is_empty());
    names.all(|it| it == "source-map-support/register")
}

/// nyc matches its patterns against the sources of compiled files, and c8 only if it is told to.
fn for_sources(survey: &Survey<'_>, coverage: &Coverage, mut call: Call) -> Call {
    const NAME: &str = "exclude-after-remap";
    let has_maps = |it: &Compilation| {
        it.emits && (it.config.is_on("sourceMap") || it.config.is_on("inlineSourceMap"))
    };
    if survey.graph.compilations.of_package(coverage.package).any(has_maps)
        && !coverage.settings.options.contains_key(NAME)
        && call.flags.iter().all(|flag| flag.name != NAME)
    {
        call.flags.push(Flag::new(NAME, None));
    }
    call
}

/// Fails with what c8 lacks, as a clause.
pub fn line_for(call: &Call) -> Result<String, String> {
    let mut words = vec![program_beside(&call.program)];
    match call.action {
        Action::Measure(_) => {}
        Action::Report => words.push("report".into()),
        Action::Check => words.push("check-coverage".into()),
        Action::Other => {
            return Err(format!("it has nothing like one of {}'s commands", call.counter.name()));
        }
    }
    let mut ends_with_switch = false;
    for flag in &call.flags {
        match counterpart(&flag.name, flag.value.as_deref()) {
            Counterpart::Same => {
                words.push(spell(flag));
                ends_with_switch = flag.value.is_none() && flag.name != "silent";
            }
            Counterpart::Needless => {}
            Counterpart::Missing => return Err(format!("it has no `--{}`", flag.name)),
        }
    }
    // nyc counts `.js` files whatever other extensions it is given.
    let extensions = || call.flags.iter().filter(|flag| flag.name == "extension");
    if extensions().count() > 0 && extensions().all(|it| it.value.as_deref() != Some(".js")) {
        words.push("--extension=.js".into());
    }
    if let Action::Measure(command) = &call.action {
        // c8 would take the program for the value of the switch, and its options for c8's own.
        if ends_with_switch && command.contains(" -") {
            words.push("--".into());
        }
        words.push(command.clone());
    }
    Ok(words.join(" "))
}

fn program_beside(old: &str) -> String {
    match old.rsplit_once("node_modules/") {
        Some((start, rest)) if rest.starts_with(".bin/") => format!("{start}node_modules/.bin/c8"),
        Some((start, _)) => format!("{start}node_modules/c8/bin/c8.js"),
        None => "c8".into(),
    }
}

fn spell(flag: &Flag) -> String {
    let name = match (&*flag.name, &flag.written) {
        ("silent", _) => return "--reporter=none".into(),
        ("temp-dir", _) => "temp-directory",
        // To c8, `-a` is another option.
        (_, Some(written)) if !written.starts_with("-a") => return written.clone(),
        (name, _) => name,
    };
    flag.value.as_ref().map_or_else(|| format!("--{name}"), |value| format!("--{name}={value}"))
}

pub fn edit_script(script: &Script<'_>, text: &str) -> Option<String> {
    let plan = script.plan();
    let coverage = plan.survey.coverage.iter().find(|it| it.package == script.package)?;
    let calls = coverage.calls_in_script(text);
    if calls.is_empty() || !switches(plan, coverage) {
        return None;
    }
    let mut text = text.to_owned();
    for call in calls.into_iter().rev() {
        let call = for_sources(plan.survey, coverage, call);
        text.replace_range(call.range.clone(), &line_for(&call).ok()?);
    }
    Some(text)
}

pub fn edit_files(out: &mut FollowUp<'_>, coverage: &Coverage) {
    for (path, call) in &coverage.elsewhere {
        let call = &for_sources(out.plan.survey, coverage, call.clone());
        let (Ok(text), Ok(new)) = (out.plan.graph.workspace().read(path), line_for(call)) else {
            continue;
        };
        // The end of the line is left to other edits, such as that of a renamed file.
        let old = &text.content[call.range.clone()];
        let same = old.chars().rev().zip(new.chars().rev()).take_while(|(a, b)| a == b);
        let kept: usize = same.map(|(character, _)| character.len_utf8()).sum();
        let range = Range::new(call.range.start as u32, (call.range.end - kept) as u32);
        out.edits.replace(path, range, &new[..new.len() - kept]);
    }
}
