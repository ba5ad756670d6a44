//! Makes imports that a compiler used to turn into `require` calls work under Node's own rules.
//!
//! ```ts
//! import a from './a';            // import a from './a.js';
//! import b = require('b');        // import b from 'b';
//! import { c } from 'unlexable';  // import unlexable from 'unlexable'; const { c } = unlexable;
//! ```

use std::sync::Arc;

use regraft_js::facts::{Import, ImportedName, Site, SiteKind, builtins};
use regraft_js::graph::{Interface, Target};
use regraft_js::syntax::{Language, print};

use super::Emitter;
use super::import_block::json_attribute;
use super::requires::AWAITED_IMPORT;
use super::scope::name_for_path;
use crate::esm::plan::links::{Link, Provider};
use crate::esm::plan::loads::Load;

/// A module whose default export is its whole `module.exports`.
enum Wrapped<'a> {
    Lexed(Arc<Interface>),
    Builtin(&'a str),
    Nameless,
}

impl Emitter<'_> {
    pub(super) fn convert_es_imports(&mut self) {
        for (id, site, target) in self.module.sites() {
            let Some(import) = site.import() else { continue };
            match self.plan.load(self.id, id) {
                Load::Static(link) if matches!(site.kind, SiteKind::ImportEquals(_)) => {
                    self.convert_import_equals(site, import, target, link)
                }
                Load::Static(link) => self.convert_import(site, import, target, link),
                Load::Awaited(link) => self.await_declaration(site, import, target, link),
                _ => {}
            }
        }
    }

    fn convert_import_equals(
        &mut self,
        site: &Site,
        import: &Import,
        target: &Target,
        link: &Link,
    ) {
        let Some(ImportedName { local, .. }) = &import.default else { return };
        if self.module.language == Language::Declarations && target.module().is_none() {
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

    fn wrapped<'l>(&self, provider: &'l Provider) -> Option<Wrapped<'l>> {
        let graph = self.plan.graph;
        match provider {
            Provider::CommonJs(file) => Some(Wrapped::Lexed(file.clone())),
            Provider::Builtin(name) => Some(Wrapped::Builtin(name)),
            Provider::Json => Some(Wrapped::Nameless),
            Provider::Own(id) if graph.module(*id).facts.exports.assignment.is_some() => {
                Some(Wrapped::Nameless)
            }
            Provider::Own(id)
                if !self.plan.is_namespace(provider)
                    && !graph.module(*id).language.is_typescript() =>
            {
                let path = graph.resolver.view().absolute(graph.module(*id).path.as_str());
                Some(Wrapped::Lexed(graph.interfaces.of(&path, &graph.resolver)))
            }
            _ => None,
        }
    }

    fn has_name(&self, wrapped: &Wrapped<'_>, name: &str) -> bool {
        match wrapped {
            Wrapped::Lexed(file) => file.names(&self.plan.graph.resolver).has(name),
            Wrapped::Builtin(module) => {
                *module == "process" || builtins::exports(module, name, false)
            }
            Wrapped::Nameless => false,
        }
    }

    fn convert_import(&mut self, site: &Site, import: &Import, target: &Target, link: &Link) {
        let mut line = self.empty_line(site, target, link);
        let wrapped = if self.module.language == Language::Declarations {
            None
        } else {
            self.wrapped(&link.provider)
        };
        let is_flagged =
            wrapped.as_ref().is_some_and(|wrapped| self.has_name(wrapped, "__esModule"));
        let is_patched = self.plan.constraints.is_patched(target);
        let is_made_to_order = matches!(link.provider, Provider::Own(id) if self.plan.converts(id) && !self.plan.graph.module(id).is_compiled());
        let is_hidden = |name: &ImportedName| {
            // A re-export with a capital may well be a type.
            let is_value = name.used_as_value
                && (name.symbol.is_some() || !name.name.starts_with(char::is_uppercase));
            let is_missing =
                |wrapped| is_patched || !(is_made_to_order || self.has_name(wrapped, &name.name));
            is_value
                && if name.name == "default" {
                    is_flagged
                } else {
                    wrapped.as_ref().is_some_and(is_missing)
                }
        };
        let hidden: Vec<&ImportedName> =
            import.default.iter().chain(&import.names).filter(|name| is_hidden(name)).collect();
        let usage = &site.usage;
        let needs_object = import.namespace.as_ref().filter(|namespace| {
            let lacks = |wrapped| {
                usage.whole
                    || is_patched
                    || !usage.names.iter().all(|name| self.has_name(wrapped, name))
            };
            namespace.used_as_value
                && namespace.symbol.is_some()
                && wrapped.as_ref().is_some_and(lacks)
        });
        if hidden.is_empty() && (needs_object.is_none() || import.default.is_some()) {
            self.buffer.replace(site.argument, &line.specifier);
            if line.is_json && !import.has_attributes && !import.type_only {
                self.buffer.insert(site.argument.end, json_attribute(self.style));
            }
            return;
        }

        let own_default = import.default.as_ref().filter(|default| !hidden.contains(default));
        let base = name_for_path(site.specifier.fixed().unwrap_or_default());
        let object = needs_object.or(own_default).map_or_else(
            || self.scope.fresh(&[&base, &format!("{base}Module")], &[]),
            |name| name.local.to_string(),
        );
        let kept = import
            .names
            .iter()
            .filter(|name| !hidden.contains(name))
            .map(|name| name.range.of(self.source.text).to_owned());
        let kept: Vec<String> = kept.collect();
        line.default = Some(object.clone());
        if import.is_export && !kept.is_empty() {
            self.buffer.append(self.statement(&format!(
                "export {} from {}",
                print::braces(&kept, 0, self.style),
                line.specifier
            )));
        } else if !kept.is_empty() {
            line.written_names =
                Some(print::braces(&kept, line.specifier.len() + object.len(), self.style));
        }
        self.buffer.replace(site.range, &self.statement(&line.code(self.style)));
        self.read_from_object(&object, &hidden, import.is_export);
    }

    fn read_from_object(&mut self, object: &str, names: &[&ImportedName], is_export: bool) {
        let properties: Vec<_> =
            names.iter().map(|name| print::property(&name.name, &name.local, self.style)).collect();
        let declaration = match names {
            [] => return,
            [name] if name.name == "default" => format!("const {} = {object}.default", name.local),
            _ => {
                format!("const {} = {object}", print::braces(&properties, object.len(), self.style))
            }
        };
        if is_export {
            return self.buffer.append(self.statement(&format!("export {declaration}")));
        }
        self.block.prelude.push(self.statement(&declaration));
        for name in names
            .iter()
            .filter(|name| name.used_as_type && name.local.starts_with(char::is_uppercase))
        {
            self.block
                .prelude
                .push(self.statement(&format!("type {} = {object}.{}", name.local, name.name)));
        }
    }

    fn await_declaration(&mut self, site: &Site, import: &Import, target: &Target, link: &Link) {
        self.remark(
            &AWAITED_IMPORT,
            site.range.start,
            "It has to load after the code above it, so it is now `await import()`.",
        );
        let mut value = self.import_call(site, target, link);
        let wrapped = self.wrapped(&link.provider);
        let is_flagged =
            wrapped.as_ref().is_none_or(|wrapped| self.has_name(wrapped, "__esModule"));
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
