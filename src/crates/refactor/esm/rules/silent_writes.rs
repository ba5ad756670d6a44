//! Sloppy mode ignores a write to what is read-only, and a module throws. The writer stays, also
//! where another file or a dependency has made the property so.
//!
//! ```js
//! require('./frozen').debug = true;
//! app.use((req, res, next) => { req.ip = 'x'; next(); });
//! ```

use regraft_js::facts::SiteId;
use regraft_js::graph::{Graph, Module, ModuleId};

use super::Rule;
use super::no_equivalent::SLOPPY_MODE;
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;
use crate::esm::survey::imports;

pub const RULE: Rule = Rule::on_facts(check);

/// What an Express request has only a getter for, each with the major version that made it so.
const EXPRESS_GETTERS: &[(&str, u32)] = &[
    ("fresh", 3),
    ("host", 3),
    ("hostname", 4),
    ("ip", 3),
    ("ips", 3),
    ("path", 3),
    ("protocol", 3),
    ("query", 5),
    ("secure", 3),
    ("stale", 3),
    ("subdomains", 3),
    ("xhr", 3),
];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.modules() {
        for remark in [write_to_import(survey.graph, module), write_to_request(survey, module)]
            .into_iter()
            .flatten()
        {
            out.stay_commonjs(id, remark);
        }
        constrain_frozen_exports(survey.graph, module, out);
    }
}

fn write_to_import(graph: &Graph, module: &Module) -> Option<Remark> {
    let (_, site, _) = module.sites().find(|(_, site, target)| {
        let Some(target) = target.module() else { return false };
        let facts = &graph.module(target).facts;
        let traits = &facts.traits;
        // The exports of an ES module, such as one that an earlier run made, are not followed.
        let is_frozen =
            traits.freezes_exports || (facts.has_module_syntax && traits.freezes_objects);
        site.usage.sloppy_writes.iter().any(|key| is_frozen || traits.read_only_keys.contains(key))
    })?;
    let reason =
        "It writes to a read-only property of this module, which would throw in strict mode.";
    Some(Remark::new(&SLOPPY_MODE, site.range.start, reason))
}

fn write_to_request(survey: &Survey<'_>, module: &Module) -> Option<Remark> {
    let writes = module.facts.traits.parameter_writes.iter();
    let mut to_requests =
        writes.filter(|(_, object)| matches!(object.of(&module.text.content), "req" | "request"));
    let (key, place, major) = to_requests.find_map(|(key, place)| {
        let (_, since) = EXPRESS_GETTERS.iter().find(|(name, _)| key == name)?;
        let (major, _) = survey.graph.version_of(module.package, "express")?;
        (major >= *since).then_some((key, place, major))
    })?;
    let reason = format!(
        "Express {major} ignores a write to a request's `{key}`, which would throw in a module."
    );
    Some(Remark::new(&SLOPPY_MODE, place.start, reason))
}

/// In `setUp(require('./frozen'))`, any function that the importer has may be given the object.
fn constrain_frozen_exports(graph: &Graph, module: &Module, out: &mut Constraints) {
    let keys = &module.facts.traits.frozen_keys;
    if keys.is_empty() {
        return;
    }
    let hands_it_on = |(from, site): &&(ModuleId, SiteId)| graph.site(*from, *site).usage.escapes;
    for &(from, _) in module.referrers.iter().filter(hands_it_on) {
        for id in imports(graph.module(from)).chain([from]) {
            let writes = &graph.module(id).facts.traits.parameter_writes;
            let Some((key, place)) = writes.iter().find(|(key, _)| keys.contains(key)) else {
                continue;
            };
            let reason = format!(
                "It may be given the frozen exports of {}, and setting `{key}` would then throw.",
                module.path
            );
            out.stay_commonjs(id, Remark::new(&SLOPPY_MODE, place.start, reason));
        }
    }
}
