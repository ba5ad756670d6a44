//! Adds the empty lines that a tool wants around the new top-level statements.
//!
//! ```js
//! import a from 'a';
//!                      // This one, for `import/newline-after-import` and for Biome.
//! a();
//! ```

use regraft_base::edit::TextEditBuilder;
use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::outline::{Item, Kind, Outline};
use super::{Conflict, File};

pub fn add(
    file: &File<'_>,
    outline: &Outline<'_>,
    edit: &mut TextEditBuilder,
) -> Result<(), Conflict> {
    let source = outline.source();
    let old_lines: FxHashSet<_> = file.before.lines().map(without_specifier).collect();
    let is_new = |item: &Item<'_>| {
        let start = item.range.start;
        let line = source.slice(source.line_start(start), source.line_end(start));
        !old_lines.contains(without_specifier(line))
    };
    for pair in outline.items.windows(2).filter(|pair| pair.iter().any(is_new)) {
        let end = source.trailing_end(pair[0].range.end);
        let lines =
            source.slice(source.next_line(end).min(pair[1].range.start), pair[1].range.start);
        let empty =
            lines.split_inclusive('\n').filter(|it| it.ends_with('\n') && it.trim().is_empty());
        let missing = wanted(file, outline, &pair[0], &pair[1]).saturating_sub(empty.count());
        if missing > 0 && source.ends_line(end) {
            edit.insert(source.next_line(end), file.style.newline.repeat(missing));
        }
    }
    Ok(())
}

/// A statement is not new for a longer specifier.
fn without_specifier(line: &str) -> &str {
    line.split_once(" from ").map_or(line, |(start, _)| start)
}

fn wanted(file: &File<'_>, outline: &Outline<'_>, first: &Item<'_>, second: &Item<'_>) -> usize {
    let house = file.house;
    if first.import().is_some() && second.import().is_none() {
        let count =
            house.rule("import/newline-after-import").and_then(|it| it.option("count")?.as_u64());
        return count.map_or(1, |it| it as usize);
    }
    let paddings =
        house.rule("padding-line-between-statements").into_iter().flat_map(|it| &it.options);
    let is_any = |item, types: &Json| match types {
        Json::Array(types) => types.iter().any(|it| is_of_type(outline, item, it)),
        one => is_of_type(outline, item, one),
    };
    let last = paddings.rev().find(|it| is_any(first, &it["prev"]) && is_any(second, &it["next"]));
    usize::from(last.is_some_and(|it| it["blankLine"] == "always"))
}

/// Most types of the rule are a statement's first word.
fn is_of_type(outline: &Outline<'_>, item: &Item<'_>, name: &Json) -> bool {
    let (code, name) = (item.range.of(outline.text), name.as_str().unwrap_or_default());
    let (name, has_lines) = match name.split_once('-') {
        Some(("multiline", name)) => (name, Some(true)),
        Some(("singleline", name)) => (name, Some(false)),
        _ => (name, None),
    };
    let mut words = code.split(|it: char| !it.is_alphanumeric()).filter(|it| *it != "async");
    let is_it = match name {
        "*" => true,
        "expression" => matches!(item.kind, Kind::Expression),
        "block-like" => {
            matches!(item.kind, Kind::Other) && code.trim_end_matches(';').ends_with('}')
        }
        "cjs-import" => matches!(item.kind, Kind::Require),
        word => words.next() == Some(word),
    };
    is_it && has_lines.is_none_or(|it| it == code.contains('\n'))
}
