//! Hides from the grammars what they would misread. Every offset stays, and names are read from
//! the real text.

use std::sync::LazyLock;

use regex::Regex;
use regraft_base::edit::RelPath;

use crate::syntax::ScriptBlock;

/// Their content is text, or they have none.
const SPECIAL_TAGS: &str =
    "area base br col embed hr img input link meta param script source style template track wbr";

static TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"</?([A-Za-z][\w.:-]*)").expect("it is valid"));
static INTERPOLATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{([^}]*?)\}\}").expect("it is valid"));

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
    String::from_utf8_lossy(&masked).into_owned()
}
