//! Names that the file does not declare: the globals, and the parameters of the function that Node
//! wraps CommonJS in (`require`, `module`, `exports`, `__dirname` and `__filename`).

use swc_atoms::Atom;
use swc_ecma_ast::{Expr, Ident, MemberExpr};

use super::Collector;
use super::access::{Access, Action, as_member};
use super::silent_writes::is_read_only_in_global;
use crate::facts::effects::{Effects, Resources};
use crate::facts::{Obstacle, Runtime, Sloppy, SloppyKind, Via};
use crate::recognize::constants::{Constant, Scope};
use crate::syntax::expr::unwrapped;
use crate::syntax::names::is_reserved_in_modules;
use crate::syntax::range;

/// Whether the language or Node defines this global. Any name like `Map` is taken to be one of
/// their classes.
fn is_standard(name: &str) -> bool {
    let is_class = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    is_class
        || matches!(
            name,
            "undefined"
                | "JSON"
                | "URL"
                | "console"
                | "parseInt"
                | "parseFloat"
                | "isNaN"
                | "isFinite"
                | "encodeURI"
                | "encodeURIComponent"
                | "decodeURI"
                | "decodeURIComponent"
                | "escape"
                | "unescape"
                | "eval"
                | "setTimeout"
                | "setInterval"
                | "setImmediate"
                | "clearTimeout"
                | "clearInterval"
                | "clearImmediate"
                | "queueMicrotask"
                | "structuredClone"
                | "atob"
                | "btoa"
                | "fetch"
                | "performance"
                | "crypto"
        )
}

/// What `global.member` is part of.
pub fn resource_of(global: &str, member: Option<&str>) -> Resources {
    match (global, member) {
        (
            "process",
            Some("platform" | "arch" | "version" | "versions" | "pid" | "execPath" | "nextTick"),
        ) => Resources::STANDARD,
        ("process", _) => Resources::PROCESS,
        ("global" | "globalThis", Some(member)) => {
            resource_of(member, None).and(Resources::GLOBALS)
        }
        _ if is_standard(global) => Resources::STANDARD,
        _ => Resources::GLOBALS,
    }
}

fn effects_of(global: &str, access: Access<'_>) -> Effects {
    let member = access.first.map(|name| &**name);
    let resource = resource_of(global, member);
    let may_be_stubbed =
        access.depth == 0 && matches!(access.action, Action::Lend { is_keyed: true, .. });
    if may_be_stubbed && resource == Resources::STANDARD {
        return Effects::writing(resource);
    }
    if access.action.writes() || access.action == Action::Mutate {
        // `process.env.TZ = zone` changes every `Date`.
        let sets_time_zone = global == "process" && access.second.is_some_and(|name| name == "TZ");
        let resource = if sets_time_zone { resource.and(Resources::STANDARD) } else { resource };
        // `Config = value` may make a global of the project's own, though the name looks standard.
        return Effects::writing(if access.depth == 0 {
            resource.and(Resources::GLOBALS)
        } else {
            resource
        });
    }
    let discarded = match access.action {
        Action::Call(call) => call.discarded,
        Action::Construct if global == "Date" => {
            return Effects::reading(resource.and(Resources::CLOCK));
        }
        Action::Construct => false,
        // `typeof window` asks what the host has, and not what other modules did.
        Action::Test
            if access.depth == 0
                && matches!(
                    global,
                    "window" | "self" | "document" | "define" | "process" | "global" | "globalThis"
                ) =>
        {
            return Effects::NONE;
        }
        _ => return Effects::reading(resource),
    };
    let writes = match (global, member) {
        ("console", _) | ("process", Some("stdout" | "stderr" | "emitWarning")) => {
            Resources::OUTPUT
        }
        ("process", Some("exit" | "abort" | "kill")) => Resources::EXIT,
        ("process", Some("nextTick")) => Resources::TICKS,
        ("process", Some("stdin"))
        | ("setTimeout" | "setInterval" | "setImmediate" | "fetch", _) => Resources::EVENTS,
        ("queueMicrotask", _) => Resources::PROMISES,
        ("Date", None | Some("now")) | ("Math", Some("random")) | ("process", Some("hrtime")) => {
            return Effects::reading(Resources::CLOCK);
        }
        _ if discarded => resource.without(Resources::STANDARD),
        _ => Resources::NONE,
    };
    Effects { reads: if writes.is_empty() { resource } else { Resources::STANDARD }, writes }
}

