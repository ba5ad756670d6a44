//! What a file's code does when it runs, function by function.
//!
//! A *routine* is a function or the top-level code, cut down to the *steps* that other code could
//! notice:
//!
//! ```js
//! function add(row) {
//!     console.log(row);   // an effect
//!     rows.push(row);     // a change of state
//!     check(row);         // a run of another routine
//!     db.save(row);       // a use of an import
//! }
//! ```

use swc_atoms::Atom;

use super::SiteId;
use crate::facts::effects::Effects;

oxc_index::define_index_type! {
    /// A function of one file, or its top-level code.
    pub struct RoutineId = u32;
    DEFAULT = LOAD;
}

/// The top-level code, with the function expressions that it calls on the spot.
pub const LOAD: RoutineId = RoutineId::from_raw_unchecked(0);

/// The name of a function that is the whole of `module.exports`.
pub const MAIN: &str = "module.exports";

#[derive(Clone, Debug, Default)]
pub struct Routine {
    /// Each with the offset by which it has happened. Only [`LOAD`] has a step more than once.
    pub steps: Vec<(u32, Step)>,
    /// The offset in the top-level code at which it is first called, if this file does so.
    pub first_run: Option<u32>,
    /// It is one function of the file. Other routines stand for an alias, a getter, or all
    /// functions of one name.
    pub is_function: bool,
    /// It uses `this`, and not behind a `this instanceof` guard.
    pub uses_this: bool,
    /// It is async, and nothing else runs while it waits, so one more `await` cannot be observed.
    pub awaits_freely: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Effect(Effects),
    /// A change to a variable or object that the file keeps between calls.
    ChangeState {
        /// It may be no more than filling a cache: `if (!cache) cache = load()`.
        guarded: bool,
    },
    Run {
        routine: RoutineId,
        /// The result is not used, so the call is there for its effects.
        discarded: bool,
    },
    /// A use of the value that a site gave.
    Use {
        site: SiteId,
        member: Option<Atom>,
        how: ImportUse,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ImportUse {
    /// `db.ready`
    Read,
    /// `db.ready = true`
    Write,
    /// It is the first argument of a call whose result is not used: `patch(db);`.
    Lend,
    /// It is the first argument of another call, which may change it all the same: `x = wrap(db)`.
    Pass {
        /// The name of a property follows it: `stub(db, 'get')`.
        is_keyed: bool,
    },
    /// A method of what it has made is called: `express().listen()`.
    CallOnResult { method: Atom, discarded: bool },
    Call {
        /// The last name in the chain that is called.
        method: Option<Atom>,
        discarded: bool,
        takes_callback: bool,
        /// The call is in the top-level code itself.
        at_load: bool,
    },
}
