//! Hides from the grammars what they would misread. Every offset stays, and names are read from
//! the real text.

use std::sync::LazyLock;

use regex::{Match, Regex};
use regraft_base::edit::RelPath;

use crate::syntax::ScriptBlock;

/// Their content is text, or they have none.
const SPECIAL_TAGS: &str =
    "area base br col embed hr img input link meta param script source style template track wbr";

static TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"</?([A-Za-z][\w.:-]*)").expect("it is valid"));
static INTERPOLATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{([^}]*?)\}\}").expect("it is valid"));

/// What text may hold, though the grammars stop at it. A spaced `>` is only one outside a tag.
static SIGN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"&|<[\s\d=]| -?> | >= |=>|[<>]").expect("it is valid"));
static SNIPPET_GENERICS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{#snippet\s+[\w$]+(<[^(]*>)\(").expect("it is valid"));
static EACH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{#each\s+((?:[^{}]|\{[^{}]*\})*)\}").expect("it is valid"));

/// The `list, i` of Svelte's `{#each list, i}`, which has no `as`.
pub fn bare_each(text: &str) -> impl Iterator<Item = Match<'_>> {
    let heads = EACH.captures_iter(text).filter_map(|it| it.get(1));
    heads.filter(|it| it.as_str().split_whitespace().all(|word| word != "as"))
}

pub fn masked(path: &RelPath, text: &str, blocks: &[ScriptBlock<'_>]) -> String {
    let (mut masked, is_vue) = (text.as_bytes().to_owned(), path.extension() == "vue");
    // They apply HTML's rules in any case: `<Input>` would be empty, and `<Header>` would end a `<p>`.
    for name in TAG.captures_iter(text).filter_map(|it| it.get(1)) {
        let is_plain = is_vue && !SPECIAL_TAGS.split(' ').any(|it| it == name.as_str());
        if is_plain || name.as_str().starts_with(|it: char| it.is_ascii_uppercase()) {
            masked[name.start()] = b'Z';
        }
    }
    let is_markup =
        |at: usize| blocks.iter().all(|it| !(it.range.start..it.range.end).contains(&(at as u32)));
    for code in INTERPOLATION
        .captures_iter(text)
        .filter_map(|it| it.get(1))
        .filter(|it| is_vue && is_markup(it.start()))
    {
        masked[code.range()].iter_mut().filter(|it| **it == b'<').for_each(|it| *it = b'_');
    }
    text.match_indices("{@attach").for_each(|(at, _)| masked[at + 1] = b'_');
    let mut is_in_tag = false;
    for sign in SIGN.find_iter(text).filter(|it| is_markup(it.start())) {
        let may_end_tag = sign.as_str().trim() == ">" && (is_in_tag || sign.len() == 1);
        if sign.as_str() == "<" || may_end_tag {
            is_in_tag = !may_end_tag;
        } else {
            masked[sign.range()]
                .iter_mut()
                .filter(|it| b"&<>".contains(it))
                .for_each(|it| *it = b'_');
        }
    }
    for generics in SNIPPET_GENERICS.captures_iter(text).filter_map(|it| it.get(1)) {
        masked[generics.range()].fill(b'_');
    }
    // It becomes `a as b`, so a head of under six characters stays unreadable.
    for head in bare_each(text) {
        masked[head.range()]
            .iter_mut()
            .zip(b"a as ".iter().chain(std::iter::repeat(&b'b')))
            .for_each(|(old, new)| *old = *new);
    }
    String::from_utf8_lossy(&masked).into_owned()
}
