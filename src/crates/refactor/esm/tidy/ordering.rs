//! The order in which each tool wants imports, and the names in their braces.
//!
//! ```js
//! import fs from 'node:fs';     // All have builtins first, then packages, then the project's files.
//! import a from 'a';            // They differ in the details, and in whether they go by the alphabet.
//! import b from '../b.js';
//! ```

use globset::GlobBuilder;
use regraft_js::facts::builtins;
use regraft_js::project::is_relative;
use regraft_js::tools::lint::Rule;
use serde_json::Value as Json;

use super::HouseStyle;
use super::outline::Import;

const DEFAULT_GROUPS: [&str; 5] = ["builtin", "external", "parent", "sibling", "index"];
const DEFAULT_SYNTAX_ORDER: [&str; 4] = ["none", "all", "multiple", "single"];
/// In Biome 2, these come before the digits in this order.
const PUNCTUATION_OF_PATHS: &str = "?#=&,;@:/._-~$";
const PUNCTUATION_OF_NAMES: &str = "\"'_.$";

#[derive(Clone, Copy)]
pub enum Order<'a> {
    Biome1,
    /// With the options of `organizeImports`.
    Biome2(&'a Json),
    /// `import/order`
    ImportPlugin(&'a Rule),
    SortImports(&'a Rule),
}

/// A text as numbers that compare as a tool compares the text.
pub type Key = Vec<u64>;

/// Imports go by group, and within one by key.
pub type Rank = (usize, Key);

impl<'a> Order<'a> {
    pub fn of_imports(house: &'a HouseStyle) -> Option<Self> {
        let by_name =
            || house.rule("sort-imports").filter(|it| !is_set(it, "ignoreDeclarationSort"));
        Self::of_biome(house)
            .or(house.rule("import/order").map(Self::ImportPlugin))
            .or_else(|| by_name().map(Self::SortImports))
    }

    pub fn of_names(house: &'a HouseStyle) -> Option<Self> {
        let by_name = house.rule("sort-imports").filter(|it| !is_set(it, "ignoreMemberSort"));
        Self::of_biome(house).or(by_name.map(Self::SortImports))
    }

    pub fn of_biome(house: &'a HouseStyle) -> Option<Self> {
        let (release, options) = house.organizer.as_ref()?;
        Some(if *release < (2, 0) { Self::Biome1 } else { Self::Biome2(options) })
    }

    pub fn name_key(self, name: &str) -> Key {
        match self {
            Self::Biome1 => natural(name, u64::from),
            Self::Biome2(_) => natural(name, |it| collated(it, PUNCTUATION_OF_NAMES)),
            Self::SortImports(rule) if is_set(rule, "ignoreCase") => plain(&name.to_lowercase()),
            Self::SortImports(_) | Self::ImportPlugin(_) => plain(name),
        }
    }

    /// `None` for one that may stand anywhere.
    pub fn rank(self, import: &Import<'_>) -> Option<Rank> {
        let specifier = import.specifier;
        Some(match self {
            Self::Biome1 => {
                (0, [vec![distance_in_biome1(specifier)], natural(specifier, u64::from)].concat())
            }
            Self::Biome2(options) => (biome_group(options, specifier), key_in_biome2(import)),
            Self::ImportPlugin(rule)
                if import.is_bare() && !is_set(rule, "warnOnUnassignedImports") =>
            {
                return None;
            }
            Self::ImportPlugin(rule) => rank_by_specifier(rule, specifier),
            Self::SortImports(rule) => {
                let first = import.bindings().next().map_or("", |(local, _)| local);
                (syntax_group(rule, import), self.name_key(first))
            }
        })
    }

    /// Whether an empty line must or must not lie between imports of these groups.
    pub fn wants_gap(self, first: usize, second: usize) -> Option<bool> {
        match self {
            Self::ImportPlugin(rule) => match rule.option("newlines-between")?.as_str()? {
                "never" => Some(false),
                "always" => Some(first != second),
                "always-and-inside-groups" => (first != second).then_some(true),
                _ => None,
            },
            Self::Biome2(options) => {
                let between = options["groups"].as_array()?.iter().take(second).skip(first);
                Some(between.into_iter().any(|it| it == ":BLANK_LINE:"))
            }
            Self::Biome1 | Self::SortImports(_) => None,
        }
    }
}

pub fn is_set(rule: &Rule, key: &str) -> bool {
    rule.option(key).is_some_and(|it| it == true)
}

/// The name that `import/order` has for it.
pub fn type_of(specifier: &str) -> &'static str {
    let stem = specifier.rsplit_once('.').map_or(specifier, |(stem, _)| stem);
    match specifier {
        _ if is_builtin(specifier) => "builtin",
        "." | "./" | "./index" => "index",
        _ if stem == "./index" && specifier.ends_with(".js") => "index",
        _ if specifier.starts_with("..") => "parent",
        _ if is_relative(specifier) => "sibling",
        _ if is_alias(specifier) => "internal",
        _ => "external",
    }
}

pub fn rank_by_specifier(rule: &Rule, specifier: &str) -> Rank {
    let name = type_of(specifier);
    let group = match rule.option("groups").and_then(Json::as_array) {
        Some(groups) => groups.iter().position(|it| one_or_many(it).iter().any(|it| it == name)),
        None => DEFAULT_GROUPS.iter().position(|it| *it == name),
    };
    let alphabetize = rule.option("alphabetize").unwrap_or(&Json::Null);
    let ignores_case = alphabetize["caseInsensitive"] == true;
    let text = if ignores_case { specifier.to_lowercase() } else { specifier.to_owned() };
    // It compares segment by segment.
    let ascending = plain(&(text.replace('/', "\u{1}") + "\0"));
    let key = match alphabetize["order"].as_str() {
        Some("asc") => ascending,
        Some("desc") => ascending.into_iter().map(|it| !it).collect(),
        _ => Key::new(),
    };
    (group.unwrap_or(usize::MAX), key)
}

fn syntax_group(rule: &Rule, import: &Import<'_>) -> usize {
    let name = match import.bindings().count() {
        0 => "none",
        _ if import.namespace.is_some() && import.default.is_none() => "all",
        1 => "single",
        _ => "multiple",
    };
    let place = match rule.option("memberSyntaxSortOrder").and_then(Json::as_array) {
        Some(names) => names.iter().position(|it| it == name),
        None => DEFAULT_SYNTAX_ORDER.iter().position(|it| *it == name),
    };
    place.unwrap_or_default()
}

fn distance_in_biome1(specifier: &str) -> u64 {
    match specifier {
        _ if specifier.starts_with("bun:") => 0,
        _ if is_builtin(specifier) => 1,
        _ if specifier.contains(':') => 2,
        _ if specifier.starts_with('/') => 4,
        _ if specifier.starts_with('#') => 5,
        _ if is_relative(specifier) => 6,
        _ => 3,
    }
}

fn key_in_biome2(import: &Import<'_>) -> Key {
    let specifier = import.specifier;
    let distance = match specifier {
        _ if is_relative(specifier) => {
            u64::MAX - specifier.split('/').take_while(|it| *it == "..").count() as u64
        }
        _ if specifier.starts_with('/') => 4,
        _ if is_alias(specifier) => 3,
        _ if specifier.contains(':') => 1,
        // It is not a valid name for a new package.
        _ if specifier.starts_with(char::is_uppercase) => 0,
        _ => 2,
    };
    let form = match (import.namespace, import.default) {
        (Some(_), default) => u64::from(default.is_some()),
        (None, Some(_)) => 2 + u64::from(!import.names.is_empty()),
        (None, None) => 4,
    };
    let path = natural(specifier, |it| collated(it, PUNCTUATION_OF_PATHS));
    [vec![distance], path, vec![0, form]].concat()
}

/// The place of the first of the configured groups that takes it.
fn biome_group(options: &Json, specifier: &str) -> usize {
    let takes = |group: &Json| {
        let matchers =
            one_or_many(group.get("source").unwrap_or(group)).iter().filter_map(Json::as_str);
        matchers.fold(false, |is_taken, matcher| match matcher.strip_prefix('!') {
            Some(exception) => is_taken && !biome_matches(exception, specifier),
            None => is_taken || biome_matches(matcher, specifier),
        })
    };
    options["groups"].as_array().and_then(|it| it.iter().position(takes)).unwrap_or(usize::MAX)
}

fn biome_matches(matcher: &str, specifier: &str) -> bool {
    let is_path = is_relative(specifier) || specifier.starts_with('/');
    match matcher {
        ":NODE:" => is_builtin(specifier),
        ":PATH:" => is_path,
        ":ALIAS:" => is_alias(specifier),
        ":PACKAGE:" => !is_path && !is_alias(specifier) && !specifier.contains(':'),
        ":PACKAGE_WITH_PROTOCOL:" => specifier.contains(':'),
        glob => {
            let glob = GlobBuilder::new(glob).literal_separator(true).build();
            glob.is_ok_and(|it| it.compile_matcher().is_match(specifier))
        }
    }
}

fn one_or_many(value: &Json) -> &[Json] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn is_builtin(specifier: &str) -> bool {
    specifier.starts_with("node:") || builtins::is_known(specifier)
}

fn is_alias(specifier: &str) -> bool {
    specifier.starts_with(['#', '~', '$', '%']) || specifier.starts_with("@/")
}

pub fn plain(text: &str) -> Key {
    text.chars().map(u64::from).collect()
}

/// A run of digits counts as one number: `a9` comes before `a10`.
pub fn natural(text: &str, weight: impl Fn(char) -> u64) -> Key {
    let (mut key, mut rest) = (Key::new(), text);
    while let Some(first) = rest.chars().next() {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        match rest[..digits].parse() {
            Ok(number) => key.extend([weight('0'), number]),
            Err(_) => key.push(weight(first)),
        }
        rest = &rest[digits.max(first.len_utf8())..];
    }
    key
}

/// `punctuation`, then digits, then `A`, `a`, `B`, `b`.
fn collated(character: char, punctuation: &str) -> u64 {
    match punctuation.find(character) {
        Some(place) => 1 + place as u64,
        None => 2 * u64::from(character.to_ascii_lowercase()) + u64::from(character.is_lowercase()),
    }
}
