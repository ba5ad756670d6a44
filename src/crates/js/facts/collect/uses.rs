//! Turns each reference to a variable into steps of its routine, and into the usage of its import.
//!
//! ```js
//! const db = require('./db'), seen = [];
//! function add(row) {
//!     seen.push(row);   // changes state that the file keeps between calls
//!     db.save(row);     // calls `save` of the site, which so has `save` among its used names
//! }
//! ```

use rustc_hash::FxHashSet;
use swc_atoms::Atom;
use thin_vec::ThinVec;

use super::access::{Action, Reference, Root};
use super::calls::{Mutation, mutation};
use super::{Collector, Origin};
use crate::facts::effects::{Effects, Resources};
use crate::facts::{ImportUse, LOAD, MAIN, Step, SymbolKind, Usage};

impl Collector<'_> {
    pub(super) fn origin_of(&self, reference: &Reference) -> Option<Origin> {
        match reference.root {
            Root::Site(site) => Some(Origin { site, member: None, derived: false }),
            Root::Symbol(symbol) => self.bindings[symbol].origin.clone(),
        }
    }

    fn add_step(&mut self, reference: &Reference, step: Step) {
        self.facts.routines[reference.routine].steps.push((reference.end, step));
    }

    pub(super) fn use_local(&mut self, reference: &Reference) {
        let Root::Symbol(id) = reference.root else { return };
        let symbol = self.facts.symbol(id);
        let aliases = self.bindings[id].aliases;
        let (is_call, discarded) = match reference.action {
            Action::Call(call) => (true, call.discarded),
            action => (matches!(action, Action::Construct | Action::Alias), false),
        };
        let method = reference.last.as_ref().filter(|name| !matches!(&***name, "call" | "apply"));
        let called_method = if is_call { method } else { None };
        let method_mutation = called_method.and_then(|name| mutation(name));
        let changes = reference.action.writes()
            || reference.action == Action::Mutate
            || method_mutation.is_some();
        let outlives_call = symbol.top_level || self.bindings[id].declared_in == LOAD;

        if is_call && symbol.kind != SymbolKind::Parameter {
            // `a.run()` and `a.run.call(x)` call what is named `run`, and `a.call(x)` calls `a`.
            let name = match (method, &reference.first) {
                (Some(method), _) => method.clone(),
                (None, Some(first)) if reference.depth > 1 => first.clone(),
                _ => symbol.name.clone(),
            };
            match symbol.routine {
                Some(routine) if name == symbol.name && symbol.is_constant() => {
                    self.add_step(reference, Step::Run { routine, discarded });
                }
                _ => self.run_by_name(reference.routine, reference.end, &name, discarded),
            }
        }
        // `hooks.forEach(...)` may call the functions in `const hooks = [...]`.
        let name = &self.facts.symbol(id).name;
        let held = self
            .facts
            .routines_by_name
            .get(name)
            .filter(|it| !self.facts.routine(**it).is_function);
        if is_call
            && reference.depth == 1
            && !changes
            && let Some(&routine) = held
        {
            self.add_step(reference, Step::Run { routine, discarded });
        }
        if let (Some(site), Some(method)) = (self.bindings[id].maker, called_method) {
            let how = ImportUse::CallOnResult { method: method.clone(), discarded };
            self.add_step(reference, Step::Use { site, member: None, how });
        }
        if called_method
            .is_some_and(|name| matches!(&**name, "listen" | "connect" | "start" | "open"))
        {
            self.add_step(reference, Step::Effect(Effects::writing(Resources::EVENTS)));
        }
        if !aliases.is_empty() && reference.depth > 0 {
            let effects =
                if changes { Effects::writing(aliases) } else { Effects::reading(aliases) };
            self.add_step(reference, Step::Effect(effects));
        } else if changes && outlives_call && reference.routine != LOAD {
            let accumulates = reference.action == Action::Update
                || method_mutation == Some(Mutation::Accumulates);
            self.add_step(
                reference,
                Step::ChangeState { guarded: reference.guarded && !accumulates },
            );
        }
    }

    pub(super) fn use_import(&mut self, reference: &Reference, origin: &Origin) {
        if self.has_types {
            self.note_use_of_import(reference, origin);
        }
        let is_variable_write = reference.depth == 0 && reference.action.writes();
        let member = origin.member.clone().or(reference.first.clone());
        let method = reference
            .last
            .clone()
            .filter(|name| !matches!(&**name, "call" | "apply"))
            .or(member.clone());
        let member = member.filter(|name| !matches!(&**name, "call" | "apply"));
        let is_whole = match &reference.last {
            Some(last) => last == "prototype",
            None => reference.depth == 0 && origin.member.is_none(),
        };
        let how = match reference.action {
            Action::Discard if reference.depth == 0 => return,
            _ if is_variable_write => return,
            Action::Assign | Action::Update | Action::Mutate => ImportUse::Write,
            Action::Lend { discarded: true, .. } => ImportUse::Lend,
            Action::Lend { is_keyed, .. } if is_whole => ImportUse::Pass { is_keyed },
            Action::Call(call) => ImportUse::Call {
                method,
                discarded: call.discarded,
                takes_callback: call.takes_callback,
                at_load: reference.routine == LOAD,
            },
            Action::Construct | Action::Alias => {
                ImportUse::Call { method, discarded: false, takes_callback: false, at_load: false }
            }
            _ => ImportUse::Read,
        };
        self.add_step(reference, Step::Use { site: origin.site, member, how });
        if !origin.derived && reference.action != Action::Alias {
            record_usage(
                &mut self.facts.sites[origin.site].usage,
                reference,
                origin.member.as_ref(),
            );
        }
    }
}

