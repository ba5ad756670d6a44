//! `import()` of a package, a builtin or JSON, as a value or in a type.
//!
//! ```ts
//! await import('lodash');          // await import('lodash').then((loaded) => loaded.default)
//! type Fp = import('kit/fp').Fp;   // import('kit/fp.js').Fp
//! ```

use std::sync::Arc;

use regraft_js::facts::{SiteId, SiteKind};
use regraft_js::graph::{ModuleId, Target};
use regraft_js::project::is_relative;

use super::importer::{Importer, is_for_node};
use super::{Object, Rewrite};
use crate::esm::findings::Remark;
use crate::esm::plan::Plan;
use crate::esm::plan::duals::DUAL_PACKAGE;
use crate::esm::plan::links::{Link, Provider};
use crate::esm::plan::loads::Load;

impl Plan<'_> {
    /// `None` if the site names no such module, or needs no change.
    pub(in crate::esm::plan) fn decide_import_call(
        &self,
        id: ModuleId,
        site: SiteId,
    ) -> Option<Load> {
        let module = self.graph.module(id);
        let (facts, target) = module.site(site);
        let specifier = facts.specifier.fixed().filter(|_| module.language.is_typescript())?;
        let target = &self.required_target(module, specifier, target);
        let mut importer = Importer::new(self, id, site, target);
        let is_foreign = match target {
            Target::Foreign(_) | Target::Builtin(_) => !is_relative(specifier),
            Target::Missing => importer.old_types.is_some() && !importer.loads(),
            _ => false,
        };
        let is_call = facts.kind == SiteKind::DynamicImport;
        let was_native = is_call && importer.configs().any(is_for_node);
        if was_native || !(is_foreign || (is_call && importer.is_json())) {
            return None;
        }
        let linked = importer.link(self.link(id, site, target));
        match linked.and_then(|link| Ok((importer.object_of_call(&link)?, link))) {
            Ok((None, link)) if link.specifier.as_deref() == Some(specifier) => None,
            Ok((object, link)) => {
                let rewrite = object.map(|object| Arc::new(Rewrite { object, names: Vec::new() }));
                Some(Load::Static(Link { rewrite, ..importer.without_needless_attribute(link) }))
            }
            Err(why) => Some(Load::Impossible(why)),
        }
    }
}

impl Importer<'_> {
    /// What has to take the place of the namespace, if anything. With [`Object::Namespace`], its
    /// own names come before those of its default export.
    fn object_of_call(&self, link: &Link) -> Result<Option<Object>, Remark> {
        let usage = &self.site.usage;
        let is_known = usage.is_used() && !usage.whole;
        let may_read_default = !is_known || usage.names.iter().any(|it| it == "default");
        let nests_default = may_read_default && self.types_nest_default();
        if !self.loads() {
            return Ok(None);
        }
        if let Provider::Namespace(entry) = &link.provider {
            let names = entry.names(&self.graph.resolver);
            let lacks = self.is_native && usage.names.iter().any(|it| !names.has(it));
            if lacks || self.why_unfit(entry).is_some() {
                let reason =
                    format!("The ES module entry of {:?} will not do here.", self.specifier);
                return Err(self.remark(&DUAL_PACKAGE, reason));
            }
            return Ok(nests_default.then_some(Object::Merged));
        }
        let Some(wrapped) = self.plan.wrapped(&link.provider) else { return Ok(None) };
        let has_names = if is_known {
            usage
                .names
                .iter()
                .all(|it| it == "default" || (self.sees(&wrapped, it) && !self.is_stale(it)))
        } else {
            self.shows_all_values(&wrapped)
        };
        let is_flagged = self.is_flagged();
        let had_default = may_read_default && self.had_interop() && !is_flagged;
        Ok(
            if has_names
                && !nests_default
                && !(may_read_default && self.is_native && self.has_nested_default())
            {
                None
            } else if self.is_mocked_by_name() && !is_flagged {
                Some(Object::Namespace)
            } else if had_default || self.default_may_differ() {
                Some(Object::Merged)
            } else {
                Some(Object::Default)
            },
        )
    }
}
