//! Sorts the names between braces, and joins lists of exports.
//!
//! ```js
//! import { b, a } from './lib.js';   // import { a, b } from './lib.js';
//! export { d };                      // export { c, d };
//! export { c };
//! ```

use regraft_base::edit::{Range, TextEditBuilder};
use regraft_js::project::Version;
use regraft_js::syntax::{Source, print};

use super::ordering::Order;
use super::outline::{Item, Kind, Name, Outline};
use super::{Conflict, File};

/// The first Biome that sorts and joins the lists of a file's own exports.
const ORGANIZES_OWN_EXPORTS: Version = (2, 4);

impl File<'_> {
    fn has_biome_from(&self, first: Version) -> bool {
        self.house.organizer.as_ref().is_some_and(|(release, _)| *release >= first)
    }
}

pub fn merge_lists(
    file: &File<'_>,
    outline: &Outline<'_>,
    edit: &mut TextEditBuilder,
) -> Result<(), Conflict> {
    let source = outline.source();
    let is_plain = |item: &Item<'_>| {
        matches!(item.kind, Kind::List(_)) && source.comments_in(item.range).is_empty()
    };
    let runs = outline.items.chunk_by(|a, b| is_plain(a) && is_plain(b));
    for run in runs.filter(|run| run.len() > 1 && file.has_biome_from(ORGANIZES_OWN_EXPORTS)) {
        for pair in run.windows(2) {
            let (start, end) = (pair[0].range.start, pair[0].range.end);
            let rest = source.slice(end, pair[1].range.start);
            edit.delete(Range::new(start, pair[1].range.start - rest.trim_start().len() as u32));
        }
        let names = run.iter().flat_map(names_of).map(|name| name.range.of(source.text).to_owned());
        let list = print::braces(&Vec::from_iter(names), "export ;".len(), file.style);
        edit.replace(run[run.len() - 1].range, format!("export {list}{}", file.style.semicolon()));
    }
    Ok(())
}

pub fn sort(
    file: &File<'_>,
    outline: &Outline<'_>,
    edit: &mut TextEditBuilder,
) -> Result<(), Conflict> {
    let Some(order) = Order::of_names(file.house) else { return Ok(()) };
    for item in &outline.items {
        let is_sorted_by_tool = match item.kind {
            Kind::PassedOn(_) => file.has_biome_from((2, 0)),
            Kind::List(_) => file.has_biome_from(ORGANIZES_OWN_EXPORTS),
            _ => true,
        };
        let (names, mut sorted) = (names_of(item), names_of(item).to_vec());
        sorted.sort_by_cached_key(|name| order.name_key(name.local));
        let is_moved = names.iter().zip(&sorted).any(|(old, new)| old.range != new.range);
        if is_sorted_by_tool && is_moved && !file.before.contains(item.range.of(outline.text)) {
            permute(outline.source(), names, &sorted, edit);
        }
    }
    Ok(())
}

fn names_of<'i, 'a>(item: &'i Item<'a>) -> &'i [Name<'a>] {
    match &item.kind {
        Kind::Import(import) => &import.names,
        Kind::List(names) | Kind::PassedOn(names) => names,
        _ => &[],
    }
}

/// Where each name has a line, it takes the comments above and beside it along.
fn permute(source: Source<'_>, old: &[Name<'_>], new: &[Name<'_>], edit: &mut TextEditBuilder) {
    let has_lines = old.iter().all(|name| source.starts_line(name.range.start));
    let parts = |name: &Name<'_>| {
        let Range { start, end } = name.range;
        let comma = end + u32::from(source.slice(end, source.end()).starts_with(','));
        if has_lines {
            [
                Range::new(source.attached_start(start), end),
                Range::new(comma, source.trailing_end(comma)),
            ]
        } else {
            [name.range, Range::empty(end)]
        }
    };
    for (old, new) in old.iter().zip(new) {
        for (place, part) in parts(old).into_iter().zip(parts(new)) {
            edit.replace(place, part.of(source.text));
        }
    }
}