impl Collector<'_> {
    /// Code that is given `process.env` or the global object may well change it.
    pub(super) fn lend_shared_object(&mut self, value: &Expr, at: u32) {
        self.effect(at, Effects::writing(self.exposed_by(value)));
    }

    /// What a function can change that is given `value`.
    pub(super) fn exposed_by(&self, value: &Expr) -> Resources {
        match unwrapped(value) {
            Expr::Ident(ident) if ident.ctxt != self.unresolved => {
                self.binding_of(ident).map_or(Resources::NONE, |binding| binding.exposes)
            }
            Expr::Ident(ident) => match &*ident.sym {
                "process" => Resources::PROCESS.and(Resources::STANDARD),
                "global" | "globalThis" => Resources::GLOBALS.and(Resources::STANDARD),
                _ => Resources::NONE,
            },
            Expr::Member(member)
                if self.is_the_global(&member.obj, "process")
                    && as_member(value).is_some_and(|(_, key)| key == "env") =>
            {
                Resources::PROCESS
            }
            _ => Resources::NONE,
        }
    }

    /// Whether `ident` is the wrapper's parameter `name`. A top-level `var exports` declares
    /// nothing new, and so still is.
    pub(super) fn is_wrapper_name(&self, ident: &Ident, name: &str) -> bool {
        ident.sym == name
            && (ident.ctxt == self.unresolved
                || (name == "exports" && ident.ctxt == self.top_level && self.declares_var_exports))
    }

    pub(super) fn is_module_exports(&self, member: &MemberExpr) -> bool {
        self.is_the_global(&member.obj, "module")
            && super::access::member_key(member).is_some_and(|key| key == "exports")
    }

    pub(super) fn global(&mut self, ident: &Ident, access: Access<'_>) {
        let (place, shorthand) = (range(ident), access.shorthand);
        let is_assigned = access.depth == 0 && access.action.writes();
        match &*ident.sym {
            "require" | "module" | "__dirname" | "__filename" if is_assigned => {
                self.obstacle(place, Obstacle::Rebound)
            }
            "require" => self.runtime(place, Runtime::RequireValue),
            "module" if access.is(Action::Test) => self.runtime(place, Runtime::Constant("true")),
            "module" if access.is(Action::Mutate) => self.obstacle(place, Obstacle::ModuleChanged),
            "module" => self.obstacle(place, Obstacle::ModuleObject),
            "__dirname" => self.runtime(place, Runtime::Dirname { shorthand }),
            "__filename" => self.runtime(place, Runtime::Filename { shorthand }),
            "eval" if access.depth == 0 && matches!(access.action, Action::Call(_)) => {
                // `(0, eval)(code)` is indirect.
                let is_direct = self
                    .source
                    .slice(self.source.next_token(place.end), self.source.end())
                    .starts_with('(');
                if is_direct && !self.evaluates_bare_import(place.end) {
                    self.obstacle(place, Obstacle::DirectEval);
                }
            }
            name => {
                if is_reserved_in_modules(name) {
                    self.facts.sloppy.push(Sloppy {
                        range: place,
                        kind: SloppyKind::Global { shorthand, is_assigned: false },
                    });
                } else if access.is(Action::Assign) && !self.at.strict {
                    if matches!(name, "undefined" | "NaN" | "Infinity") {
                        self.obstacle(place, Obstacle::SilentWrite);
                    } else if resource_of(name, None) == Resources::GLOBALS
                        || name.starts_with(char::is_uppercase)
                    {
                        self.facts.sloppy.push(Sloppy {
                            range: place,
                            kind: SloppyKind::Global { shorthand, is_assigned: true },
                        });
                    }
                }
                let writes_a_key = access.depth == 1 && access.action.writes() && !self.at.strict;
                if writes_a_key && access.first.is_some_and(|key| is_read_only_in_global(name, key))
                {
                    self.obstacle(place, Obstacle::SilentWrite);
                }
                if name == "process" && access.first_is("mainModule") {
                    self.obstacle(place, Obstacle::MainModule);
                }
                self.effect(access.end.max(place.end), effects_of(name, access));
                if !self.facts.globals.contains(&ident.sym) {
                    self.facts.globals.insert(ident.sym.clone());
                }
            }
        }
    }

    /// `eval('import("x")')` hides an import from TypeScript, and means the same in a module.
    fn evaluates_bare_import(&self, callee_end: u32) -> bool {
        let argument = self.source.slice(
            self.source.next_token(self.source.next_token(callee_end) + 1),
            self.source.end(),
        );
        let Some(quote) = argument.chars().next().filter(|quote| matches!(quote, '\'' | '"'))
        else {
            return false;
        };
        argument[1..].split_once(quote).is_some_and(|(code, rest)| {
            let is_bare_import = code.strip_prefix("import(").is_some_and(|rest| {
                rest.ends_with(')') && !rest[1..].starts_with('.') && !rest.contains(['(', '+'])
            });
            is_bare_import && rest.trim_start().starts_with(')')
        })
    }

    /// Walks `module.key` or `require.key`, and returns whether `member` is one that has a meaning
    /// of its own.
    pub(super) fn wrapper_member(
        &mut self,
        member: &MemberExpr,
        key: &Atom,
        access: Access<'_>,
    ) -> bool {
        let place = range(member);
        if self.is_the_global(&member.obj, "module") {
            match &**key {
                "exports" => self.export_reference(Via::ModuleExports, place, access),
                "parent" if access.is(Action::Test) => {
                    self.runtime(place, Runtime::IsMain { negated: true, by_parent: true });
                }
                "parent" => self.obstacle(place, Obstacle::ModuleParent),
                "hot" if self.has_types && self.note_hot_reloading(place, access) => {}
                "filename" if !access.action.writes() => {
                    self.runtime(place, Runtime::Filename { shorthand: false })
                }
                "path" if !access.action.writes() => {
                    self.runtime(place, Runtime::Dirname { shorthand: false })
                }
                _ => self.obstacle(place, Obstacle::ModuleObject),
            }
            return true;
        }
        let is_require = self.is_the_global(&member.obj, "require");
        let held = member.obj.as_ident().and_then(|variable| self.constant(variable));
        if !is_require && !matches!(held, Some(Constant::Require(_))) {
            return false;
        }
        let kind = match &**key {
            "main" if is_require => {
                self.obstacle(place, Obstacle::MainModule);
                return true;
            }
            "cache" => Runtime::RequireCache { sweeping: access.depth == 0 },
            "extensions" => Runtime::Hook {
                catches_scripts: access.first.is_none_or(|name| name.ends_with("js")),
            },
            _ => return false,
        };
        self.runtime(place, kind);
        self.effect(access.end.max(place.end), Effects::writing(Resources::LOADER));
        true
    }
}
