//! c8 does not read istanbul's hints. Its own count lines, and need a line to themselves.
//!
//! ```js
//! /* istanbul ignore if */
//! /* c8 ignore next 3 */   // new
//! if (debug) {
//!   log();
//! }
//! ```

use regraft_base::edit::Range;
use regraft_js::syntax::Source;
use regraft_js::tools::coverage::hints::{Ignored, ignored};

use super::{folder, switches};
use crate::esm::emit::Emitter;

pub fn translate(out: &mut Emitter<'_>) {
    let (plan, source) = (out.plan, out.source);
    let mut above = plan.survey.coverage.iter();
    let Some(coverage) = above.rfind(|it| out.module.path.is_within(folder(plan.survey, it)))
    else {
        return;
    };
    if !source.text.contains("istanbul ignore") || !switches(plan, coverage) {
        return;
    }
    match ignored(out.module) {
        Ignored::File(comment) => add_line(out, source.line_start(comment.start), "start"),
        Ignored::Parts(parts) => {
            for lines in whole_lines(source, &out.facts.multiline_strings, parts) {
                match source.line_breaks(lines.start, lines.end) {
                    0 => add_line(out, lines.start, "next"),
                    breaks => add_line(out, lines.start, &format!("next {}", breaks + 1)),
                }
            }
        }
    }
}

/// Those that overlap are joined, since a second hint would end the count of the first.
fn whole_lines(source: Source<'_>, strings: &[Range], parts: Vec<Range>) -> Vec<Range> {
    let mut joined: Vec<Range> = Vec::new();
    for part in parts {
        let mut start = source.line_start(part.start);
        let around = |at| {
            strings.iter().chain(source.comments).find(move |it| it.start < at && at <= it.end)
        };
        while let Some(text) = around(start) {
            start = source.line_start(text.start);
        }
        match joined.last_mut() {
            Some(last) if start < last.end => last.end = last.end.max(part.end),
            _ => joined.push(Range::new(start, part.end)),
        }
    }
    joined
}

fn add_line(out: &mut Emitter<'_>, at: u32, hint: &str) {
    let (source, style) = (out.source, out.style);
    let line_above = source.slice(source.line_start(at.saturating_sub(1)), at);
    if line_above.contains("8 ignore") {
        return;
    }
    let code = source.skip_spaces(at);
    // Above `} else {`, the comment is still inside the block.
    let deeper = if source.slice(code, source.end()).starts_with('}') { style.indent } else { "" };
    let indentation = source.slice(at, code);
    out.buffer.insert(at, format!("{indentation}{deeper}/* c8 ignore {hint} */{}", style.newline));
}
