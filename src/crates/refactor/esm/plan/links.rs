//! Whether `import` can give a site the value that `require` gave it, and by which specifier.
//!
//! ```js
//! require('lodash/fp');       // import fp from 'lodash/fp.js';
//! require('./addon.node');    // only `require` can load it
//! ```

use std::sync::Arc;

use regraft_base::edit::{Code, Level, RelPath};
use regraft_js::facts::effects::Resources;
use regraft_js::facts::{Runtime, Site, SiteId, SiteKind, Usage};
use regraft_js::graph::{Interface, Module, ModuleId, Target};
use regraft_js::project::{Format, Resolved, Rules, is_relative, package_name};

use super::Plan;
use super::duals::DUAL_PACKAGE;
use super::rewrites::Rewrite;
use crate::esm::constraints::{Constraint, SiteConstraint};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::survey::importers;
use crate::esm::tools::path_aliases::is_by_name;

pub const COMPUTED_REQUIRE: Code = Code {
    name: "computed-require",
    level: Level::Left,
    meaning: "The specifier is computed, or `require` is used as a value",
    next_step: "Use await import() if the code can wait, or import each candidate and pick one.",
};

pub const NEEDS_REQUIRE: Code = Code {
    name: "needs-require",
    level: Level::Left,
    meaning: "`import` cannot give the same value: a native addon, a `require`-only export, a \
              reader of `module.parent`, JSON on an old Node",
    next_step: "Nothing, unless the target gains an ES module form.",
};

pub const NOT_INSTALLED: Code = Code {
    name: "not-installed",
    level: Level::Review,
    meaning: "The package is not in `node_modules`, so its exports are not known. The call stays a \
              `require`, under a comment by which a later run finds it",
    next_step: "Install the dependencies, then migrate again.",
};

pub const UNRESOLVED: Code = Code {
    name: "unresolved",
    level: Level::Review,
    meaning: "A relative path or `#import` leads nowhere, or a package is neither installed nor \
              declared",
    next_step: "Check that the path is right, or build the file before migrating.",
};

#[derive(Clone, Debug)]
pub struct Link {
    /// `None` for a relative path to one of the workspace's files, which the layout may yet rename.
    pub specifier: Option<String>,
    pub provider: Provider,
    /// It loads another file than `require` does, with a state of its own.
    pub is_second_copy: bool,
    /// For an import that cannot stay as it is written.
    pub rewrite: Option<Arc<Rewrite>>,
}

impl Link {
    pub fn new(specifier: Option<String>, provider: Provider) -> Self {
        Self { specifier, provider, is_second_copy: false, rewrite: None }
    }

    /// Whether `const { ... } = await import()` can stand for the declaration.
    pub fn can_be_awaited(&self) -> bool {
        self.rewrite.as_ref().is_none_or(|it| it.is_plain())
    }
}

/// What an `import` of the target offers.
#[derive(Clone, Debug)]
pub enum Provider {
    /// Its shape, or its staying CommonJS, says.
    Own(ModuleId),
    Builtin(String),
    Json,
    /// A tool answers the specifier itself, with any name that is asked for.
    Virtual,
    /// The value is the default export, and the names are those that Node's lexer finds.
    CommonJs(Arc<Interface>),
    /// The value is the namespace.
    Namespace(Arc<Interface>),
    /// The value is the default export, and nothing else is known.
    Default,
}

