//! The new parameters of each declaration, and the new arguments of each call.

use std::collections::BTreeMap;

use regraft_base::edit::Range;
use regraft_base::error::Result;
use regraft_js::components::is_component;
use regraft_js::module::Nature;
use regraft_js::symbols::files::{FileId, Files};
use regraft_js::symbols::index::{Index, Name, Role, ScopeId, SymbolKind};
use regraft_js::syntax::{Source, Style, print, script_blocks};
use swc_atoms::Atom;

use super::SignatureError;
use super::plan::{NewParameter, Plan, Slot};
use super::sites::{Argument, Call, Callable, Parameter};
use super::uses::in_the_way;
use crate::editing::lists::{Item, relist};

/// Rewrites the lists of one file. Those inside another have to come first.
pub struct Writer<'a> {
    pub files: &'a Files<'a>,
    pub file: FileId,
    pub source: Source<'a>,
    pub plan: &'a Plan,
    pub style: Style,
    /// It is the file of the main declaration.
    pub is_home: bool,
    /// By where each starts.
    pub done: BTreeMap<u32, (Range, String)>,
}

impl Writer<'_> {
    fn index(&self) -> &Index {
        self.files.index(self.file)
    }

    fn refuse<T>(&self, range: Range, reason: impl Into<String>) -> Result<T> {
        Err(in_the_way(self.files, self.file, range, reason))
    }

    /// The text of `range`, with the lists in it that are done.
    fn text(&self, range: Range) -> String {
        let (mut text, mut copied) = (String::new(), range.start);
        for (inner, new) in self
            .done
            .range(range.start..=range.end)
            .map(|it| it.1)
            .filter(|it| range.contains(it.0))
        {
            text.extend([self.source.slice(copied, inner.start), new]);
            copied = inner.end;
        }
        text + self.source.slice(copied, range.end)
    }

    fn write(
        &mut self,
        list: Range,
        has_parentheses: bool,
        receiver: Option<Range>,
        old: Vec<Range>,
        new: Vec<Item>,
    ) {
        let shift = usize::from(receiver.is_some());
        let new = new
            .into_iter()
            .map(|it| if let Item::Old(at, text) = it { Item::Old(at + shift, text) } else { it });
        let new: Vec<_> =
            receiver.map(|it| Item::Old(0, self.text(it))).into_iter().chain(new).collect();
        let text =
            relist(self.source, list, &receiver.into_iter().chain(old).collect::<Vec<_>>(), &new);
        let is_bare = has_parentheses || text == list.of(self.source.text);
        self.done.retain(|_, it| !list.contains(it.0));
        self.done.insert(list.start, (list, if is_bare { text } else { format!("({text})") }));
    }

    pub fn declaration(&mut self, callable: &Callable) -> Result<()> {
        let (plan, own) = (self.plan, &callable.parameters);
        self.check_body(callable)?;
        let rest = own.iter().position(|it| it.is_rest);
        if rest.is_some_and(|at| at != plan.old_count) && !self.keeps_all_from(rest.unwrap_or(0)) {
            return self
                .refuse(callable.list, "takes as a rest some of the parameters that change");
        }
        let last_own =
            plan.slots.iter().rposition(|it| matches!(it, Slot::Old(at) if *at < own.len()));
        let mut items = Vec::new();
        for (position, slot) in plan.slots.iter().enumerate() {
            match slot {
                Slot::Old(at) if *at < own.len() => {
                    items.push(Item::Old(*at, self.text(own[*at].range)))
                }
                // An override or an overload that takes fewer goes on doing so, if it can.
                Slot::Old(_) if last_own.is_some_and(|it| position < it) => {
                    return self
                        .refuse(callable.list, "lacks a parameter that would come before its own");
                }
                Slot::Old(_) => break,
                Slot::New(_) if rest.is_some() && last_own.is_none_or(|it| position > it) => break,
                Slot::New(new) => items.push(Item::New(self.declared(new, callable)?)),
            }
        }
        let known = plan.old_count + usize::from(plan.has_rest);
        items.extend(
            own.iter().enumerate().skip(known).map(|(at, it)| Item::Old(at, self.text(it.range))),
        );
        self.write(
            callable.list,
            callable.has_parentheses,
            callable.receiver,
            own.iter().map(|it| it.range).collect(),
            items,
        );
        Ok(())
    }

    /// Whether the parameters from this one on stay, in their order and at the end.
    fn keeps_all_from(&self, first: usize) -> bool {
        let tail = (first..self.plan.old_count + usize::from(self.plan.has_rest)).rev();
        let mut slots = self.plan.slots.iter().rev();
        tail.into_iter().all(|old| matches!(slots.next(), Some(Slot::Old(at)) if *at == old))
            && first < self.plan.old_count + usize::from(self.plan.has_rest)
    }

    fn value(&self, new: &NewParameter, at: Range) -> Option<String> {
        let Some(string) = &new.string else { return new.value.clone() };
        // Markup has its expressions between double quotes.
        let is_in_markup = script_blocks(self.files.path(self.file), self.source.text)
            .iter()
            .all(|it| !it.range.contains(at));
        Some(print::string(
            string,
            if is_in_markup && is_component(self.files.path(self.file)) {
                '\''
            } else {
                self.style.quote
            },
        ))
    }

    fn declared(&self, new: &NewParameter, callable: &Callable) -> Result<String> {
        let (name, is_typed) = (&new.name, self.files.language(self.file).is_typescript());
        let default =
            self.value(new, callable.list).filter(|_| new.is_optional && callable.has_body);
        let kind = match &new.kind {
            _ if !is_typed || default.is_some() && !new.is_kind_given => String::new(),
            Some(kind) => {
                format!("{}: {kind}", if new.is_optional && default.is_none() { "?" } else { "" })
            }
            None => return Err(SignatureError::NoType { name: name.to_string() }.into()),
        };
        Ok(format!("{name}{kind}{}", default.map(|it| format!(" = {it}")).unwrap_or_default()))
    }

    fn check_body(&self, callable: &Callable) -> Result<()> {
        let (index, plan) = (self.index(), self.plan);
        let inside = || {
            index.names.iter().filter(|it| {
                it.is_lexical() && callable.whole.contains(it.range) && it.role != Role::Doc
            })
        };
        let position_of = |name: &Name| {
            let symbol = &index.scopes[name.symbol()?];
            let is_parameter =
                matches!(symbol.kind, SymbolKind::Parameter | SymbolKind::ParameterProperty);
            callable.parameters.iter().position(|it| {
                is_parameter
                    && it.range.contains(index[symbol.declaration].range)
                    && it.default.is_none_or(|it| !it.0.contains(index[symbol.declaration].range))
            })
        };
        let is_dropped =
            |at: usize| at < plan.old_count + usize::from(plan.has_rest) && !plan.keeps(at);
        for name in inside() {
            let (own, holder) = (
                position_of(name),
                callable.parameters.iter().position(|it| it.range.contains(name.range)),
            );
            let is_use = name.role != Role::Declaration && holder.is_none_or(|it| !is_dropped(it));
            match own {
                Some(at) if is_use && is_dropped(at) => {
                    return self.refuse(name.range, format!("uses {}", name.text));
                }
                Some(at)
                    if is_use
                        && name.role != Role::Type
                        && holder.is_some_and(|it| plan.position_of(it) < plan.position_of(at)) =>
                {
                    return self.refuse(
                        name.range,
                        format!("uses {} in a default, which would come before it", name.text),
                    );
                }
                _ if name.text == "arguments" => {
                    return self.refuse(name.range, "reads `arguments`, which goes by position");
                }
                _ if plan.added().any(|it| it.name == name.text) => {
                    return self.refuse(name.range, format!("has a {} of its own", name.text));
                }
                _ => {}
            }
        }
        let matters =
            |it: &Parameter| it.is_property || it.default.is_some_and(|it| it.1 == Nature::Acts);
        match callable.parameters.iter().enumerate().find(|(at, it)| is_dropped(*at) && matters(it))
        {
            Some((_, parameter)) => {
                self.refuse(parameter.range, "is a property too, or has a default with an effect")
            }
            None => Ok(()),
        }
    }

    pub fn call(&mut self, call: &Call) -> Result<()> {
        let (plan, own) = (self.plan, &call.arguments);
        if let Some(at) = own
            .iter()
            .position(|it| it.is_spread)
            .filter(|at| *at < plan.old_count || !plan.has_rest)
        {
            let is_untouched =
                (at..plan.old_count).all(|it| plan.keeps(it)) && self.keeps_all_from(at);
            if !is_untouched {
                return self.refuse(
                    own[at].range,
                    "spreads its arguments, so their positions are not known",
                );
            }
        }
        let (mut items, mut fillers) = (Vec::new(), 0);
        for slot in &plan.slots {
            let (item, is_filler) = match slot {
                Slot::Old(at) if *at == plan.old_count => break,
                Slot::Old(at) => match own.get(*at) {
                    // It was only there to hold a place.
                    Some(it) => (
                        Item::Old(*at, self.text(it.range)),
                        it.range.of(self.source.text) == "undefined" && *at + 1 < own.len(),
                    ),
                    None => (Item::New("undefined".into()), true),
                },
                Slot::New(new) => (
                    Item::New(self.value(new, call.list).unwrap_or("undefined".into())),
                    new.is_optional,
                ),
            };
            items.push(item);
            fillers = if is_filler { fillers + 1 } else { 0 };
        }
        let extra = own
            .iter()
            .enumerate()
            .skip(plan.old_count)
            .filter(|_| !plan.has_rest || plan.keeps(plan.old_count));
        let extra: Vec<_> = extra.map(|(at, it)| Item::Old(at, self.text(it.range))).collect();
        items.truncate(items.len() - if extra.is_empty() { fillers } else { 0 });
        items.extend(extra);
        self.check_order(call, &items)?;
        self.write(
            call.list,
            call.has_parentheses,
            call.receiver,
            own.iter().map(|it| it.range).collect(),
            items,
        );
        Ok(())
    }

    /// A variable that is never assigned reads the same whenever it is read.
    fn nature(&self, argument: &Argument) -> Nature {
        let index = self.index();
        let symbol =
            index.names.iter().find(|it| it.range == argument.range).and_then(Name::symbol);
        let is_fixed = symbol.is_some_and(|symbol| {
            index.names.iter().all(|it| it.symbol() != Some(symbol) || it.role != Role::Write)
        });
        if is_fixed { Nature::Constant } else { argument.nature }
    }

    fn check_order(&self, call: &Call, items: &[Item]) -> Result<()> {
        let order: Vec<_> = items
            .iter()
            .filter_map(|it| if let Item::Old(at, _) = it { Some(*at) } else { None })
            .collect();
        for (at, argument) in
            call.arguments.iter().enumerate().filter(|it| it.1.nature == Nature::Acts)
        {
            let Some(now) = order.iter().position(|it| *it == at) else {
                return self.refuse(
                    argument.range,
                    "gives an argument that may have an effect, which would be lost",
                );
            };
            let has_passed = |(place, other): (usize, &usize)| {
                (place < now) != (*other < at)
                    && self.nature(&call.arguments[*other]) > Nature::Constant
            };
            if order.iter().enumerate().any(has_passed) {
                return self.refuse(
                    argument.range,
                    "gives an argument that may have an effect, which would come in another order",
                );
            }
        }
        // A value means what it does at the top of the function's file.
        let index = self.index();
        let is_local = |word: &Atom| {
            let mut symbols =
                index.spelt(word).filter_map(|it| it.1.symbol()).map(|it| &index.scopes[it]);
            symbols.any(|it| {
                it.scope != ScopeId::TOP
                    || !self.is_home && index[it.declaration].role != Role::Import
            })
        };
        let is_written = |new: &&NewParameter| {
            new.nature > Nature::Constant
                && items
                    .iter()
                    .any(|it| matches!(it, Item::New(text) if Some(text) == new.value.as_ref()))
        };
        match self.plan.added().filter(is_written).find(|it| it.variables.iter().any(is_local)) {
            Some(new) => self.refuse(
                call.list,
                format!(
                    "would be given the value of {}, whose names may mean something else there",
                    new.name
                ),
            ),
            None => Ok(()),
        }
    }
}
