//! Names and functions that mean something else, or nothing, in strict mode.
//!
//! ```js
//! var package = 1;                          // a reserved name
//! if (ready) { function run() {} } run();   // a function that leaks out of its block
//! function f(a, a) { arguments.callee; }    // a repeated parameter, and `callee`
//! (function () { this.x = 1; })();          // `this` is the global object
//! ```

use regraft_base::edit::Range;
use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::access::{Access, Action, Reference, Root};
use super::functions::{FunctionId, FunctionInfo};
use super::{Collector, This};
use crate::facts::{
    ExportTarget, Obstacle, PropertyKind, RoutineId, Sloppy, SloppyKind, SloppyThis, SymbolId,
    SymbolKind, Value, ValueKind,
};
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

/// When parameters are written and read, as offsets.
///
/// Only in sloppy mode does `function (a) { a = 1; return arguments[0]; }` give 1.
#[derive(Default)]
struct ParameterTimes {
    first_writes: FxHashMap<SymbolId, u32>,
    last_reads: FxHashMap<SymbolId, u32>,
}

impl ParameterTimes {
    fn note_read(&mut self, symbol: SymbolId, read: &Reference, declared_in: RoutineId) {
        // A loop or a closure can come back to it at any time.
        let is_once = !read.in_loop && read.routine == declared_in;
        let latest = self.last_reads.entry(symbol).or_default();
        *latest = (*latest).max(if is_once { read.range.start } else { u32::MAX });
    }

    /// A use of `arguments` that can see a write to a parameter, or whose write a parameter shows.
    fn aliased_use(&self, function: &FunctionInfo) -> Option<Range> {
        let first_write =
            function.parameters.iter().filter_map(|it| self.first_writes.get(it)).min();
        let last_read = function.parameters.iter().filter_map(|it| self.last_reads.get(it)).max();
        let sees_alias = |(place, writes): &&(Range, bool)| match writes {
            true => last_read.is_some_and(|at| *at >= place.end),
            false => first_write.is_some_and(|at| *at <= place.start),
        };
        function.argument_uses.iter().find(sees_alias).map(|(place, _)| *place)
    }
}

impl Collector<'_> {
    pub(super) fn sloppy(&mut self, range: Range, kind: SloppyKind) {
        self.facts.sloppy.push(Sloppy { range, kind });
    }

    pub(super) fn note_reserved(&mut self, ident: &Ident, shorthand: bool) {
        if is_reserved_in_modules(&ident.sym) {
            self.sloppy(range(ident), SloppyKind::Reserved { name: ident.sym.clone(), shorthand });
        }
    }

    /// `delete x` removes a global, and gives `false` for any other variable.
    pub(super) fn note_deleted_name(&mut self, deletion: &UnaryExpr) {
        match unwrapped(&deletion.arg) {
            Expr::Ident(name) if name.ctxt == self.unresolved => self
                .sloppy(range(name), SloppyKind::Global { shorthand: false, is_assigned: false }),
            _ => self.sloppy(range(deletion), SloppyKind::Literal("false".into())),
        }
    }

    pub(super) fn note_function_declaration(
        &mut self,
        symbol: SymbolId,
        name: &Ident,
        statement: Range,
    ) {
        let block = if self.at.strict { None } else { self.at.block };
        if block.is_some() || (self.at.block.is_none() && !self.at.in_any_function) {
            self.pending.function_declarations.push(FunctionDeclaration {
                symbol,
                name: range(name),
                statement,
                block,
            });
        }
    }

    pub(super) fn note_parameters(&mut self, function: FunctionId, parameters: &[Param]) {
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

    /// Walks a use of `arguments`.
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

    /// Settles what takes all of a name's references to judge.
    pub(super) fn finish_sloppy(&mut self, references: &[Reference]) {
        self.note_html_comments();
        self.settle_function_declarations(references);
        let mut argument_uses = self.functions.iter().flat_map(|function| &function.argument_uses);
        let writes_arguments = argument_uses.any(|(_, writes)| *writes);
        let mut times = ParameterTimes::default();
        for reference in references {
            let Root::Symbol(symbol) = reference.root else { continue };
            if writes_arguments {
                times.note_read(symbol, reference, self.bindings[symbol].declared_in);
            }
            if reference.action.writes() && self.facts.symbol(symbol).kind == SymbolKind::Parameter
            {
                self.note_parameter_write(symbol, reference, &mut times);
            }
            self.judge_reference(symbol, reference);
        }
        self.finish_silent_writes();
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
            if !function.strict {
                self.judge_function(&function, exported.get(&function.routine), &times);
            }
        }
    }

    fn note_parameter_write(
        &mut self,
        symbol: SymbolId,
        write: &Reference,
        times: &mut ParameterTimes,
    ) {
        match (write.depth, &write.first) {
            (0, _) => {
                let at = if write.in_loop { 0 } else { write.end };
                times.first_writes.entry(symbol).or_insert(at);
            }
            (1, Some(key)) if !write.strict => {
                self.facts.traits.parameter_writes.push((key.clone(), write.range));
            }
            _ => {}
        }
    }

    fn judge_reference(&mut self, symbol: SymbolId, reference: &Reference) {
        let function = self.bindings[symbol].function;
        if !reference.strict {
            // `run.caller` and `run.arguments` throw for a strict function.
            if function.is_some()
                && matches!(reference.first.as_deref(), Some("caller" | "arguments"))
            {
                self.obstacle(reference.range, Obstacle::SloppySyntax);
            }
            if self.writes_silently(symbol, reference) {
                self.obstacle(reference.range, Obstacle::SilentWrite);
            }
        }
        // In `run()`, a sloppy function gets the global object as its `this`.
        if let (0, Action::Call(_), Some(function)) = (reference.depth, reference.action, function)
        {
            self.functions[function].receiver.get_or_insert(SloppyThis::MaybeGlobal);
        }
    }

    /// Judges the uses of `this` and `arguments` in a sloppy function.
    fn judge_function(
        &mut self,
        function: &FunctionInfo,
        exported_as: Option<&Atom>,
        times: &ParameterTimes,
    ) {
        let receiver = function.receiver.clone();
        let receiver = receiver.or_else(|| exported_as.cloned().map(SloppyThis::IfCalledPlainly));
        if !function.guards_this
            && let Some(receiver) = receiver
        {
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
        if let Some(place) = times.aliased_use(function) {
            self.obstacle(place, Obstacle::ArgumentsAlias);
        }
    }

    /// The name under which each exported function is exported.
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

    /// Judges the functions that are declared twice, or in a block and used outside it.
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
