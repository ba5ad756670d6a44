//! Each assignment to an export becomes a declaration.
//!
//! ```js
//! exports.a = function () {};   // export function a() {}
//! function b() {}               // export function b() {}
//! exports.b = b;
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::{ExportStatement, Form, SymbolId, ValueKind};
use regraft_js::syntax::print;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::{Emitter, Specifiers};

impl Emitter<'_> {
    pub(super) fn export_declarations(&mut self) {
        let exports = &self.facts.exports;
        let mut reads: FxHashMap<&Atom, Vec<Range>> = FxHashMap::default();
        for (name, range) in exports
            .references
            .iter()
            .filter(|it| it.statement.is_none())
            .filter_map(|it| it.member.as_ref())
        {
            reads.entry(name).or_default().push(*range);
        }
        // These are declared by imports, or are exported already.
        let patterns = self.facts.sites.iter().filter_map(|site| match &site.form {
            Form::Declarator { pattern, .. } => Some(pattern.symbols()),
            _ => None,
        });
        let mut spoken_for: FxHashSet<SymbolId> = patterns.flatten().collect();
        let (mut properties, mut listed) = (Vec::new(), Specifiers::new());
        for statement in &exports.statements {
            let names: Vec<&Atom> =
                statement.targets.iter().filter_map(|target| target.name()).collect();
            let places: Vec<Range> =
                names.iter().filter_map(|name| reads.get(name)).flatten().copied().collect();
            let (local, is_declared) =
                self.export_statement(statement, &names, &places, &mut spoken_for);
            places.iter().for_each(|place| self.buffer.replace(*place, &local));
            // `a = b = value` assigns from the right.
            properties
                .extend(names.iter().rev().map(|name| print::property(name, &local, self.style)));
            let others = names.iter().filter(|name| !(is_declared && ***name == *local));
            let others: Specifiers = others.map(|name| (local.clone(), name.to_string())).collect();
            if is_declared
                || self.existing_local(&statement.value, &places).is_none()
                || statement.variable.is_some()
            {
                listed.extend(others);
            } else if self.has_own_comments(statement.statement) {
                let list = self.export_list(&others, "");
                self.buffer.replace(statement.statement, &list);
            } else {
                self.buffer.remove_statement(statement.statement);
                listed.extend(others);
            }
        }
        if self.plan.shape(self.id).has_default {
            self.export_object_of(&print::braces(&properties, 24, self.style), listed);
        } else {
            self.append_list(&listed);
        }
    }

    /// Whether a line may be `start` and then the text from `offset` on.
    fn has_room_for(&self, start: &str, offset: u32) -> bool {
        let rest = self.source.slice(offset, self.source.line_end(offset));
        !self.house.is_too_long(&[start, rest].concat())
    }

    pub(super) fn has_own_comments(&self, statement: Range) -> bool {
        let extent = Range::new(
            self.source.attached_start(statement.start),
            self.source.trailing_end(statement.end),
        );
        !self.source.comments_in(extent).is_empty()
    }

    /// Returns the variable that holds the value, and whether its declaration exports it under that name.
    fn export_statement(
        &mut self,
        statement: &ExportStatement,
        names: &[&Atom],
        places: &[Range],
        spoken_for: &mut FxHashSet<SymbolId>,
    ) -> (String, bool) {
        let (whole, value) = (statement.statement, &statement.value);
        let is_name = |local: &str| names.iter().any(|name| *name == local);
        if let Some((symbol, head)) = statement.variable {
            let variable = self.scope.name_of(symbol).to_owned();
            spoken_for.insert(symbol);
            self.buffer.replace(Range::new(head.end, value.range.start), " = ");
            self.end_statement(value, whole, true);
            if self.scope.is_hidden(&variable, places, None) {
                let local = self.local_for(names[0], places);
                self.buffer.insert(
                    self.source.trailing_end(whole.end),
                    format!(
                        "{}{}",
                        self.style.newline,
                        self.statement(&format!("const {local} = {variable}"))
                    ),
                );
                return (local, false);
            }
            let is_declared = is_name(&variable);
            self.buffer.insert(whole.start, if is_declared { "export " } else { "" });
            return (variable, is_declared);
        }
        if let Some(local) = self.existing_local(value, places) {
            let declaration = match value.kind {
                ValueKind::Variable(symbol)
                    if is_name(&local)
                        && !self.has_own_comments(whole)
                        && spoken_for.insert(symbol) =>
                {
                    let declaration = self.facts.symbol(symbol).statement;
                    declaration.filter(|it| self.has_room_for("export ", it.start))
                }
                _ => None,
            };
            if let Some(declaration) = declaration {
                self.buffer.insert(declaration.start, "export ");
                self.buffer.remove_statement(whole);
            }
            return (local, declaration.is_some());
        }
        let local = self.local_for(names[0], places);
        let is_declared = is_name(&local)
            && (value.definition().is_some()
                || self.has_room_for(&format!("export const {local} = "), value.range.start));
        let needs_semicolon = self.declare(
            whole.start,
            value,
            if is_declared { "export " } else { "" },
            &local,
            names[0],
        );
        self.end_statement(value, whole, needs_semicolon);
        (local, is_declared)
    }
}
