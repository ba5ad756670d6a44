//! Takes `require` declarators out of their statements, with the comments that are theirs.
//!
//! ```js
//! var fs = require('fs'), // for the cache    // import fs from 'fs'; // for the cache
//!     count = 0;                              // var count = 0;
//! ```

use regraft_base::edit::Range;

use super::Emitter;
use super::import_block::ImportLine;

impl Emitter<'_> {
    /// `parts` are the statement's declarators, or the statement itself. Those that have become
    /// imports have a line in `lines`.
    pub(super) fn take_out(
        &mut self,
        statement: Range,
        parts: &[Range],
        lines: &mut [Option<ImportLine>],
        is_opening: bool,
    ) {
        let source = self.source;
        let is_whole = lines.iter().all(Option::is_some);
        let extent = if is_whole && !is_opening {
            Range::new(source.attached_start(statement.start), source.trailing_end(statement.end))
        } else {
            statement
        };
        let last_kept = lines.iter().rposition(Option::is_none);
        let mut moved_tail = Vec::new();
        let mut removed: Vec<Range> = Vec::new();
        for index in (0..parts.len()).filter(|index| lines[*index].is_some()) {
            removed.push(match last_kept {
                Some(kept) if index < kept => Range::new(
                    parts[index].start,
                    self.start_with_comments(parts[index], parts[index + 1]),
                ),
                Some(_) => Range::new(parts[index - 1].end, parts[index].end),
                None => extent,
            });
        }
        removed.dedup();
        // A comment after the statement is about its last part.
        let after = Range::new(statement.end, source.trailing_end(statement.end));
        if last_kept.is_some_and(|kept| {
            kept + 1 < parts.len() && source.line_breaks(parts[kept].end, statement.end) > 0
        }) && after.start < after.end
        {
            removed.push(after);
        }
        for comment in removed.iter().flat_map(|range| source.comments_in(*range)) {
            let next = parts.partition_point(|part| part.start <= comment.start);
            let is_inside = next > 0 && comment.start < parts[next - 1].end;
            let trails = next > 0
                && (is_inside
                    || next == parts.len()
                    || !source.starts_line(comment.start)
                        && source.line_breaks(parts[next - 1].end, comment.start) == 0);
            let text = comment
                .of(source.text)
                .replace(&format!("\n{}", source.indentation(comment.start)), "\n");
            let owner = if trails || (next > 0 && lines[next].is_none()) { next - 1 } else { next };
            match &mut lines[owner] {
                Some(line)
                    if is_inside
                        && line
                            .written_names
                            .as_ref()
                            .is_some_and(|names| names.contains(comment.of(source.text))) => {}
                Some(line) if owner < next => line.comments_after.push(text),
                Some(line) => line.comments_above.push(text),
                None => moved_tail.push(text),
            }
        }
        for (index, line) in lines.iter_mut().enumerate() {
            let Some(line) = line else { continue };
            line.home = is_opening.then_some(statement);
            line.starts_group = match index {
                0 => !line.comments_above.is_empty() && source.follows_blank_line(extent.start),
                _ => {
                    is_opening
                        && source.follows_blank_line(source.attached_start(parts[index].start))
                }
            };
        }
        if is_whole && !is_opening {
            self.buffer.remove_statement(extent);
        } else if !is_whole {
            removed.into_iter().for_each(|range| self.buffer.overwrite(range, ""));
            for comment in moved_tail {
                let newline = if source.ends_line(after.end) { "" } else { self.style.newline };
                self.buffer.insert(statement.end, format!(" {comment}{newline}"));
            }
        }
    }

    /// Where `next` starts, with the comments on lines of their own between it and the comma before it.
    fn start_with_comments(&self, previous: Range, next: Range) -> u32 {
        self.source.attached_start(next.start).max(self.source.next_token(previous.end) + 1)
    }
}
