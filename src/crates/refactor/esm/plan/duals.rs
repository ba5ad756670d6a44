//! A package with an entry for each format is imported if its ES module has what the file uses, and
//! a second copy would do no harm.
//!
//! ```js
//! const { v4 } = require('uuid');   // import { v4 } from 'uuid';
//! const test = require('ava');      // import test from 'ava';
//! require('ws').Server;             // only its CommonJS entry adds that
//! ```

use std::sync::Arc;

use regraft_base::edit::{Code, Level};
use regraft_js::facts::{Form, ImportUse, Pattern, Site, SiteKind, Step};
use regraft_js::graph::{Graph, Interface, Sharing, Target};
use regraft_js::project::package_name;

use super::Plan;
use super::links::{Link, Provider};
use crate::esm::findings::Remark;

pub const DUAL_PACKAGE: Code = Code {
    name: "dual-package",
    level: Level::Left,
    meaning: "The package has a separate ES module entry, which may lack what is used or would be \
              a second copy of its state",
    next_step: "Check the package's ES module entry, and import from it if it has what is used here.",
};

/// The packages of which only the copy that `require` gives will do, each with the reason as a clause.
pub fn needed_as_they_are(graph: &Graph) -> Vec<(&Target, &'static str)> {
    let all_sites = || graph.modules.iter().flat_map(|module| module.sites());
    let fakes_builtin = graph.modules.iter().any(|module| module.facts.traits.fakes_timers)
        && all_sites()
            .any(|(.., it)| matches!(it, Target::Builtin(it) if it.starts_with("timers")));
    let mut needed: Vec<(&Target, _)> = Vec::new();
    for module in &graph.modules {
        for (id, site, target) in module.sites() {
            let Target::Foreign(file) = target else { continue };
            let steps = || module.facts.routines.iter().flat_map(|routine| &routine.steps);
            let shows_its_copy = || {
                steps().any(|(_, step)| {
                    matches!(step, Step::Use { site, member, how } if *site == id && !is_plain_call(member.as_deref(), how))
                })
            };
            let why = match file.tree().sharing {
                Sharing::Needed => "A plugin requires it too",
                Sharing::Incidental if shows_its_copy() => "A dependency requires it too",
                // Its ES module is a bundle for browsers.
                _ if fakes_builtin && site.specifier.fixed().map(package_name) == Some("sinon") => {
                    "Only its CommonJS entry fakes the `timers` module"
                }
                _ => continue,
            };
            if !needed.iter().any(|(known, _)| known.is_same(target)) {
                needed.push((target, why));
            }
        }
    }
    needed
}

/// A call for its result gives the same from any copy. A class or a setting belongs to one.
fn is_plain_call(member: Option<&str>, how: &ImportUse) -> bool {
    let is_lower_case = member.is_none_or(|name| name.starts_with(char::is_lowercase));
    match how {
        ImportUse::Call { discarded, .. } => is_lower_case && !discarded,
        ImportUse::Read => is_lower_case && member.is_some(),
        ImportUse::CallOnResult { .. } => true,
        ImportUse::Write | ImportUse::Lend | ImportUse::Pass { .. } => false,
    }
}

impl Plan<'_> {
    /// `require` gives `required`, where `import` gives the ES module `imported`.
    pub(super) fn dual_link(
        &self,
        site: &Site,
        specifier: &str,
        required: &Arc<Interface>,
        imported: Arc<Interface>,
    ) -> Result<Link, Remark> {
        let resolver = &self.graph.resolver;
        let refuse = |reason| Err(Remark::new(&DUAL_PACKAGE, site.range.start, reason));
        let target = Target::Foreign(required.clone());
        let kinship = imported.kinship(required, resolver);
        let is_second_copy = !kinship.is_wrapper;
        let link =
            |provider| Ok(Link { is_second_copy, ..Link::new(Some(specifier.into()), provider) });
        if site.import().is_some() || site.kind == SiteKind::DynamicImport {
            return link(Provider::Namespace(imported));
        }
        if is_second_copy && let Some(why) = self.why_one_copy(&target) {
            return refuse(format!(
                "{why}, so `import` cannot load another copy of {specifier:?}."
            ));
        }
        let (usage, names) = (&site.usage, imported.names(resolver));
        let has_names = !usage.whole
            && usage.names.iter().all(|name| names.has(name))
            && !self.constraints.is_patched(&target);
        let is_only_called = usage.called
            && usage.names.is_empty()
            && !(usage.escapes || usage.written)
            && required.replaces_exports;
        let may_need =
            |key: &String| usage.escapes || usage.names.iter().any(|name| name == &**key);
        let is_twin = kinship.default_lacks.as_ref().is_some_and(|keys| !keys.iter().any(may_need));
        let has_default = names.has("default") && (is_only_called || is_twin);
        let keeps_object = matches!(site.form, Form::Declarator { pattern: Pattern::Name(_), .. })
            && site.member.is_none();
        if (keeps_object || !has_names) && has_default {
            link(Provider::Default)
        } else if has_names {
            link(Provider::Namespace(imported))
        } else {
            refuse(format!(
                "The ES module entry of {specifier:?} may not have all that is used here."
            ))
        }
    }

    fn why_one_copy(&self, target: &Target) -> Option<&'static str> {
        let needed = self.needed_as_they_are.iter().find(|(known, _)| known.is_same(target));
        let is_required = || self.required_duals.iter().any(|known| known.is_same(target));
        needed
            .map(|(_, why)| *why)
            .or_else(|| is_required().then_some("Other code still requires it"))
    }
}
