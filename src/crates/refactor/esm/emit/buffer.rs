//! Collects edits, and leaves neither stray blank lines nor lost comments behind.

use std::cmp::Reverse;

use regraft_base::edit::{Range, TextEdit, TextEditBuilder};
use regraft_js::syntax::{Source, Style};

pub struct Buffer<'a> {
    source: Source<'a>,
    style: Style,
    /// An edit inside another one is dropped, as is the earlier of two for one range.
    edits: Vec<(Range, String)>,
    /// Come before the other insertions at their offset.
    first_insertions: Vec<(Range, String)>,
    removed_statements: Vec<Range>,
    ending: Vec<String>,
    indented: Vec<(u32, &'static str)>,
    closes_block: bool,
    multiline_strings: &'a [Range],
    /// The ending goes with the last statement, so no blank line comes between.
    pub ending_is_tight: bool,
}

impl<'a> Buffer<'a> {
    pub fn new(source: Source<'a>, style: Style, multiline_strings: &'a [Range]) -> Self {
        let (edits, first_insertions, removed_statements, ending, indented) = Default::default();
        Self {
            source,
            style,
            edits,
            first_insertions,
            removed_statements,
            ending,
            indented,
            closes_block: false,
            multiline_strings,
            ending_is_tight: false,
        }
    }

    /// The comments in `range` move to just before the new text.
    pub fn replace(&mut self, range: Range, text: &str) {
        let mut kept = String::new();
        for comment in self.source.comments_in(range) {
            kept.push_str(comment.of(self.source.text));
            if self.source.ends_line(comment.end) {
                kept.extend([self.style.newline, self.source.indentation(range.start)]);
            } else {
                kept.push(' ');
            }
        }
        self.overwrite(range, kept + text);
    }

    /// The comments in `range` move to just after the new text.
    pub fn replace_tail(&mut self, range: Range, text: &str) {
        let mut new = text.to_owned();
        let comments = self.source.comments_in(range);
        for comment in comments {
            if self.source.starts_line(comment.start) || new.contains("//") {
                new.extend([self.style.newline, self.source.indentation(range.end)]);
            } else {
                new.push(' ');
            }
            new.push_str(comment.of(self.source.text));
        }
        if !comments.is_empty() && !self.source.ends_line(range.end) {
            new.push_str(self.style.newline);
        }
        self.overwrite(range, new);
    }

    /// The caller has taken care of the comments in `range`.
    pub fn overwrite(&mut self, range: Range, text: impl Into<String>) {
        self.edits.push((range, text.into()));
    }

    pub fn insert(&mut self, at: u32, text: impl Into<String>) {
        self.overwrite(Range::empty(at), text);
    }

    pub fn insert_first(&mut self, at: u32, text: String) {
        self.first_insertions.push((Range::empty(at), text));
    }

    /// Takes its line with it, if nothing else is there. The caller has taken care of its comments.
    pub fn remove_statement(&mut self, statement: Range) {
        self.removed_statements.push(statement);
    }

    /// The first of `statements`, which are in order, that is not removed.
    pub fn first_kept(&mut self, statements: &[Range]) -> Option<Range> {
        self.removed_statements.sort_unstable();
        let (mut removed, mut removed_to) = (self.removed_statements.iter().peekable(), 0);
        statements.iter().copied().find(|statement| {
            while let Some(range) = removed.next_if(|range| range.start <= statement.start) {
                removed_to = removed_to.max(range.end);
            }
            statement.end > removed_to
        })
    }

    /// Adds a statement at the end of the file.
    pub fn append(&mut self, statement: String) {
        self.ending.push(statement);
    }

    /// Takes `indentation` off each line that starts inside `range`.
    pub fn dedent(&mut self, range: Range, indentation: &str) {
        if indentation.is_empty() {
            return;
        }
        for start in self.movable_lines(range) {
            if self.source.slice(start, range.end).starts_with(indentation) {
                self.overwrite(Range::new(start, start + indentation.len() as u32), "");
            }
        }
    }

    /// Adds `indentation` to each line that starts inside `range`, unless it is empty or removed.
    pub fn indent(&mut self, range: Range, indentation: &'static str) {
        let lines =
            self.movable_lines(range).into_iter().filter(|start| !self.source.ends_line(*start));
        self.indented.extend(lines.map(|start| (start, indentation)));
    }

    /// Ends the file's code with a closing brace.
    pub fn close_block(&mut self) {
        self.closes_block = true;
    }

    /// The starts of the lines in `range` that are not inside a string.
    fn movable_lines(&self, range: Range) -> Vec<u32> {
        let starts = range
            .of(self.source.text)
            .match_indices('\n')
            .map(|(at, _)| range.start + at as u32 + 1);
        let is_in_string = |start: u32| {
            let next = self.multiline_strings.partition_point(|string| string.start < start);
            next > 0 && start <= self.multiline_strings[next - 1].end
        };
        starts.filter(|start| !is_in_string(*start)).collect()
    }

    /// The text of `range` with the edits made to it so far, for the caller to put elsewhere.
    pub fn take(&mut self, range: Range) -> Result<String, u32> {
        let inside = self.edits.extract_if(.., |(edit, _)| range.contains(*edit));
        let shifted = inside.map(|(edit, text)| {
            (Range::new(edit.start - range.start, edit.end - range.start), text)
        });
        Ok(settle(shifted.collect())?.apply(range.of(self.source.text)))
    }

