//! One `module.exports = value` becomes the default export.
//!
//! ```js
//! module.exports = function () {};   // export default function parse() {}
//! module.exports.strict = true;      // parse.strict = true;
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::{ExportStatement, MAIN, Value, ValueKind};

use super::Emitter;
use crate::esm::plan::structure::Structure;
use crate::esm::survey::importers;

impl Emitter<'_> {
    pub(super) fn export_value(&mut self, structure: &Structure<'_>) {
        let Some(definition) = structure.definition else { return };
        let (whole, value) = (definition.statement, &definition.value);
        let own = if definition.targets.is_empty() {
            whole
        } else {
            Range::new(whole.start, value.range.start)
        };
        let uses: Vec<_> = self
            .facts
            .exports
            .references
            .iter()
            .filter(|reference| !own.contains(reference.range))
            .collect();
        let places: Vec<Range> = uses.iter().map(|reference| reference.range).collect();
        let shape = self.plan.shape(self.id);
        let is_last = self.facts.statements.last().is_some_and(|last| last.contains(whole));

        let (holder, is_exported) = if let Some(holder) = self.declared_holder(definition, &places)
        {
            (holder, false)
        } else if let Some(local) = self.existing_local(value, &places) {
            let is_exported = places.iter().all(|it| *it < whole) || !self.can_move_to_end(whole);
            if is_exported {
                self.buffer.replace(Range::new(whole.start, value.range.start), "export default ");
            } else {
                self.buffer.remove_statement(whole);
            }
            (local, is_exported)
        } else if places.is_empty()
            && !shape.has_require_view()
            && self.has_only_existing_names(structure)
            && !self.must_name_default(value)
        {
            self.export_in_place(definition);
            (String::new(), true)
        } else {
            self.export_through_variable(definition, &places)
        };
        uses.iter().for_each(|reference| self.replace_reference(reference, &holder));

        let beside = self.names_beside(&holder, structure);
        let is_short = self.source.line_breaks(whole.start, whole.end) == 0;
        if is_exported
            && shape.names.is_empty()
            && is_short
            && (is_last || self.house.rule("no-use-before-define").is_none())
            && self.source.ends_line(self.source.trailing_end(whole.end))
        {
            let lines = beside.iter().flat_map(|statement| [self.style.newline, statement]);
            return self
                .buffer
                .insert(self.source.trailing_end(whole.end), lines.collect::<String>());
        }
        self.buffer.ending_is_tight = is_last && is_short;
        if !is_exported {
            self.buffer.append(self.statement(&format!("export default {holder}")));
        }
        beside.into_iter().for_each(|statement| self.buffer.append(statement));
    }

    /// In a cycle, another module may read the default before this one has run to its end.
    fn can_move_to_end(&self, statement: Range) -> bool {
        self.facts.statements.binary_search(&statement).is_ok()
            && !self.has_own_comments(statement)
            && !importers(self.module).any(|from| self.plan.cycles.are_linked(from, self.id))
    }

    fn must_name_default(&self, value: &Value) -> bool {
        value.definition().is_none_or(|it| it.name.is_none()) && self.house.wants_named_defaults()
    }

    fn has_only_existing_names(&self, structure: &Structure<'_>) -> bool {
        use crate::esm::plan::structure::Assigned;
        let names = &self.plan.shape(self.id).names;
        let existing = structure.names.iter().filter(|name| matches!(name.value, Some(Assigned::Value(value)) if self.existing_local(value, &[]).is_some()));
        existing.filter(|name| names.contains(&name.name)).count() == names.len()
    }

    /// `var name = module.exports = value` and `var name = exports` bring a name of their own.
    fn declared_holder(
        &mut self,
        definition: &ExportStatement,
        places: &[Range],
    ) -> Option<String> {
        let (symbol, head) = definition.variable?;
        let (whole, value) = (definition.statement, &definition.value);
        self.buffer.replace(Range::new(head.end, value.range.start), " = ");
        self.end_statement(value, whole, true);
        if definition.targets.is_empty() {
            self.buffer.replace(value.range, "{}");
        }
        self.keep_anonymous(value, MAIN);
        let variable = self.scope.name_of(symbol).to_owned();
        if !self.scope.is_hidden(&variable, places, None) {
            return Some(variable);
        }
        let holder = self.holder_name(places, false);
        self.buffer.insert(
            self.source.trailing_end(whole.end),
            format!(
                "{}{}",
                self.style.newline,
                self.statement(&format!("const {holder} = {variable}"))
            ),
        );
        Some(holder)
    }

    fn export_in_place(&mut self, definition: &ExportStatement) {
        let (whole, value) = (definition.statement, &definition.value);
        let is_watched = self.must_stay_anonymous(value, MAIN);
        let is_declaration = match &value.kind {
            ValueKind::Function(it) | ValueKind::Class(it) => match it
                .name
                .map(|symbol| self.scope.name_of(symbol).to_owned())
            {
                Some(name) => self.scope.is_free(&name).then(|| self.scope.claim(&name)).is_some(),
                None => !is_watched,
            },
            _ => false,
        };
        self.buffer.replace(Range::new(whole.start, value.range.start), "export default ");
        let text = value.range.of(self.source.text);
        let word = text
            .split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$')
            .next()
            .unwrap_or_default();
        let would_be_declaration = matches!(word, "function" | "class")
            || (word == "async" && text[5..].trim_start().starts_with("function"));
        self.keep_anonymous(value, MAIN);
        if would_be_declaration && !is_declaration && !is_watched {
            self.buffer.insert(value.range.start, "(");
            self.buffer.insert(value.range.end, ")");
        }
        self.end_statement(value, whole, !is_declaration);
    }

    /// Returns the variable, and whether its declaration is the default export already.
    fn export_through_variable(
        &mut self,
        definition: &ExportStatement,
        places: &[Range],
    ) -> (String, bool) {
        let (whole, value) = (definition.statement, &definition.value);
        let own_name = value
            .definition()
            .and_then(|it| it.name)
            .map(|symbol| (symbol, self.scope.name_of(symbol).to_owned()));
        let holder = match own_name {
            Some((symbol, name))
                if self.scope.is_free(&name)
                    && !self.scope.is_hidden(&name, places, Some(symbol)) =>
            {
                self.scope.claim(&name);
                name
            }
            _ => self.holder_name(places, matches!(value.kind, ValueKind::Class(_))),
        };
        let is_declaration = self.is_declarable(value, &holder, MAIN);
        let needs_semicolon = self.declare(
            whole.start,
            value,
            if is_declaration { "export default " } else { "" },
            &holder,
            MAIN,
        );
        self.end_statement(value, whole, needs_semicolon);
        (holder, is_declaration)
    }
}
