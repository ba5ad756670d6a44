//! Edits one configuration, and keeps its comments and layout.
//!
//! Every edit goes by the text as it was read, and none is written before [`Editor::finish`]. So
//! tools that know nothing of each other can add to one object, or make the same missing one:
//!
//! ```text
//! set(root, ["env", "node"], true)
//! set(root, ["env", "mocha"], true)    // env: { node: true, mocha: true }
//! ```

mod block;
mod brackets;
mod calls;
mod print;

use std::cmp::Reverse;
use std::sync::Arc;

use regraft_base::edit::{Range, TextEditBuilder};
use serde_json::Value as Json;

use self::print::Printer;
use super::value::{Entry, Key, Lookup, Value};
use super::{Config, Format, Lock};
use crate::syntax::Source;

/// An edit that was not made. It leaves the editor as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Refusal {
    pub offset: u32,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error("only running the code would tell this value")]
    Unknown,
    #[error("this value is also used elsewhere in the file")]
    Shared,
    #[error("`require.resolve` needs a string here")]
    ResolvedPath,
    #[error("this value is not an object")]
    NotAnObject,
    #[error("this value is not an array")]
    NotAnArray,
    #[error("a comment would be lost")]
    Comment,
    #[error("the YAML here has an unusual layout")]
    Layout,
    #[error("the file is not UTF-8")]
    NotUtf8,
    #[error("another edit changes the same value")]
    Conflict,
}

impl Reason {
    fn at(self, range: Range) -> Refusal {
        Refusal { offset: range.start, reason: self }
    }
}

type Splice = (Range, String);

pub struct Editor {
    text: Arc<str>,
    comments: Vec<Range>,
    locks: Vec<Lock>,
    printer: Printer,
    replacements: Vec<Splice>,
    lists: Vec<List>,
}

/// An object or an array that gains or loses entries. They are written together, to share commas.
struct List {
    range: Range,
    is_array: bool,
    /// In text order.
    entries: Vec<Range>,
    removed: Vec<Range>,
    added: Vec<Added>,
}

struct Added {
    /// The entry that it follows, unless there are none.
    after: Option<Range>,
    key: Option<String>,
    value: Json,
}

impl List {
    fn kept(&self) -> impl DoubleEndedIterator<Item = Range> {
        self.entries.iter().copied().filter(|entry| !self.removed.contains(entry))
    }

    /// What is added after a kept entry. Anything meant to follow a removed one comes here too.
    fn added_after(&self, entry: Range) -> impl Iterator<Item = &Added> {
        self.added.iter().filter(move |added| {
            let before = self.kept().rfind(|kept| Some(*kept) <= added.after);
            before.or_else(|| self.kept().next()) == Some(entry)
        })
    }
}

/// What to do at the end of a path.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Set,
    Push,
}

impl Editor {
    pub fn new(config: &Config) -> Self {
        Self {
            text: config.text.clone(),
            comments: config.comments.clone(),
            locks: config.locks.clone(),
            printer: Printer::of(config),
            replacements: Vec::new(),
            lists: Vec::new(),
        }
    }

    pub fn replace(&mut self, value: &Value, new: impl Into<Json>) -> Result<(), Refusal> {
        let new = new.into();
        let splice = if value.to_json().as_ref() == Some(&new) {
            // It is noted all the same, so that an edit to something else is a conflict.
            (value.range, value.range.of(&self.text).to_owned())
        } else {
            self.require_editable(value, new.is_string())?;
            let splice = match self.printer.format {
                Format::Yaml => block::replacement(self.source(), &self.printer, value, &new),
                _ => brackets::replacement(self.source(), &self.printer, value, &new),
            };
            self.require_disposable(splice.0)?;
            splice
        };
        if !self.replacements.contains(&splice) {
            self.require_untouched(splice.0, None)?;
            self.replacements.push(splice);
        }
        Ok(())
    }

    /// Gives the key at `path` a value, and makes the objects that lead to it. A new key goes after
    /// the last of `neighbours` that its object has, or at the end.
    pub fn set(
        &mut self,
        object: &Value,
        path: &[&str],
        new: impl Into<Json>,
        neighbours: &[&str],
    ) -> Result<(), Refusal> {
        self.put(object, path, Action::Set, &new.into(), neighbours)
    }