    pub fn finish(mut self) -> Result<TextEdit, u32> {
        self.removed_statements.sort_unstable();
        let mut groups: Vec<Range> = Vec::new();
        for statement in std::mem::take(&mut self.removed_statements) {
            match groups.last_mut() {
                Some(last)
                    if self
                        .source
                        .slice(last.end.min(statement.start), statement.start)
                        .trim()
                        .is_empty() =>
                {
                    last.end = last.end.max(statement.end)
                }
                _ => groups.push(statement),
            }
        }
        let (mut end_of_kept, mut removed) = (self.source.end(), Vec::new());
        for group in groups {
            let (range, text) = self.removal(group);
            if range.end == self.source.end() {
                end_of_kept = range.start;
            }
            for (at, _) in self.first_insertions.iter_mut().filter(|(at, _)| range.contains(*at)) {
                *at = Range::empty(range.start);
            }
            removed.push(range);
            self.overwrite(range, text);
        }
        self.indented.retain(|(line, _)| {
            let next = removed.partition_point(|range| range.end <= *line);
            removed.get(next).is_none_or(|range| *line < range.start)
        });
        let indentation =
            self.indented.drain(..).map(|(line, text)| (Range::empty(line), text.to_owned()));
        self.first_insertions.extend(indentation);
        if self.closes_block {
            if !self.ending.is_empty() {
                self.ending.insert(0, String::new());
            }
            self.ending.insert(0, "}".into());
            self.ending_is_tight = true;
        }
        self.place_ending(end_of_kept);
        self.first_insertions.append(&mut self.edits);
        settle(self.first_insertions)
    }

    fn removal(&self, statement: Range) -> (Range, &'static str) {
        let source = self.source;
        let before = source.slice(0, source.previous_token_end(statement.start));
        if source.continues_statement(statement.end)
            && !before.is_empty()
            && !before.ends_with([';', '{'])
        {
            return (statement, ";");
        }
        if !source.ends_line(statement.end) {
            return (Range::new(statement.start, source.skip_spaces(statement.end)), "");
        }
        if !source.starts_line(statement.start) {
            return (
                Range::new(source.slice(0, statement.start).trim_end().len() as u32, statement.end),
                "",
            );
        }
        let (mut start, mut end) =
            (source.line_start(statement.start), source.next_line(statement.end));
        let (above, below) =
            (source.slice(0, start).trim_end(), source.slice(end, source.end()).trim_start());
        let next = source.end() - below.len() as u32;
        let opens = above.is_empty() || above == "\u{feff}" || above.ends_with('{');
        if below.is_empty() || below.starts_with('}') {
            start = if above.is_empty() {
                start
            } else {
                source.next_line(above.len() as u32).min(start)
            };
            end = if below.is_empty() { next } else { end };
        } else if opens || source.follows_blank_line(statement.start) {
            end = source.line_start(next);
        }
        (Range::new(start, end), "")
    }

    fn place_ending(&mut self, end_of_kept: u32) {
        if self.ending.is_empty() {
            return;
        }
        let (source, newline) = (self.source, self.style.newline);
        let pragma = source.comments.last().filter(|last| {
            last.of(source.text).starts_with("//#") && source.next_token(last.end) == source.end()
        });
        let at = pragma.map_or(source.end(), |pragma| source.line_start(pragma.start));
        let end = at.min(end_of_kept);
        let inserted = self
            .first_insertions
            .iter()
            .rfind(|(place, text)| place.start == end && !text.is_empty());
        let kept = inserted.map_or(source.slice(0, end), |(_, text)| text);
        let breaks = kept[kept.trim_end().len()..].matches('\n').count();
        let wanted: usize =
            if kept.trim().is_empty() { 0 } else { 2 - usize::from(self.ending_is_tight) };
        let closing = if source.text.ends_with('\n') || pragma.is_some() || source.text.is_empty() {
            newline
        } else {
            ""
        };
        self.insert(
            at,
            format!(
                "{}{}{closing}",
                newline.repeat(wanted.saturating_sub(breaks)),
                self.ending.join(newline)
            ),
        );
    }
}

fn settle(edits: Vec<(Range, String)>) -> Result<TextEdit, u32> {
    let mut edits: Vec<_> = edits.into_iter().enumerate().collect();
    edits.sort_by_key(|(order, (range, _))| {
        let is_insertion = range.start == range.end;
        (
            range.start,
            !is_insertion,
            Reverse(range.end),
            if is_insertion { *order as isize } else { -(*order as isize) },
        )
    });
    let mut builder = TextEditBuilder::default();
    let (mut covered, mut was_deletion) = (0, false);
    for (_, (range, text)) in edits {
        if range.start >= covered {
            (covered, was_deletion) = (range.end, text.is_empty());
            builder.replace(range, text);
        } else if range.end > covered {
            if !(was_deletion && text.is_empty()) {
                return Err(range.start);
            }
            builder.delete(Range::new(covered, range.end));
            covered = range.end;
        }
    }
    builder.finish()
}
