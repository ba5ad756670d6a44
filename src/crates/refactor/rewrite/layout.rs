//! Decides what stands between the tokens of one replacement.
//!
//! Where two tokens were also neighbours in the source, its white space and comments stay. So
//! renaming a call that spans ten lines changes one of them.
//!
//! ```text
//! get(               get($A, $B) -> fetch($A, $B)      fetch(
//!   url, // live                                         url, // live
//!   options,                                             options,
//! )                                                    )
//! ```

use regraft_base::edit::Range;
use regraft_js::grammar::Node;
use regraft_js::syntax::Source;

use super::kinds::{Bracket, is_list, is_statement, is_tag, takes_semicolon};
use super::pairing::{is_same, nesting, pair};
use super::site::Site;
use super::token::Token;

/// What stands before a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// The white space that the replacement has.
    Template,
    /// This white space of the source, with its comments.
    Source(Range),
    /// A new line for an item, in brackets that have one for each.
    Item,
    /// A new line for the bracket that ends those.
    Close { comma: bool },
}

pub struct Placed {
    pub token: Token,
    pub gap: Gap,
    /// For a bracket, the token whose line its contents are indented from.
    pub anchor: usize,
    /// Where the source has that token, if it has the bracket.
    pub source_anchor: Option<Range>,
    /// The index of the bracket that opens what the gap lies in.
    pub inside: Option<usize>,
}

struct Layout<'s, 'a> {
    site: &'s Site<'a>,
    source: Source<'s>,
    tokens: Vec<Token>,
    /// For each token, the part of the source that it stands for.
    partners: Vec<Option<usize>>,
    /// For each token, the bracket that is open before it.
    inside: Vec<Option<usize>>,
    /// The same for each part.
    part_inside: Vec<Option<usize>>,
}

pub fn lay_out(site: &Site<'_>, source: Source<'_>) -> Vec<Placed> {
    let tokens = without_empty_captures(site);
    let brackets = site
        .parts
        .iter()
        .map(|part| if part.capture.is_none() { Bracket::of(&part.nodes[0]) } else { None });
    let layout = Layout {
        site,
        source,
        partners: pair(&tokens, &site.parts),
        inside: nesting(tokens.iter().map(|token| token.bracket)),
        part_inside: nesting(brackets),
        tokens,
    };
    let place = |index: usize| Placed {
        token: layout.tokens[index].clone(),
        gap: if index == 0 { Gap::Template } else { layout.gap(index) },
        anchor: layout.anchor(index),
        source_anchor: layout.partners[index].map(|part| layout.source_anchor(part)),
        inside: layout.inside[index],
    };
    (0..layout.tokens.len()).map(place).collect()
}

impl Layout<'_, '_> {
    /// The block of `if (...) {` goes by the first line of the condition, and not by its last.
    fn anchor(&self, index: usize) -> usize {
        let follows_head =
            self.tokens[index].is("{") && index > 0 && self.tokens[index - 1].is(")");
        if follows_head { self.inside[index - 1].unwrap_or(index) } else { index }
    }

    fn source_anchor(&self, part: usize) -> Range {
        let is = |part: usize, text| self.site.parts[part].range.of(self.source.text) == text;
        let follows_head = is(part, "{") && part > 0 && is(part - 1, ")");
        let anchor = if follows_head { self.part_inside[part - 1].unwrap_or(part) } else { part };
        self.site.parts[anchor].range
    }

    fn gap(&self, index: usize) -> Gap {
        match (self.kept_gap(index), self.line_break(index)) {
            (Some(gap), None) => Gap::Source(gap),
            (Some(gap), _) if gap.of(self.source.text).contains('\n') => Gap::Source(gap),
            (_, line_break) => line_break.unwrap_or(Gap::Template),
        }
    }

    fn kept_gap(&self, index: usize) -> Option<Range> {
        let (token, part) = (&self.tokens[index], self.partners[index]?);
        if self.partners[index - 1]? + 1 != part || token.is_glued {
            return None;
        }
        let gap = self.before_part(part);
        let are_same = || {
            (0..2).all(|back| is_same(&self.tokens[index - back], &self.site.parts[part - back]))
        };
        let fits = if gap.of(self.source.text).contains('\n') {
            self.has_same_brackets(index, part)
        } else {
            !token.gap.contains('\n') && (are_same() || !self.source.comments_in(gap).is_empty())
        };
        (fits && (is_list(&token.parent_kind) || !self.has_comma(gap))).then_some(gap)
    }