    /// Adds an item to the array at `path`, unless it has that item. A missing array is made.
    pub fn push(
        &mut self,
        value: &Value,
        path: &[&str],
        new: impl Into<Json>,
    ) -> Result<(), Refusal> {
        self.put(value, path, Action::Push, &new.into(), &[])
    }

    /// Comments around the entry stay.
    pub fn remove(&mut self, object: &Value, key: &str) -> Result<(), Refusal> {
        let (own, others): (Vec<_>, Vec<_>) =
            object.entries().iter().partition(|entry| entry.name() == Some(key));
        // In `{ ...base, key: 1 }`, the key of `base` would take its place.
        match Lookup::among(others.into_iter(), key) {
            Lookup::Absent if object.is_known() => {}
            Lookup::Absent => return Err(Reason::Unknown.at(object.range)),
            Lookup::Found(value) => return Err(Reason::Shared.at(value.range)),
            Lookup::Unknown(range) => return Err(Reason::Unknown.at(range)),
        }
        for entry in &own {
            self.require_disposable(entry.range)?;
            self.require_untouched(entry.range, Some(object.range))?;
        }
        for entry in own {
            let removed = &mut self.list(object)?.removed;
            if !removed.contains(&entry.range) {
                removed.push(entry.range);
            }
        }
        Ok(())
    }

    pub fn finish(self) -> TextEditBuilder {
        let mut edit = TextEditBuilder::default();
        self.splices().into_iter().for_each(|(range, text)| edit.replace(range, text));
        edit
    }

    pub(super) fn format(&self) -> Format {
        self.printer.format
    }

    /// They do not overlap, and insertions at one offset are in their order.
    pub(super) fn splices(&self) -> Vec<Splice> {
        let mut splices = self.replacements.clone();
        splices.retain(|(range, text)| range.of(&self.text) != text);
        // Two YAML blocks can end on one line, and what the inner one gains has to come first.
        let mut lists: Vec<_> = self.lists.iter().collect();
        lists.sort_by_key(|list| Reverse(list.range.start));
        for list in lists {
            let is_block = self.printer.is_block(list.range, &self.text);
            let write = if is_block { block::write } else { brackets::write };
            splices.extend(write(self.source(), &self.printer, list));
        }
        splices
    }

    fn put(
        &mut self,
        value: &Value,
        path: &[&str],
        action: Action,
        new: &Json,
        neighbours: &[&str],
    ) -> Result<(), Refusal> {
        let [key, rest @ ..] = path else {
            return match action {
                Action::Set => self.replace(value, new.clone()),
                Action::Push => self.add_item(value, new),
            };
        };
        let refusal = match value.get(key) {
            Lookup::Found(inner) => match self.put(inner, rest, action, new, neighbours) {
                Err(refusal) if refusal.reason == Reason::Shared => refusal,
                result => return result,
            },
            Lookup::Unknown(range) => Reason::Unknown.at(range),
            Lookup::Absent => return self.add_key(value, key, rest, action, new, neighbours),
        };
        // What only a spread gives can be overridden: `{ ...base, key: new }`.
        let is_in_the_way =
            |it: &Entry| it.may_set(key) && matches!(it.key, Key::Name(_) | Key::Later(_));
        if rest.is_empty() && action == Action::Set && !value.entries().iter().any(is_in_the_way) {
            return self.add_key(value, key, rest, action, new, &[]);
        }
        Err(refusal)
    }

    fn add_key(
        &mut self,
        object: &Value,
        key: &str,
        rest: &[&str],
        action: Action,
        new: &Json,
        neighbours: &[&str],
    ) -> Result<(), Refusal> {
        if object.is_known() && !object.is_object() {
            return Err(Reason::NotAnObject.at(object.range));
        }
        let leaf = if action == Action::Push { Json::from([new.clone()]) } else { new.clone() };
        let value = rest.iter().rev().fold(leaf, |inner, key| Json::from_iter([(*key, inner)]));
        let is_neighbour = |entry: &&Entry| entry.name().is_some_and(|it| neighbours.contains(&it));
        let neighbour = object.entries().iter().rfind(is_neighbour).map(|entry| entry.range);
        let list = self.list(object)?;
        match list.added.iter_mut().find(|added| added.key.as_deref() == Some(key)) {
            Some(added) => {
                let both = merged(added.value.clone(), value, action);
                added.value = both.ok_or(Reason::Conflict.at(object.range))?;
            }
            None => {
                let after = neighbour.or(list.entries.last().copied());
                list.added.push(Added { after, key: Some(key.to_owned()), value });
            }
        }
        Ok(())
    }

