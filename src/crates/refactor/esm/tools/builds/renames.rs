//! Output whose names go by the package's `type`. `package.json` and the files that load it follow.
//!
//! ```jsonc
//! "main": "dist/index.js", "module": "dist/index.mjs"   // "dist/index.cjs", "dist/index.js"
//! ```

use regraft_base::edit::RelPath;
use regraft_js::project::PackageId;
use regraft_js::project::script::words;
use regraft_js::tools::builds::Build;
use regraft_js::tools::{TextKind, text_kind};

use super::BUILD;
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::rules::Rule;
use crate::esm::survey::Survey;
use crate::esm::survey::builds::Surveyed;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let renaming = survey.builds.all().iter().filter(|it| !it.build.new_endings.is_empty());
    for Surveyed { build, files, .. } in renaming {
        if let Some(file) = file_that_loses_output(survey, build) {
            let name = build.reader.name;
            let reason =
                format!("{name} would give its output other names, and {file} needs one of these.");
            let remark = Remark::new(&BUILD, 0, reason);
            files.iter().for_each(|id| out.stay_commonjs(*id, remark.clone()));
        }
    }
}

/// `package.json` and the specifiers of modules follow. A path in any other place does not.
fn file_that_loses_output<'a>(survey: &Survey<'a>, build: &Build) -> Option<&'a RelPath> {
    let (graph, folder) = (survey.graph, &survey.graph.package(build.package).folder);
    let is_lost = |path: &str| build.new_name(folder, path).is_some_and(|new| new != path);
    let names_one = |path: &&RelPath| match graph.id_of(path).map(|id| graph.module(id)) {
        Some(module) => {
            let mut places =
                module.facts.mentions.iter().flat_map(|it| survey.places_of(module, it));
            places.any(|(_, path)| path.below(folder).is_some_and(is_lost))
        }
        None if matches!(text_kind(path), Some(TextKind::Commands | TextKind::Settings)) => graph
            .workspace()
            .read(path)
            .is_ok_and(|it| words(&it.content).any(|it| is_lost(it.text))),
        None => false,
    };
    let files = graph.workspace().files().filter(|it| it.is_within(folder));
    files.filter(|it| it.file_name() != "package.json").find(names_one)
}

impl Plan<'_> {
    /// What a path from `folder` becomes, if it is that of an output which gets another name.
    pub fn new_output_name(
        &self,
        package: PackageId,
        folder: &RelPath,
        written: &str,
    ) -> Option<String> {
        let mut builds = self.survey.builds.of_package(package);
        builds.find_map(|Surveyed { build, files, .. }| {
            build.new_name(folder, written).filter(|_| files.iter().any(|id| self.converts(*id)))
        })
    }
}
