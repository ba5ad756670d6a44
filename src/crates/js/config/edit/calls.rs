//! Edits in and around a call whose meaning only the caller knows.
//!
//! ```text
//! makePreset()       // makePreset({ a: 1 })
//! makeAliases(b)     // { ...makeAliases(b), a: 1 }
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

    /// Spreads an unknown object into a new one, which has `entries` too.
    pub fn extend_unknown(
        &mut self,
        value: &Value,
        entries: &Map<String, Json>,
    ) -> Result<(), Refusal> {
        let (printer, margin) = (&self.printer, self.source().indentation(value.range.start));
        let (newline, indent) = (printer.style.newline, printer.style.indent);
        let inner = format!("{margin}{indent}");
        let old = value.range.of(&self.text).replace('\n', &format!("\n{indent}"));
        let new = entries.iter().map(|(key, it)| printer.entry(Some(key), it, Some(&inner)));
        let lines: Vec<_> = [format!("...{old}")].into_iter().chain(new).collect();
        let (lines, comma) = (lines.join(&format!(",{newline}{inner}")), printer.last_comma());
        self.splice(value.range, format!("{{{newline}{inner}{lines}{comma}{newline}{margin}}}"))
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
