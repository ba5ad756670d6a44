//! Code that means something else, or nothing, in strict mode.

use regraft_base::edit::Range;
use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::access::{Access, Action, Reference, Root, property_key};
use super::{Collector, This};
use crate::modules::facts::{
    ExportTarget, Obstacle, PropertyKind, RoutineId, Sloppy, SloppyKind, SloppyThis, SymbolId,
    SymbolKind, Value, ValueKind,
};
use crate::recognize::constants::Constant;
use crate::syntax::expr::unwrapped;
use crate::syntax::names::is_reserved_in_modules;
use crate::syntax::range;

pub struct FunctionDeclaration {
    symbol: SymbolId,
    name: Range,
    statement: Range,
    /// Set in a sloppy block, whose functions leak out of it.
    block: Option<Range>,
}

impl Collector<'_> {
    fn sloppy(&mut self, range: Range, kind: SloppyKind) {
        self.facts.sloppy.push(Sloppy { range, kind });
    }

    pub(super) fn note_reserved(&mut self, ident: &Ident, shorthand: bool) {
        if is_reserved_in_modules(&ident.sym) {
            self.sloppy(range(ident), SloppyKind::Reserved { name: ident.sym.clone(), shorthand });
        }
    }

    pub(super) fn note_legacy_literal(&mut self, literal: &Lit) {
        let place = range(literal);
        let raw = place.of(self.source.text);
        let modern =
            if matches!(literal, Lit::Num(_)) { modern_number(raw) } else { modern_string(raw) };
        if let Some(modern) = modern {
            self.sloppy(place, SloppyKind::Literal(modern));
        }
    }

    /// Only a global can be deleted by its name.
    pub(super) fn note_deleted_name(&mut self, deletion: &UnaryExpr) {
        match unwrapped(&deletion.arg) {
            Expr::Ident(name) if name.ctxt == self.unresolved => self
                .sloppy(range(name), SloppyKind::Global { shorthand: false, is_assigned: false }),
            _ => self.sloppy(range(deletion), SloppyKind::Literal("false".into())),
        }
    }

    pub(super) fn note_html_comments(&mut self) {
        for comment in self.source.comments {
            let opener = ["<!--", "-->"]
                .into_iter()
                .find(|opener| comment.of(self.source.text).starts_with(opener));
            if let Some(opener) = opener {
                self.sloppy(
                    Range::new(comment.start, comment.start + opener.len() as u32),
                    SloppyKind::Literal("//".into()),
                );
            }
        }
    }

    pub(super) fn note_function_declaration(
        &mut self,
        symbol: SymbolId,
        name: &Ident,
        statement: Range,
    ) {
        let block = self.at.block.filter(|_| !self.at.strict);
        if block.is_some() || (self.at.block.is_none() && !self.at.in_any_function) {
            self.pending.function_declarations.push(FunctionDeclaration {
                symbol,
                name: range(name),
                statement,
                block,
            });
        }
    }

    pub(super) fn note_parameters(&mut self, function: usize, parameters: &[Param]) {
        let names: Option<Vec<&Ident>> =
            parameters.iter().map(|parameter| Some(&parameter.pat.as_ident()?.id)).collect();
        let names = names.unwrap_or_default();
        for (index, name) in names.iter().enumerate() {
            let symbol = self.symbol(name);
            self.functions[function].parameters.push(symbol);
            let is_repeated = self.facts.symbol(symbol).declarations > 1;
            if is_repeated && names[index + 1..].iter().any(|later| later.sym == name.sym) {
                self.sloppy(range(*name), SloppyKind::Shadowed(name.sym.clone()));
            }
        }
    }

    pub(super) fn arguments(&mut self, place: Range, access: Access<'_>) {
        let Some(index) = self.at.function else {
            if self.at.this == This::Exports {
                self.obstacle(place, Obstacle::WrapperFunction);
            }
            return;
        };
        if self.at.strict || access.first_is("length") {
            return;
        }
        if !access.first_is("callee") {
            let writes = (access.depth == 1 && access.action.writes()) || access.is(Action::Mutate);
            self.functions[index].argument_uses.push((place, writes));
        } else if access.second.is_some_and(|name| name == "caller") {
            self.obstacle(place, Obstacle::SloppySyntax);
        } else {
            self.functions[index].callee_uses.push(access.first_range);
        }
    }

    pub(super) fn note_getters_without_setters(&mut self, object: &ObjectLit) {
        let properties = || object.props.iter().filter_map(|property| property.as_prop());
        for key in properties().filter_map(|property| property_key(&property.as_getter()?.key)) {
            if !properties().any(|other| {
                other.as_setter().and_then(|setter| property_key(&setter.key)).as_ref()
                    == Some(&key)
            }) {
                self.facts.traits.read_only_keys.push(key);
            }
        }
    }

    pub(super) fn note_class_getters_without_setters(&mut self, class: &Class) {
        let keys = |kind| {
            let methods = class.body.iter().filter_map(|member| member.as_method());
            methods
                .filter(move |method| method.kind == kind)
                .filter_map(|method| property_key(&method.key))
        };
        let setters: Vec<_> = keys(MethodKind::Setter).collect();
        self.facts
            .traits
            .read_only_keys
            .extend(keys(MethodKind::Getter).filter(|key| !setters.contains(key)));
    }

    pub(super) fn note_descriptor(&mut self, key: Atom, descriptor: &ObjectLit) {
        let allows_writes =
            descriptor.props.iter().filter_map(|property| property.as_prop()).any(|property| {
                match &**property {
                    Prop::KeyValue(KeyValueProp { key, value }) => {
                        match property_key(key).as_deref() {
                            Some("writable") => {
                                !matches!(**value, Expr::Lit(Lit::Bool(Bool { value: false, .. })))
                            }
                            name => name == Some("set"),
                        }
                    }
                    Prop::Method(method) => {
                        property_key(&method.key).is_some_and(|name| name == "set")
                    }
                    _ => false,
                }
            });
        if !allows_writes {
            self.facts.traits.read_only_keys.push(key);
        }
    }

    pub(super) fn note_locked(&mut self, object: &Expr) {
        if self.exports_via(object).is_some() {
            self.facts.traits.freezes_exports = true;
        } else if let Expr::Ident(ident) = unwrapped(object) {
            let symbol = self.symbol(ident);
            self.bindings[symbol].frozen = true;
        }
    }

    /// Settles what takes all of a name's references to judge.
    pub(super) fn finish_sloppy(&mut self, references: &[Reference]) {
        self.note_html_comments();
        self.settle_function_declarations(references);
        let mut first_writes: FxHashMap<SymbolId, u32> = FxHashMap::default();
        let mut last_reads: FxHashMap<SymbolId, u32> = FxHashMap::default();
        let writes_arguments = self
            .functions
            .iter()
            .flat_map(|function| &function.argument_uses)
            .any(|(_, writes)| *writes);
        for reference in references {
            let Root::Symbol(symbol) = reference.root else { continue };
            if writes_arguments {
                // A loop or a closure can come back to it at any time.
                let is_once =
                    !reference.in_loop && reference.routine == self.bindings[symbol].declared_in;
                let latest = last_reads.entry(symbol).or_default();
                *latest = (*latest).max(if is_once { reference.range.start } else { u32::MAX });
            }
            if reference.depth == 0
                && reference.action.writes()
                && self.facts.symbol(symbol).kind == SymbolKind::Parameter
            {
                first_writes.entry(symbol).or_insert(if reference.in_loop {
                    0
                } else {
                    reference.end
                });
            }
            if !reference.strict
                && reference.depth == 1
                && reference.action.writes()
                && self.facts.symbol(symbol).kind == SymbolKind::Parameter
            {
                self.facts
                    .traits
                    .parameter_writes
                    .extend(reference.first.clone().map(|key| (key, reference.range)));
            }
            let is_function = self.bindings[symbol].function.is_some();
            if is_function
                && !reference.strict
                && matches!(reference.first.as_deref(), Some("caller" | "arguments"))
            {
                self.obstacle(reference.range, Obstacle::SloppySyntax);
            }
            if !reference.strict && self.writes_silently(symbol, reference) {
                self.obstacle(reference.range, Obstacle::SilentWrite);
            }
            if let (0, Action::Call(_), Some(function)) =
                (reference.depth, reference.action, self.bindings[symbol].function)
            {
                self.functions[function].receiver.get_or_insert(SloppyThis::MaybeGlobal);
            }
        }
        if let Some(place) =
            self.pending.sloppy_export_write.filter(|_| self.facts.traits.freezes_exports)
        {
            self.obstacle(place, Obstacle::SilentWrite);
        }
        let read_only = &self.facts.traits.read_only_keys;
        if let Some((_, place)) =
            self.pending.sloppy_keys.iter().find(|(key, _)| read_only.contains(key))
        {
            self.obstacle(*place, Obstacle::SilentWrite);
        }
        for (symbol, receiver) in std::mem::take(&mut self.pending.explicit_receivers) {
            if let Some(function) = self.bindings[symbol].function {
                let slot = &mut self.functions[function].receiver;
                if *slot != Some(SloppyThis::MaybePrimitive) {
                    *slot = Some(receiver);
                }
            }
        }
        let exported = self.exported_routines();
        for function in std::mem::take(&mut self.functions) {
            if function.needs_this() && !function.guards_this {
                self.facts.routines[function.routine].uses_this = true;
            }
            if function.strict {
                continue;
            }
            let receiver = function.receiver.clone().or_else(|| {
                exported.get(&function.routine).cloned().map(SloppyThis::IfCalledPlainly)
            });
            if let (Some(receiver), false) = (receiver, function.guards_this) {
                for place in &function.this_uses {
                    self.sloppy(*place, SloppyKind::This(receiver.clone()));
                }
            }
            for place in &function.callee_uses {
                match (&function.own_name, function.name_at) {
                    (None, None) => self.obstacle(*place, Obstacle::SloppySyntax),
                    (name, name_at) => self.sloppy(
                        *place,
                        SloppyKind::Callee { name: name.clone(), name_at: name_at.unwrap_or(0) },
                    ),
                }
            }
            let first_write =
                function.parameters.iter().filter_map(|symbol| first_writes.get(symbol)).min();
            let last_read =
                function.parameters.iter().filter_map(|symbol| last_reads.get(symbol)).max();
            let sees_alias = |(place, writes): &&(Range, bool)| match writes {
                true => last_read.is_some_and(|at| *at >= place.end),
                false => first_write.is_some_and(|at| *at <= place.start),
            };
            if let Some((place, _)) = function.argument_uses.iter().find(sees_alias) {
                self.obstacle(*place, Obstacle::ArgumentsAlias);
            }
        }
    }

    fn writes_silently(&self, id: SymbolId, reference: &Reference) -> bool {
        let (symbol, binding) = (self.facts.symbol(id), &self.bindings[id]);
        let is_function = binding.function.is_some()
            || symbol.routine.is_some()
            || symbol.kind == SymbolKind::Class;
        reference.action.writes()
            && match (reference.depth, reference.first.as_deref()) {
                (0, _) => symbol.kind == SymbolKind::Other && is_function,
                (1, Some("name" | "length")) if is_function => true,
                (1, _)
                    if self.facts.traits.throws_primitive && is_name_of_an_error(&symbol.name) =>
                {
                    symbol.kind == SymbolKind::Parameter
                }
                (1, _) => {
                    let is_string =
                        matches!(binding.constant, Some(Constant::Path(_) | Constant::OwnFolder));
                    binding.frozen || (is_string && !symbol.reassigned)
                }
                _ => false,
            }
    }

    fn exported_routines(&self) -> FxHashMap<RoutineId, Atom> {
        let routine_of = |value: &Value| match &value.kind {
            ValueKind::Function(definition) => Some(definition.routine),
            ValueKind::Variable(symbol) => self.facts.symbol(*symbol).routine,
            _ => None,
        };
        let mut routines = FxHashMap::default();
        for statement in &self.facts.exports.statements {
            routines.extend(
                routine_of(&statement.value)
                    .zip(statement.targets.first().map(ExportTarget::routine_name)),
            );
            let ValueKind::Object(properties) = &statement.value.kind else { continue };
            for property in properties {
                let routine = match &property.kind {
                    PropertyKind::Value(value) => routine_of(value),
                    PropertyKind::Method { routine, .. } => Some(*routine),
                    _ => None,
                };
                routines.extend(routine.zip(property.key.clone()));
            }
        }
        routines
    }

    fn settle_function_declarations(&mut self, references: &[Reference]) {
        let mut groups: FxHashMap<SymbolId, (Vec<FunctionDeclaration>, Vec<&Reference>)> =
            FxHashMap::default();
        for declaration in std::mem::take(&mut self.pending.function_declarations) {
            if declaration.block.is_some() || self.facts.symbol(declaration.symbol).declarations > 1
            {
                groups.entry(declaration.symbol).or_default().0.push(declaration);
            }
        }
        if groups.is_empty() {
            return;
        }
        for reference in references {
            if let Root::Symbol(symbol) = reference.root {
                groups.entry(symbol).and_modify(|(_, uses)| uses.push(reference));
            }
        }
        for (symbol, (declarations, uses)) in groups {
            let name = self.facts.symbol(symbol).name.clone();
            let (in_blocks, at_top): (Vec<_>, Vec<_>) =
                declarations.iter().partition(|function| function.block.is_some());
            for hidden in at_top.iter().rev().skip(1) {
                self.sloppy(hidden.name, SloppyKind::Shadowed(name.clone()));
            }
            if let Some((_, statement)) = self
                .pending
                .bare_vars
                .iter()
                .find(|(bare, _)| *bare == symbol && !at_top.is_empty())
            {
                self.sloppy(*statement, SloppyKind::RedundantVar);
            }
            let is_inside = |function: &FunctionDeclaration, place: Range| {
                function.block.is_some_and(|block| block.contains(place))
            };
            if uses
                .iter()
                .all(|used| in_blocks.iter().any(|function| is_inside(function, used.range)))
            {
                continue;
            }
            self.facts.symbols[symbol].reassigned |= !in_blocks.is_empty();
            for function in in_blocks {
                if uses.iter().any(|used| {
                    is_inside(function, used.range) && used.range.start < function.statement.start
                }) {
                    self.obstacle(function.name, Obstacle::SloppySyntax);
                } else {
                    self.sloppy(function.statement, SloppyKind::BlockFunction(name.clone()));
                }
            }
        }
    }
}

