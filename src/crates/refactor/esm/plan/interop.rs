//! A package is imported by its names where Node and a build would not agree on its default export.
//!
//! ```js
//! const core = require('@actions/core');   // import * as core, since Babel's default import is `.default`
//! ```

use regraft_js::facts::Site;
use regraft_js::graph::{Interface, ModuleId};
use regraft_js::project::package_name;
use regraft_js::tools::builds::Interop;

use super::Plan;
use super::links::{Link, NEEDS_REQUIRE, Provider};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;

impl Plan<'_> {
    /// `link` is the one that suits Node.
    pub(super) fn link_to_package(
        &self,
        id: ModuleId,
        site: &Site,
        file: &Interface,
        link: Result<Link, Remark>,
    ) -> Result<Link, Remark> {
        let (is_import, is_native) = (site.import().is_some(), self.runs_natively(id));
        let follows_flag = !self.can_use(id, Construct::NodeInterop);
        let takes_module_field = self.takes_module_field(id, site, file);
        // The tool goes on doing with such an import what it did.
        if is_import && !is_native {
            let mut builds = self.survey.builds.reading(id);
            if takes_module_field
                || (follows_flag && builds.all(|it| it.reader.interop == Interop::Babel))
            {
                return Ok(as_written(site, Provider::Virtual));
            }
        }
        let link = link?;
        let Provider::CommonJs(file) = &link.provider else { return Ok(link) };
        let names = file.names(&self.graph.resolver);
        let shows_flag = names.has("__esModule");
        // Where Node's lexer sees the flag, an import is rewritten to suit Node's rule.
        let flag_matters = file.mentions_flag && (follows_flag || (is_import && !shows_flag));
        if !(takes_module_field || flag_matters) || (site.usage.called && !shows_flag) {
            return Ok(link);
        }
        let imported = site.import().into_iter().flat_map(|it| &it.names).map(|it| &it.name);
        let are_lexed = site.usage.names.iter().chain(imported).all(|name| names.has(name));
        if takes_only_names(site) && (are_lexed || (!is_native && file.mentions_flag)) {
            return Ok(Link { provider: Provider::Virtual, ..link });
        }
        let specifier = site.specifier.fixed().unwrap_or_default();
        let reason =
            format!("Node and the build would not agree on the default export of {specifier:?}.");
        Err(Remark::new(&NEEDS_REQUIRE, site.range.start, reason))
    }

    /// For a package such as `vscode`, which is only there where the output runs.
    pub(super) fn link_to_external(&self, id: ModuleId, site: &Site) -> Option<Link> {
        let (builds, name) = (&self.survey.builds, package_name(site.specifier.fixed()?));
        if !builds.reads(id)
            || !builds.reading(id).all(|build| build.externals.iter().any(|it| it == name))
        {
            None
        } else if site.import().is_none() && self.can_use(id, Construct::NodeInterop) {
            Some(as_written(site, Provider::Default))
        } else {
            takes_only_names(site).then(|| as_written(site, Provider::Virtual))
        }
    }

    pub(super) fn takes_module_field(&self, id: ModuleId, site: &Site, file: &Interface) -> bool {
        file.has_module_field
            && site.specifier.fixed().is_some_and(|it| package_name(it) == it)
            && self.survey.builds.reading(id).any(|build| build.reader.bundles)
    }
}

pub(super) fn as_written(site: &Site, provider: Provider) -> Link {
    Link::new(site.specifier.fixed().map(str::to_owned), provider)
}

fn takes_only_names(site: &Site) -> bool {
    let usage = &site.usage;
    match site.import() {
        Some(import) => import.default.is_none(),
        None => !usage.whole && !usage.written && !usage.names.iter().any(|name| name == "default"),
    }
}
