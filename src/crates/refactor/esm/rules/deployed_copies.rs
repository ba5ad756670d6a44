//! Code that is deployed in pieces has to take along the `package.json` that gives it its format.
//!
//! ```text
//! COPY lib/a.js lib/     a marker in lib would be left behind, so none goes there
//! CodeUri: src/          the package's manifest is not uploaded, so src stays CommonJS
//! ```

use regraft_base::edit::{Code, Level, RelPath};
use regraft_js::graph::ModuleId;
use regraft_js::tools::lambda;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::findings::Remark;
use crate::esm::runtimes::images::{Dockerfile, Source};
use crate::esm::survey::Survey;

pub const DEPLOYED_ALONE: Code = Code {
    name: "deployed-alone",
    level: Level::Left,
    meaning: "It is deployed without the `package.json` that would say that it is an ES module",
    next_step: "Deploy a package.json with it, then migrate again.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[DEPLOYED_ALONE]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for file in Dockerfile::all(survey.graph) {
        file.sources.iter().for_each(|source| constrain_source(survey, file.path, source, out));
        for gap in file.gaps.iter().filter(|gap| gap.remedy.is_none()) {
            keep_as_deployed(gap.modules.iter().copied(), file.path, out);
        }
    }
    let workspace = survey.graph.workspace();
    for path in workspace.files().filter(|path| lambda::is_template(path)) {
        if let Ok(text) = workspace.read(path) {
            constrain_uploads(survey, path, &text.content, out);
        }
    }
}

fn constrain_source(
    survey: &Survey<'_>,
    file: &RelPath,
    source: &Source<'_>,
    out: &mut Constraints,
) {
    let graph = survey.graph;
    let files = source.modules.iter().filter(|_| source.folder.is_none());
    for path in files.clone().map(|id| &graph.module(*id).path).chain(&source.folder) {
        out.listed_folders.extend(path.ancestors().filter_map(RelPath::new));
    }
    for &id in files.filter(|_| !source.can_follow) {
        out.add(id, Constraint::KeepPath, Reason::by(file, "copies it by its name"));
    }
}

fn constrain_uploads(survey: &Survey<'_>, file: &RelPath, text: &str, out: &mut Constraints) {
    let graph = survey.graph;
    let folders = lambda::code_folders(text).filter_map(|folder| file.sibling(folder));
    let bare = folders.filter(|folder| graph.package_at(folder).is_none());
    for folder in bare.filter(|_| text.contains("nodejs")) {
        let outer = graph.scope_of(&folder);
        let built = graph.compilations.built_into(graph, &folder);
        keep_as_deployed(
            graph.inside(&folder).filter(|id| graph.module(*id).scope == outer).chain(built),
            file,
            out,
        );
        // SAM would take a marker for a package to build.
        out.listed_folders.insert(folder);
    }
    if file.stem() == "serverless" && lambda::leaves_out_manifest(text) {
        let handlers =
            graph.inside(&file.parent()).filter(|id| out.has(*id, Constraint::NamesImported));
        keep_as_deployed(survey.reach(handlers), file, out);
    }
}

pub fn keep_as_deployed(
    modules: impl IntoIterator<Item = ModuleId>,
    file: &RelPath,
    out: &mut Constraints,
) {
    let why = Remark::new(&DEPLOYED_ALONE, 0, format!("{file} deploys it without a package.json."));
    for id in modules {
        out.stay_commonjs(id, why.clone());
    }
}
