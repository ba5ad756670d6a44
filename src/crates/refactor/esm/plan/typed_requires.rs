//! In TypeScript `require` gives `any`, and the real types of an import could fail the build.
//!
//! ```ts
//! const fs = require('fs');   // stays, since JSON.parse(fs.readFileSync(file)) would be an error
//! require('./polyfills');     // import './polyfills.js';
//! ```

use regraft_js::facts::{Form, SiteId};
use regraft_js::graph::{ModuleId, Target};
use regraft_js::project::{Rules, package_name};
use regraft_js::syntax::Language;

use super::Plan;
use super::links::NEEDS_REQUIRE;
use super::loads::Load;
use super::order::Timeline;
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;

impl Plan<'_> {
    pub(super) fn decide_typed_require(
        &self,
        id: ModuleId,
        site_id: SiteId,
        timeline: &mut Timeline<'_>,
    ) -> Load {
        let module = self.graph.module(id);
        let (site, target) = module.site(site_id);
        let stays =
            |reason: &str| Load::Bridged(Remark::new(&NEEDS_REQUIRE, site.range.start, reason));
        let specifier = site.specifier.fixed().filter(|_| !site.is_built(&module.text.content));
        let Some(specifier) = specifier else { return stays("The specifier is computed.") };
        let is_source = target.module().is_some_and(|it| {
            matches!(self.graph.module(it).language, Language::TypeScript | Language::Tsx)
        });
        let has_value = !matches!(site.form, Form::Statement(_));
        // A hook that compiles the project's own files may not serve a `require` in an ES module.
        let needs_import = is_source
            || (!self.can_use(id, Construct::CreateRequire)
                && self.has_types(id, specifier, target));
        if has_value && !needs_import {
            return stays("It has the type `any`, and an import might not type-check.");
        }
        let at_runtime = match is_source {
            true => target.clone(),
            false => self.graph.target(self.graph.resolver.resolve(
                &module.path,
                specifier,
                Rules::Require,
            )),
        };
        match self.decide_require(id, site_id, &at_runtime, timeline) {
            Load::Awaited(_) if has_value => stays("It cannot load any earlier."),
            load => load,
        }
    }

    /// Whether tsc accepts an import of what is not one of the project's sources.
    fn has_types(&self, id: ModuleId, specifier: &str, target: &Target) -> bool {
        let types = package_name(specifier).trim_start_matches('@').replace('/', "__");
        match target {
            Target::Builtin(_) => true,
            Target::Foreign(file) if !file.is_json() => {
                file.path.extension().is_some_and(|it| it.to_string_lossy().ends_with("ts"))
                    || self
                        .graph
                        .version_of(self.graph.module(id).package, &format!("@types/{types}"))
                        .is_some()
                    || !(self.has_option(id, "strict") || self.has_option(id, "noImplicitAny"))
            }
            _ => false,
        }
    }
}
