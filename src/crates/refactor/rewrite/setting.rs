//! Respells a capture that moves between code, a string and JSX text, so that it means the same.
//!
//! ```text
//! <B label={title} />     <B label={$K} /> -> <B>$K</B>     <B>{title}</B>
//! <B>Save</B>             the other way                     <B label={"Save"} />
//! "a ${b}" + c            "$A" + $B -> `$A${$B}`            `a \${b}${c}`
//! ```

use regraft_js::grammar::Node;

use super::kinds::{code_in, is_expression, is_markup, is_tag};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Setting {
    #[default]
    Code,
    /// Among the children of a JSX element.
    Markup,
    Quoted(char),
    /// In the string of a JSX attribute, which has no escapes.
    Attribute(char),
    /// In a comment, a regular expression or a longer word.
    Verbatim,
}

pub enum Respelling<'a> {
    AsItIs,
    Text(String),
    Between(&'static str, &'static str),
    /// The `a` of `{a}`.
    Inner(Node<'a>),
    Impossible,
}

impl Setting {
    pub fn of(node: &Node<'_>) -> Self {
        let Some(parent) = node.parent() else { return Self::Code };
        let quote = || parent.text().chars().next().unwrap_or('"');
        let is_attribute = || parent.parent().is_some_and(|it| it.kind() == "jsx_attribute");
        match &*parent.kind() {
            _ if node.kind().ends_with("comment") => Self::Verbatim,
            "jsx_element" => Self::Markup,
            "string" if is_attribute() => Self::Attribute(quote()),
            "string" | "template_string" => Self::Quoted(quote()),
            "regex" | "template_literal_type" => Self::Verbatim,
            _ => Self::Code,
        }
    }
}

/// `text` is the source of `nodes`.
pub fn respell<'a>(nodes: &[Node<'a>], text: &str, to: Setting) -> Respelling<'a> {
    use Setting::*;
    let Some(first) = nodes.first() else { return Respelling::AsItIs };
    let is_plain = nodes
        .iter()
        .all(|it| matches!(&*it.kind(), "jsx_text" | "string_fragment" | "escape_sequence"));
    match (Setting::of(first), to) {
        (from, to) if from == to => Respelling::AsItIs,
        (Verbatim, _) | (_, Verbatim) | (Code | Quoted(_) | Attribute(_), Code) => {
            Respelling::AsItIs
        }
        (Code, Markup) => code_as_markup(nodes),
        (Markup, Code) => markup_as_code(nodes, text),
        (Code, to) => spelt(text, to),
        _ if !is_plain => Respelling::Impossible,
        (Quoted(_), Quoted(quote)) => Respelling::Text(requoted(text, quote)),
        (Quoted(_), Markup) if text.contains('\\') => {
            Respelling::Text(format!("{{\"{}\"}}", requoted(text, '"')))
        }
        (Quoted(_), _) if text.contains('\\') => Respelling::Impossible,
        // An entity means the same in both.
        (Markup, Attribute(quote)) if !text.contains(quote) => Respelling::Text(collapsed(text)),
        (Attribute(_), Markup) if !text.contains(['{', '}', '<', '>']) => Respelling::AsItIs,
        (Markup | Attribute(_), _) if has_entity(text) => Respelling::Impossible,
        (Markup, to) => spelt(&collapsed(text), to),
        (_, to) => spelt(text, to),
    }
}

fn code_as_markup<'a>(nodes: &[Node<'a>]) -> Respelling<'a> {
    let is_value = |node: &Node<'_>| {
        let is_tag_name = node.parent().is_some_and(|it| is_tag(&it.kind()));
        is_expression(node) && !node.kind().starts_with("jsx_") && !is_tag_name
    };
    match nodes {
        [only] if is_value(only) => Respelling::Between("{", "}"),
        [_, _, ..] if nodes.iter().any(|it| it.kind() == ",") => Respelling::Impossible,
        _ => Respelling::AsItIs,
    }
}

fn markup_as_code<'a>(nodes: &[Node<'a>], text: &str) -> Respelling<'a> {
    match nodes {
        [only] if only.kind() == "jsx_expression" => {
            code_in(only).next().map_or(Respelling::Impossible, Respelling::Inner)
        }
        [only] if only.kind() == "jsx_text" && !has_entity(text) => {
            Respelling::Text(format!("\"{}\"", escaped(&collapsed(text), '"')))
        }
        [only] if is_expression(only) && is_markup(only) => Respelling::AsItIs,
        _ => Respelling::Between("<>", "</>"),
    }
}

/// How `value` is written in a string or as JSX text.
fn spelt<'a>(value: &str, to: Setting) -> Respelling<'a> {
    match to {
        Setting::Quoted(quote) => Respelling::Text(escaped(value, quote)),
        Setting::Attribute(quote) if value.contains(quote) || has_entity(value) => {
            Respelling::Impossible
        }
        Setting::Markup if value.contains(['{', '}', '<', '>', '&']) || value != value.trim() => {
            Respelling::Text(format!("{{\"{}\"}}", escaped(value, '"')))
        }
        _ => Respelling::Text(value.to_owned()),
    }
}

fn escaped(value: &str, quote: char) -> String {
    requoted(&value.replace('\\', "\\\\"), quote)
}

/// The inside of a string, with its escapes, for one between other quotes.
fn requoted(inside: &str, quote: char) -> String {
    let (mut out, mut rest) = (String::new(), inside.chars().peekable());
    while let Some(character) = rest.next() {
        match character {
            '\\' => out.extend(Some('\\').into_iter().chain(rest.next())),
            '\r' if rest.peek() == Some(&'\n') && quote != '`' => {}
            '\n' if quote != '`' => out.push_str("\\n"),
            '$' if quote == '`' && rest.peek() == Some(&'{') => out.push_str("\\$"),
            _ if character == quote => out.extend(['\\', quote]),
            _ => out.push(character),
        }
    }
    out
}

/// As JSX reads text that spans lines.
fn collapsed(text: &str) -> String {
    if !text.contains('\n') {
        return text.to_owned();
    }
    text.lines().map(str::trim).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ")
}

fn has_entity(text: &str) -> bool {
    let names = text.split('&').skip(1).filter_map(|it| Some(it.split_once(';')?.0));
    names.into_iter().any(|name| !name.is_empty() && !name.contains(char::is_whitespace))
}
