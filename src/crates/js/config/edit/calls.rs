//! Edits in and around a call whose meaning only the caller knows.
//!
//! ```text
//! makePreset()       // makePreset({ a: 1 })
//! makeAliases(b)     // { a: 1, ...makeAliases(b) }
//! ```

use regraft_base::edit::Range;
use serde_json::{Map, Value as Json};

use super::{Editor, Reason, Refusal};
use crate::config::Value;

impl Editor {
    /// Allows edits of a value that is an argument, or that several places share.
    pub fn unlock(&mut self, value: &Value) {
        self.locks.retain(|(range, reason)| {
            !(matches!(reason, Reason::Unknown | Reason::Shared) && range.contains(value.range))
        });
    }

    /// `offset` lies between the parentheses of a call with no arguments.
    pub fn add_argument(&mut self, offset: u32, new: &Json) -> Result<(), Refusal> {
        let text = self.printer.value(new, Some(self.source().indentation(offset)));
        self.splice(Range::empty(offset), text)
    }

    /// Like [`Self::replace`], with a line for each key of the new value.
    pub fn replace_by_lines(&mut self, value: &Value, new: &Json) -> Result<(), Refusal> {
        self.require_editable(value, false)?;
        self.require_disposable(value.range)?;
        let margin = self.source().indentation(value.range.start);
        self.splice(value.range, self.printer.value(new, Some(margin)))
    }

    /// Puts `entries` before all others. An object that is unknown is spread into a new one.
    pub fn prepend(&mut self, object: &Value, entries: &Map<String, Json>) -> Result<(), Refusal> {
        let (Range { start, end }, printer) = (object.range, self.printer);
        let (newline, margin) =
            (printer.style.newline, self.source().indentation(start).to_owned());
        let inner = format!("{newline}{margin}{}", printer.style.indent);
        let print = |(key, value): (&String, _)| {
            printer.entry(Some(key), value, Some(&inner[newline.len()..]))
        };
        let lines: String = entries.iter().map(|it| format!("{inner}{},", print(it))).collect();
        if object.is_object() {
            return self.splice(Range::empty(start + 1), lines);
        }
        self.splice(Range::empty(start), format!("{{{lines}{inner}..."))?;
        for (offset, _) in object.range.of(&self.text.clone()).match_indices('\n') {
            self.splice(Range::empty(start + offset as u32 + 1), printer.style.indent.to_owned())?;
        }
        self.splice(Range::empty(end), format!("{}{newline}{margin}}}", printer.last_comma()))
    }

    fn splice(&mut self, range: Range, text: String) -> Result<(), Refusal> {
        let splice = (range, text);
        if !self.replacements.contains(&splice) {
            self.require_untouched(range, None)?;
            self.replacements.push(splice);
        }
        Ok(())
    }
}
