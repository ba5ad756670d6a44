//! Makes imports that a compiler used to turn into `require` calls work under Node's own rules.
//!
//! ```ts
//! import a from './a';            // import a from './a.js';
//! import b = require('b');        // import b from 'b';
//! ```

use regraft_js::facts::{Import, ImportedName, Site, SiteKind};
use regraft_js::graph::Target;
use regraft_js::syntax::{Language, print};

use super::Emitter;
use super::awaited::AWAITED_IMPORT;
use super::import_block::json_attribute;
use crate::esm::construct::Construct;
use crate::esm::plan::links::Link;
use crate::esm::plan::loads::Load;
use crate::esm::plan::rewrites::Object;

impl Emitter<'_> {
    pub(super) fn convert_es_imports(&mut self) {
        for (id, site, target) in self.module.sites() {
            match (&site.kind, self.plan.load(self.id, id)) {
                (SiteKind::ImportEquals(import), Load::Static(link)) if link.rewrite.is_none() => {
                    self.convert_import_equals(site, import, target, link)
                }
                (SiteKind::Import(import) | SiteKind::ImportEquals(import), Load::Static(link)) => {
                    self.convert_import(site, import, target, link)
                }
                (
                    SiteKind::Import(import) | SiteKind::ImportEquals(import),
                    Load::Awaited(link),
                ) => self.await_declaration(site, import, target, link),
                (SiteKind::DynamicImport | SiteKind::TypeImport, Load::Static(link)) => {
                    self.convert_import_call(site, target, link)
                }
                _ => {}
            }
        }
    }

    /// One that names a package has a rewrite, or else stays.
    fn convert_import_equals(
        &mut self,
        site: &Site,
        import: &Import,
        target: &Target,
        link: &Link,
    ) {
        let Some(ImportedName { local, .. }) = &import.default else { return };
        if target.module().is_none() {
            return;
        }
        let mut line = self.empty_line(site, target, link);
        let is_declared = target.module().is_some_and(|id| {
            let module = self.plan.graph.module(id);
            module.language == Language::Declarations && module.facts.exports.assignment.is_none()
        });
        *(if is_declared || self.is_namespace(&link.provider) {
            &mut line.namespace
        } else {
            &mut line.default
        }) = Some(local.to_string());
        let mut code = line.code(self.style);
        if import.type_only {
            code.insert_str("import".len(), " type");
        }
        self.buffer.replace(site.range, &self.statement(&code));
        if import.is_export {
            self.buffer.append(self.statement(&format!(
                "export {}",
                print::braces(&[local.to_string()], 0, self.style)
            )));
        }
    }

    fn convert_import(&mut self, site: &Site, import: &Import, target: &Target, link: &Link) {
        let line = self.empty_line(site, target, link);
        if line.is_json && !import.has_attributes && !import.type_only && link.rewrite.is_none() {
            self.buffer.insert(site.argument.end, json_attribute(self.style));
        }
        match &link.rewrite {
            Some(rewrite) => self.rewrite_import(site, import, line, rewrite),
            None => self.buffer.replace(site.argument, &line.specifier),
        }
    }

    /// `import()`, as a call or in a type.
    fn convert_import_call(&mut self, site: &Site, target: &Target, link: &Link) {
        let line = self.empty_line(site, target, link);
        self.buffer.replace(site.argument, &line.specifier);
        if line.is_json {
            self.uses(Construct::JsonImportCall);
            let attribute = json_attribute(self.style).replacen(" with", "with:", 1);
            let options = print::braces(&[attribute], 0, self.style);
            self.buffer.insert(site.argument.end, format!(", {options}"));
        }
        let value = match link.rewrite.as_ref().map(|it| &it.object) {
            None => return,
            Some(Object::Merged) => "Object.assign({}, loaded, loaded.default)",
            // Vitest throws where a mock is asked for a `default` that it lacks.
            Some(Object::Namespace) => "Object.assign({}, { ...loaded }.default, loaded)",
            Some(_) => "loaded.default",
        };
        self.buffer.insert(site.range.end, format!(".then((loaded) => {value})"));
    }

    fn await_declaration(&mut self, site: &Site, import: &Import, target: &Target, link: &Link) {
        self.remark(
            &AWAITED_IMPORT,
            site.range.start,
            "It has to load after the code above it, so it is now `await import()`.",
        );
        let mut value = self.import_call(site, target, link);
        let wrapped = self.plan.wrapped(&link.provider);
        let is_flagged =
            wrapped.as_ref().is_none_or(|wrapped| self.plan.offers_name(wrapped, "__esModule"));
        if wrapped.is_some() && !import.is_bare() {
            value = format!("({value}).default");
        }
        let is_whole = |name: &&ImportedName| {
            name.name == "*"
                || (name.name == "default"
                    && (!is_flagged || matches!(site.kind, SiteKind::ImportEquals(_))))
        };
        let (whole, names): (Vec<_>, Vec<_>) = import.all_names().partition(is_whole);
        let properties: Vec<_> =
            names.iter().map(|name| print::property(&name.name, &name.local, self.style)).collect();
        let patterns = whole.iter().map(|name| name.local.to_string()).chain(
            (!names.is_empty()).then(|| print::braces(&properties, value.len(), self.style)),
        );
        let declarations: Vec<_> =
            patterns.map(|pattern| self.statement(&format!("const {pattern} = {value}"))).collect();
        let text = if declarations.is_empty() {
            self.statement(&value)
        } else {
            declarations.join(self.style.newline)
        };
        self.buffer.replace(site.range, &text);
    }
}
