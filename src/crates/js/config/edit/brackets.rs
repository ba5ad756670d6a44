//! Edits lists with brackets and commas: all those of JSON and JavaScript, and YAML's `[a, b]`.

use regraft_base::edit::Range;
use serde_json::Value as Json;

use super::print::Printer;
use super::{Added, List, Splice};
use crate::config::{Format, Value};
use crate::syntax::Source;

pub fn replacement(source: Source<'_>, printer: &Printer, old: &Value, new: &Json) -> Splice {
    let written = old.range.of(source.text);
    let margin = written.contains('\n').then(|| source.indentation(old.range.start));
    let text = printer.like(old, source.text).value(new, margin);
    // The list in `tseslint.config(a, b)` is the call's parentheses.
    (old.range, if written.starts_with('(') { format!("({text})") } else { text })
}

pub fn write(source: Source<'_>, printer: &Printer, list: &List) -> Vec<Splice> {
    let writer = Writer { source, printer, list };
    let Some(last_kept) = list.kept().next_back() else { return writer.refill() };
    // `{ a, b }` without `b` has no use for the comma after `a`.
    let ends_with_comma = list.entries.last().is_some_and(|last| writer.comma(*last).is_some());
    let spare_comma = if ends_with_comma { None } else { writer.comma(last_kept) };
    let mut splices = writer.deletions(spare_comma);
    for entry in list.kept() {
        splices.extend(writer.insertions_after(entry, spare_comma));
    }
    splices
}

struct Writer<'a> {
    source: Source<'a>,
    printer: &'a Printer,
    list: &'a List,
}

impl Writer<'_> {
    fn comma(&self, entry: Range) -> Option<Range> {
        let next = self.source.next_token(entry.end);
        self.source.text[next as usize..].starts_with(',').then(|| Range::new(next, next + 1))
    }

    fn print(&self, added: &Added, margin: Option<&str>) -> String {
        self.printer.entry(added.key.as_deref(), &added.value, margin)
    }

    fn insertions_after(&self, entry: Range, spare_comma: Option<Range>) -> Vec<Splice> {
        let (source, first) = (self.source, self.list.entries[0].start);
        // In `[{⏎ ... ⏎}]`, the items hug the brackets and still have a line for each key.
        let hugs = self.list.is_array && entry.of(source.text).contains('\n');
        let margin = (source.starts_line(first) || hugs).then(|| source.indentation(first));
        let new: Vec<_> = self.list.added_after(entry).map(|it| self.print(it, margin)).collect();
        let insert = |at, text| (Range::empty(at), text);
        if new.is_empty() {
            return Vec::new();
        }
        if !source.starts_line(entry.start) {
            return vec![insert(entry.end, format!(", {}", new.join(", ")))];
        }
        let line = format!("{}{}", self.printer.style.newline, source.indentation(entry.start));
        let new = new.join(&format!(",{line}"));
        // In `a: 1, // why`, the comment belongs to `a`, so what is new goes after it.
        let comma = self.comma(entry).filter(|it| it.start == source.skip_spaces(entry.end));
        let end = comma.map_or(entry.end, |comma| comma.end);
        let comment_end = source.trailing_end(end);
        if comment_end == end {
            vec![insert(entry.end, format!(",{line}{new}"))]
        } else if comma.is_some() && comma != spare_comma {
            vec![insert(source.line_end(comment_end), format!("{line}{new},"))]
        } else {
            let line_end = source.line_end(comment_end);
            vec![insert(entry.end, ",".to_owned()), insert(line_end, format!("{line}{new}"))]
        }
    }

    fn deletions(&self, spare_comma: Option<Range>) -> Vec<Splice> {
        let removed = self.list.removed.iter().flat_map(|it| [Some(*it), self.comma(*it)]);
        let mut pieces: Vec<_> = removed.chain([spare_comma]).flatten().collect();
        pieces.sort_unstable();
        pieces.dedup_by(|next, run| {
            let is_adjacent = self.source.skip_spaces(run.end) == next.start;
            if is_adjacent {
                run.end = next.end;
            }
            is_adjacent
        });
        pieces.into_iter().map(|run| (self.with_white_space(run), String::new())).collect()
    }

    /// `run`, with the white space that would be left over without it.
    fn with_white_space(&self, run: Range) -> Range {
        let source = self.source;
        match (source.starts_line(run.start), source.ends_line(run.end)) {
            (true, true) => Range::new(source.line_start(run.start), source.next_line(run.end)),
            _ if run.of(source.text).starts_with(',') => run,
            (false, true) => {
                Range::new(source.slice(0, run.start).trim_end().len() as u32, run.end)
            }
            (_, false) => Range::new(run.start, source.skip_spaces(run.end)),
        }
    }

    /// For a list that has no entries, or loses them all.
    fn refill(&self) -> Vec<Splice> {
        let Self { source, printer, list } = *self;
        let inside = Range::new(list.range.start + 1, list.range.end - 1);
        let has_comments = !source.comments_in(inside).is_empty();
        let is_empty_json = printer.format == Format::Json && list.entries.is_empty();
        let on_lines = inside.of(source.text).contains('\n') && !is_empty_json;
        let (newline, outer) = (printer.style.newline, source.indentation(list.range.start));
        let new = if list.added.is_empty() {
            String::new()
        } else if on_lines {
            let margin = format!("{outer}{}", printer.style.indent);
            let new: Vec<_> = list.added.iter().map(|it| self.print(it, Some(&margin))).collect();
            let line = format!("{newline}{margin}");
            format!("{line}{}{}", new.join(&format!(",{line}")), printer.last_comma())
        } else {
            let new: Vec<_> = list.added.iter().map(|added| self.print(added, None)).collect();
            let has_spaces = is_empty_json || (!list.is_array && printer.style.brace_spaces);
            format!("{0}{1}{0}", if has_spaces { " " } else { "" }, new.join(", "))
        };
        if has_comments || is_empty_json {
            let at = if on_lines { source.trailing_end(inside.start) } else { inside.start };
            return [(Range::empty(at), new)].into_iter().chain(self.deletions(None)).collect();
        }
        let closes_on_own_line = on_lines && !new.is_empty();
        vec![(inside, if closes_on_own_line { format!("{new}{newline}{outer}") } else { new })]
    }
}
