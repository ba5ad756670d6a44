//! What only a TypeScript file has, or only matters once its compiler stops writing CommonJS.

use regraft_base::edit::Range;
use swc_atoms::Atom;
use thin_vec::ThinVec;

use super::{RoutineId, SiteId};

#[derive(Clone, Debug, Default)]
pub struct Typed {
    /// The top-level names that are declared as a type and as no value.
    pub types: ThinVec<Atom>,
    pub local_exports: ThinVec<LocalExport>,
    pub metadata: ThinVec<Metadata>,
    pub passed_imports: ThinVec<PassedImport>,
    /// Each `db` whose keys are gone through, as in `Object.values(db)`, with its site.
    pub enumerations: ThinVec<(SiteId, Range)>,
    /// Each `db` of `db.hasOwnProperty(key)`, with its site and the name that it is imported by.
    pub own_key_tests: ThinVec<(SiteId, Option<Atom>, Range)>,
}

/// `export { local as name }`, `export default local` or `export default class local {}`.
#[derive(Clone, Debug)]
pub struct LocalExport {
    pub name: Atom,
    pub local: Atom,
    /// For an entry of a list, its own range and that of the statement.
    pub listed: Option<(Range, Range)>,
    pub type_only: bool,
}

/// A type that `emitDecoratorMetadata` reads as a value.
#[derive(Clone, Debug)]
pub struct Metadata {
    pub name: Atom,
    pub range: Range,
    /// The routine that defines its class.
    pub routine: RoutineId,
    /// A decorator is told the type in another way: `@ManyToOne(() => User)`.
    pub is_spare: bool,
}

/// An import whose value is taken and not looked into, so that `undefined` would not throw: `[User]`.
#[derive(Clone, Debug)]
pub struct PassedImport {
    pub site: SiteId,
    pub name: Atom,
    pub offset: u32,
    pub routine: RoutineId,
}
