//! What running some code reads and changes, coarsely enough to compare any two pieces of code.
//!
//! An `import` runs before the code above it, so the migration has to know whether that could show:
//!
//! ```js
//! process.env.MODE = 'test';            // writes PROCESS
//! const config = require('./config');   // reads PROCESS, and so cannot go first
//! ```

use std::hash::{Hash, Hasher};
use std::ops::{BitOr, BitOrAssign};

/// A set of shared things. Those with a name of their own share bits by hash, which can only make
/// two pieces of code look more entangled than they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
// Aligned as a `u128` is, it would make every step of every routine a third larger.
#[repr(Rust, packed(8))]
pub struct Resources(u128);

impl Resources {
    pub const NONE: Self = Self(0);
    /// What the program prints, and the order in which tests are registered.
    pub const OUTPUT: Self = Self(1);
    /// The environment, arguments, working folder and listeners of the process.
    pub const PROCESS: Self = Self(1 << 1);
    /// Globals that the language and Node do not define.
    pub const GLOBALS: Self = Self(1 << 2);
    /// The objects that the language and Node define, as changed by `Array.prototype.last = f`.
    pub const STANDARD: Self = Self(1 << 3);
    pub const FILES: Self = Self(1 << 4);
    pub const CLOCK: Self = Self(1 << 5);
    /// The insides of dependencies.
    pub const PACKAGES: Self = Self(1 << 6);
    /// Written by code that may throw or exit.
    pub const EXIT: Self = Self(1 << 7);
    /// The queue of `process.nextTick`.
    pub const TICKS: Self = Self(1 << 8);
    /// The queue of `then` and `await`.
    pub const PROMISES: Self = Self(1 << 9);
    /// Timers, and the callbacks of input and output.
    pub const EVENTS: Self = Self(1 << 10);
    /// The cache and the hooks that decide what `require` gives.
    pub const LOADER: Self = Self(1 << 11);
    /// Input or output that is under way. Its order does not matter, but it goes on during an `await`.
    pub const PENDING: Self = Self(1 << 12);
    const FIXED_BITS: u64 = 13;

    pub const QUEUES: Self = Self::TICKS.and(Self::PROMISES).and(Self::EVENTS);
    /// What a dependency may look at while it loads.
    pub const AMBIENT: Self =
        Self::PROCESS.and(Self::GLOBALS).and(Self::STANDARD).and(Self::PACKAGES);

    /// The state of one module, package or builtin.
    pub fn named(name: &str) -> Self {
        let mut hasher = rustc_hash::FxHasher::default();
        name.hash(&mut hasher);
        Self(1 << (Self::FIXED_BITS + hasher.finish() % (u64::from(u128::BITS) - Self::FIXED_BITS)))
    }

    /// The most telling of them, in words for a finding.
    pub fn describe(self) -> &'static str {
        let names = [
            (Self::PROCESS, "the environment"),
            (Self::LOADER, "the loader"),
            (Self::OUTPUT, "what is printed or tested first"),
            (Self::GLOBALS.and(Self::STANDARD), "a global"),
            (Self::FILES, "a file"),
            (Self::EXIT, "an early exit"),
            (Self::QUEUES, "the order of callbacks"),
        ];
        names
            .iter()
            .find(|(resource, _)| self.meets(*resource))
            .map_or("the state of a module", |(_, name)| name)
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects {
    pub reads: Resources,
    pub writes: Resources,
}

impl Effects {
    pub const NONE: Self = Self { reads: Resources::NONE, writes: Resources::NONE };

    pub const fn reading(reads: Resources) -> Self {
        Self { reads, writes: Resources::NONE }
    }

    pub const fn writing(writes: Resources) -> Self {
        Self { reads: Resources::NONE, writes }
    }

    /// Whether it makes no difference when, or whether, the code runs.
    pub fn is_inert(self) -> bool {
        self.writes.is_empty()
            && self.reads.without(Resources::STANDARD.and(Resources::LOADER)).is_empty()
    }

    /// What could show it if `later` ran before this code, and not after it.
    pub fn conflicts_with(self, later: Self) -> Resources {
        // Nearly all code reads the standard objects, and a polyfill deep in a dependency tree is
        // not there for the code that happens to precede it.
        let later_writes = later.writes.without(Resources::STANDARD);
        let exits = |a: Self, b: Self| {
            a.writes.meets(Resources::EXIT)
                && b.writes.meets(
                    Resources::OUTPUT
                        .and(Resources::FILES)
                        .and(Resources::EXIT)
                        .and(Resources::PROCESS),
                )
        };
        let shared =
            (self.writes.0 & (later.reads.0 | later.writes.0)) | (later_writes.0 & self.reads.0);
        // `if (!process.env.KEY) process.exit(1)` is there because what follows would fail without
        // it.
        let guards = self.writes.meets(Resources::EXIT)
            && later.reads.meets(Resources::PROCESS.and(Resources::FILES).and(Resources::GLOBALS));
        Resources(shared).without(Resources::PENDING).and(
            if guards || exits(self, later) || exits(later, self) {
                Resources::EXIT
            } else {
                Resources::NONE
            },
        )
    }
}

impl BitOr for Effects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { reads: self.reads.and(other.reads), writes: self.writes.and(other.writes) }
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
