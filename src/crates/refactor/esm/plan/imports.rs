//! Whether an `import` that a compiler has been turning into `require` works when Node runs it.
//!
//! ```ts
//! setUp();
//! import { db } from './db';   // tsc kept this below the call, and Node runs it first.
//! ```

use regraft_js::facts::SiteId;
use regraft_js::graph::{Module, ModuleId, Target};
use regraft_js::project::{Rules, is_relative};
use regraft_js::syntax::Language;

use super::Plan;
use super::links::{Link, Provider};
use super::loads::{LOAD_ORDER, Load};
use super::order::Timeline;
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::rules::compiled_together::COMPILED;

impl Plan<'_> {
    pub(super) fn decide_import(
        &self,
        id: ModuleId,
        site_id: SiteId,
        timeline: &mut Timeline<'_>,
    ) -> Load {
        let module = self.graph.module(id);
        let (site, target) = module.site(site_id);
        let impossible =
            |code, reason: String| Load::Impossible(Remark::new(code, site.range.start, reason));
        let specifier = site.specifier.fixed().unwrap_or_default();
        let is_types_only = self.has(id, Constraint::AnyFormat)
            || (module.language != Language::JavaScript && !site.is_needed_at_runtime());
        let at_runtime = &self.required_target(module, specifier, target);
        let linked = match (self.link(id, site_id, at_runtime), target) {
            // Styles and images are the bundler's business.
            (Err(_), Target::Asset(path))
                if path.extension() != "json" && is_relative(specifier) =>
            {
                Ok(Link::new(None, Provider::Default))
            }
            (linked, _) => linked,
        };
        let link = match self.rewrite_import(id, site_id, at_runtime, linked) {
            Ok(link) => link,
            Err(remark) => return Load::Impossible(remark),
        };
        if is_types_only {
            return Load::Static(link);
        }
        if let Provider::Own(own) = link.provider
            && self.graph.module(own).is_compiled()
            && !self.converts(own)
            && !self.has(own, Constraint::AnyFormat)
        {
            let path = &self.graph.module(own).path;
            let reason = format!("It imports {path}, which is still compiled to CommonJS.");
            return impossible(&COMPILED, reason);
        }
        // Babel moves imports to the top as Node does. TypeScript leaves them where they are.
        if !module.language.is_typescript() {
            return Load::Static(link);
        }
        let Some(reason) = timeline.obstacle(site, at_runtime) else {
            return Load::Static(link);
        };
        let has_types = site.import().is_some_and(|import| {
            import.is_export || import.all_names().any(|name| name.used_as_type)
        });
        let allows_await = self.survey.toolchain(id).typescript.configs.iter().all(|config| {
            config.option("target").is_none_or(|target| {
                !matches!(&*target, "es3" | "es5" | "es6" | "es2015" | "es2016")
            })
        });
        if !has_types
            && link.can_be_awaited()
            && allows_await
            && self.can_await(id, site, at_runtime, timeline)
        {
            return Load::Awaited(link);
        }
        impossible(&LOAD_ORDER, reason)
    }

    /// The compiler's rules find a dependency's declarations, where Node's find its code.
    pub(super) fn required_target(
        &self,
        module: &Module,
        specifier: &str,
        target: &Target,
    ) -> Target {
        let resolve = || self.graph.resolver.resolve(&module.path, specifier, Rules::Require);
        match target {
            Target::Foreign(_) => self.graph.target(resolve()),
            _ => target.clone(),
        }
    }
}
