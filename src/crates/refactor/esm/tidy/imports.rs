//! Puts imports in the order that a tool wants, as far as nothing can tell the difference.
//!
//! Biome sorts only within a section, so one that has to load first ends its section:
//!
//! ```js
//! import settings from './settings.js';
//!
//! // regraft: these have to load after those above.
//!
//! import app from './app.js';
//! ```

use regraft_base::edit::{Range, TextEditBuilder};
use regraft_js::facts::{Form, LOAD, Site, SiteKind};
use regraft_js::syntax::Source;

use super::ordering::{Order, Rank, is_set, rank_by_specifier, type_of};
use super::outline::{Import, Item, Kind, Outline};
use super::{Conflict, File};

const SECTION_COMMENT: &str = "// regraft: these have to load after those above.";
/// A comment at the top of a file stays there, unless it has one of these.
const MARKS_OF_NEXT_LINE: [&str; 4] =
    ["next-line", "biome-ignore ", "@ts-ignore", "@ts-expect-error"];
/// Each of a section may cost a comparison of two whole loads.
const MAX_SECTION: usize = 200;

struct Entry<'o, 'a> {
    import: &'o Import<'a>,
    /// With the comments above it and beside it.
    range: Range,
    follows_gap: bool,
    /// An empty line lies between it and a comment above it.
    follows_heading: bool,
    rank: Rank,
}

pub fn sort(
    file: &File<'_>,
    outline: &Outline<'_>,
    edit: &mut TextEditBuilder,
) -> Result<(), Conflict> {
    let Some(order) = known_order(file, outline) else { return Ok(()) };
    if let Order::ImportPlugin(rule) = order
        && order.wants_gap(0, 1) == Some(false)
        && has_requires_apart(outline)
    {
        let reason = "allows no empty line between its imports and a `require` that has to stay";
        return Err(Conflict(format!("The rule {} {reason}.", rule.name)));
    }
    let mut loaded = Vec::new();
    for section in sections(outline, order).iter().filter(|it| it.len() <= MAX_SECTION) {
        let parts = sorted_parts(file, &loaded, section);
        let written = write(file, outline.source(), order, &parts)?;
        let range = Range::new(section[0].range.start, section[section.len() - 1].range.end);
        if written != range.of(outline.text) {
            edit.replace(range, written);
        }
        loaded.extend(parts.iter().flatten().map(|entry| entry.import.specifier));
    }
    Ok(())
}

/// `None` if the file has no order to keep, or one that only its own imports can show.
pub fn known_order<'f>(file: &'f File<'_>, outline: &Outline<'_>) -> Option<Order<'f>> {
    Order::of_imports(file.house).filter(|it| was_followed(file, outline, *it))
}

/// `import/order` counts `const a = require('a')` among the imports, wherever it stands.
fn has_requires_apart(outline: &Outline<'_>) -> bool {
    let source = outline.source();
    let mut rest = outline.items.iter().skip_while(|it| it.import().is_none());
    let is_require = |item: &Item<'_>| matches!(item.kind, Kind::Require);
    rest.find(|it| it.import().is_none() && source.follows_blank_line(it.range.start))
        .is_some_and(|first| is_require(first) || rest.any(is_require))
}

/// If what the file had was out of order, the tool does not look at it, or has settings that are not
/// known here.
fn was_followed(file: &File<'_>, outline: &Outline<'_>, order: Order<'_>) -> bool {
    let Some(module) = file.module else { return true };
    let is_sorted = |section: &Vec<Entry<'_, '_>>| section.is_sorted_by_key(|entry| &entry.rank);
    if module.facts.has_module_syntax {
        // `import/order` has groups for types and aliases, which are not known here.
        return !matches!(order, Order::ImportPlugin(_))
            && Outline::read(file.before, outline.language)
                .is_some_and(|it| sections(&it, order).iter().all(is_sorted));
    }
    let Order::ImportPlugin(rule) = order else { return true };
    let is_checked = |site: &&Site| {
        let is_declared = matches!(site.form, Form::Declarator { .. }) && site.member.is_none();
        site.kind == SiteKind::Require && site.routine == LOAD && !site.conditional && is_declared
    };
    let specifiers =
        module.facts.sites.iter().filter(is_checked).filter_map(|it| it.specifier.fixed());
    specifiers.map(|specifier| rank_by_specifier(rule, specifier)).is_sorted()
}

/// The runs of imports within which the tool compares them.
fn sections<'o, 'a>(outline: &'o Outline<'a>, order: Order<'_>) -> Vec<Vec<Entry<'o, 'a>>> {
    let source = outline.source();
    let (mut sections, mut is_open) = (Vec::<Vec<Entry<'o, 'a>>>::new(), false);
    for item in &outline.items {
        let Some(import) = item.import().filter(|_| item.has_own_lines(source)) else {
            is_open = false;
            continue;
        };
        let previous = sections.last().and_then(|it| it.last()).filter(|_| is_open);
        let mut entry = Entry::new(source, item.range, import, previous, order);
        if previous.is_none_or(|previous| starts_section(order, previous, &entry)) {
            entry.range.start = own_start(source, item.range.start);
            entry.follows_gap = false;
            sections.push(Vec::new());
        }
        sections.last_mut().expect("one was just begun").push(entry);
        is_open = true;
    }
    sections
}

