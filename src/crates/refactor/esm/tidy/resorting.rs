//! Gives a file that had `import` and `export` its order again, once its specifiers have grown.
//!
//! ```ts
//! import { a } from './a';           // import { b } from './a.b.js';
//! import { b } from './a.b';         // import { a } from './a.js';
//! ```
//!
//! Each sorter has many options for its groups. Few are read, since the old text shows them: a
//! group is a run of statements that is in order. All that has to be known is how two paths compare.

use regex::Regex;
use regraft_base::edit::{Range, TextEditBuilder};
use regraft_js::project::is_relative;
use regraft_js::tools::lint::Rule;
use serde_json::Value as Json;

use super::imports::{known_order, own_start};
use super::ordering::{Key, Order, Rank, natural, plain, rank_by_specifier, type_of};
use super::outline::{Import, Item, Outline};
use super::{Conflict, File, HouseStyle};

/// As `Intl.Collator` has them, before the digits.
const IN_LOCALE: &str = "_-,:.@/#~$";
/// simple-import-sort trades the places of four of them.
const IN_SIMPLE_SORT: &str = "./,:_@-#~$";

#[derive(Clone, Copy, PartialEq, Eq)]
enum List {
    Imports,
    Exports,
}

enum Sorter<'a> {
    Biome(Order<'a>),
    ImportPlugin(&'a Rule),
    /// With the patterns of its `groups`, if it has any that can be read.
    Simple(&'a Rule, Option<Vec<Regex>>),
    /// perfectionist, and the plugin of Prettier by IanVS.
    ByLocale {
        has_builtins_first: bool,
    },
    Trivago,
    /// TypeScript's own, and TSLint.
    ByUpperCase,
}

struct Line<'a> {
    /// With its comments.
    range: Range,
    specifier: &'a str,
    is_type: bool,
    is_bare: bool,
    follows_gap: bool,
    /// A kind of path, such as packages, and the key within that.
    rank: Rank,
}

/// Old groups have odd numbers. A statement that fits in none gets a place between two, by its kind.
type Group = (usize, usize);

pub fn restore(
    file: &File<'_>,
    outline: &Outline<'_>,
    edit: &mut TextEditBuilder,
) -> Result<(), Conflict> {
    let was_module = file.module.is_some_and(|it| it.facts.has_module_syntax);
    let Some(before) = was_module.then(|| Outline::read(file.before, outline.language)).flatten()
    else {
        return Ok(());
    };
    for list in [List::Imports, List::Exports] {
        let Some((name, sorter)) = Sorter::of(file.house, list) else { continue };
        if list == List::Imports
            && matches!(sorter, Sorter::Biome(_))
            && known_order(file, outline).is_some()
        {
            continue;
        }
        let old = Old::new(sections(&before, list, &sorter).into_iter().flatten().collect());
        for section in sections(outline, list, &sorter).iter().filter(|_| !old.lines.is_empty()) {
            let sorted = old.sort(section);
            if sorted.is_sorted_by_key(|(_, line)| line.range) {
                continue;
            }
            if !loads_the_same(file, outline, section, &sorted) {
                return Err(Conflict(format!(
                    "{name} would have it load modules in another order."
                )));
            }
            let range = Range::new(section[0].range.start, section[section.len() - 1].range.end);
            edit.replace(range, old.write(&sorted, &sorter, outline.text, file.style.newline));
        }
    }
    Ok(())
}

impl<'a> Sorter<'a> {
    fn of(house: &'a HouseStyle, list: List) -> Option<(&'a str, Self)> {
        let by_rule = |name: &str, sorter| Some((house.rule(name)?.name.as_str(), sorter));
        let word = if list == List::Imports { "imports" } else { "exports" };
        let by_locale = Self::ByLocale { has_builtins_first: false };
        let by_plugin = house.sorting_plugin.and_then(|name| match list {
            _ if name.ends_with("organize-imports") => Some((name, Self::ByUpperCase)),
            List::Exports => None,
            _ if name.starts_with("@trivago") => Some((name, Self::Trivago)),
            _ => Some((name, Self::ByLocale { has_builtins_first: true })),
        });
        let biome = Order::of_biome(house)
            .filter(|it| list == List::Imports || matches!(it, Order::Biome2(_)));
        let of_import_plugin = house.rule("import/order").filter(|_| list == List::Imports);
        let simple = house.rule(&format!("simple-import-sort/{word}"));
        simple
            .map(|it| (it.name.as_str(), Self::Simple(it, patterns(it))))
            .or_else(|| by_rule(&format!("perfectionist/sort-{word}"), by_locale))
            .or_else(|| by_rule(&format!("tslint/ordered-{word}"), Self::ByUpperCase))
            .or(by_plugin)
            .or(biome.map(|it| ("Biome", Self::Biome(it))))
            .or(of_import_plugin.map(|it| (it.name.as_str(), Self::ImportPlugin(it))))
    }

    fn rank(&self, specifier: &str) -> Rank {
        let (is_first, key) = match self {
            Self::Biome(order) => {
                return order.rank(&Import { specifier, ..Import::default() }).unwrap_or_default();
            }
            Self::ImportPlugin(rule) => return rank_by_specifier(rule, specifier),
            Self::Simple(_, patterns) => {
                // `..` comes after `../..` and before `../a`.
                let is_dots = specifier.trim_start_matches(['.', '/']).is_empty();
                let dots = is_dots.then(|| format!("{}/,", specifier.trim_end_matches('/')));
                let key = collated(dots.as_deref().unwrap_or(specifier), IN_SIMPLE_SORT);
                if let Some(patterns) = patterns {
                    return (longest_match(patterns, specifier), key);
                }
                (specifier.starts_with("node:"), key)
            }
            Self::ByLocale { has_builtins_first } => (
                *has_builtins_first && type_of(specifier) == "builtin",
                collated(specifier, IN_LOCALE),
            ),
            Self::Trivago => (false, natural(specifier, u64::from)),
            Self::ByUpperCase => (false, plain(&specifier.to_uppercase())),
        };
        (usize::from(!is_first) + usize::from(is_relative(specifier)), key)
    }

    /// Whether it wants an empty line around a new group. `None` if only the file can tell.
    fn wants_gaps(&self) -> Option<bool> {
        match self {
            Self::Simple(rule, _) => {
                Some(rule.option("groups").and_then(Json::as_array).is_none_or(|it| it.len() > 1))
            }
            Self::ImportPlugin(rule) => Order::ImportPlugin(rule).wants_gap(0, 1),
            _ => None,
        }
    }
}

fn patterns(rule: &Rule) -> Option<Vec<Regex>> {
    let groups = rule.option("groups")?.as_array()?.iter().filter_map(Json::as_array);
    groups.flatten().map(|it| Regex::new(it.as_str()?).ok()).collect()
}

/// The place of the first pattern with the longest match. What none matches comes last.
fn longest_match(patterns: &[Regex], specifier: &str) -> usize {
    let lengths =
        patterns.iter().enumerate().filter_map(|(at, it)| Some((at, it.find(specifier)?.len())));
    lengths.rev().max_by_key(|(_, length)| *length).map_or(patterns.len(), |(at, _)| at)
}

fn collated(text: &str, punctuation: &str) -> Key {
    natural(text, |it| punctuation.find(it).map_or(it.to_ascii_lowercase().into(), |at| at as u64))
}

/// The runs of statements that are of one list.
fn sections<'a>(outline: &Outline<'a>, list: List, sorter: &Sorter<'_>) -> Vec<Vec<Line<'a>>> {
    let source = outline.source();
    let line = |item: &Item<'a>| {
        let specifier = match list {
            List::Imports => item.import()?.specifier,
            List::Exports => item.exports_from?,
        };
        let start = own_start(source, item.range.start);
        item.has_own_lines(source).then(|| Line {
            range: Range::new(start, source.trailing_end(item.range.end)),
            specifier,
            is_type: is_type(item, outline),
            is_bare: item.import().is_some_and(Import::is_bare),
            follows_gap: source.follows_blank_line(start),
            rank: sorter.rank(specifier),
        })
    };
    let mut sections = vec![Vec::<Line<'a>>::new()];
    for line in outline.items.iter().map(line) {
        let previous = sections.last().and_then(|it| it.last());
        // A comment that stands by itself stays where it is.
        let is_apart = |(previous, line): (&Line<'_>, &Line<'_>)| {
            !source.slice(previous.range.end, line.range.start).trim().is_empty()
        };
        if previous.is_some() && previous.zip(line.as_ref()).is_none_or(is_apart) {
            sections.push(Vec::new());
        }
        sections.last_mut().expect("there is always one").extend(line);
    }
    sections
}

fn is_type(item: &Item<'_>, outline: &Outline<'_>) -> bool {
    item.range.of(outline.text).split_whitespace().nth(1) == Some("type")
}

/// The statements before the edit, and the group of each.
struct Old<'a> {
    lines: Vec<Line<'a>>,
    groups: Vec<usize>,
}

