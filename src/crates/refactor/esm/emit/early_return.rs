//! A module cannot `return`, so the rest of the file becomes the other branch.
//!
//! ```js
//! if (help) return usage();   // if (help) usage();
//! run();                      // else {
//!                             //   run();
//!                             // }
//! ```

use regraft_base::edit::Range;

use super::Emitter;

impl Emitter<'_> {
    pub(super) fn replace_early_return(
        &mut self,
        exit: Range,
        test: Range,
        branch: Range,
        value: Option<Range>,
    ) {
        let (source, newline) = (self.source, self.style.newline);
        let is_block = branch != exit;
        let does_nothing = value.is_none()
            && (!is_block || source.next_token(branch.start + 1) == exit.start)
            && source.comments_in(branch).is_empty();
        if does_nothing {
            self.negate(test);
            self.buffer
                .overwrite(Range::new(source.previous_token_end(branch.start), branch.end), " {");
        } else {
            match value {
                Some(value) => self.buffer.replace(Range::new(exit.start, value.start), ""),
                None if is_block && source.comments_in(exit).is_empty() => {
                    self.buffer.remove_statement(exit)
                }
                None => self.buffer.replace(exit, "{}"),
            }
            let (at, gap) = if is_block {
                (branch.end, " ")
            } else {
                (source.trailing_end(branch.end), newline)
            };
            self.buffer.insert(at, format!("{gap}else {{"));
        }
        let last = self.facts.statements.last().map_or(branch.end, |last| last.end.max(branch.end));
        let rest = Range::new(branch.end, source.trailing_end(last));
        let first_line = source.next_line(branch.end).min(rest.end);
        let code = rest.end - source.slice(first_line, rest.end).trim_start().len() as u32;
        self.buffer.overwrite(Range::new(first_line, source.line_start(code).max(first_line)), "");
        self.buffer.indent(rest, self.style.indent);
        self.buffer.close_block();
    }

    fn negate(&mut self, test: Range) {
        let text = test.of(self.source.text);
        let is_simple = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_$.".contains(c));
        match text.strip_prefix('!') {
            Some(rest) if is_simple(rest) && !rest.starts_with("module") => {
                self.buffer.overwrite(Range::new(test.start, test.start + 1), "")
            }
            _ if is_simple(text) => self.buffer.insert(test.start, "!"),
            _ => {
                self.buffer.insert(test.start, "!(");
                self.buffer.insert(test.end, ")");
            }
        }
    }
}