fn is_name_of_an_error(name: &str) -> bool {
    matches!(name, "e" | "err" | "error" | "ex" | "exception")
}

/// `0755` gives `0o755`, and `09` gives `9`.
fn modern_number(raw: &str) -> Option<String> {
    let digits =
        raw.strip_prefix('0').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))?;
    let is_octal = digits.bytes().all(|digit| (b'0'..=b'7').contains(&digit));
    Some(if is_octal { format!("0o{digits}") } else { digits.trim_start_matches('0').to_owned() })
}

/// Spells octal escapes in hexadecimal, and `\8` and `\9` as the digits that they are.
fn modern_string(raw: &str) -> Option<String> {
    if !raw.contains('\\') {
        return None;
    }
    let mut modern = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some((before, escape)) = rest.split_once('\\') {
        modern.push_str(before);
        let first = escape.chars().next()?;
        let most = if first <= '3' { 3 } else { 2 };
        let octal =
            escape.bytes().take(most).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
        let is_null = first == '0' && !escape[1..].starts_with(|c: char| c.is_ascii_digit());
        let taken = if octal > 0 && !is_null {
            modern.push_str(&format!("\\x{:02x}", u8::from_str_radix(&escape[..octal], 8).ok()?));
            octal
        } else {
            if !matches!(first, '8' | '9') {
                modern.push('\\');
            }
            modern.push(first);
            first.len_utf8()
        };
        rest = &escape[taken..];
    }
    modern.push_str(rest);
    (modern != raw).then_some(modern)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn legacy_literals_keep_their_value() {
        assert_eq!(modern_number("0755").as_deref(), Some("0o755"));
        assert_eq!(modern_number("089.5").as_deref(), Some("89.5"));
        assert_eq!(modern_number("0.5"), None);
        assert_eq!(modern_string(r"'\033[\400\8\08'").as_deref(), Some(r"'\x1b[\x2008\x008'"));
        assert_eq!(modern_string(r"'\0 \\1'"), None);
    }
}