impl<'a> Old<'a> {
    fn new(lines: Vec<Line<'a>>) -> Self {
        let mut groups = vec![1];
        for pair in lines.windows(2) {
            let (previous, line) = (&pair[0], &pair[1]);
            let continues = !(line.follows_gap || line.is_bare || previous.is_bare)
                && previous.rank.0 == line.rank.0
                && previous.rank <= line.rank;
            groups.push(groups[groups.len() - 1] + if continues { 0 } else { 2 });
        }
        Self { lines, groups }
    }

    fn sort<'l>(&self, section: &'l [Line<'l>]) -> Vec<(Group, &'l Line<'l>)> {
        let mut unused: Vec<_> = self.lines.iter().zip(self.groups.iter().copied()).collect();
        let mut group_of = |line: &Line<'_>| {
            let same = unused.iter().position(|(old, _)| old.has_become(line));
            same.map_or_else(|| self.group_for_new(line), |at| (unused.remove(at).1, 0))
        };
        let mut sorted: Vec<_> = section.iter().map(|line| (group_of(line), line)).collect();
        sorted.sort_by_key(|(group, line)| (*group, &line.rank));
        sorted
    }

    /// That of the statement which is most like it.
    fn group_for_new(&self, line: &Line<'_>) -> Group {
        let old = || self.lines.iter().zip(&self.groups).filter(|(it, _)| !it.is_bare);
        let likeness = |(old, group): &(&Line<'_>, &usize)| {
            let (is_earlier, group) = (old.rank <= line.rank, **group as isize);
            let is_alike = type_of(old.specifier) == type_of(line.specifier);
            (
                old.is_type == line.is_type,
                is_alike,
                is_earlier,
                if is_earlier { group } else { -group },
            )
        };
        match old().filter(|(it, _)| it.rank.0 == line.rank.0).max_by_key(likeness) {
            Some((_, group)) => (*group, 0),
            None => {
                let next = old().find(|(it, _)| it.rank.0 > line.rank.0 || it.is_type);
                (next.map_or(usize::MAX - 1, |(_, group)| group - 1), line.rank.0)
            }
        }
    }

    fn write(
        &self,
        sorted: &[(Group, &Line<'_>)],
        sorter: &Sorter<'_>,
        text: &str,
        newline: &str,
    ) -> String {
        let gaps = || self.lines.iter().zip(&self.groups).skip(1).filter(|(it, _)| it.follows_gap);
        let around_new = sorter.wants_gaps().unwrap_or_else(|| gaps().next().is_some());
        let mut written = sorted[0].1.range.of(text).to_owned();
        for pair in sorted.windows(2) {
            let (above, (below, line)) = (pair[0].0, pair[1]);
            let has_gap = match above.0 % 2 + below.0 % 2 {
                2 => gaps().any(|(_, group)| (above.0 + 1..=below.0).contains(group)),
                _ => above != below && around_new,
            };
            written.extend([newline, if has_gap { newline } else { "" }, line.range.of(text)]);
        }
        written
    }
}

impl Line<'_> {
    fn has_become(&self, new: &Line<'_>) -> bool {
        let tail = new.specifier.strip_prefix(self.specifier.trim_end_matches('/'));
        let is_grown = |tail: &str| {
            let extension = tail.strip_prefix("/index").unwrap_or(tail);
            matches!(extension, "" | "/" | ".js" | ".cjs" | ".mjs" | ".json")
        };
        self.is_bare == new.is_bare && self.is_type <= new.is_type && tail.is_some_and(is_grown)
    }
}

fn loads_the_same(
    file: &File<'_>,
    outline: &Outline<'_>,
    section: &[Line<'_>],
    sorted: &[(Group, &Line<'_>)],
) -> bool {
    let above = outline.items.iter().take_while(|it| it.range.start < section[0].range.start);
    let above = above.filter(|it| !is_type(it, outline));
    let above = above.filter_map(|it| it.import().map(|it| it.specifier).or(it.exports_from));
    let old = section.iter().filter(|it| !it.is_type).map(|it| it.specifier);
    let new = sorted.iter().filter(|it| !it.1.is_type).map(|it| it.1.specifier);
    let (old, new) = (Vec::from_iter(above.clone().chain(old)), Vec::from_iter(above.chain(new)));
    file.load_order.is_same(file.id, &old, &new)
}
