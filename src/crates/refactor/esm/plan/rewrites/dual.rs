//! Imports of a package that gives `import` an ES module, which need not match its CommonJS entry.
//!
//! ```ts
//! import yaml from 'yaml';      // import * as yaml, if that module has no default
//! import WebSocket from 'ws';   // `WebSocket.Server` is only there under `require`
//! ```

use regraft_js::facts::ImportedName;
use regraft_js::graph::{Flag, Interface, Sharing};
use regraft_js::project::{Format, TypeRules, package_name};

use super::importer::Importer;
use super::{Object, Rewrite, Source};
use crate::esm::findings::Remark;
use crate::esm::plan::duals::DUAL_PACKAGE;

impl Importer<'_> {
    pub fn rewrite_for_module(&self, entry: &Interface) -> Result<Rewrite, Remark> {
        if let Some(why) = self.why_unfit(entry) {
            return Err(self.refuse(why));
        }
        if self.has_other_copy_than_plugin(entry) || self.has_other_types_than_plugin() {
            return Err(self.refuse("is not the one that a plugin uses"));
        }
        let mut rewrite = Rewrite { object: Object::Default, names: Vec::new() };
        for name in self.names() {
            let source = if self.is_whole(name) {
                self.source_of_namespace(name, entry, &mut rewrite.object)?
            } else if name.name == "default" {
                self.source_of_module_default(name, entry, &mut rewrite.object)?
            } else if !self.is_value(name) {
                self.source_of_type(name)
            } else if self.finds(entry, &name.name) {
                Source::AsWritten
            } else {
                return Err(self.refuse(&format!("does not export `{}`", name.name)));
            };
            rewrite.names.push(self.bind(name, source));
        }
        Ok(rewrite)
    }

    fn refuse(&self, clause: &str) -> Remark {
        let reason = format!("The ES module entry of {:?} {clause}.", self.specifier);
        self.remark(&DUAL_PACKAGE, reason)
    }

    pub fn why_unfit(&self, entry: &Interface) -> Option<&'static str> {
        let names = entry.names(&self.graph.resolver);
        if !(self.is_native && self.loads() && self.module.language.is_typescript()) {
            None
        } else if names.has_broken_import {
            Some("is written for bundlers, and Node cannot load it")
        } else if names.exported.iter().any(|name| self.is_stubbed(name)) {
            Some("would miss a stub")
        } else {
            None
        }
    }

    fn has_other_copy_than_plugin(&self, entry: &Interface) -> bool {
        let is_copied = |required: &Interface| {
            required.path != entry.path
                && required.tree().sharing == Sharing::Needed
                && !entry.kinship(required, &self.graph.resolver).is_wrapper
        };
        self.is_native
            && self.loads()
            && self.module.language.is_typescript()
            && self.setting.required_by_plugins.contains(package_name(self.specifier))
            && self.required().is_some_and(is_copied)
    }

    /// The checker takes two declarations of one class for two classes.
    fn has_other_types_than_plugin(&self) -> bool {
        let differ = || {
            let (imported, required) =
                (self.types.as_ref()?, self.declarations(self.specifier, TypeRules::Require)?);
            let values = imported.values(self.graph);
            let pairs = values
                .iter()
                .filter_map(|it| imported.find(it, self.graph).zip(required.find(it, self.graph)));
            let is_shared =
                pairs.map(|(one, other)| one == other).reduce(|one, other| one || other);
            is_shared.map(|is_shared| !is_shared)
        };
        self.is_checked_as_module
            && self.setting.typed_by_plugins.contains(package_name(self.specifier))
            && self.types.as_ref().is_some_and(|it| it.format == Format::Module)
            && differ() == Some(true)
    }

    fn finds(&self, entry: &Interface, name: &str) -> bool {
        !self.is_native || entry.names(&self.graph.resolver).has(name)
    }

    fn has_default(&self, name: &ImportedName, entry: &Interface) -> bool {
        let has_type = self.types.as_ref().is_none_or(|types| {
            types.format == Format::CommonJs
                || types.is_assigned
                || !types.ambient.is_empty()
                || types.find("default", self.graph).is_some()
        });
        has_type && (!self.is_value(name) || self.finds(entry, "default"))
    }

    /// Whether the namespace has all that the file takes from the whole module.
    fn namespace_will_do(&self, entry: &Interface) -> bool {
        let usage = &self.site.usage;
        !(usage.called || usage.written || usage.may_be_stubbed)
            && usage.names.iter().all(|name| self.finds(entry, name))
    }

    /// Whether the default export has the members that the file took from `module.exports`.
    fn default_has_members(&self, entry: &Interface) -> bool {
        let resolver = &self.graph.resolver;
        let is_other = |it: &&Interface| it.path != entry.path && !self.is_flagged();
        let Some(required) = self.required().filter(is_other) else { return true };
        let mut members = self.site.usage.names.iter();
        match &entry.kinship(required, resolver).default_lacks {
            Some(lacking) => !members.any(|name| lacking.iter().any(|it| it == &**name)),
            None => members
                .all(|name| entry.names(resolver).has(name) || entry.mentions(name, resolver)),
        }
    }

    fn source_of_namespace(
        &self,
        name: &ImportedName,
        entry: &Interface,
        object: &mut Object,
    ) -> Result<Source, Remark> {
        let compiles_alike = self.is_import_equals() || self.had_interop() || self.is_flagged();
        let reads_default = self.site.usage.names.iter().any(|it| it == "default");
        if !self.is_value(name) || (!self.is_native && compiles_alike) {
            Ok(Source::AsWritten)
        } else if self.namespace_will_do(entry) && !(reads_default && self.types_nest_default()) {
            *object = Object::Namespace;
            Ok(if self.is_import_equals() { Source::Whole } else { Source::AsWritten })
        } else if self.has_default(name, entry)
            && !self.is_flagged()
            && self.default_has_members(entry)
        {
            Ok(Source::Whole)
        } else {
            Err(self.refuse("may not have all that is used here"))
        }
    }

    fn source_of_module_default(
        &self,
        name: &ImportedName,
        entry: &Interface,
        object: &mut Object,
    ) -> Result<Source, Remark> {
        if !self.has_default(name, entry) {
            *object = Object::Namespace;
            let will_do = self.namespace_will_do(entry) && self.whole().is_none();
            return if will_do {
                Ok(Source::Whole)
            } else {
                Err(self.refuse("does not export `default`"))
            };
        }
        if !self.module.language.is_typescript() {
            return Ok(Source::AsWritten);
        }
        if !self.default_has_members(entry) {
            return Err(self.refuse("may not have all that is used here"));
        }
        let resolver = &self.graph.resolver;
        // `import kit from './index.js'; export default kit;` hands on all of the CommonJS entry.
        let is_nested = self.is_native
            && self.required().is_some_and(|it| {
                it.flag(resolver) == Flag::Set
                    && it.names(resolver).has_default
                    && entry.names(resolver).imports.contains(&it.path)
                    && !entry.mentions(".default", resolver)
            });
        if is_nested || (self.types_nest_default() && !self.takes_only_exports(name)) {
            return Ok(self.unnest_default(name, |twin| entry.names(resolver).has(twin)));
        }
        Ok(Source::AsWritten)
    }
}
