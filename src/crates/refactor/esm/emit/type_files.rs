//! Edits declarations and type tests, whose imports lead to types and not to code.
//!
//! ```ts
//! import parse = require('..');   // import parse from '../types/index.cjs';
//! export function format(): string;
//!                                 // export * as default from './index.js';
//! ```

use regraft_js::facts::{Site, SiteId, SiteKind};
use regraft_js::graph::{ModuleId, Target};
use regraft_js::project::is_relative;
use regraft_js::syntax::{Language, print};

use super::Emitter;
use crate::esm::survey::typings::package_named_by;

impl Emitter<'_> {
    pub(super) fn edit_type_file(&mut self) {
        let (graph, typings) = (self.plan.graph, &self.plan.survey.typings);
        for (id, site, target) in self.module.sites() {
            let Some(specifier) = site.specifier.fixed() else { continue };
            let is_own = is_relative(specifier) || target.module().is_some();
            match is_own.then(|| typings.resolve(graph, &self.module.path, specifier)).flatten() {
                Some(types) => self.edit_own_import(site, specifier, types),
                None => self.complete_foreign_import(id, site),
            }
        }
        if !self.plan.converts(self.id) {
            return;
        }
        match &self.facts.exports.assignment {
            Some(assignment) => self.convert_export_assignment(assignment),
            None => self.declare_default_export(),
        }
    }

    fn edit_own_import(&mut self, site: &Site, specifier: &str, types: ModuleId) {
        let graph = self.plan.graph;
        let has_moved = self.plan.layout.paths[types] != graph.module(types).path
            && package_named_by(graph, &self.module.path, specifier).is_none();
        let respelled = (is_relative(specifier) && (has_moved || self.plan.converts(self.id)))
            .then(|| self.path_to(&Target::Module(types), true));
        let specifier = respelled.as_deref().unwrap_or(specifier);
        if matches!(site.kind, SiteKind::ImportEquals(_)) && self.replaces_import_equals(types) {
            self.write_as_import(site, specifier, types);
        } else {
            self.set_specifier(site, specifier);
        }
    }

    fn replaces_import_equals(&self, types: ModuleId) -> bool {
        let has_interop = || {
            self.module.language != Language::Declarations
                && self.plan.survey.toolchain(self.id).typescript.has_interop
        };
        self.plan.converts(self.id) && (self.plan.converts(types) || has_interop())
    }

    fn write_as_import(&mut self, site: &Site, specifier: &str, types: ModuleId) {
        let Some((import, name)) = site.import().and_then(|it| Some((it, it.default.as_ref()?)))
        else {
            return;
        };
        let target = self.plan.graph.module(types);
        let is_namespace =
            target.facts.has_module_syntax && target.facts.exports.assignment.is_none();
        let code = format!(
            "import {}{}{} from {}",
            if import.type_only { "type " } else { "" },
            if is_namespace { "* as " } else { "" },
            name.local,
            self.literal(site, specifier),
        );
        self.buffer.replace(site.range, &self.statement(&code));
        if import.is_export {
            let list = print::braces(&[name.local.to_string()], 0, self.style);
            self.buffer.append(self.statement(&format!("export {list}")));
        }
    }

    /// `'lodash/map'` has to be `'lodash/map.js'`.
    fn complete_foreign_import(&mut self, id: SiteId, site: &Site) {
        let link = self.plan.load(self.id, id).link();
        if let Some(full) = link.and_then(|link| link.specifier.as_ref())
            && !matches!(site.kind, SiteKind::ImportEquals(_))
        {
            self.set_specifier(site, full);
        }
    }

    /// tsc makes up a default export for CommonJS declarations, and none for these.
    fn declare_default_export(&mut self) {
        let code = self.plan.survey.typings.described_by(self.id);
        let has_default = self.facts.exports.declared.iter().any(|name| name == "default");
        if has_default
            || !self.facts.has_module_syntax
            || !code
                .is_some_and(|code| self.plan.converts(code) && self.plan.shape(code).has_default)
        {
            return;
        }
        self.export_what_was_implied();
        let own = print::string(&self.path_to(&Target::Module(self.id), true), self.style.quote);
        self.buffer.append(self.statement(&format!("export * as default from {own}")));
    }

    /// Declarations export all that they declare, until they have a statement that only exports.
    fn export_what_was_implied(&mut self) {
        let starts_with = |text: &str, words: &[&str]| words.iter().any(|it| text.starts_with(it));
        let texts = || self.facts.statements.iter().map(|it| (it.start, it.of(self.source.text)));
        if texts().any(|(_, text)| starts_with(text, &["export {", "export *", "export type {"])) {
            return;
        }
        for (start, text) in texts() {
            if starts_with(text, &["declare ", "interface ", "type "])
                && !starts_with(text, &["declare global", "declare module"])
            {
                self.buffer.insert(start, "export ");
            }
        }
    }
}
