//! The account of a migration: where every file, `require` and export went.

use std::collections::BTreeSet;

use regraft_base::edit::{Leeway, RelPath};
use regraft_js::graph::ModuleId;
use serde::Serialize;

use super::command_globs::CommandGlobs;
use super::construct::Construct;
use super::holds::{self, Hold};
use super::installs;
use super::plan::loads::Load;
use super::plan::structure::Structure;
use super::plan::{Fate, Plan};
use super::target::Feature;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub files: FileCounts,
    pub requires: Tally,
    /// A bridged export is a property of a default object, and not a name of its own.
    pub exports: Tally,
    /// The Node.js versions that can run the result; `None` if nothing was converted.
    pub node: Option<String>,
    /// Files that ran in sloppy mode, and are now strict.
    pub became_strict: Vec<RelPath>,
    /// Dev dependencies with which a later run converts more, such as `c8@10`.
    pub install: Vec<String>,
    pub install_command: Option<String>,
    /// What they are for, as clauses in lower case.
    pub install_reasons: Vec<String>,
    /// What keeps the most files CommonJS, largest first.
    pub holds: Vec<Hold>,
    /// The likeliest to fail a check without being named come first.
    #[serde(skip)]
    pub converted: Vec<RelPath>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct FileCounts {
    pub converted: usize,
    /// Still CommonJS, or a classic script.
    pub left: usize,
    pub already_esm: usize,
    /// Unreadable, not UTF-8, or not parsed.
    pub skipped: usize,
    /// Outside the paths that were asked for.
    pub not_selected: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    pub converted: usize,
    /// In an ES module, and kept working through `createRequire` or a default object.
    pub bridged: usize,
    /// In a file that stays CommonJS.
    pub left: usize,
}

impl Report {
    pub fn leeway(&self) -> Leeway {
        let forms = Construct::REPLACEABLE.iter().map(|it| it.example().to_owned());
        Leeway { forms: forms.collect(), files: self.converted.clone() }
    }

    pub(super) fn of(plan: &Plan<'_>, needs: Option<Feature>) -> Self {
        let mut report =
            Self { node: needs.map(|feature| feature.range().to_owned()), ..Self::default() };
        for (id, module) in plan.graph.modules.iter_enumerated() {
            let files = &mut report.files;
            *match plan.fates[id] {
                Fate::NotSelected => &mut files.not_selected,
                _ if module.problem.is_some() => &mut files.skipped,
                Fate::Converts => &mut files.converted,
                Fate::AlreadyEsm => &mut files.already_esm,
                Fate::Stays(_) => &mut files.left,
            } += 1;
            if matches!(plan.fates[id], Fate::Converts | Fate::Stays(_)) {
                report.count_requires(plan, id);
                report.count_exports(plan, id);
            }
            if plan.revisits.contains_key(&id) {
                let loads = plan.loads[id].iter();
                report.requires.converted += loads.filter(|load| load.link().is_some()).count();
            }
            if plan.converts(id) {
                report.converted.push(module.path.clone());
            }
            if plan.converts(id) && !module.facts.strict {
                report.became_strict.push(module.path.clone());
            }
        }
        CommandGlobs::of(plan.survey).sort_by_narrowest(&mut report.converted);
        let wanted = installs::wanted(plan);
        report.install = sorted(wanted.iter().map(|it| &*it.spec));
        report.install_reasons = sorted(wanted.iter().map(|it| it.why));
        report.install_command = installs::command(plan.graph, &wanted);
        report.holds = holds::largest(plan);
        report
    }

    fn count_requires(&mut self, plan: &Plan<'_>, id: ModuleId) {
        for (site, ..) in plan
            .graph
            .module(id)
            .sites()
            .filter(|(_, site, _)| site.kind.needs_require() && site.kind.loads())
        {
            *match plan.load(id, site) {
                Load::Static(_) | Load::Awaited(_) | Load::Read => &mut self.requires.converted,
                Load::Bridged(_) => &mut self.requires.bridged,
                Load::AsIs | Load::Impossible(_) => &mut self.requires.left,
            } += 1;
        }
    }

    fn count_exports(&mut self, plan: &Plan<'_>, id: ModuleId) {
        let facts = &plan.graph.module(id).facts;
        let names = Structure::of(facts).names.len();
        // A module that exports no names exports one value.
        let value = usize::from(
            names == 0
                && (facts.exports.assignment.is_some() || !facts.exports.references.is_empty()),
        );
        if plan.converts(id) {
            let by_name = plan.shape(id).names.len().min(names);
            self.exports.converted += by_name + value;
            self.exports.bridged += names - by_name;
        } else {
            self.exports.left += names + value;
        }
    }
}

fn sorted<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    texts.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect()
}
