//! A Vue, Svelte or Astro file goes on getting what it loads. Only a bundler runs it, so its specifiers stay.
//!
//! ```html
//! <script>
//! import prices, { round } from './prices';   // keeps its path, its default and its names
//! const { slug } = require('./slug');         // stays, as a bundler's `require` gives a namespace
//! </script>
//! ```

use regraft_base::edit::{Code, Level, RelPath};
use regraft_js::components::{self, Component, is_component, parsable};
use regraft_js::facts::{Facts, Site, SiteKind, Specifier, collect};
use regraft_js::graph::ModuleId;
use regraft_js::project::{Format, Resolved, Rules, is_relative};
use regraft_js::syntax::{Goal, parse};

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const COMPONENT: Code = Code {
    name: "component",
    level: Level::Left,
    meaning: "A Vue, Svelte or Astro file takes it with `require`, for which a bundler would give \
              the namespace of an ES module",
    next_step: "Make that an `import`, then migrate again.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[COMPONENT]);

/// What only Node can be relied on to have.
const FOR_NODE: [Construct; 7] = [
    Construct::CreateRequire,
    Construct::DynamicImport,
    Construct::ImportMeta,
    Construct::JsonImport,
    Construct::NodeInterop,
    Construct::NodePrefix,
    Construct::StringExportName,
];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let mut loaded = Vec::new();
    for path in survey.graph.workspace().files().filter(|it| is_component(it)) {
        for site in facts_of(survey, path).iter().flat_map(|it| &it.sites) {
            for id in targets(survey, path, site) {
                constrain(survey, id, path, site, out);
                loaded.push(id);
            }
        }
    }
    for id in survey.reach(loaded).into_iter().filter(|id| !survey.builds.reads(*id)) {
        FOR_NODE.into_iter().for_each(|it| {
            out.add(id, Constraint::Without(it), "a bundler reads it for a component")
        });
    }
}

fn facts_of(survey: &Survey<'_>, path: &RelPath) -> Option<Facts> {
    let text = &survey.graph.workspace().read(path).ok()?.content;
    let component = Component::read_leniently(path, text);
    let flat = component.flat(text);
    let code = parsable(path, &flat);
    Some(match parse(&code, components::language(path, text), Goal::CommonJs) {
        Ok(parsed) => collect(&code, parsed),
        Err(_) => Facts::of_unparsed(&code, Format::Module),
    })
}

fn targets(survey: &Survey<'_>, component: &RelPath, site: &Site) -> Vec<ModuleId> {
    match &site.specifier {
        Specifier::Fixed(specifier) => {
            match survey.graph.resolve_source(component, specifier, Rules::Import) {
                Resolved::Own(path) => Vec::from_iter(survey.graph.id_of(&path)),
                _ => Vec::new(),
            }
        }
        Specifier::Computed { prefix } if is_relative(prefix) => {
            survey.starting_with(&component.parent(), prefix).collect()
        }
        Specifier::Computed { .. } => Vec::new(),
    }
}

fn constrain(
    survey: &Survey<'_>,
    id: ModuleId,
    component: &RelPath,
    site: &Site,
    out: &mut Constraints,
) {
    let why = Reason::by(component, "loads it");
    out.add(id, Constraint::KeepPath, why.clone());
    let module = survey.graph.module(id);
    if module.facts.has_module_syntax || module.format == Format::Module {
        return;
    }
    let (default, names) = match (&site.kind, site.import()) {
        (SiteKind::Import(_), Some(import)) => {
            let takes_all = import.namespace.is_some() || import.exports_all;
            let (default, names): (Vec<_>, Vec<_>) =
                import.names.iter().partition(|it| it.name == "default");
            (
                takes_all || import.default.is_some() || !default.is_empty(),
                takes_all || !names.is_empty(),
            )
        }
        (SiteKind::DynamicImport, _) => (true, true),
        (SiteKind::TypeImport, _) => (false, false),
        _ => {
            return out.stay_commonjs(
                id,
                Remark::new(&COMPONENT, 0, format!("{component} requires it.")),
            );
        }
    };
    let wanted = [(default, Constraint::DefaultImported), (names, Constraint::NamesImported)];
    wanted.into_iter().filter(|it| it.0).for_each(|(_, it)| out.add(id, it, why.clone()));
}
