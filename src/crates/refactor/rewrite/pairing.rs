//! Finds the tokens of a replacement that stand for tokens of the source.
//!
//! ```text
//! get($A, $B) -> fetch($A, $B, true)      `($A, $B` and `)` are the same, and `fetch` is for `get`
//! ```

use std::ops::Range;

use super::alignment::Part;
use super::kinds::Bracket;
use super::token::Token;

/// For each token, the index of its part.
pub fn pair(tokens: &[Token], parts: &[Part<'_>]) -> Vec<Option<usize>> {
    let mut partners = vec![None; tokens.len()];
    let mut stretches = vec![(0..tokens.len(), 0..parts.len())];
    while let Some((left, right)) = stretches.pop() {
        if let Some((length, token, part)) = longest_run(tokens, parts, &left, &right) {
            (0..length).for_each(|step| partners[token + step] = Some(part + step));
            stretches.push((left.start..token, right.start..part));
            stretches.push((token + length..left.end, part + length..right.end));
        } else if left.len() == right.len() {
            let substitutes =
                left.zip(right).filter(|(a, b)| can_substitute(&tokens[*a], &parts[*b]));
            substitutes.for_each(|(token, part)| partners[token] = Some(part));
        }
    }
    partners
}

/// The longest run that both sides have: its length, first token and first part. The earliest wins
/// a tie.
fn longest_run(
    tokens: &[Token],
    parts: &[Part<'_>],
    left: &Range<usize>,
    right: &Range<usize>,
) -> Option<(usize, usize, usize)> {
    let starts = left.clone().flat_map(|token| right.clone().map(move |part| (token, part)));
    let runs = starts.map(|(token, part)| {
        let both = tokens[token..left.end].iter().zip(&parts[part..right.end]);
        (both.take_while(|(token, part)| is_same(token, part)).count(), token, part)
    });
    runs.filter(|(length, ..)| *length > 0).min_by_key(|(length, ..)| std::cmp::Reverse(*length))
}

pub fn is_same(token: &Token, part: &Part<'_>) -> bool {
    match &part.capture {
        Some(name) => token.capture.is_some() && token.text == *name,
        None => token.capture.is_none() && token.text == part.nodes[0].text(),
    }
}

/// A name for a name, or an operator for an operator. A line break beside a keyword could end a
/// statement.
fn can_substitute(token: &Token, part: &Part<'_>) -> bool {
    let node = &part.nodes[0];
    let is_operator = |kind: &str| kind == "binary_expression";
    let are_names = token.is_named && node.is_named();
    let are_operators = !token.is_named
        && is_operator(&token.parent_kind)
        && node.parent().is_some_and(|parent| is_operator(&parent.kind()));
    token.capture.is_none() && part.capture.is_none() && (are_names || are_operators)
}

/// For each token, the index of the bracket that is open before it.
pub fn nesting(brackets: impl Iterator<Item = Option<Bracket>>) -> Vec<Option<usize>> {
    let mut open = Vec::new();
    let step = |(index, bracket)| {
        let inside = open.last().copied();
        match bracket {
            Some(Bracket::Open) => open.push(index),
            Some(Bracket::Close) => _ = open.pop(),
            None => {}
        }
        inside
    };
    brackets.enumerate().map(step).collect()
}
