//! The rules that look dependencies up, in the nearest `package.json` or in `node_modules`.
//!
//! ```js
//! require('ms');             // import/no-extraneous-dependencies would not see it past a marker
//! import yup from 'yup';     // import/default reads the file in its `module`, which has no default
//! ```

use std::path::{Path, PathBuf};

use regraft_js::facts::{Form, Pattern, Site, SiteKind, collect};
use regraft_js::graph::{Graph, Module, Target};
use regraft_js::project::{Format, Manifest, Resolved, Rules, is_relative, package_name};
use regraft_js::syntax::{Goal, Language, parse};
use regraft_js::tools::lint::Rule;
use rustc_hash::FxHashMap;
use swc_atoms::Atom;

use super::{LINT_RULE, Linted};
use crate::esm::constraints::{Constraint, Constraints, Reason, SiteConstraint};
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

/// These read the lists of dependencies, and so mind only a file that has one.
const READ_DEPENDENCIES: [&str; 2] =
    ["import/no-extraneous-dependencies", "import/no-relative-packages"];

/// By the path of a dependency's entry. `None` if that is not written as an ES module.
pub type Entries = FxHashMap<PathBuf, Option<Exports>>;

pub struct Exports {
    names: Vec<Atom>,
    /// It has `export *`.
    has_more: bool,
}

impl Exports {
    fn read(graph: &Graph, path: &Path) -> Option<Self> {
        let text = graph.resolver.read(path).filter(|text| text.contains("export"))?;
        let facts = collect(&text, parse(&text, Language::JavaScript, Goal::Module).ok()?);
        let has_more = facts.sites.iter().filter_map(Site::import).any(|it| it.exports_all);
        facts.has_module_syntax.then_some(Self { names: facts.exports.declared.into(), has_more })
    }

    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|it| it == name) || (self.has_more && name != "default")
    }
}

pub fn constrain(
    survey: &Survey<'_>,
    file: Linted<'_>,
    entries: &mut Entries,
    out: &mut Constraints,
) {
    let (graph, module) = (survey.graph, survey.graph.module(file.id));
    let names_package = || {
        module.sites().any(|(_, site, target)| {
            !matches!(target, Target::Builtin(_))
                && site.specifier.fixed().is_some_and(|it| !is_relative(it))
        })
    };
    // eslint-plugin-n also reads `engines`, `files` and `bin` there.
    let is_node_rule = |start| file.settings.has_rules(start);
    if ["n/no-unsupported", "n/no-unpublished", "n/no-extraneous", "n/shebang", "n/hashbang"]
        .into_iter()
        .any(is_node_rule)
        || (READ_DEPENDENCIES.iter().any(|rule| file.has(rule)) && names_package())
    {
        let why = Reason::Tool(file.linter.name, "reads the nearest package.json");
        out.add(file.id, Constraint::OwnManifest, why);
    }
    if module.format == Format::Module || !file.settings.has_rules("import/") {
        return;
    }
    for (id, site, target) in module.sites() {
        if site.kind == SiteKind::Require
            && matches!(target, Target::Foreign(_))
            && let Some(specifier) = site.specifier.fixed().filter(|it| !is_relative(it))
            && let Some(rule) = against_import(graph, module, file, (site, specifier), entries)
        {
            let reason = format!(
                "The rule {} of {} would reject the import, since it reads the package in another way than Node.",
                rule.name, file.linter.name
            );
            let why = Remark::new(&LINT_RULE, site.range.start, reason);
            out.add_for_site(file.id, id, SiteConstraint::Required, why);
        }
    }
}

fn against_import<'a>(
    graph: &Graph,
    module: &Module,
    file: Linted<'a>,
    (site, specifier): (&Site, &str),
    entries: &mut Entries,
) -> Option<&'a Rule> {
    let unresolved = file.enforced("import/no-unresolved").filter(|rule| {
        rule.name.starts_with("import/") && rule.option("commonjs").is_none_or(|it| *it == false)
    });
    let rules =
        ["import/named", "import/namespace", "import/default", "import/no-named-as-default-member"];
    let [named, namespace, default, member] =
        rules.map(|it| file.enforced(it).filter(|_| file.reads_packages()));
    // No package is read unless one of them is on.
    unresolved.or(named).or(namespace).or(default).or(member)?;
    let Some(seen) = entry_by_fields(graph, module, specifier) else { return unresolved };
    let seen =
        entries.entry(seen).or_insert_with_key(|path| Exports::read(graph, path)).as_ref()?;
    let Target::Foreign(real) =
        graph.target(graph.resolver.resolve(&module.path, specifier, Rules::Import))
    else {
        return None;
    };
    let (names, offered) = (&site.usage.names, real.names(&graph.resolver));
    let picks_names = site.member.as_ref().is_some_and(|it| !it.is_method_call)
        || matches!(site.form, Form::Declarator { pattern: Pattern::Names { .. }, .. });
    let is_by_name = names.iter().all(|name| offered.has(name))
        && (picks_names || (real.format == Some(Format::Module) && !offered.has("default")));
    if is_by_name {
        named.or(namespace).filter(|_| !names.iter().all(|name| seen.has(name)))
    } else if seen.has("default") {
        member.filter(|_| names.iter().any(|name| name != "default" && seen.has(name)))
    } else {
        default.filter(|_| site.usage.is_used())
    }
}

/// The file that the plugin's own resolver finds, which knows `module` and does not know `exports`.
fn entry_by_fields(graph: &Graph, module: &Module, specifier: &str) -> Option<PathBuf> {
    let resolver = &graph.resolver;
    let find = |inner: &str| {
        let from = resolver.view().absolute(module.path.as_str());
        from.ancestors().skip(1).find_map(|folder| {
            let path = format!("./node_modules/{inner}");
            match resolver.resolve_from(&folder.join("package.json"), &path, Rules::Require) {
                Resolved::Missing => None,
                found => resolver.path_of(found),
            }
        })
    };
    let by_field = || {
        let manifest =
            Manifest::parse(&resolver.read(&find(&format!("{specifier}/package.json"))?)?).ok()?;
        find(&format!("{specifier}/{}", manifest.text("module").or(manifest.text("jsnext:main"))?))
    };
    (package_name(specifier) == specifier).then(by_field).flatten().or_else(|| find(specifier))
}
