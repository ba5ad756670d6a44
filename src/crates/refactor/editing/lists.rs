//! Writes a list with other items in the layout of the old one. Comments go with their items.
//!
//! ```js
//! send(               send(
//!   url, // staging     body,
//!   body,               url, // staging
//! )                   )
//! ```

use regraft_base::edit::Range;
use regraft_js::syntax::Source;

pub enum Item {
    /// The old one at this position, with this text.
    Old(usize, String),
    New(String),
}

/// The new text for `inside`, which lies between the brackets of `old`.
pub fn relist(source: Source<'_>, inside: Range, old: &[Range], new: &[Item]) -> String {
    let text = |item: &Item| match item {
        Item::Old(_, text) | Item::New(text) => text.clone(),
    };
    let (Some(first), Some(last)) = (old.first(), old.last()) else {
        return new.iter().map(text).collect::<Vec<_>>().join(", ") + inside.of(source.text).trim();
    };
    if new.is_empty() {
        return String::new();
    }
    let starts = [inside.start].into_iter().chain(old.iter().map(|it| it.end));
    let gaps: Vec<_> = starts
        .zip(old.iter().map(|it| it.start).chain([inside.end]))
        .map(|(start, end)| Range::new(start, end))
        .collect();
    let has_lines = source.line_breaks(inside.start, first.start) > 0;
    let newline = if source.text.contains("\r\n") { "\r\n" } else { "\n" };
    let indentation = source.indentation(first.start);
    let separator =
        if has_lines && old.iter().skip(1).all(|it| source.line_start(it.start) > first.start) {
            format!("{newline}{indentation}")
        } else {
            " ".into()
        };
    if gaps.iter().all(|gap| source.comments_in(*gap).is_empty()) {
        let gap = |at: usize| match at == 0 || old.len() == new.len() {
            true => gaps[at].of(source.text).to_owned(),
            false => format!(",{separator}"),
        };
        return new.iter().enumerate().map(|(at, item)| gap(at) + &text(item)).collect::<String>()
            + gaps[old.len()].of(source.text);
    }

    let has_last_comma = source
        .slice(source.next_token(last.end), inside.end.max(source.next_token(last.end)))
        .starts_with(',');
    // One that ends the line of an item is about that item. Any other is about the next.
    let trails = |at: usize, comment: &Range| {
        at > 0
            && source.line_breaks(old[at - 1].end, comment.start) == 0
            && (source.ends_line(source.trailing_end(comment.end))
                || comment.end <= source.next_token(old[at - 1].end))
    };
    let comments = |at: usize, is_trailing: bool| {
        source.comments_in(gaps[at]).iter().filter(move |it| trails(at, it) == is_trailing)
    };
    let needs_lines = has_lines
        || gaps
            .iter()
            .flat_map(|it| source.comments_in(*it))
            .any(|it| it.of(source.text).starts_with("//"));
    let line = if has_lines {
        format!("{newline}{indentation}")
    } else {
        format!("{newline}{indentation}  ")
    };
    let mut out = String::new();
    for (at, item) in new.iter().enumerate() {
        let position = if let Item::Old(position, _) = item { Some(*position) } else { None };
        out += if needs_lines {
            &line
        } else if at > 0 {
            " "
        } else {
            ""
        };
        for comment in position.into_iter().flat_map(|it| comments(it, false)) {
            out.extend([
                comment.of(source.text),
                if source.ends_line(comment.end) { &line } else { " " },
            ]);
        }
        let comma = if at + 1 < new.len() || has_last_comma { "," } else { "" };
        let behind: String = position
            .into_iter()
            .flat_map(|it| comments(it + 1, true))
            .map(|it| format!(" {}", it.of(source.text)))
            .collect();
        out += &if needs_lines {
            [&text(item), comma, &behind].concat()
        } else {
            [&text(item), &behind, comma].concat()
        };
    }
    out.extend(
        comments(old.len(), false)
            .flat_map(|it| [if needs_lines { &line } else { " " }, it.of(source.text)]),
    );
    if needs_lines { out + newline + source.indentation(inside.start) } else { out }
}

/// All of `old` as it is.
pub fn kept(source: Source<'_>, old: &[Range]) -> Vec<Item> {
    old.iter().enumerate().map(|(at, it)| Item::Old(at, it.of(source.text).into())).collect()
}

/// Puts `new` where it keeps a sorted list sorted, and otherwise last.
pub fn with_name(source: Source<'_>, old: &[Range], new: String) -> Vec<Item> {
    let key = |text: &str| text.trim_start_matches("type ").to_lowercase();
    let keys: Vec<_> = old.iter().map(|it| key(it.of(source.text))).collect();
    let at = if keys.is_sorted() { keys.partition_point(|it| *it < key(&new)) } else { keys.len() };
    let mut items = kept(source, old);
    items.insert(at, Item::New(new));
    items
}
