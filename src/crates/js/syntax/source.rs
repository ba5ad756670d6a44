//! Lines, white space and comments around a place in a file.

use regraft_base::edit::Range;

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a str,
    /// In text order.
    pub comments: &'a [Range],
}

impl<'a> Source<'a> {
    pub fn end(self) -> u32 {
        self.text.len() as u32
    }

    pub fn slice(self, start: u32, end: u32) -> &'a str {
        &self.text[start as usize..end as usize]
    }

    /// The first line starts after the BOM.
    pub fn line_start(self, offset: u32) -> u32 {
        match self.slice(0, offset).rfind('\n') {
            Some(newline) => newline as u32 + 1,
            None if self.text.starts_with('\u{feff}') => offset.min(3),
            None => 0,
        }
    }

    /// Where the line ends, before its `\n` or `\r\n`.
    pub fn line_end(self, offset: u32) -> u32 {
        let rest = self.slice(offset, self.end());
        let line = rest.find('\n').map_or(rest, |newline| &rest[..newline]);
        offset + line.trim_end_matches('\r').len() as u32
    }

    pub fn next_line(self, offset: u32) -> u32 {
        let newline = self.slice(offset, self.end()).find('\n');
        newline.map_or(self.end(), |newline| offset + newline as u32 + 1)
    }

    pub fn indentation(self, offset: u32) -> &'a str {
        let line = self.slice(self.line_start(offset), offset);
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    pub fn starts_line(self, offset: u32) -> bool {
        let before = self.slice(0, offset).trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n') || before == "\u{feff}"
    }

    pub fn ends_line(self, offset: u32) -> bool {
        let after = self.slice(offset, self.end()).trim_start_matches([' ', '\t', '\r']);
        after.is_empty() || after.starts_with('\n')
    }

    pub fn line_breaks(self, start: u32, end: u32) -> usize {
        memchr::memchr_iter(b'\n', self.slice(start, end).as_bytes()).count()
    }

    /// Whether an empty line separates `offset` from whatever precedes it.
    pub fn follows_blank_line(self, offset: u32) -> bool {
        let previous = self.slice(0, offset).trim_end().len() as u32;
        previous > 0 && self.line_breaks(previous, offset) > 1
    }

    pub fn comments_in(self, range: Range) -> &'a [Range] {
        let first = self.comments.partition_point(|comment| comment.start < range.start);
        let past = self.comments.partition_point(|comment| comment.end <= range.end);
        &self.comments[first..past.max(first)]
    }

    fn comment_at(self, offset: u32) -> Option<Range> {
        let index = self.comments.binary_search_by_key(&offset, |comment| comment.start).ok()?;
        Some(self.comments[index])
    }

    fn comment_before(self, offset: u32) -> Option<Range> {
        let end = self.slice(0, offset).trim_end().len() as u32;
        let index = self.comments.partition_point(|comment| comment.start < end).checked_sub(1)?;
        Some(self.comments[index]).filter(|comment| comment.end >= end)
    }

    /// Where the comments that sit directly on top of the code at `offset` begin.
    pub fn attached_start(self, offset: u32) -> u32 {
        let mut start = offset;
        while let Some(comment) = self.comment_before(start) {
            if self.line_breaks(comment.end, start) > 1 || !self.starts_line(comment.start) {
                break;
            }
            start = comment.start;
        }
        start
    }

    /// Where the comments that follow `offset` on its line end.
    pub fn trailing_end(self, offset: u32) -> u32 {
        let mut end = offset;
        while let Some(comment) = self.comment_at(self.skip_spaces(end)) {
            end = comment.end;
        }
        if self.ends_line(end) { end } else { offset }
    }

    pub fn skip_spaces(self, offset: u32) -> u32 {
        self.end() - self.slice(offset, self.end()).trim_start_matches([' ', '\t']).len() as u32
    }

    /// The next code at or after `offset`.
    pub fn next_token(self, mut offset: u32) -> u32 {
        loop {
            offset = self.end() - self.slice(offset, self.end()).trim_start().len() as u32;
            match self.comment_at(offset) {
                Some(comment) => offset = comment.end,
                None => return offset,
            }
        }
    }

    /// The end of the last code before `offset`.
    pub fn previous_token_end(self, mut offset: u32) -> u32 {
        while let Some(comment) = self.comment_before(offset) {
            offset = comment.start;
        }
        self.slice(0, offset).trim_end().len() as u32
    }

    /// Whether the code after `offset` would continue a statement with no semicolon, as `(a)` does.
    pub fn continues_statement(self, offset: u32) -> bool {
        self.slice(self.next_token(offset), self.end())
            .starts_with(['(', '[', '`', '+', '-', '/', '<'])
    }

    /// A statement without a semicolon that opens the next line, as in `;[a, b] = c`. The parser
    /// counts that one as the end of the statement before.
    pub fn own_part(self, statement: Range) -> Range {
        let is_guard = statement.of(self.text).ends_with(';')
            && self.starts_line(statement.end - 1)
            && !self.ends_line(self.trailing_end(statement.end));
        if !is_guard {
            return statement;
        }
        Range::new(statement.start, self.previous_token_end(statement.end - 1).max(statement.start))
    }
}
