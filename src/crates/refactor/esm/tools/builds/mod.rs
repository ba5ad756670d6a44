//! A build goes on reading its sources, and on writing what it wrote.
//!
//! ```jsonc
//! "build": "esbuild src/a.js --bundle --platform=node --outfile=dist/a.cjs"
//! // gains --define:import.meta.dirname=__dirname, if a source used `__dirname`
//! ```

mod babel_register;
mod entries;
mod markers;
mod ncc;
mod outputs;
mod renames;
mod settings;
mod sources;

use regraft_base::edit::{Code, Level, Range};
use regraft_js::tools::builds::{Command, Remedy};

pub use self::outputs::{COMMITTED_OUTPUT, compared, comparison_of};
use super::Tool;
use crate::esm::construct::Construct;
use crate::esm::follow_up::{FollowUp, Script};
use crate::esm::survey::builds::Surveyed;

pub const BUILD: Code = Code {
    name: "build",
    level: Level::Left,
    meaning: "A build reads it, and would fail or write something else if it were an ES module",
    next_step: "Change the build as the reason suggests, then migrate again.",
};

pub const TOOL: Tool = Tool {
    rules: &[
        settings::RULE,
        sources::RULE,
        sources::OWN_PATHS,
        sources::BRIDGES,
        sources::STILL_REQUIRED,
        entries::RULE,
        entries::SAME_VALUE,
        outputs::RULE,
        renames::RULE,
        ncc::RULE,
        ncc::OWN_FILES,
        babel_register::RULE,
    ],
    codes: &[outputs::COMMITTED_OUTPUT],
    edit_command,
    edit_settings,
    ..Tool::NONE
};

/// The changes that the converted files need of one build.
fn remedies<'a>(
    follow_up: &FollowUp<'_>,
    surveyed: &'a Surveyed,
) -> impl Iterator<Item = &'a Remedy> + use<'a> {
    let Surveyed { build, files, .. } = surveyed;
    let uses = |construct| files.iter().any(|id| follow_up.constructs[*id].contains(&construct));
    let uses_meta = uses(Construct::MetaDirname);
    let shim = build.shim_meta.as_ref().filter(|_| uses(Construct::ImportMeta));
    let unwraps = entries::needs_unwrapping(follow_up.plan, surveyed);
    let define = build.define_meta.iter().filter(move |_| uses_meta);
    let converts = files.iter().any(|id| follow_up.plan.converts(*id));
    define
        .chain(shim)
        .chain(build.remedy.iter().filter(move |_| converts))
        .chain(build.unwrap_default.iter().filter(move |_| unwraps))
}

fn edit_command(script: &Script<'_>, text: &str) -> Option<String> {
    let follow_up = script.follow_up;
    let builds = || follow_up.plan.survey.builds.of_package(script.package);
    builds().next()?;
    let mut insertions = Vec::new();
    for command in Command::all_in(text) {
        let is_run = |it: &&Surveyed| it.build.commands.iter().any(|own| own.is_like(&command));
        let run: Vec<_> = builds().filter(is_run).collect();
        for remedy in run.iter().flat_map(|it| remedies(follow_up, it)) {
            if let Remedy::Flags(flags) = remedy {
                insertions.push((command.end, format!(" {flags}")));
            }
        }
        insertions.extend(markers::marking_step(follow_up, &command, &run));
    }
    insertions.sort_by_key(|(offset, _)| *offset);
    insertions.dedup();
    let mut edited = text.to_owned();
    insertions.iter().rev().for_each(|(offset, added)| edited.insert_str(*offset, added));
    Some(edited)
}

fn edit_settings(follow_up: &mut FollowUp<'_>) {
    for surveyed in follow_up.plan.survey.builds.all() {
        for remedy in remedies(follow_up, surveyed) {
            match remedy {
                Remedy::Settings(settings) => {
                    for setting in settings {
                        follow_up.edit(&setting.config, |editor| setting.write(editor));
                    }
                }
                Remedy::Code(id, offset, code) => {
                    let path = &follow_up.plan.graph.module(*id).path;
                    follow_up.edits.replace(path, Range::empty(*offset), code);
                }
                Remedy::Flags(_) | Remedy::Install(_) => {}
            }
        }
        markers::mark_present_output(follow_up, surveyed);
        outputs::report_committed(follow_up, surveyed);
    }
}
