//! Takes whole statements out and puts them in, with their comments and blank lines.

use regraft_base::edit::Range;
use regraft_js::module::{Module, StatementKind};
use regraft_js::syntax::script_blocks;

/// A comment with one of these is about the file or a section of it, wherever it stands.
const OF_THE_FILE: [&str; 16] = [
    "----",
    "====",
    "#region",
    "#endregion",
    "Copyright",
    "@license",
    "SPDX-",
    "@file",
    "@module",
    "@packageDocumentation",
    "@flow",
    "@jsx",
    "@ts-check",
    "@ts-nocheck",
    "eslint-disable ",
    "<reference",
];

/// The statement with the comments above and behind it.
pub fn with_comments(module: &Module, statement: Range) -> Range {
    let source = module.source();
    let above =
        source.comments_in(Range::new(source.attached_start(statement.start), statement.start));
    let own = above
        .iter()
        .rev()
        .take_while(|comment| OF_THE_FILE.iter().all(|it| !comment.of(source.text).contains(it)));
    Range::new(
        own.last().map_or(statement.start, |it| it.start),
        source.trailing_end(statement.end),
    )
}

/// The comments at the top that a licence, a compiler or a linter needs in every file with its code.
pub fn file_comments(module: &Module) -> impl Iterator<Item = &str> {
    let code = module
        .statements
        .iter()
        .find(|it| it.kind != StatementKind::Directive)
        .map_or(u32::MAX, |it| it.range.start);
    let marks = [
        "Copyright",
        "@license",
        "SPDX-",
        "@flow",
        "@jsx",
        "@ts-check",
        "@ts-nocheck",
        "eslint-disable ",
    ];
    let leading =
        module.comments.iter().take_while(move |it| it.end <= code).map(|it| it.of(&module.text));
    leading.filter(move |comment| marks.iter().any(|it| comment.contains(it)))
}

/// What to delete so that `code` leaves no trace, and the text for its place.
pub fn removal(module: &Module, code: Range) -> (Range, &'static str) {
    let source = module.source();
    // Without its semicolon, `a \n (b)` would be a call.
    let is_guard = code.of(source.text).ends_with(';')
        && source.continues_statement(code.end)
        && !source.slice(0, source.previous_token_end(code.start)).ends_with([';', '>']);
    if is_guard
        && source.previous_token_end(code.start) > 0
        && !source.slice(source.next_token(code.end), source.end()).starts_with('<')
    {
        return (code, ";");
    }
    if !source.starts_line(code.start) || !source.ends_line(code.end) {
        return (Range::new(code.start, source.skip_spaces(code.end)), "");
    }
    let (start, end) = (source.line_start(code.start), source.next_line(code.end));
    let (before, after) = (source.slice(0, start), source.slice(end, source.end()));
    let is_last = after.trim().is_empty() || after.trim_start().starts_with("</script");
    let is_first = before.trim_start_matches('\u{feff}').is_empty()
        || module.statements.first().is_some_and(|it| code.contains(it.range))
            && before.trim_end().ends_with('>');
    if is_last && source.follows_blank_line(code.start) {
        (Range::new(source.next_line(before.trim_end().len() as u32), end), "")
    } else if !is_last && (is_first || source.follows_blank_line(code.start)) {
        (Range::new(start, source.line_start(source.end() - after.trim_start().len() as u32)), "")
    } else {
        (Range::new(start, end), "")
    }
}

/// The start of the first line that an import could have, in a file with none.
pub fn top(module: &Module) -> u32 {
    let source = module.source();
    match module.statements.iter().find(|it| it.kind != StatementKind::Directive) {
        Some(first) => {
            source.line_start(with_comments(module, first.range).start).max(block_start(module))
        }
        None => script_blocks(&module.path, &module.text).first().map_or(0, |it| it.range.end),
    }
}

fn block_start(module: &Module) -> u32 {
    let first = module.statements.first().map_or(Range::default(), |it| it.range);
    script_blocks(&module.path, &module.text)
        .iter()
        .find(|it| it.range.contains(first))
        .map_or(0, |it| it.range.start)
}

/// The text that puts `code` at the end of a script, after a blank line.
pub fn appended(module: &Module, code: &str, newline: &str) -> (Range, String) {
    let end = module.text.trim_end().len() as u32;
    let gap = if end == 0 { String::new() } else { newline.repeat(2) };
    (Range::new(end, module.text.len() as u32), format!("{gap}{code}{newline}"))
}