impl<'o, 'a> Entry<'o, 'a> {
    fn new(
        source: Source<'_>,
        statement: Range,
        import: &'o Import<'a>,
        previous: Option<&Self>,
        order: Order<'_>,
    ) -> Self {
        let above =
            previous.map(|it| source.comments_in(Range::new(it.range.end, statement.start)));
        let start = above.and_then(<[_]>::first).map_or(statement.start, |comment| comment.start);
        Self {
            import,
            range: Range::new(start, source.trailing_end(statement.end)),
            follows_gap: source.follows_blank_line(start),
            follows_heading: start < source.attached_start(statement.start),
            rank: order.rank(import).or(previous.map(|it| it.rank.clone())).unwrap_or_default(),
        }
    }
}

fn starts_section(order: Order<'_>, previous: &Entry<'_, '_>, entry: &Entry<'_, '_>) -> bool {
    let is_apart = previous.import.is_bare() || entry.import.is_bare() || entry.follows_heading;
    match order {
        Order::Biome1 => is_apart || entry.follows_gap,
        Order::Biome2(_) => is_apart,
        Order::ImportPlugin(_) => false,
        Order::SortImports(rule) => is_set(rule, "allowSeparatedGroups") && entry.follows_gap,
    }
}

/// Where the comments begin that move with the first import of a section.
pub fn own_start(source: Source<'_>, statement: u32) -> u32 {
    let attached = source.attached_start(statement);
    if !source.slice(0, source.previous_token_end(statement)).contains("import") {
        let is_for_line =
            |it: &&Range| MARKS_OF_NEXT_LINE.iter().any(|mark| it.of(source.text).contains(mark));
        let last = source.comments_in(Range::new(attached, statement)).last();
        return last.filter(is_for_line).map_or(statement, |comment| comment.start);
    }
    attached
}

/// The section in as few sorted parts as keep what the file does. `loaded` are the imports above it.
fn sorted_parts<'e, 'o, 'a>(
    file: &File<'_>,
    loaded: &[&'a str],
    section: &'e [Entry<'o, 'a>],
) -> Vec<Vec<&'e Entry<'o, 'a>>> {
    let (mut parts, mut loaded, mut rest) = (Vec::new(), loaded.to_vec(), section);
    while !rest.is_empty() {
        let sort_first = |count: usize| {
            let mut sorted: Vec<_> = rest[..count].iter().collect();
            sorted.sort_by_key(|entry| &entry.rank);
            let old =
                loaded.iter().copied().chain(rest[..count].iter().map(|it| it.import.specifier));
            let new = loaded.iter().copied().chain(sorted.iter().map(|it| it.import.specifier));
            let is_same =
                file.load_order.is_same(file.id, &Vec::from_iter(old), &Vec::from_iter(new));
            is_same.then_some(sorted)
        };
        let part = sort_first(rest.len()).or_else(|| (1..rest.len()).map_while(sort_first).last());
        let part = part.expect("one import alone is in its order");
        loaded.extend(part.iter().map(|entry| entry.import.specifier));
        rest = &rest[part.len()..];
        parts.push(part);
    }
    parts
}

fn write(
    file: &File<'_>,
    source: Source<'_>,
    order: Order<'_>,
    parts: &[Vec<&Entry<'_, '_>>],
) -> Result<String, Conflict> {
    let newline = file.style.newline;
    let write_part = |part: &Vec<&Entry<'_, '_>>| {
        let is_moved = !part.is_sorted_by_key(|entry| entry.range.start);
        let mut text = part[0].range.of(source.text).to_owned();
        for pair in part.windows(2) {
            let gap = if has_gap(order, pair[0], pair[1], is_moved) { newline } else { "" };
            text.extend([newline, gap, pair[1].range.of(source.text)]);
        }
        text
    };
    let gap = newline.repeat(2);
    let between = match order {
        Order::Biome2(_) => format!("{gap}{SECTION_COMMENT}{gap}"),
        Order::SortImports(rule) if is_set(rule, "allowSeparatedGroups") => gap,
        Order::ImportPlugin(rule) | Order::SortImports(rule) if parts.len() > 1 => {
            return Err(Conflict::of_order(rule));
        }
        _ => gap,
    };
    Ok(Vec::from_iter(parts.iter().map(write_part)).join(&between))
}

fn has_gap(
    order: Order<'_>,
    previous: &Entry<'_, '_>,
    entry: &Entry<'_, '_>,
    is_moved: bool,
) -> bool {
    // Settings that are not known here may put packages in groups of their own.
    let may_differ =
        |it: &Entry<'_, '_>| matches!(type_of(it.import.specifier), "external" | "internal");
    let is_unknown = matches!(order, Order::ImportPlugin(_))
        && !is_moved
        && may_differ(previous)
        && may_differ(entry);
    match order.wants_gap(previous.rank.0, entry.rank.0) {
        _ if order.rank(entry.import).is_none() => entry.follows_gap,
        Some(is_wanted) if !is_unknown => is_wanted,
        _ => entry.follows_gap && !(is_moved && matches!(order, Order::Biome2(_))),
    }
}