    /// Whether both brackets around the gap are in the source too. With only `(` kept, there would
    /// be a line break after it and none before the `)`.
    fn has_same_brackets(&self, index: usize, part: usize) -> bool {
        let Some(opener) = self.inside[index] else { return self.part_inside[part].is_none() };
        let closing_part = self.within(opener).next_back().and_then(|it| self.partners[it]);
        let is_inside = |part: usize| self.part_inside[part] == self.partners[opener];
        self.partners[opener].is_some() && is_inside(part) && closing_part.is_some_and(is_inside)
    }

    fn line_break(&self, index: usize) -> Option<Gap> {
        let opener = self.inside[index].filter(|opener| self.has_line_for_each(*opener))?;
        let (token, previous) = (&self.tokens[index], &self.tokens[index - 1]);
        let ends_item =
            previous.is(",") || previous.is(";") || statement_in(self.site, previous).is_some();
        if token.bracket == Some(Bracket::Close) {
            let had_comma =
                (1..self.site.parts.len()).any(|it| self.has_comma(self.before_part(it)));
            let comma = had_comma && is_list(&token.parent_kind) && !ends_item;
            return Some(Gap::Close { comma: comma && !self.ends_with_rest(index) });
        }
        let starts_item = match is_tag(&self.tokens[opener].parent_kind) {
            true => token.starts_attribute,
            false => index == opener + 1 || ends_item,
        };
        starts_item.then_some(Gap::Item)
    }

    /// Whether each item in the brackets gets a line: the captures had their own lines in the
    /// source, and the replacement has no line breaks there.
    fn has_line_for_each(&self, opener: usize) -> bool {
        let within = || self.within(opener).map(|index| &self.tokens[index]);
        let first = within().filter_map(|token| self.site.captured(token)).min();
        let bracket = &self.tokens[opener];
        let is_block = bracket.is("{") && bracket.parent_kind != "jsx_expression";
        let follows_parenthesis = |it: Range| {
            self.source.slice(0, self.source.previous_token_end(it.start)).ends_with('(')
        };
        let is_group = bracket.parent_kind == "parenthesized_expression"
            && first.is_some_and(follows_parenthesis);
        (is_list(&bracket.parent_kind) || is_tag(&bracket.parent_kind) || is_block || is_group)
            && first.is_some_and(|it| {
                it.start > self.site.core.start && self.source.starts_line(it.start)
            })
            && within().all(|token| !token.gap.contains('\n'))
    }

    /// No comma may follow `...rest` where it binds a name.
    fn ends_with_rest(&self, closer: usize) -> bool {
        let kind = &self.tokens[closer].parent_kind;
        let last = self.site.nodes(&self.tokens[closer - 1]).pop();
        (kind == "formal_parameters" || kind.ends_with("_pattern"))
            && (self.tokens[..closer - 1].last().is_some_and(|token| token.is("..."))
                || last.is_some_and(|node| node.text().starts_with("...")))
    }

    /// The tokens directly in a pair of brackets, the closing one too.
    fn within(&self, opener: usize) -> impl DoubleEndedIterator<Item = usize> {
        (opener..self.tokens.len()).filter(move |index| self.inside[*index] == Some(opener))
    }

    fn before_part(&self, part: usize) -> Range {
        Range::new(self.site.parts[part - 1].range.end, self.site.parts[part].range.start)
    }

    fn has_comma(&self, gap: Range) -> bool {
        let next = self.source.next_token(gap.start);
        next < gap.end && self.source.slice(next, gap.end).starts_with(',')
    }
}

/// The statement that a capture ends with.
fn statement_in<'a>(site: &Site<'a>, token: &Token) -> Option<Node<'a>> {
    site.nodes(token).pop().filter(is_statement)
}

/// The tokens to write. `f(a, $$$REST)` loses its comma along with an empty `$$$REST`, and `$BODY;`
/// its semicolon if the body is `if (a) {}`.
fn without_empty_captures(site: &Site<'_>) -> Vec<Token> {
    let is_closed = |it: Node<'_>| it.text().ends_with(';') || !takes_semicolon(&it);
    let mut kept: Vec<Token> = Vec::new();
    let mut tokens = site.template.tokens.iter().cloned().peekable();
    while let Some(token) = tokens.next() {
        if token.is(";") && kept.last().and_then(|it| statement_in(site, it)).is_some_and(is_closed)
        {
            continue;
        }
        if !site.is_empty_capture(&token) {
            kept.push(token);
            continue;
        }
        let is_first = kept.last().is_none_or(|last| last.bracket == Some(Bracket::Open));
        let ends_item = |next: &Token| next.is(",") || (is_first && next.is(";"));
        let had_separator = tokens.next_if(ends_item).is_some();
        let Some(next) = tokens.peek_mut() else { continue };
        if had_separator || next.bracket != Some(Bracket::Close) {
            next.gap = token.gap;
        } else if kept.pop_if(|last| last.is(",")).is_none() && is_first {
            next.gap.clear();
        }
    }
    kept
}