impl Plan<'_> {
    pub(super) fn link_for_node(
        &self,
        id: ModuleId,
        site_id: SiteId,
        target: &Target,
    ) -> Result<Link, Remark> {
        let module = self.graph.module(id);
        let site = &module.facts.sites[site_id];
        let refuse = |code, reason: String| Err(Remark::new(code, site.range.start, reason));
        let Some(specifier) = site.specifier.fixed() else {
            return refuse(&COMPUTED_REQUIRE, "The specifier is computed.".into());
        };
        if let Some(why) = self.constraints.on_site(id, site_id, SiteConstraint::Required) {
            return Err(why.clone());
        }
        let as_written = |provider| Ok(Link::new(Some(specifier.to_owned()), provider));
        let is_json = match target {
            Target::Asset(path) => path.extension() == "json",
            Target::Foreign(file) => file.is_json(),
            _ => false,
        };
        let is_output = || {
            is_relative(specifier)
                && module
                    .path
                    .parent()
                    .join(specifier)
                    .is_some_and(|path| self.survey.is_compiler_output(&path))
        };
        match target {
            Target::Foreign(_) | Target::Missing if !is_json && is_output() => refuse(
                &NEEDS_REQUIRE,
                "It loads tsc's output, whose exports are only known once that is built again."
                    .into(),
            ),
            _ if self.constraints.virtual_modules.contains(&specifier) => {
                as_written(Provider::Virtual)
            }
            Target::Builtin(name) => as_written(Provider::Builtin(name.clone())),
            _ if is_json && !self.can_use(id, Construct::JsonImport) => {
                let reason = match self.constraints.objection_to(id, Construct::JsonImport) {
                    Some(why) => format!("It cannot import JSON: {why}."),
                    None => format!("Node {} cannot import JSON.", self.survey.target(id)),
                };
                refuse(&NEEDS_REQUIRE, reason)
            }
            Target::Asset(path) if is_json && self.is_written_at_start_up(path) => refuse(
                &NEEDS_REQUIRE,
                format!("{path} is written at start-up, and `import` would read it before that."),
            ),
            Target::Asset(path) if is_json => {
                Ok(Link::new(self.own_specifier(id, site, path)?, Provider::Json))
            }
            Target::Module(target) => {
                if let Some(why) = self.why_require_only(*target, site) {
                    return refuse(
                        &NEEDS_REQUIRE,
                        format!("{} {why}.", self.graph.module(*target).path),
                    );
                }
                Ok(Link::new(
                    self.own_specifier(id, site, &self.graph.module(*target).path)?,
                    Provider::Own(*target),
                ))
            }
            Target::Foreign(file) if file.reads_parent => refuse(
                &NEEDS_REQUIRE,
                format!("{specifier:?} reads `module.parent`, which only `require` sets."),
            ),
            Target::Foreign(file) if file.format.is_some() || is_json => {
                self.foreign_link(module, site, specifier, file)
            }
            Target::Asset(_) | Target::Foreign(_) => {
                refuse(&NEEDS_REQUIRE, format!("Only `require` can load {specifier:?}."))
            }
            Target::Missing | Target::Computed => {
                let package = package_name(specifier);
                let is_declared = self
                    .graph
                    .packages_above(&module.path)
                    .any(|id| self.graph.package(id).manifest.depends_on(package).is_some());
                if is_relative(specifier) || specifier.starts_with(['/', '#']) {
                    refuse(&UNRESOLVED, format!("{specifier:?} does not resolve."))
                } else if site.in_try && !is_declared && package == specifier {
                    as_written(Provider::Default)
                } else if !is_declared {
                    refuse(
                        &UNRESOLVED,
                        format!("{package:?} is neither installed nor a declared dependency."),
                    )
                } else {
                    refuse(
                        &NOT_INSTALLED,
                        format!(
                            "{package:?} is not installed, so what `import` would give is not known."
                        ),
                    )
                }
            }
        }
    }

    /// Whether a named import would miss a later change to that export.
    pub fn would_go_stale(&self, provider: &Provider, target: &Target, name: &str) -> bool {
        self.constraints.is_patched(target)
            || match provider {
                Provider::Builtin(module) => {
                    self.constraints.patched_names.contains(&(module.clone(), name.to_owned()))
                }
                Provider::CommonJs(file) => file.sets_later(name, &self.graph.resolver),
                _ => false,
            }
    }

    /// Node reads all imported JSON before it runs any module.
    fn is_written_at_start_up(&self, path: &RelPath) -> bool {
        let writes_as_it_is_imported = |id: ModuleId| {
            let mut importers = importers(self.graph.module(id));
            self.footprints.of_body(id).writes.meets(Resources::FILES)
                && importers.any(|from| !self.survey.is_test(from))
        };
        let writers = self.constraints.written_files.get(path).into_iter().flatten();
        writers
            .flat_map(|id| importers(self.graph.module(*id)).chain([*id]))
            .any(writes_as_it_is_imported)
    }

    fn why_require_only(&self, target: ModuleId, site: &Site) -> Option<&'static str> {
        let module = self.graph.module(target);
        let tests_parent = module
            .facts
            .runtime
            .iter()
            .any(|used| matches!(used.kind, Runtime::IsMain { by_parent: true, .. }));
        let is_esm =
            module.format == Format::Module || (module.is_compiled() && self.converts(target));
        let declares =
            |name: &str| module.facts.exports.declared.iter().any(|declared| declared == name);
        if self.has(target, Constraint::RequireOnly) {
            Some("may give another value each time, or under a hook, and only `require` asks again")
        } else if tests_parent && !self.converts(target) {
            Some("would take itself for the entry point under `import`")
        } else if is_esm
            && declares("default")
            && !declares("module.exports")
            && site.import().is_none()
            && sees_interop_flag(&site.usage)
        {
            Some("only has `__esModule` under `require`")
        } else {
            None
        }
    }

    /// A package name or `#import` is kept if `import` finds the same file by it.
    fn own_specifier(
        &self,
        id: ModuleId,
        site: &Site,
        path: &RelPath,
    ) -> Result<Option<String>, Remark> {
        let module = self.graph.module(id);
        let specifier = site.specifier.fixed().unwrap_or_default();
        if is_relative(specifier) && !self.survey.crosses_symlink(module, specifier) {
            return Ok(None);
        }
        let absolute = self.graph.resolver.view().absolute(path.as_str());
        let wanted = Resolved::Own(path.clone());
        let found = candidates(specifier, &absolute).find(|candidate| {
            self.graph.resolver.resolve(&module.path, candidate, Rules::Import) == wanted
        });
        let is_compiled_package = path.extension().contains("ts")
            && (is_by_name(self.graph, module, specifier, path)
                || self.graph.resolver.resolve(&module.path, specifier, Rules::Import)
                    != Resolved::Missing);
        match found {
            Some(found) => Ok(Some(found)),
            None if is_compiled_package => Ok(Some(specifier.to_owned())),
            None if self.graph.owner_of(path) == module.package => Ok(None),
            None if self.has(id, Constraint::KeepAliases) => Ok(None),
            None => Err(Remark::new(
                &NEEDS_REQUIRE,
                site.range.start,
                format!("`import` does not find the same file for {specifier:?}."),
            )),
        }
    }

    fn foreign_link(
        &self,
        module: &Module,
        site: &Site,
        specifier: &str,
        file: &Arc<Interface>,
    ) -> Result<Link, Remark> {
        let resolver = &self.graph.resolver;
        let refuse = |code, reason: String| Err(Remark::new(code, site.range.start, reason));
        let resolve = |candidate: &str| {
            resolver.path_of(resolver.resolve(&module.path, candidate, Rules::Import))
        };
        // Spelling out the file would go around what the package means importers to have.
        let as_written = resolve(specifier);
        let same = match &as_written {
            Some(path) => (*path == file.path).then(|| specifier.to_owned()),
            None => candidates(specifier, &file.path)
                .find(|candidate| resolve(candidate).as_ref() == Some(&file.path)),
        };
        if let Some(same) = same {
            let provider = match file.format {
                None => Provider::Json,
                // An ignored file differs from one checkout to the next.
                Some(Format::CommonJs) if is_relative(specifier) && site.import().is_none() => {
                    Provider::Default
                }
                Some(Format::CommonJs) => Provider::CommonJs(file.clone()),
                Some(Format::Module)
                    if site.import().is_some() || site.kind == SiteKind::DynamicImport =>
                {
                    Provider::Namespace(file.clone())
                }
                Some(Format::Module) => match (
                    file.names(resolver).has("module.exports"),
                    file.names(resolver).has("default"),
                ) {
                    (true, true) => Provider::Default,
                    (false, has_default) if !(has_default && sees_interop_flag(&site.usage)) => {
                        Provider::Namespace(file.clone())
                    }
                    _ => {
                        return refuse(
                            &NEEDS_REQUIRE,
                            format!("{specifier:?} gives `require` something else than `import`."),
                        );
                    }
                },
            };
            return Ok(Link::new(Some(same), provider));
        }
        let Some(other) = as_written.map(|path| self.graph.interfaces.of(&path, resolver)) else {
            return refuse(&NEEDS_REQUIRE, format!("{specifier:?} is only exported to `require`."));
        };
        if other.format != Some(Format::Module) {
            return refuse(
                &DUAL_PACKAGE,
                format!("`import` would load another file of {specifier:?}."),
            );
        }
        self.dual_link(site, specifier, file, other)
    }
}

/// Interop helpers look for `__esModule` on whatever they are given.
fn sees_interop_flag(usage: &Usage) -> bool {
    usage.escapes || usage.names.iter().any(|name| name == "__esModule")
}

/// The specifiers by which `import` might find `file`: as written, and spelled out.
pub(super) fn candidates<'a>(
    specifier: &'a str,
    file: &'a std::path::Path,
) -> impl Iterator<Item = String> + 'a {
    let base = specifier.trim_end_matches('/');
    let file = file.to_string_lossy();
    let last = base.rsplit('/').next().unwrap_or(base);
    // What resolving added after the specifier's last segment: an extension, `/index.js`, or a `main`.
    let added: Vec<_> = file
        .rmatch_indices(&format!("/{last}"))
        .map(|(at, found)| format!("{base}{}", &file[at + found.len()..]))
        .collect();
    let package = package_name(specifier);
    let from_root = file
        .rsplit_once(&format!("/node_modules/{package}/"))
        .map(|(_, inner)| format!("{package}/{inner}"));
    std::iter::once(specifier.to_owned())
        .chain(added)
        .chain([format!("{base}.js"), format!("{base}/index.js")])
        .chain(from_root)
}