    fn add_item(&mut self, array: &Value, new: &Json) -> Result<(), Refusal> {
        if array.is_known() && !array.is_array() {
            return Err(Reason::NotAnArray.at(array.range));
        }
        let is_new =
            |it: &Entry| matches!(it.key, Key::Item) && it.value.to_json().as_ref() == Some(new);
        if array.entries().iter().any(is_new) {
            return Ok(());
        }
        let list = self.list(array)?;
        if !list.added.iter().any(|added| added.value == *new) {
            let after = list.entries.last().copied();
            list.added.push(Added { after, key: None, value: new.clone() });
        }
        Ok(())
    }

    fn list(&mut self, value: &Value) -> Result<&mut List, Refusal> {
        if let Some(index) = self.lists.iter().position(|list| list.range == value.range) {
            return Ok(&mut self.lists[index]);
        }
        self.require_editable(value, false)?;
        if self.dropped(None).any(|dropped| dropped.contains(value.range)) {
            return Err(Reason::Conflict.at(value.range));
        }
        let written = value.entries().iter().filter(|entry| !matches!(entry.key, Key::Later(_)));
        let mut entries: Vec<_> = written.map(|entry| entry.range).collect();
        // YAML's `<<: [*a, *b]` is two entries at one place, and they come first.
        entries.sort_unstable();
        entries.dedup();
        let (range, is_array) = (value.range, value.is_array());
        Ok(self.lists.push_mut(List { range, is_array, entries, removed: vec![], added: vec![] }))
    }

    fn require_editable(&self, value: &Value, becomes_string: bool) -> Result<(), Refusal> {
        let holds = |(range, reason): &&Lock| {
            range.contains(value.range) && !(becomes_string && *reason == Reason::ResolvedPath)
        };
        // `config.a.b = 1` gives `config.a` an entry, and no brackets to put another one in.
        let is_implied = value.entries().iter().any(|entry| entry.range == value.range)
            && self.printer.format != Format::Yaml;
        match self.locks.iter().find(holds) {
            Some((_, reason)) => Err(reason.at(value.range)),
            None if is_implied || !value.is_known() => Err(Reason::Unknown.at(value.range)),
            None => Ok(()),
        }
    }

    /// Nothing else may go with the text at `range`: no comment, and no anchor that has aliases.
    fn require_disposable(&self, range: Range) -> Result<(), Refusal> {
        if let Some(comment) = self.source().comments_in(range).first() {
            return Err(Reason::Comment.at(*comment));
        }
        match self.locks.iter().find(|lock| lock.1 == Reason::Shared && range.contains(lock.0)) {
            Some((shared, reason)) => Err(reason.at(*shared)),
            None => Ok(()),
        }
    }

    /// No other edit may be inside `range`, or around it, but for those of the list that it is in.
    fn require_untouched(&self, range: Range, own_list: Option<Range>) -> Result<(), Refusal> {
        let mut lists = self.lists.iter().filter(|list| Some(list.range) != own_list);
        if lists.any(|list| range.contains(list.range))
            || self.dropped(own_list).any(|other| other.contains(range) || range.contains(other))
        {
            return Err(Reason::Conflict.at(range));
        }
        Ok(())
    }

    /// What has been replaced or removed so far.
    fn dropped(&self, except_from: Option<Range>) -> impl Iterator<Item = Range> {
        let lists = self.lists.iter().filter(move |list| Some(list.range) != except_from);
        let removed = lists.flat_map(|list| list.removed.iter().copied());
        self.replacements.iter().map(|(range, _)| *range).chain(removed)
    }

    fn source(&self) -> Source<'_> {
        Source { text: &self.text, comments: &self.comments }
    }
}

/// Two values for one new key, as one. `None` if they disagree.
fn merged(old: Json, new: Json, action: Action) -> Option<Json> {
    match (old, new) {
        (Json::Object(mut old), Json::Object(new)) => {
            for (key, value) in new {
                let value = match old.get(&key) {
                    Some(known) => merged(known.clone(), value, action)?,
                    None => value,
                };
                old.insert(key, value);
            }
            Some(Json::Object(old))
        }
        (Json::Array(mut old), Json::Array(mut new)) if action == Action::Push => {
            new.retain(|item| !old.contains(item));
            old.append(&mut new);
            Some(Json::Array(old))
        }
        (old, new) => (old == new).then_some(old),
    }
}
