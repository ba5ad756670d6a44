//! Whether an `import` that a compiler has been turning into `require` works when Node runs it.
//!
//! ```ts
//! setUp();
//! import { db } from './db';   // tsc kept this below the call, and Node runs it first.
//! ```

use regraft_js::facts::{SiteId, SiteKind};
use regraft_js::graph::{ModuleId, Target};
use regraft_js::project::{Rules, is_relative};
use regraft_js::syntax::Language;

use super::Plan;
use super::duals::DUAL_PACKAGE;
use super::links::{Link, Provider};
use super::loads::{LOAD_ORDER, Load};
use super::order::Timeline;
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::rules::compiled_together::COMPILED;

/// The first TypeScript with import attributes.
const IMPORT_ATTRIBUTES: (u32, u32) = (5, 3);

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
        // The compiler's rules find a dependency's declarations, where Node's find its code.
        let at_runtime = match target {
            Target::Foreign(_) => &self.graph.target(self.graph.resolver.resolve(
                &module.path,
                specifier,
                Rules::Require,
            )),
            _ => target,
        };
        let link = match (self.link(id, site_id, at_runtime), target) {
            (Ok(link), _) => link,
            (Err(_), Target::Module(own)) if is_types_only => Link::new(None, Provider::Own(*own)),
            (Err(_), _) if is_types_only => {
                Link::new(Some(specifier.to_owned()), Provider::Default)
            }
            // Styles and images are the bundler's business.
            (Err(_), Target::Asset(path))
                if path.extension() != "json" && is_relative(specifier) =>
            {
                Link::new(None, Provider::Default)
            }
            (Err(remark), _) => return Load::Impossible(remark),
        };
        if is_types_only {
            return Load::Static(link);
        }
        match &link.provider {
            Provider::Json
                if !self.survey.toolchain(id).typescript.is_at_least(IMPORT_ATTRIBUTES) =>
            {
                return impossible(
                    &COMPILED,
                    "TypeScript before 5.3 cannot import JSON in an ES module.".into(),
                );
            }
            Provider::Namespace(file) => {
                let names = file.names(&self.graph.resolver);
                // The name in `import x = require('x')` is the whole namespace, and no default.
                let is_equals = matches!(site.kind, SiteKind::ImportEquals(_));
                let wanted = site.import().into_iter().flat_map(|import| {
                    import.names.iter().chain(if is_equals { &None } else { &import.default })
                });
                if let Some(name) = wanted
                    .filter(|name| name.used_as_value && name.symbol.is_some())
                    .find(|name| !names.has(&name.name))
                {
                    return impossible(
                        &DUAL_PACKAGE,
                        format!(
                            "The ES module entry of {specifier:?} does not export `{}`.",
                            name.name
                        ),
                    );
                }
            }
            Provider::Own(own)
                if self.graph.module(*own).is_compiled()
                    && !self.converts(*own)
                    && !self.has(*own, Constraint::AnyFormat) =>
            {
                return impossible(
                    &COMPILED,
                    format!(
                        "It imports {}, which is still compiled to CommonJS.",
                        self.graph.module(*own).path
                    ),
                );
            }
            _ => {}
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
        if !has_types && allows_await && self.can_await(id, site, at_runtime, timeline) {
            return Load::Awaited(link);
        }
        impossible(&LOAD_ORDER, reason)
    }
}
