//! A script keeps its path if a file that the migration does not edit names it. If that may hand it
//! to `require`, it also goes on giving the same value.
//!
//! ```make
//! test:
//!     node --require ./test/setup.js test/all.js
//! ```

use rayon::prelude::*;
use regraft_base::edit::RelPath;
use regraft_js::graph::Module;
use regraft_js::tools::workflows::is_workflow;
use regraft_js::tools::{self, TextKind, config_files, docker, text_kind};

use super::browser_scripts::leave_as_script;
use super::deployed_copies::keep_as_deployed;
use super::{Rule, pm2};
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::conventions::is_fixture;
use crate::esm::survey::{Naming, Role, Survey};

pub const RULE: Rule = Rule::on_facts(check);

/// A larger file is data.
const MAX_BYTES: usize = 256 << 10;

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let files: Vec<_> = survey.graph.workspace().files().collect();
    let read = |path| {
        let is_other = survey.graph.id_of(path).is_none();
        let kind = is_other.then(|| text_kind(path)).flatten()?;
        Some((path, kind, namings_in(survey, path, kind)?))
    };
    let found: Vec<_> = files.into_par_iter().filter_map(read).collect();
    for (path, kind, namings) in found {
        for naming in namings.iter().filter(|it| matters(survey, path, kind, it)) {
            constrain(survey, path, kind, naming, out);
        }
    }
    check_package_scripts(survey, out);
}

/// These follow a rename, so only what they hand to something other than Node matters.
fn check_package_scripts(survey: &Survey<'_>, out: &mut Constraints) {
    for (_, package) in survey.packages().filter(|(_, it)| it.has_file) {
        let (file, scripts) =
            (package.folder.child("package.json"), package.manifest.strings("scripts"));
        for naming in scripts.into_iter().flat_map(|script| survey.namings(&file, script)) {
            if matches!(naming.role, Role::Launched | Role::Evaluated | Role::Packed) {
                constrain(survey, &file, TextKind::Commands, &naming, out);
            }
        }
    }
}

fn namings_in(survey: &Survey<'_>, path: &RelPath, kind: TextKind) -> Option<Vec<Naming>> {
    let follows_renames = matches!(kind, TextKind::Docs | TextKind::IgnoreList);
    if follows_renames || (kind != TextKind::Commands && is_fixture(path)) {
        return None;
    }
    let bytes = survey.graph.workspace().peek(path, MAX_BYTES as u64).ok()?;
    if bytes.contains(&0) || (bytes.len() == MAX_BYTES && kind != TextKind::Commands) {
        return None;
    }
    let text = String::from_utf8_lossy(&bytes);
    let mut namings = survey.namings(path, &text);
    // A `COPY` follows a rename.
    if docker::is_dockerfile(path.file_name()) {
        for copy in docker::stages(&text).iter().flat_map(|stage| &stage.copies) {
            namings.retain(|it| !(copy.range.start..copy.range.end).contains(&it.offset));
        }
    }
    Some(namings)
}

/// A linter's glob or a list of paths to watch may lose a file, and so may any mere list of them
/// lose the configuration of a tool.
fn matters(survey: &Survey<'_>, file: &RelPath, kind: TextKind, naming: &Naming) -> bool {
    // The rules on declarations read a tsconfig, and edit it.
    if file.file_name().starts_with("tsconfig") && survey.typings.is_type_file(naming.module) {
        return false;
    }
    let only_selects =
        kind == TextKind::Selection || (naming.role == Role::Listed && is_workflow(file));
    let is_config = || config_files::looks_like_config(survey.path_in_package(naming.module));
    if naming.is_by_glob {
        let is_taken_by_chance = kind == TextKind::Settings && is_config();
        return !only_selects && naming.role != Role::Read && !is_taken_by_chance;
    }
    !(only_selects && is_config())
}

fn constrain(
    survey: &Survey<'_>,
    file: &RelPath,
    kind: TextKind,
    naming: &Naming,
    out: &mut Constraints,
) {
    let (id, by) = (naming.module, |text| Reason::by(file, text));
    // A file that a proof holds back may be renamed within the glob, which its own rule sees to.
    let is_held = survey.narrowing.held.contains_key(&survey.graph.module(id).path);
    if !(is_held && naming.is_by_glob && kind == TextKind::Commands) {
        out.add(id, Constraint::KeepPath, by("names it"));
    }
    match naming.role {
        Role::Run if !naming.is_by_glob => out.add(id, Constraint::Program, by("runs it")),
        Role::Launched => pm2::constrain_script(survey, id, file, out),
        Role::Required => out.add(id, Constraint::RequiredUnseen, by("has it required")),
        Role::Handler => out.add(id, Constraint::NamesImported, by("names it as a handler")),
        Role::Packed => keep_as_deployed(survey.reach([id]), file, out),
        Role::Evaluated => leave_as_script(out, id, &format!("{file} runs its text")),
        Role::Passed | Role::Listed
            if may_be_required(survey.graph.module(id), file, kind, naming) =>
        {
            out.add(id, Constraint::RequiredUnseen, by("may have a tool require it"));
        }
        _ => {}
    }
}

fn may_be_required(module: &Module, file: &RelPath, kind: TextKind, naming: &Naming) -> bool {
    let has_exports = !module.facts.exports.references.is_empty();
    match kind {
        _ if naming.is_by_glob => false,
        TextKind::Settings => has_exports || !module.text.content.starts_with("#!"),
        TextKind::Commands => {
            has_exports && (naming.role == Role::Passed || tools::is_command_file(file))
        }
        _ => false,
    }
}
