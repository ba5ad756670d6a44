//! The links of a file that a build reads, where its tool and Node would not agree.
//!
//! ```js
//! const tag = require('./tag.html');       // import tag from './tag.html';
//! const widget = require('../dist');       // import widget from '../dist/index.js';
//! ```

use regraft_base::edit::RelPath;
use regraft_js::facts::{Site, SiteId};
use regraft_js::graph::{Module, ModuleId, Target};
use regraft_js::project::is_relative;
use regraft_js::tools::builds::OutputFormat;
use rustc_hash::FxHashSet;

use super::Plan;
use super::interop::as_written;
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
        if let Some(output) = self.survey.compilations.loaded_by(id, site) {
            return self.link_to_compiled(id, site, output);
        }
        if let Some(link) = self
            .link_to_output(module, site, target)
            .or_else(|| self.link_to_generated(module, site, target))
        {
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
        let module = self.graph.module(id);
        let needs_tool = (module.is_compiled() && !module.language.is_typescript())
            || !self.can_use(id, Construct::JsonImport);
        self.survey.builds.reads(id) && needs_tool && !self.runs_natively(id)
    }

    fn is_built(&self, id: ModuleId) -> bool {
        let is_compiled = || self.constraints.objection_to(id, Construct::NodeInterop).is_some();
        !self.graph.module(id).language.is_typescript()
            && (self.survey.builds.reads(id) || is_compiled())
    }

    /// Whether Node itself may load a file that a tool also reads.
    pub(super) fn runs_natively(&self, id: ModuleId) -> bool {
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
}
