//! What one file imports, exports and does while it loads.
//!
//! Facts keep their byte ranges and outlive the syntax tree, so edits need no second parse. A
//! plan holds those of all files at once, so a list that is mostly empty is a `ThinVec`, which takes
//! one word, and a large part that is mostly absent is boxed.

pub mod builtins;
mod collect;
pub mod effects;
mod exports;
mod folder_loops;
mod routines;
mod runtime;
mod sites;
mod typescript;
mod waits;

use oxc_index::{IndexVec, index_vec};
use regraft_base::edit::Range;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;
use thin_vec::ThinVec;

use crate::project::Format;
use crate::recognize::scan::{Found, Lead, scan};
use crate::syntax::Style;
pub use collect::collect;
pub(crate) use collect::{declared_names, is_mutating_method};
pub use exports::*;
pub use folder_loops::*;
pub use routines::*;
pub use runtime::*;
pub use sites::*;
pub use typescript::*;
pub use waits::*;

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub style: Style,
    pub comments: Vec<Range>,
    /// The pieces of strings and templates that span lines, in text order. Their indentation is
    /// data.
    pub multiline_strings: ThinVec<Range>,
    /// It has `import` or `export` declarations.
    pub has_module_syntax: bool,
    pub has_jsx: bool,
    /// The whole file is strict: it is an ES module, or opens with `'use strict'`.
    pub strict: bool,
    /// The top-level statements that follow the directives.
    pub statements: Vec<Range>,
    /// Every `'use strict'` directive, those in functions too.
    pub strict_directives: ThinVec<Range>,
    /// In text order, and then those of [`SiteKind::Listed`].
    pub sites: IndexVec<SiteId, Site>,
    pub declarations: IndexVec<DeclarationId, Declaration>,
    pub folder_loops: ThinVec<FolderLoop>,
    pub exports: Exports,
    pub runtime: ThinVec<RuntimeUse>,
    pub sloppy: ThinVec<Sloppy>,
    pub obstacles: ThinVec<(Range, Obstacle)>,
    pub mentions: ThinVec<Mention>,
    /// In the order of their sites.
    pub waits: ThinVec<Wait>,
    pub traits: Traits,
    pub typed: Typed,
    pub symbols: IndexVec<SymbolId, Symbol>,
    /// Names that the file uses and does not declare.
    pub globals: FxHashSet<Atom>,
    pub routines: IndexVec<RoutineId, Routine>,
    /// The routine that stands for all functions and methods of a name.
    pub routines_by_name: FxHashMap<Atom, RoutineId>,
}

impl Facts {
    /// For a file that does not parse: it may do anything with what it seems to load.
    pub fn of_unparsed(text: &str, format: Format) -> Self {
        // In CommonJS, a compiler makes a `require` of each import.
        let import =
            if format == Format::Module { SiteKind::DynamicImport } else { SiteKind::Require };
        let site = |Found { specifier, literal, lead }| {
            let kind = match lead {
                Lead::Require => SiteKind::Require,
                Lead::Names | Lead::Import => import.clone(),
                Lead::Other => return None,
            };
            Some(Site {
                usage: Usage { whole: true, escapes: true, ..Usage::default() },
                ..Site::new(kind, literal, Specifier::Fixed(specifier.into()), literal)
            })
        };
        let sites = scan(text).filter_map(site).collect();
        Self { sites, routines: index_vec![Routine::default()], ..Self::default() }
    }