/// A list of used names is searched only this far while it grows, which keeps the work linear.
const SHORT_LIST: usize = 32;

pub fn drop_repeats(usage: &mut Usage) {
    let Usage { names, methods, plain_calls, function_names, sloppy_writes, .. } = usage;
    for list in [names, methods, plain_calls, function_names, sloppy_writes] {
        if list.len() > SHORT_LIST {
            let mut seen = FxHashSet::default();
            list.retain(|name| seen.insert(name.clone()));
        }
    }
}

/// `through` is the `get` of `const { get } = require('./db')`, for a reference to that variable.
fn record_usage(usage: &mut Usage, reference: &Reference, through: Option<&Atom>) {
    fn add(list: &mut ThinVec<Atom>, name: &Atom) {
        if !list.iter().take(SHORT_LIST).any(|known| known == name) {
            list.push(name.clone());
        }
    }
    let is_call = matches!(reference.action, Action::Call(_));
    let reads_name = |key: &Option<Atom>| key.as_ref().is_some_and(|key| key == "name");
    let subject = through.cloned().unwrap_or_else(|| MAIN.into());
    if is_call && reference.depth == 0 {
        add(&mut usage.plain_calls, &subject);
    }
    if reads_name(&reference.first) {
        add(&mut usage.function_names, &subject);
    }
    if through.is_some() {
        return;
    }
    let writes = reference.depth == 1 && reference.action.writes();
    usage.written |= writes || (reference.depth == 0 && reference.action == Action::Mutate);
    match &reference.first {
        Some(name) => {
            add(&mut usage.names, name);
            usage.whole |= writes;
            if is_call && reference.depth == 1 {
                add(&mut usage.methods, name);
            }
            if reads_name(&reference.second) {
                add(&mut usage.function_names, name);
            }
            if writes && !reference.strict {
                add(&mut usage.sloppy_writes, name);
            }
        }
        None => {
            usage.whole = true;
            if reference.depth == 0 {
                usage.called |=
                    is_call || matches!(reference.action, Action::Construct | Action::Extend);
                usage.escapes |=
                    matches!(reference.action, Action::Read | Action::Lend { .. } | Action::Await);
                usage.may_be_stubbed |=
                    matches!(reference.action, Action::Lend { is_keyed: true, .. });
            }
        }
    }
}
