//! Tells a misspelt capture in a replacement, such as `$a` for `$A`, from a real name like `$el`.

use std::collections::BTreeSet;

use super::token::{Token, name};

/// The first name that looks like a capture and is none. `is_literal` says if the pattern has it.
pub fn misspelt<'a>(
    tokens: &'a [Token],
    captured: &BTreeSet<String>,
    is_literal: impl Fn(&str) -> bool,
) -> Option<&'a str> {
    let is_misspelt = |index: usize, token: &Token| {
        let word = name(&token.text);
        let is_member = tokens[..index].last().is_some_and(|it| it.is(".") || it.is("?."));
        let is_lone = !is_member && token.usage.chain_holder.is_none();
        let is_unnamed = word.starts_with('_') && !word.contains(char::is_lowercase);
        let is_numbered = word.bytes().all(|byte| byte.is_ascii_digit());
        token.text.starts_with("$$$")
            || captured.contains(&word.to_ascii_uppercase())
            // But `RegExp.$1`, `$t('key')` and `$q.all()` are code.
            || (!is_member && (is_unnamed || is_numbered))
            || (is_lone && word.len() == 1)
    };
    let is_name = |token: &Token| {
        token.capture.is_none()
            && !token.is_in_text
            && !token.is_glued
            && token.is_named
            && token.text.starts_with('$')
            && !name(&token.text).is_empty()
    };
    let is_real =
        |token: &Token| token.usage.bound.contains(&token.text) || is_literal(&token.text);
    let mut names = tokens.iter().enumerate().filter(|(_, it)| is_name(it) && !is_real(it));
    names.find(|(index, it)| is_misspelt(*index, it)).map(|(_, it)| it.text.as_str())
}