    /// Most files are small, and the spare room in their lists would outweigh their facts.
    pub fn shrink(&mut self) {
        // The allocator would not shrink a block by less than half.
        fn fit<T>(list: &mut Vec<T>) {
            if list.len() < list.capacity() {
                let mut fitted = Vec::with_capacity(list.len());
                fitted.append(list);
                *list = fitted;
            }
        }
        fit(&mut self.sites.raw);
        fit(&mut self.symbols.raw);
        fit(&mut self.statements);
        fit(&mut self.comments);
        fit(&mut self.declarations.raw);
        fit(&mut self.exports.statements.raw);
        fit(&mut self.exports.references);
        fit(&mut self.routines.raw);
        self.routines.iter_mut().for_each(|routine| fit(&mut routine.steps));
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id]
    }

    pub fn routine(&self, id: RoutineId) -> &Routine {
        &self.routines[id]
    }

    /// The loop whose computed `require` this is.
    pub fn folder_loop(&self, site: SiteId) -> Option<&FolderLoop> {
        self.folder_loops.iter().find(|each| each.site == site)
    }

    pub fn uses_global(&self, name: &str) -> bool {
        self.globals.contains(&Atom::from(name))
    }

    pub fn routine_named(&self, name: &str) -> Option<RoutineId> {
        self.routines_by_name.get(&Atom::from(name)).copied()
    }

    /// Whether anything in the file depends on being run as CommonJS.
    pub fn uses_commonjs(&self) -> bool {
        self.sites.iter().any(|site| site.kind.needs_require())
            || !self.exports.references.is_empty()
            || !self.runtime.is_empty()
            || self.obstacles.iter().any(|(_, obstacle)| obstacle.is_about_wrapper())
    }

    /// Whether it would run the same, unchanged, as an ES module.
    pub fn suits_either_format(&self) -> bool {
        self.sloppy.is_empty()
            && self.obstacles.is_empty()
            && self.sites.is_empty()
            && self.exports.assignment.is_none()
            && !self.uses_commonjs()
    }

    /// When code at `offset` in `routine` can first run, as an offset into the top-level code.
    /// `None` if nothing in this file runs it during loading.
    pub fn load_time(&self, routine: RoutineId, offset: u32) -> Option<u32> {
        if routine == LOAD { Some(offset) } else { self.routine(routine).first_run }
    }
}

oxc_index::define_index_type! {
    /// A variable, function or class of one file.
    pub struct SymbolId = u32;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SymbolKind {
    Var,
    Lexical,
    Function,
    Class,
    Parameter,
    Import,
    /// The own name of a function or class expression, or a TypeScript declaration.
    #[default]
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Symbol {
    pub name: Atom,
    pub kind: SymbolKind,
    pub top_level: bool,
    /// Covers everywhere that the name is visible, and possibly more.
    pub scope: Range,
    /// The top-level statement that declares it and nothing else.
    pub statement: Option<Range>,
    /// Where it has its value: 0 for a hoisted function, `u32::MAX` without an initialiser.
    pub ready_at: u32,
    /// How often it is declared.
    pub declarations: u32,
    pub reassigned: bool,
    /// A property of its value is set by way of it: `name.key = value`.
    pub is_changed_through: bool,
    /// The function that it is declared to hold: `const name = () => {}`.
    pub routine: Option<RoutineId>,
}

impl Symbol {
    /// It holds one value from its declaration on.
    pub fn is_constant(&self) -> bool {
        !self.reassigned && self.declarations == 1 && self.ready_at != u32::MAX
    }
}

/// Things seen anywhere in the file, which only a few rules ask about.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    /// `error.code === 'MODULE_NOT_FOUND'`, which a failed `import` does not give.
    pub checks_not_found_code: bool,
    /// `value.constructor.name`
    pub reads_constructor_name: bool,
    /// `fs.writeFileSync(...)` or the like.
    pub writes_files: bool,
    /// `frame.getFileName()`
    pub reads_stack_paths: bool,
    /// `throw 'failed'`, on whose value a property cannot be set.
    pub throws_primitive: bool,
    /// One of its strings holds CommonJS code: `'module.exports = 1'`.
    pub has_commonjs_text: bool,
    /// It has `declare module 'x' { export = ... }`, which TypeScript refuses in an ES module.
    pub declares_commonjs_module: bool,
    /// `process.on('message', listener)`
    pub hears_messages: bool,
    /// `process.on('uncaughtException', (error, origin) => {})`
    pub reads_error_origin: bool,
    /// `mock.timers.enable()` or `sinon.useFakeTimers()`
    pub fakes_timers: bool,
    /// It calls `test`, `describe` or the like.
    pub registers_tests: bool,
    /// It calls `Object.freeze` or the like on what it exports.
    pub freezes_exports: bool,
    /// It does so on anything at all.
    pub freezes_objects: bool,
    /// The keys in `module.exports = Object.freeze({ a, b })`.
    pub frozen_keys: ThinVec<Atom>,
    /// The key of each sloppy `function (options) { options.key = value; }`.
    pub parameter_writes: ThinVec<(Atom, Range)>,
    /// Keys that it defines with only a getter, or as not writable.
    pub read_only_keys: ThinVec<Atom>,
}
