//! A file that was converted before its dependencies were installed gets its imports in a later run.
//!
//! ```js
//! // regraft: a package was not installed. Migrate again once it is.
//! const require = createRequire(import.meta.url);
//!
//! const express = require('express');   // import express from 'express';
//! ```
//!
//! The note tells such a `require` from one that is there on purpose. It goes in that later run, so
//! no file is looked at a third time.

use oxc_index::{IndexVec, index_vec};
use regraft_base::edit::Range;
use regraft_js::facts::{Form, LOAD, Site, SiteId, SiteKind};
use regraft_js::graph::{Graph, Module, ModuleId, Target};
use regraft_js::project::{Format, package_name};
use regraft_js::syntax::Language;
use rustc_hash::FxHashMap;

use super::Plan;
use super::links::{Link, Provider};
use super::loads::Load;
use super::order::Timeline;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::survey::Survey;

pub const NOTE: &str = "// regraft: a package was not installed. Migrate again once it is.";

pub struct Revisit {
    pub note: Range,
    /// `const require = createRequire(import.meta.url);`
    declaration: Range,
    /// `import { createRequire } from 'node:module';`
    import: Range,
}

pub fn find(survey: &Survey<'_>, constraints: &Constraints) -> FxHashMap<ModuleId, Revisit> {
    let is_ready = |(id, module): &(ModuleId, &Module)| {
        module.format == Format::Module
            && module.language == Language::JavaScript
            && module.problem.is_none()
            && module.facts.sites.iter().any(|site| site.kind == SiteKind::CreatedRequire)
            && survey.is_selected(&module.path)
            && !constraints.has(*id, Constraint::KeepText)
            && !lacks_a_package(survey.graph, module)
    };
    let ready = survey.modules().filter(is_ready);
    ready.filter_map(|(id, module)| Some((id, Revisit::of(module)?))).collect()
}

/// Whether it requires a package that an installation would bring.
pub fn lacks_a_package(graph: &Graph, module: &Module) -> bool {
    let is_expected = |name: &str| {
        let mut manifests =
            graph.packages_above(&module.path).map(|id| &graph.package(id).manifest);
        manifests.any(|manifest| {
            manifest.always_has(name)
                || manifest.get("devDependencies").is_some_and(|list| list.get(name).is_some())
        })
    };
    module.sites().any(|(_, site, target)| {
        matches!(site.kind, SiteKind::Require | SiteKind::CreatedRequire)
            && matches!(target, Target::Missing)
            && site.specifier.fixed().is_some_and(|it| is_expected(package_name(it)))
    })
}

impl Revisit {
    fn of(module: &Module) -> Option<Self> {
        let (facts, text) = (&module.facts, &*module.text.content);
        let note = *facts.comments.iter().find(|comment| comment.of(text).trim_end() == NOTE)?;
        let declaration =
            *facts.statements.iter().find(|statement| statement.start > note.start)?;
        let code = declaration.of(text).trim_end_matches(';');
        let only_imports_it = |site: &&Site| {
            site.import()
                .is_some_and(|it| it.all_names().map(|it| &*it.local).eq(["createRequire"]))
        };
        let import = facts.sites.iter().find(only_imports_it)?.range;
        (code == "const require = createRequire(import.meta.url)").then_some(Self {
            note,
            declaration,
            import,
        })
    }
}

impl Plan<'_> {
    pub(super) fn decide_revisit(&self, id: ModuleId) -> IndexVec<SiteId, Load> {
        let module = self.graph.module(id);
        let mut loads = index_vec![Load::AsIs; module.facts.sites.len()];
        let mut timeline = Timeline::new(self, id);
        let declared = Load::Static(Link::new(None, Provider::Default));
        for (_, site, target) in module.sites().filter(|(_, site, _)| site.import().is_some()) {
            timeline.record(site, target, &declared);
        }
        for lazy in [false, true] {
            let calls = module.sites().filter(|(_, site, _)| site.import().is_none());
            for (index, site, target) in calls.filter(|(_, it, _)| (it.routine != LOAD) == lazy) {
                loads[index] =
                    self.late_import(id, index, &mut timeline).map_or(Load::AsIs, Load::Static);
                if !lazy && site.kind.loads() {
                    timeline.record(site, target, &loads[index]);
                }
            }
        }
        loads
    }

    fn late_import(
        &self,
        id: ModuleId,
        site_id: SiteId,
        timeline: &mut Timeline<'_>,
    ) -> Option<Link> {
        let module = self.graph.module(id);
        let (site, target) = module.site(site_id);
        // What a converted file exports is settled by the first run, for the calls that it left.
        let is_package = matches!(target, Target::Foreign(file) if !file.is_json());
        let may_meet_a_mock = self.constraints.loader(id).is_some()
            && (self.constraints.is_patched(target)
                || module.facts.sites.iter().any(|it| matches!(it.kind, SiteKind::Mock(_))));
        let is_plain = site.kind == SiteKind::CreatedRequire
            && site.range.of(&module.text.content).starts_with("require(");
        if !is_plain || !is_package || may_meet_a_mock {
            return None;
        }
        let link = self.link(id, site_id, target).ok()?;
        let can_go_first = if site.routine == LOAD && !site.conditional {
            timeline.obstacle(site, target).is_none()
        } else {
            (site.usage.is_used() || !matches!(site.form, Form::Inline { .. }))
                && timeline.can_load_early(site, target)
        };
        can_go_first.then_some(link)
    }

    /// The statements that made `require`, if nothing in a revisited file needs it any more.
    pub fn unneeded_statements(&self, id: ModuleId) -> Vec<Range> {
        let Some(revisit) = self.revisits.get(&id) else { return Vec::new() };
        let module = self.graph.module(id);
        let imported = module.sites().filter(|(site, ..)| self.load(id, *site).link().is_some());
        let replaced: Vec<_> = imported.map(|(_, site, _)| site.range).collect();
        let gone = [revisit.declaration, revisit.import];
        let text = &module.text.content;
        let is_name_part = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$');
        let mut words = text.match_indices("require").chain(text.match_indices("createRequire"));
        let is_used = words.any(|(at, word)| {
            let place = Range::new(at as u32, (at + word.len()) as u32);
            let mut passed = gone.iter().chain(&replaced).chain(&module.facts.comments);
            !text[..at].ends_with(is_name_part)
                && !text[at + word.len()..].starts_with(is_name_part)
                && !passed.any(|range| range.contains(place))
        });
        if is_used { Vec::new() } else { gone.into() }
    }
}
