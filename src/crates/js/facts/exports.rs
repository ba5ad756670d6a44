//! What a file does with `module.exports`.

use oxc_index::IndexVec;
use regraft_base::edit::Range;
use swc_atoms::Atom;
use thin_vec::ThinVec;

use super::{RoutineId, SiteId, SymbolId};

#[derive(Clone, Debug, Default)]
pub struct Exports {
    /// Every `module.exports`, `exports` and top-level `this`, in text order.
    pub references: Vec<ExportReference>,
    /// The top-level statements that do nothing but export, in text order.
    pub statements: IndexVec<ExportStatementId, ExportStatement>,
    /// The names in `export` declarations.
    pub declared: ThinVec<Atom>,
    /// TypeScript's `export = value`.
    pub assignment: Option<Box<TsExportAssignment>>,
}

/// How the exports object is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    ModuleExports,
    Exports,
    This,
}

#[derive(Clone, Debug)]
pub struct ExportReference {
    pub via: Via,
    pub range: Range,
    /// The fixed property that follows, with the range of that whole expression.
    pub member: Option<(Atom, Range)>,
    pub action: ExportAction,
    pub routine: RoutineId,
    pub conditional: bool,
    /// It stands for a key and a value at once: `{ exports }`.
    pub shorthand: bool,
    /// The entry of [`Exports::statements`] that it is a target of.
    pub statement: Option<ExportStatementId>,
}

impl ExportReference {
    /// It gives `module.exports` or `exports` another value.
    pub fn replaces(&self) -> bool {
        self.action == ExportAction::Assign && self.member.is_none()
    }
}

/// What happens to the member, or to the object where there is no fixed member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportAction {
    Read,
    Call,
    /// It, or an unknown property of it, may be changed from here on: `use(exports)`,
    /// `exports[key] = value`.
    Escape,
    Assign,
}

oxc_index::define_index_type! {
    /// An entry of [`Exports::statements`].
    pub struct ExportStatementId = u32;
}

/// `a = b = value;`, where at least one target is an export.
#[derive(Clone, Debug)]
pub struct ExportStatement {
    pub statement: Range,
    /// `var name = ...`, with the range from the keyword to the name.
    pub variable: Option<(SymbolId, Range)>,
    /// It is `var exports = ...`.
    pub declares_exports: bool,
    pub targets: Vec<ExportTarget>,
    pub value: Value,
}

impl ExportStatement {
    pub fn replaces_exports(&self) -> bool {
        self.targets.contains(&ExportTarget::Whole(Via::ModuleExports))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExportTarget {
    /// `module.exports = value`
    Whole(Via),
    /// `exports.name = value`
    Property(Via, Atom),
}

impl ExportTarget {
    pub fn name(&self) -> Option<&Atom> {
        match self {
            Self::Whole(_) => None,
            Self::Property(_, name) => Some(name),
        }
    }

    /// The name under which a call finds the value.
    pub fn routine_name(&self) -> Atom {
        self.name().cloned().unwrap_or_else(|| super::MAIN.into())
    }
}

#[derive(Clone, Debug)]
pub struct Value {
    pub range: Range,
    pub kind: ValueKind,
}

impl Value {
    pub fn definition(&self) -> Option<&Definition> {
        match &self.kind {
            ValueKind::Function(definition) | ValueKind::Class(definition) => Some(definition),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum ValueKind {
    Variable(SymbolId),
    Function(Definition),
    Class(Definition),
    Arrow,
    Object(Vec<Property>),
    /// `require('./db')` or `require('./db').get`.
    Require(SiteId),
    /// The exports object under another name: `var api = module.exports`.
    Exports,
    Other,
}

/// A function or class expression.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Option<SymbolId>,
    /// Where a name would go.
    pub name_at: u32,
    pub routine: RoutineId,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub range: Range,
    pub key: Option<Atom>,
    pub kind: PropertyKind,
}

#[derive(Clone, Debug)]
pub enum PropertyKind {
    Value(Value),
    Method { key: Range, routine: RoutineId, is_async: bool, is_generator: bool },
    Accessor,
    Spread,
}

#[derive(Clone, Debug)]
pub struct TsExportAssignment {
    pub statement: Range,
    pub value: Range,
    pub variable: Option<Atom>,
    /// What `namespace variable { ... }` declares.
    pub members: Vec<NamespaceMember>,
}

#[derive(Clone, Debug)]
pub struct NamespaceMember {
    pub name: Atom,
    pub is_value: bool,
}
