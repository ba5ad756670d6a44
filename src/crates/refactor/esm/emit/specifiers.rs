//! Spells specifiers, and keeps those that stay pointing at files that are renamed.
//!
//! ```js
//! require('./lib');    // import lib from './lib/index.js';
//! require('./old');    // require('./old.cjs');
//! ```

use regraft_base::edit::RelPath;
use regraft_js::facts::{Site, SiteKind};
use regraft_js::graph::{Module, Target};
use regraft_js::project::is_relative;
use regraft_js::syntax::print;

use super::Emitter;
use crate::esm::constraints::Constraint;
use crate::esm::plan::links::Link;
use crate::esm::tools::path_aliases::{self, is_by_name};

impl Emitter<'_> {
    pub(super) fn follow_specifiers(&mut self) {
        let converts = self.plan.converts(self.id);
        let (plan, own) = (self.plan, self.id);
        for (_, site, target) in
            self.module.sites().filter(|(id, ..)| plan.load(own, *id).link().is_none())
        {
            let Some(specifier) = site.specifier.fixed().filter(|_| !site.kind.is_implied()) else {
                continue;
            };
            if let Some(output) = plan.survey.compilations.loaded_by(own, site) {
                let is_renamed = plan
                    .new_output_name(
                        plan.graph.owner_of(&output.path),
                        &RelPath::root(),
                        output.path.as_str(),
                    )
                    .is_some();
                if is_renamed || (converts && self.module.is_compiled()) {
                    self.set_specifier(site, &plan.spell_output(own, site, output));
                }
                continue;
            }
            let is_url = matches!(
                site.kind,
                SiteKind::Import(_) | SiteKind::DynamicImport | SiteKind::TypeImport
            );
            let is_renamed = target
                .module()
                .is_some_and(|to| self.plan.layout.paths[to] != self.plan.graph.module(to).path);
            let is_own = matches!(target, Target::Module(_) | Target::Asset(_));
            // A compiler used to find the file, and now Node has to.
            let needs_spelling = converts
                && self.module.is_compiled()
                && is_own
                && (is_url || !is_relative(specifier));
            let is_mock_of_import = matches!(site.kind, SiteKind::Mock(_))
                && target.module().is_some_and(|to| self.plan.converts(to));
            // What a fixed specifier was built from has not been converted.
            let is_built = converts
                && !self.module.language.is_typescript()
                && site.is_built(self.source.text);
            if site.kind == SiteKind::Loader && site.is_built(self.source.text) {
                continue;
            }
            let is_own_to_spell = target.module().is_none_or(|to| {
                let Module { package, path, .. } = plan.graph.module(to);
                *package == self.module.package
                    || (self.keeps_aliases()
                        && !is_by_name(plan.graph, self.module, specifier, path))
            });
            let new = if (is_renamed || needs_spelling || is_mock_of_import)
                && (is_relative(specifier) || is_own_to_spell)
            {
                self.by_alias(site, target).unwrap_or_else(|| self.path_to(target, is_url))
            } else if is_built {
                specifier.to_owned()
            } else {
                continue;
            };
            self.set_specifier(site, &new);
        }
    }

    pub fn set_specifier(&mut self, site: &Site, specifier: &str) {
        let literal = self.literal(site, specifier);
        if literal != site.argument.of(self.source.text) {
            self.buffer.replace(site.argument, &literal);
        }
    }

    /// In the quotes that the site has.
    pub(super) fn literal(&self, site: &Site, specifier: &str) -> String {
        let own = site
            .argument
            .of(self.source.text)
            .chars()
            .next()
            .filter(|quote| matches!(quote, '\'' | '"'));
        print::string(specifier, own.unwrap_or(self.style.quote))
    }

    pub(super) fn import_specifier(&self, site: &Site, link: &Link, target: &Target) -> String {
        match &link.specifier {
            Some(specifier) if is_relative(specifier) => as_url(specifier),
            Some(specifier) => specifier.clone(),
            None => self.by_alias(site, target).unwrap_or_else(|| self.path_to(target, true)),
        }
    }

    /// An alias that some tool resolves stays, with the rest of the path spelled out.
    fn by_alias(&self, site: &Site, target: &Target) -> Option<String> {
        let graph = self.plan.graph;
        let path = match target {
            Target::Module(id) => &self.plan.layout.paths[*id],
            Target::Asset(path) => path,
            _ => return None,
        };
        let specifier = site.specifier.fixed()?;
        graph.aliases.spell_out(graph, &self.module.path, specifier, path).or_else(|| {
            self.keeps_aliases().then_some(())?;
            path_aliases::spell_out(self.plan.survey, self.id, specifier, path)
        })
    }

    fn keeps_aliases(&self) -> bool {
        self.plan.converts(self.id) && self.plan.has(self.id, Constraint::KeepAliases)
    }

    pub fn path_to(&self, target: &Target, is_url: bool) -> String {
        let path = match target {
            Target::Module(id) => &as_emitted(&self.plan.layout.paths[*id]),
            Target::Asset(path) => path,
            _ => unreachable!("only the workspace's own files have paths"),
        };
        let relative = path.relative_to(&self.module.path.parent());
        if is_url { as_url(&relative) } else { relative }
    }
}

/// TypeScript wants the name that a file has once it is compiled.
pub fn as_emitted(path: &RelPath) -> RelPath {
    let extension = match path.extension() {
        "ts" | "tsx" => "js",
        "mts" => "mjs",
        "cts" => "cjs",
        _ => return path.clone(),
    };
    path.parent().child(&format!("{}.{extension}", path.stem().trim_end_matches(".d")))
}

/// `import` takes a relative specifier for a URL, in which these have a meaning.
fn as_url(path: &str) -> String {
    if !path.bytes().any(|byte| matches!(byte, b'%' | b'#' | b'?')) {
        return path.to_owned();
    }
    path.replace('%', "%25").replace('#', "%23").replace('?', "%3F")
}
