//! Writes a module's exports in the shape that the plan gives it.

mod declarations;
mod literal;
mod mixed;
mod object;
mod typescript;
mod value;

use regraft_base::edit::Range;
use regraft_js::facts::{
    ExportReference, Form, MAIN, Pattern, SiteId, SloppyKind, Value, ValueKind,
};
use regraft_js::syntax::names::{camel_case, capitalised, is_identifier_name};
use regraft_js::syntax::print;

use super::Emitter;
use super::import_block::json_attribute;
use crate::esm::constraints::Constraint;
use crate::esm::construct::Construct;
use crate::esm::plan::shapes::ShapeKind;
use crate::esm::plan::structure::{Assigned, Structure};

/// A local name, and the name that it is exported under.
type Specifiers = Vec<(String, String)>;

impl Emitter<'_> {
    pub(super) fn convert_exports(&mut self) {
        if let Some(assignment) = &self.facts.exports.assignment {
            return self.convert_export_assignment(assignment);
        }
        if self.plan.has(self.id, Constraint::OnlyCompiled) {
            return;
        }
        let shape = self.plan.shape(self.id);
        let structure = Structure::of(self.facts);
        match shape.kind {
            ShapeKind::Nothing if shape.has_default && !self.facts.has_module_syntax => {
                self.export_object_of("{}", Vec::new())
            }
            ShapeKind::Nothing => {}
            ShapeKind::Declarations => self.export_declarations(),
            ShapeKind::Literal => self.export_literal(&structure),
            ShapeKind::Forward(site) => self.forward(site),
            ShapeKind::Value => self.export_value(&structure),
            ShapeKind::Mixed => self.convert_mixed_exports(),
            ShapeKind::Object => self.export_object(&structure),
        }
    }

    fn forward(&mut self, id: SiteId) {
        let shape = self.plan.shape(self.id);
        let (site, target) = self.module.site(id);
        let Some(link) = self.plan.load(self.id, id).link() else { return };
        let line = self.empty_line(site, target, link);
        let from = format!(
            "from {}{}",
            line.specifier,
            if line.is_json { json_attribute(self.style) } else { String::new() }
        );
        let mut statements = Vec::new();
        if shape.forwards_names && !line.is_json {
            statements.push(self.statement(&format!("export * {from}")));
        }
        if shape.has_default {
            let mut specifiers = vec![("default".to_owned(), "default".to_owned())];
            specifiers.extend(self.require_view("default"));
            statements.push(self.export_list(&specifiers, &format!(" {from}")));
        }
        self.buffer.replace(
            self.facts.exports.statements.raw[0].statement,
            &statements.join(self.style.newline),
        );
    }

    fn require_view(&self, local: &str) -> Option<(String, String)> {
        self.plan.shape(self.id).has_require_view().then(|| (local.to_owned(), MAIN.to_owned()))
    }

    fn export_list(&mut self, specifiers: &[(String, String)], from: &str) -> String {
        if specifiers.iter().any(|(_, name)| !is_identifier_name(name)) {
            self.uses(Construct::StringExportName);
        }
        let items: Vec<_> = specifiers
            .iter()
            .map(|(local, name)| print::export_specifier(local, name, self.style))
            .collect();
        self.statement(&format!(
            "export {}{from}",
            print::braces(&items, from.len() + "export ;".len(), self.style)
        ))
    }

    fn append_list(&mut self, specifiers: &[(String, String)]) {
        if !specifiers.is_empty() {
            let list = self.export_list(specifiers, "");
            self.buffer.append(list);
        }
    }

    /// Ends the file with a default export of a new object, and with `specifiers`.
    fn export_object_of(&mut self, object: &str, mut specifiers: Specifiers) {
        if self.plan.shape(self.id).has_require_view() || self.house.wants_named_defaults() {
            let holder = self.holder_name(&[], false);
            self.buffer.append(self.statement(&format!("const {holder} = {object}")));
            self.buffer.append(self.statement(&format!("export default {holder}")));
            specifiers.extend(self.require_view(&holder));
        } else {
            self.buffer.append(self.statement(&format!("export default {object}")));
        }
        self.append_list(&specifiers);
    }

    /// A name for the whole of the exports, to be used at `places`.
    fn holder_name(&mut self, places: &[Range], is_class: bool) -> String {
        let name = self.name_of_module(self.id);
        let (graph, is_callable) = (self.plan.graph, self.facts.routine_named(MAIN).is_some());
        // Its importers know best whether it is a constructor, but tests capitalise much else too.
        let referrers = self.module.referrers.iter();
        let is_capitalised = referrers
            .filter(|(from, _)| is_callable || !self.plan.survey.is_test(*from))
            .any(|(from, site)| match &graph.site(*from, *site).form {
                Form::Declarator { pattern: Pattern::Name(symbol), .. } => {
                    *graph.module(*from).facts.symbol(*symbol).name == capitalised(&name)
                }
                _ => false,
            });
        let name = if is_class || is_capitalised { capitalised(&name) } else { name };
        let is_exported = self.exports_name(&name);
        // Linters object to a variable that is shadowed, and readers to `const opts = (opts) =>`.
        let is_taken = is_exported || !self.scope.is_unused(&name);
        let candidates =
            [name.clone(), format!("{name}{}", if is_callable { "Main" } else { "Exports" })];
        self.scope.fresh(
            &candidates.iter().map(String::as_str).skip(usize::from(is_taken)).collect::<Vec<_>>(),
            places,
        )
    }

    /// A name for the variable of an export, to be used at `places`.
    fn local_for(&mut self, name: &str, places: &[Range]) -> String {
        let plain = camel_case(name);
        let other = if plain.starts_with(|c: char| c.is_ascii_digit()) {
            format!("export{plain}")
        } else {
            format!("{plain}Export")
        };
        self.scope.fresh(&[&plain, &other], places)
    }

    /// The top-level variable that holds `value` for good, if there is one and `places` can see it.
    fn existing_local(&self, value: &Value, places: &[Range]) -> Option<String> {
        let local = match value.kind {
            ValueKind::Variable(id) => {
                let symbol = self.facts.symbol(id);
                (symbol.top_level && symbol.is_constant() && symbol.ready_at <= value.range.start)
                    .then(|| self.scope.name_of(id))?
            }
            ValueKind::Require(site) => self.locals.get(&site)?,
            _ => return None,
        };
        (!self.scope.is_hidden(local, places, None)).then(|| local.to_owned())
    }

    /// The statements that export the shape's names from the object in `holder`, and the require view.
    fn names_beside(&mut self, holder: &str, structure: &Structure<'_>) -> Vec<String> {
        let values: rustc_hash::FxHashMap<_, _> =
            structure.names.iter().map(|name| (&name.name, name.value)).collect();
        let (mut specifiers, mut direct, mut renamed) = (Specifiers::new(), Vec::new(), Vec::new());
        for name in &self.plan.shape(self.id).names {
            let existing = match values.get(name) {
                Some(Some(Assigned::Value(value))) => self.existing_local(value, &[]),
                _ => None,
            };
            if let Some(local) = existing {
                specifiers.push((local, name.to_string()));
                continue;
            }
            let local = self.local_for(name, &[]);
            if *name == *local {
                direct.push(local);
            } else {
                renamed.push(print::property(name, &local, self.style));
                specifiers.push((local, name.to_string()));
            }
        }
        specifiers.extend(self.require_view(holder));
        let mut statements = Vec::new();
        for (keyword, properties) in [("export const", direct), ("const", renamed)]
            .into_iter()
            .filter(|(_, properties)| !properties.is_empty())
        {
            let pattern = print::braces(&properties, keyword.len() + holder.len() + 5, self.style);
            statements.push(self.statement(&format!("{keyword} {pattern} = {holder}")));
        }
        if !specifiers.is_empty() {
            statements.push(self.export_list(&specifiers, ""));
        }
        statements
    }

    /// Makes `value` the declaration of `local`, in place of the text from `start` up to it.
    /// Returns whether the declaration needs a semicolon.
    fn declare(
        &mut self,
        start: u32,
        value: &Value,
        keywords: &str,
        local: &str,
        exported_as: &str,
    ) -> bool {
        let head = Range::new(start, value.range.start);
        if !self.is_declarable(value, local, exported_as) {
            self.buffer.replace(head, &format!("{keywords}const {local} = "));
            self.keep_anonymous(value, exported_as);
            return true;
        }
        if let Some(definition) = value.definition().filter(|definition| definition.name.is_none())
        {
            self.name_function(definition.name_at, local);
        }
        self.buffer.replace(head, keywords);
        false
    }

    /// Whether `value` is a function or class that can be declared under the name `local`.
    fn is_declarable(&self, value: &Value, local: &str, exported_as: &str) -> bool {
        let is_allowed =
            matches!(value.kind, ValueKind::Class(_)) || !self.house.wants_function_expressions();
        value.definition().filter(|_| is_allowed).is_some_and(|definition| match definition.name {
            Some(symbol) => self.scope.name_of(symbol) == local,
            None => {
                let callee = SloppyKind::Callee { name: None, name_at: definition.name_at };
                !self.must_stay_anonymous(value, exported_as)
                    && !self.facts.sloppy.iter().any(|sloppy| sloppy.kind == callee)
            }
        })
    }

    fn must_stay_anonymous(&self, value: &Value, exported_as: &str) -> bool {
        let is_anonymous = matches!(value.kind, ValueKind::Arrow)
            || value.definition().is_some_and(|definition| definition.name.is_none());
        is_anonymous && self.plan.shape(self.id).anonymous.iter().any(|name| name == exported_as)
    }

    /// A declaration would give an anonymous function its name.
    fn keep_anonymous(&mut self, value: &Value, exported_as: &str) {
        if self.must_stay_anonymous(value, exported_as) {
            self.buffer.insert(value.range.start, "(0, ");
            self.buffer.insert(value.range.end, ")");
        }
    }

    fn replace_reference(&mut self, reference: &ExportReference, local: &str) {
        let text = if reference.shorthand {
            print::property("exports", local, self.style)
        } else {
            local.to_owned()
        };
        self.buffer.replace(reference.range, &text);
    }

    /// Replaces what follows an exported value in its statement.
    fn end_statement(&mut self, value: &Value, statement: Range, needs_semicolon: bool) {
        let tail = Range::new(value.range.end, statement.end);
        let has_semicolon = tail.of(self.source.text).ends_with(';');
        let text = if needs_semicolon && has_semicolon { ";" } else { "" };
        if tail.of(self.source.text) != text {
            self.buffer.replace_tail(tail, text);
        }
    }
}
