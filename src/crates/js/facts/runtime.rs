//! What a file takes from the CommonJS wrapper and from sloppy mode, besides imports and exports.

use regraft_base::edit::Range;
use swc_atoms::Atom;

#[derive(Clone, Debug)]
pub struct RuntimeUse {
    pub range: Range,
    pub kind: Runtime,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// `__dirname`. It is a `shorthand` in `{ __dirname }`.
    Dirname { shorthand: bool },
    /// `__filename`
    Filename { shorthand: bool },
    /// `require.main === module` or `!module.parent`, or the opposite.
    IsMain { negated: bool, by_parent: bool },
    /// A test for CommonJS, such as `typeof module`, and the text of its value under Node.
    Constant(&'static str),
    /// An `if` or `?:` that such a test decides, and the branch that runs.
    Decided { branch: Option<Range>, is_statement: bool },
    /// A top-level `if` whose branch ends the file with this `return`.
    EarlyReturn { test: Range, branch: Range, value: Option<Range> },
    /// The test of TypeScript's `if (module.hot)`, which only holds in webpack's output.
    HotTest,
    /// `require` used as a value: `files.map(require)`.
    RequireValue,
    /// `require.cache`. It is `sweeping` if the file goes through all of its keys.
    RequireCache { sweeping: bool },
    /// A hook into loading: `require.extensions['.js'] = hook`.
    Hook {
        /// It may apply to `.js` files, and not only to such as `.css`.
        catches_scripts: bool,
    },
}

/// A use of sloppy mode that has an exact strict equivalent.
#[derive(Clone, Debug)]
pub struct Sloppy {
    pub range: Range,
    pub kind: SloppyKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SloppyKind {
    /// A legacy number or string literal, and its modern spelling.
    Literal(String),
    /// An assignment that creates a global, or a global with a reserved name.
    Global { shorthand: bool, is_assigned: bool },
    /// One occurrence of a variable whose name is reserved.
    Reserved { name: Atom, shorthand: bool },
    /// A function or parameter that a later one of its name hides.
    Shadowed(Atom),
    /// `var name;` for a name that a function declaration has.
    RedundantVar,
    /// A function declared in a block and used outside it.
    BlockFunction(Atom),
    /// `arguments.callee`, with the function's name or the place for one.
    Callee { name: Option<Atom>, name_at: u32 },
    /// `this` where it would be the global object or a boxed primitive.
    This(SloppyThis),
}

/// What sloppy mode makes of the `this` that a function is called with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SloppyThis {
    /// `(function () { this; })()`
    Global,
    /// `function f() { this; } f()`, where other calls may give it an object.
    MaybeGlobal,
    /// `f.call('text')`
    MaybePrimitive,
    /// The function is exported under this name, so it depends on how importers call it.
    IfCalledPlainly(Atom),
}

/// Something that has no equivalent in an ES module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    With,
    DirectEval,
    TopLevelReturn,
    /// Top-level `arguments` or `new.target`.
    WrapperFunction,
    /// `Object.defineProperty(module, ...)`, which may make `module.exports` a getter.
    ModuleChanged,
    /// A function with CommonJS in it is turned into text, to be run somewhere else.
    Stringified,
    /// A use of `module` other than its exports.
    ModuleObject,
    /// `module.parent`, for more than a test.
    ModuleParent,
    /// `require.main`, for more than a comparison with `module`.
    MainModule,
    /// `require`, `module` or `__dirname` is assigned or declared again.
    Rebound,
    /// `function (a) { a = 1; return arguments[0]; }`, which gives 1 only in sloppy mode.
    ArgumentsAlias,
    /// A call to a function that takes its caller's path from the stack.
    CallerPath,
    /// A write that fails silently in sloppy mode, and would throw.
    SilentWrite,
    /// Another construct that only sloppy mode allows.
    SloppySyntax,
}

impl Obstacle {
    pub fn is_about_wrapper(self) -> bool {
        matches!(
            self,
            Self::TopLevelReturn
                | Self::ModuleChanged
                | Self::WrapperFunction
                | Self::ModuleObject
                | Self::ModuleParent
                | Self::MainModule
                | Self::Rebound
        )
    }
}
