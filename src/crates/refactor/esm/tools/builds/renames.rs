//! Output whose names go by the package's `type`. `package.json` and the files that load it follow.
//!
//! ```jsonc
//! "main": "dist/index.js", "module": "dist/index.mjs"   // "dist/index.cjs", "dist/index.js"
//! ```

use regraft_base::edit::RelPath;
use regraft_js::project::PackageId;
use regraft_js::project::script::{Word, words};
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

/// `node dist/cli.js` goes on working with the ES module that gets this name.
fn file_that_loses_output<'a>(survey: &Survey<'a>, build: &Build) -> Option<&'a RelPath> {
    let (graph, folder) = (survey.graph, &survey.graph.package(build.package).folder);
    let is_lost = |word: Word<'_>| {
        let is_still_run = word.previous == "node" && word.text.ends_with(".js");
        !is_still_run && build.new_name(folder, word.text).is_some_and(|new| new != word.text)
    };
    let is_not_edited = |path: &&RelPath| {
        path.is_within(folder)
            && path.file_name() != "package.json"
            && (graph.id_of(path).is_some()
                || matches!(text_kind(path), Some(TextKind::Commands | TextKind::Settings)))
    };
    let mut files = graph.workspace().files().filter(is_not_edited);
    files.find(|path| match graph.id_of(path) {
        Some(id) => {
            let module = graph.module(id);
            let mut mentions = module.facts.mentions.iter();
            mentions.any(|it| it.path.ends_with(".mjs") && is_lost(Word::whole(&it.path, "")))
        }
        None => graph.workspace().read(path).is_ok_and(|it| words(&it.content).any(is_lost)),
    })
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
        builds.find_map(|Surveyed { build, .. }| {
            let new = build.new_name(folder, written)?;
            let own = &self.graph.package(package).folder;
            self.layout.scopes.iter().any(|(scope, _)| scope == own).then_some(new)
        })
    }
}
