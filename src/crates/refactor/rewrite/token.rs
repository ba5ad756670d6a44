//! One token of a replacement, and the captures that its text names.

use std::ops::Range;

use regraft_js::grammar::Node;

use super::kinds::{Bracket, is_tag, is_text};
use super::precedence::Slot;
use super::setting::Setting;
use super::usage::Usage;

#[derive(Clone, Debug, Default)]
pub struct Token {
    /// For a capture, its name.
    pub text: String,
    pub capture: Option<Slot>,
    /// The white space before it.
    pub gap: String,
    pub parent_kind: String,
    pub usage: Usage,
    pub setting: Setting,
    pub bracket: Option<Bracket>,
    /// It is no keyword and no punctuation.
    pub is_named: bool,
    pub starts_attribute: bool,
    /// It goes on with a word or a string, so nothing may come between it and the token before.
    pub is_glued: bool,
    /// It is in a string, or among JSX children, where a comment would be text.
    pub is_in_text: bool,
    /// Its line breaks are part of a string's value.
    pub is_verbatim: bool,
}

impl Token {
    /// The tokens of a text that is not code.
    pub fn of_text(text: &str) -> Vec<Self> {
        let whole = Self {
            is_glued: true,
            is_in_text: true,
            is_verbatim: true,
            setting: Setting::Verbatim,
            ..Self::default()
        };
        whole.split(text, Slot::FREE)
    }

    /// One token, or several if a capture is only part of the leaf, as in `get$NAME` or
    /// `'./$FILE'`.
    pub fn of_leaf(leaf: &Node<'_>, gap: &str, usage: Usage) -> Vec<Self> {
        let kind =
            |node: Option<Node<'_>>| node.map(|it| it.kind().into_owned()).unwrap_or_default();
        let start = leaf.range().start;
        // The node whose children the gap lies between.
        let around = kind(leaf.ancestors().find(|outer| outer.range().start < start));
        let parent_kind = kind(leaf.parent());
        let whole = Self {
            gap: gap.to_owned(),
            bracket: Bracket::of(leaf),
            is_named: leaf.is_named(),
            starts_attribute: is_tag(&around)
                && parent_kind.starts_with("jsx_")
                && !is_tag(&parent_kind),
            is_glued: is_text(&around),
            is_in_text: is_text(&around) || around == "jsx_element",
            is_verbatim: is_text(&around),
            parent_kind,
            usage,
            setting: Setting::of(leaf),
            ..Self::default()
        };
        whole.split(&leaf.text(), Slot::of(leaf))
    }

    fn split(&self, text: &str, slot: Slot) -> Vec<Self> {
        let inner_bounds = variables(text).flat_map(|at| [at.start, at.end]);
        let bounds: Vec<_> = [0].into_iter().chain(inner_bounds).chain([text.len()]).collect();
        let pieces = bounds.windows(2).enumerate().filter(|(_, piece)| piece[0] < piece[1]);
        let token = |(index, piece): (usize, &[usize])| {
            let (part, is_first) = (&text[piece[0]..piece[1]], piece[0] == 0);
            let is_capture = index % 2 == 1;
            Self {
                text: if is_capture { name(part) } else { part }.to_owned(),
                capture: is_capture.then_some(slot),
                gap: if is_first { self.gap.clone() } else { String::new() },
                starts_attribute: self.starts_attribute && is_first,
                is_glued: self.is_glued || !is_first,
                is_in_text: self.is_in_text || (is_capture && part.len() < text.len()),
                setting: match self.setting {
                    Setting::Code if part.len() < text.len() => Setting::Verbatim,
                    setting => setting,
                },
                ..self.clone()
            }
        };
        pieces.map(token).collect()
    }

    /// Whether it is this punctuation or keyword.
    pub fn is(&self, text: &str) -> bool {
        !self.is_named && !self.is_verbatim && self.text == text
    }
}

pub fn name(variable: &str) -> &str {
    variable.trim_start_matches('$')
}

/// `$A`, `$$A` and `$$$A`, also in a word or a string. A bare `$$$` counts, so as to be refused.
pub fn variables(text: &str) -> impl Iterator<Item = Range<usize>> {
    let runs = text.match_indices('$').filter(|(at, _)| !text[..*at].ends_with('$'));
    runs.filter_map(|(start, _)| {
        let rest = name(&text[start..]);
        let name_start = text.len() - rest.len();
        let in_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        let length = rest.len() - rest.trim_start_matches(in_name).len();
        // `$Element` is an identifier.
        let is_word = length == 1 && rest[1..].starts_with(|c: char| c.is_ascii_lowercase());
        let is_named = rest.starts_with(|c: char| c.is_ascii_uppercase()) && !is_word;
        let is_bare = name_start - start == 3 && !rest.starts_with(char::is_alphanumeric);
        (is_named || is_bare).then_some(start..name_start + length)
    })
}
