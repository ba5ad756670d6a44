//! Builds new text from a file's own, and moves its lines to another indentation.

use regraft_base::edit::Range;
use regraft_js::syntax::{Source, Style};

use super::precedence::is_word_character;

/// What all the replacements in one file share.
pub struct File<'a> {
    pub source: Source<'a>,
    pub style: Style,
    /// The parts of strings that span lines, in text order. Their indentation is their value.
    pub verbatim: Vec<Range>,
}

/// Takes lines from one indentation to another.
#[derive(Clone, Debug, Default)]
pub struct Shift {
    remove: String,
    add: String,
}

impl Shift {
    pub fn new(from: &str, to: &str) -> Self {
        let common = from.bytes().zip(to.bytes()).take_while(|(a, b)| a == b).count();
        Self { remove: from[common..].to_owned(), add: to[common..].to_owned() }
    }
}

pub struct Writer<'a> {
    pub file: &'a File<'a>,
    pub text: String,
    /// The indentation of the line on which the text starts.
    first_indentation: &'a str,
    /// Comments with no place in the text, to go above it.
    pub homeless: Vec<Range>,
    /// Comments that are still to end a line of the text, with its number.
    pub trailing: Vec<(Range, usize)>,
}

impl<'a> Writer<'a> {
    pub fn at(file: &'a File<'a>, offset: u32) -> Self {
        let first_indentation = file.source.indentation(offset);
        Self {
            file,
            text: String::new(),
            first_indentation,
            homeless: Vec::new(),
            trailing: Vec::new(),
        }
    }

    /// The number of the line that is being written.
    pub fn line(&self) -> usize {
        self.text.matches('\n').count()
    }

    /// The indentation of the line that is being written.
    pub fn indentation(&self) -> &str {
        let Some((_, line)) = self.text.rsplit_once('\n') else { return self.first_indentation };
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    pub fn starts_line(&self) -> bool {
        self.text.trim_end_matches([' ', '\t']).ends_with('\n')
    }

    pub fn new_line(&mut self, indentation: &str) {
        self.text.extend([self.file.style.newline, indentation]);
    }

    /// How to indent the source that starts at `offset`, if it is written next.
    pub fn shift_from(&self, offset: u32) -> Shift {
        Shift::new(self.file.source.indentation(offset), self.indentation())
    }

    pub fn copy(&mut self, range: Range, shift: &Shift) {
        let source = self.file.source;
        let mut start = range.start;
        for line in range.of(source.text).split_inclusive('\n') {
            // The first line can be a whole one too, after deleted lines.
            let is_whole = source.slice(0, start).ends_with('\n') && self.text.ends_with('\n');
            let is_moved = is_whole && !self.is_verbatim(start - 1) && !source.ends_line(start);
            if is_moved {
                let present = line.bytes().zip(shift.remove.bytes()).take_while(|(a, b)| a == b);
                self.text.extend([&shift.add, &line[present.count()..]]);
            } else {
                self.text.push_str(line);
            }
            start += line.len() as u32;
        }
        // What comes next starts a line.
        if range.of(source.text).ends_with('\n')
            && !self.is_verbatim(range.end - 1)
            && !source.ends_line(range.end)
            && source.skip_spaces(range.end) == range.end
        {
            self.text.push_str(&shift.add);
        }
    }

    pub fn comment(&mut self, comment: Range) {
        let shift = self.shift_from(comment.start);
        self.copy(comment, &shift);
    }

    /// Puts what was written since `start` between two brackets.
    pub fn enclose(&mut self, start: usize, [open, close]: [char; 2]) {
        self.text.insert(start, open);
        self.text.push(close);
    }

    /// Keeps what was written since `start` from running into the token before it.
    pub fn separate(&mut self, start: usize) {
        let (before, after) = self.text.split_at(start);
        if run_together(before, after) {
            self.text.insert(start, ' ');
        }
    }

    fn is_verbatim(&self, offset: u32) -> bool {
        let next = self.file.verbatim.partition_point(|range| range.end <= offset);
        self.file.verbatim.get(next).is_some_and(|range| range.start <= offset)
    }
}

/// Whether two tokens would read as one, as `-` and `-a` do.
pub fn run_together(before: &str, after: &str) -> bool {
    before.chars().next_back().zip(after.chars().next()).is_some_and(|(last, first)| {
        (is_word_character(last) && is_word_character(first))
            || (last == first && matches!(last, '+' | '-' | '/'))
    })
}
