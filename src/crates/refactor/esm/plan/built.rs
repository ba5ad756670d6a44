//! The links of a file that a build reads, where its tool and Node would not agree.
//!
//! ```js
//! const core = require('@actions/core');   // import * as core, since Babel's default import is `.default`
//! const tag = require('./tag.html');       // import tag from './tag.html';
//! const widget = require('../dist');       // import widget from '../dist/index.js';
//! ```

use regraft_base::edit::RelPath;
use regraft_js::facts::{Site, SiteId};
use regraft_js::graph::{Interface, Module, ModuleId, Target};
use regraft_js::project::{Format, Manifest, Rules, is_relative, package_name};
use regraft_js::tools::builds::{Interop, OutputFormat};
use rustc_hash::FxHashSet;

use super::Plan;
use super::links::{Link, NEEDS_REQUIRE, Provider};
use crate::esm::constraints::Constraint;
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::survey::builds::source_of;

type Linked = Result<Link, Remark>;

impl Plan<'_> {
    /// The link that suits Node, changed to suit the builds too.
    pub(super) fn link(&self, id: ModuleId, site_id: SiteId, target: &Target) -> Linked {
        let module = self.graph.module(id);
        let site = &module.facts.sites[site_id];
        if let Some(link) = self.link_to_output(module, site, target) {
            return link;
        }
        let link = self.link_for_node(id, site_id, target);
        if !self.is_built(id) {
            return link;
        }
        match target {
            Target::Asset(path) if path.extension() == "json" => match link {
                Err(_) if self.imports_json_bare(id) => Ok(Link::new(None, Provider::Json)),
                link => link,
            },
            Target::Asset(path) => {
                link.or_else(|why| self.link_to_asset(id, site, path).ok_or(why))
            }
            Target::Foreign(file) if file.format.is_some() => {
                self.link_to_package(id, site, file, link)
            }
            Target::Foreign(file) if !file.is_json() => {
                let is_plain = site.import().is_some() || !site.usage.is_used();
                link.or_else(|why| {
                    if is_plain { Ok(as_written(site, Provider::Virtual)) } else { Err(why) }
                })
            }
            Target::Missing => link.or_else(|why| self.link_to_external(id, site).ok_or(why)),
            _ => link,
        }
    }

    /// Bundlers and Babel take a JSON file with no attribute, and not all of them with one.
    pub fn imports_json_bare(&self, id: ModuleId) -> bool {
        let needs_tool =
            self.graph.module(id).is_compiled() || !self.can_use(id, Construct::JsonImport);
        self.survey.builds.reads(id) && needs_tool && !self.runs_natively(id)
    }

    fn is_built(&self, id: ModuleId) -> bool {
        let is_compiled = || self.constraints.objection_to(id, Construct::NodeInterop).is_some();
        !self.graph.module(id).language.is_typescript()
            && (self.survey.builds.reads(id) || is_compiled())
    }

    /// Whether Node itself may load a file that a tool also reads.
    fn runs_natively(&self, id: ModuleId) -> bool {
        let is_start = |id: &ModuleId| {
            let module = self.graph.module(*id);
            let is_offered = self.has(*id, Constraint::Public) || self.has(*id, Constraint::Entry);
            let is_script = !module.facts.has_jsx && !module.language.is_typescript();
            self.has(*id, Constraint::Program)
                || if self.is_built(*id) { is_offered && !module.is_compiled() } else { is_script }
        };
        let all = || FxHashSet::from_iter(self.survey.reach(self.graph.ids().filter(is_start)));
        self.native.get_or_init(all).contains(&id)
    }

    /// The same whether or not the output has been built.
    fn link_to_output(&self, module: &Module, site: &Site, target: &Target) -> Option<Linked> {
        let specifier =
            site.specifier.fixed().filter(|it| is_relative(it) && !it.ends_with(".json"))?;
        if !matches!(target, Target::Foreign(_) | Target::Missing) || site.import().is_some() {
            return None;
        }
        let mut path = module.path.sibling(specifier)?;
        if let Some(package) = self.graph.package_at(&path) {
            path = path.join(self.graph.package(package).manifest.text("main")?)?;
        }
        let output = self.survey.builds.writing(self.graph, &path)?;
        if output.format == OutputFormat::LikeInput || output.format == OutputFormat::Module {
            let reason =
                "It loads a build's output, whose exports are only known once that is built again.";
            return Some(Err(Remark::new(&NEEDS_REQUIRE, site.range.start, reason)));
        }
        let builds = self.survey.builds.of_package(self.graph.owner_of(&path.child("_")));
        let source = builds
            .filter(|it| !it.build.reader.bundles)
            .find_map(|it| source_of(self.graph, &it.build, &path));
        let is_folder = path == output.folder
            || source.is_some_and(|id| {
                self.graph.module(id).path.stem() == "index" && path.stem() != "index"
            });
        let file = match path.extension() {
            "js" | "cjs" => path,
            _ if is_folder => path.child("index.js"),
            _ => path.parent().child(&format!("{}.js", path.file_name())),
        };
        Some(Ok(Link::new(Some(file.relative_to(&module.path.parent())), Provider::Default)))
    }

    fn link_to_asset(&self, id: ModuleId, site: &Site, path: &RelPath) -> Option<Link> {
        let mut builds = self.survey.builds.reading(id);
        if path.extension() == "node" || !builds.clone().any(|build| build.reader.bundles) {
            return None;
        }
        let is_value = builds.all(|build| build.assets.iter().any(|it| it.is_match(path.as_str())));
        let reads_default = site.member.as_ref().is_some_and(|member| member.name == "default");
        if site.import().is_some() || !site.usage.is_used() || is_value {
            Some(Link::new(None, Provider::Default))
        } else {
            reads_default.then(|| Link::new(None, Provider::Virtual))
        }
    }

    /// For a package such as `vscode`, which is only there where the output runs.
    fn link_to_external(&self, id: ModuleId, site: &Site) -> Option<Link> {
        let name = package_name(site.specifier.fixed()?);
        let mut builds = self.survey.builds.reading(id);
        builds.clone().next()?;
        let is_external = builds.all(|build| build.externals.iter().any(|it| it == name));
        let has_default = self.can_use(id, Construct::NodeInterop) && site.import().is_none();
        let provider = if has_default { Provider::Default } else { Provider::Virtual };
        let takes_names = site.import().map_or(takes_only_names(site), |it| it.default.is_none());
        (is_external && (has_default || takes_names)).then(|| as_written(site, provider))
    }

    fn link_to_package(&self, id: ModuleId, site: &Site, file: &Interface, link: Linked) -> Linked {
        let resolver = &self.graph.resolver;
        let is_flagged = || {
            file.format == Some(Format::CommonJs)
                && resolver.read(&file.path).is_some_and(|text| text.contains("__esModule"))
        };
        let follows_flag = !self.can_use(id, Construct::NodeInterop);
        let is_native = self.runs_natively(id);
        // The tool goes on doing with an import what it did.
        let is_as_before =
            self.survey.builds.reading(id).all(|it| it.reader.interop == Interop::Babel)
                && follows_flag;
        if site.import().is_some() && !is_native && is_as_before {
            return Ok(as_written(site, Provider::Virtual));
        }
        let has_module_entry = self.has_module_entry(id, site);
        if site.import().is_some() && !is_native && has_module_entry {
            return Ok(Link {
                provider: Provider::Virtual,
                ..link.unwrap_or_else(|_| as_written(site, Provider::Virtual))
            });
        }
        let link = link?;
        let Provider::CommonJs(file) = &link.provider else { return Ok(link) };
        let names = file.names(resolver);
        // Where Node's lexer sees the flag, an import is rewritten to suit Node's rule.
        let hides_flag = site.import().is_some() && !names.has("__esModule");
        let is_in_doubt = has_module_entry || ((follows_flag || hides_flag) && is_flagged());
        if !is_in_doubt || (site.usage.called && !names.has("__esModule")) {
            return Ok(link);
        }
        let (takes_names, wanted): (_, Vec<_>) = match site.import() {
            Some(import) => {
                (import.default.is_none(), import.names.iter().map(|it| &it.name).collect())
            }
            None => (takes_only_names(site), Vec::new()),
        };
        let are_lexed = site.usage.names.iter().chain(wanted).all(|name| names.has(name));
        if takes_names && (are_lexed || !is_native) {
            return Ok(Link { provider: Provider::Virtual, ..link });
        }
        let specifier = site.specifier.fixed().unwrap_or_default();
        let reason =
            format!("Node and the build would not agree on the default export of {specifier:?}.");
        Err(Remark::new(&NEEDS_REQUIRE, site.range.start, reason))
    }

    /// Whether a bundler takes the package's `module` field, which Node does not know.
    fn has_module_entry(&self, id: ModuleId, site: &Site) -> bool {
        let (module, resolver) = (self.graph.module(id), &self.graph.resolver);
        let manifest = || {
            let name = site.specifier.fixed().filter(|it| package_name(it) == *it)?;
            let found =
                resolver.resolve(&module.path, &format!("{name}/package.json"), Rules::Require);
            Manifest::parse(&resolver.read(&resolver.path_of(found)?)?).ok()
        };
        self.survey.builds.reading(id).any(|build| build.reader.bundles)
            && manifest()
                .is_some_and(|it| it.get("module").is_some() && it.get("exports").is_none())
    }
}

fn as_written(site: &Site, provider: Provider) -> Link {
    Link::new(site.specifier.fixed().map(str::to_owned), provider)
}

fn takes_only_names(site: &Site) -> bool {
    let usage = &site.usage;
    !usage.whole && !usage.written && !usage.names.iter().any(|name| name == "default")
}
