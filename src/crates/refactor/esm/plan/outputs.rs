//! The links to what is built from TypeScript, and to TypeScript that a build generates. They are
//! the same before and after a build.
//!
//! ```js
//! const { run } = require('../dist/cli');      // import { run } from '../dist/cli.js';
//! import { rank } from '@own/core/dist/rank';  // '@own/core/dist/rank.js'
//! ```

use regraft_base::edit::RelPath;
use regraft_js::facts::{Site, collect};
use regraft_js::graph::{Module, ModuleId, Target};
use regraft_js::project::{is_relative, package_name};
use regraft_js::syntax::{Goal, Language, parse};
use regraft_js::tools::builds::OutputFormat;
use regraft_js::tools::typescript::LoadedOutput;

use super::Plan;
use super::links::{Link, NEEDS_REQUIRE, Provider};
use crate::esm::findings::Remark;
use crate::esm::survey::builds::module_once_at;

impl Plan<'_> {
    pub(super) fn link_to_compiled(
        &self,
        id: ModuleId,
        site: &Site,
        output: &LoadedOutput,
    ) -> Result<Link, Remark> {
        let specifier = self.spell_output(id, site, output);
        let takes_default = |site: &Site| {
            site.usage.names.iter().any(|name| name == "default")
                || site.import().is_some_and(|it| {
                    it.all_names().any(|it| it.name == "default") || it.default.is_some()
                })
        };
        let provider = match site.import() {
            _ if self.imports_as_module(site, output) => Provider::Own(output.source),
            None => Provider::Default,
            Some(_) if !takes_default(site) => Provider::Virtual,
            Some(_) => {
                let reason = format!(
                    "{} is still built as CommonJS, where its default export is `.default`.",
                    output.path
                );
                return Err(Remark::new(&NEEDS_REQUIRE, site.range.start, reason));
            }
        };
        Ok(Link::new(Some(specifier), provider))
    }

    /// Whether `import` gets an ES module for it, after the next build.
    fn imports_as_module(&self, site: &Site, output: &LoadedOutput) -> bool {
        let manifest = &self.graph.package(self.graph.owner_of(&output.path)).manifest;
        let is_by_name = site.specifier.fixed().is_some_and(|it| !is_relative(it));
        let offers_import =
            || manifest.get("exports").is_some_and(|it| it.to_string().contains("\"import\":"));
        let format = self.survey.builds.writing(self.graph, &output.path).map(|it| it.format);
        let is_module = !matches!(format, Some(OutputFormat::CommonJs | OutputFormat::Dual));
        output.path.extension() == "mjs"
            || (is_by_name && offers_import())
            || (is_module && self.ends_as_esm(output.source))
    }

    /// A package's name and its `exports` need no completing.
    pub fn spell_output(&self, id: ModuleId, site: &Site, output: &LoadedOutput) -> String {
        let (written, owner) =
            (site.specifier.fixed().unwrap_or_default(), self.graph.owner_of(&output.path));
        let (package, name) = (self.graph.package(owner), package_name(written));
        if !is_relative(written) && (name == written || package.manifest.get("exports").is_some()) {
            return written.to_owned();
        }
        let inner = output.path.below(&package.folder).unwrap_or_default();
        let renamed = self.new_output_name(owner, &package.folder, inner);
        let inner = renamed.as_deref().unwrap_or(inner);
        match package.folder.join(inner).filter(|_| is_relative(written)) {
            Some(path) => path.relative_to(&self.graph.module(id).path.parent()),
            None => format!("{name}/{inner}"),
        }
    }

    /// Whether a specifier in the patched file at `from` is one of these links.
    pub fn is_yet_to_be_built(&self, from: &RelPath, specifier: &str) -> bool {
        let Some(id) = module_once_at(self.graph, from) else { return false };
        let module = self.graph.module(id);
        if !module.language.is_typescript()
            && self.survey.compilations.all_loaded().next().is_none()
        {
            return false;
        }
        module.sites().any(|(_, site, target)| match self.survey.compilations.loaded_by(id, site) {
            Some(output) => self.spell_output(id, site, output) == specifier,
            None => {
                let link = self.link_to_generated(module, site, target).and_then(Result::ok);
                link.is_some_and(|it| it.specifier.as_deref() == Some(specifier))
            }
        })
    }

    /// The generator is not changed, so what it writes has to be an ES module as it is.
    pub(super) fn link_to_generated(
        &self,
        module: &Module,
        site: &Site,
        target: &Target,
    ) -> Option<Result<Link, Remark>> {
        let specifier = site.specifier.fixed().filter(|it| is_relative(it))?;
        if !matches!(target, Target::Foreign(_) | Target::Missing) || site.import().is_none() {
            return None;
        }
        let path = self.survey.ignored_typescript(module, specifier)?;
        let text = self
            .graph
            .resolver
            .read(&self.graph.view().absolute(path.as_str()))
            .unwrap_or_default();
        let facts =
            parse(&text, Language::TypeScript, Goal::Module).map(|parsed| collect(&text, parsed));
        let is_complete = |it: &Site| {
            it.import().is_some()
                && it.specifier.fixed().is_some_and(|it| !is_relative(it) || it.ends_with(".js"))
        };
        Some(if facts.is_ok_and(|it| it.sites.iter().all(is_complete) && it.runtime.is_empty()) {
            let specifier = path.with_extension("js").relative_to(&module.path.parent());
            Ok(Link::new(Some(specifier), Provider::Virtual))
        } else {
            let reason = format!("{path} is generated, and only compiles as CommonJS.");
            Err(Remark::new(&NEEDS_REQUIRE, site.range.start, reason))
        })
    }
}
