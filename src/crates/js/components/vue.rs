//! Vue's markup. Only with `<script setup>` are its names those of the blocks.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::spelling::{Spelling, camel_case, is_native_tag, pascal_case};
use super::writer::{Writer, child, children, range};
use crate::syntax::ScriptBlock;

const OWN_DIRECTIVES: &str =
    "bind cloak else else-if for html if memo model on once pre show slot text";

static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"[^\s=/>][^\s=>]*?(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+))|[^\s=/>]+"#)
        .expect("it is valid")
});
static LOOP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^\s*\(?(.*?)\)?\s+(?:in|of)\s+(\S.*)$").expect("it is valid")
});
static STYLE_BINDING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"v-bind\(\s*(?:'([^']*)'|"([^"]*)"|([^'"()][^()]*))\)"#).expect("it is valid")
});

struct Attribute<'t> {
    whole: &'t str,
    name: &'t str,
    value: Option<&'t str>,
    quote: Option<char>,
}

impl<'t> Attribute<'t> {
    fn of(whole: &'t str) -> Self {
        let (name, value) =
            whole.split_once('=').map_or((whole, None), |it| (it.0.trim_end(), Some(it.1.trim())));
        let quote = value.and_then(|it| it.chars().next()).filter(|it| matches!(it, '"' | '\''));
        let value =
            value.map(|it| quote.and_then(|quote| it[1..].strip_suffix(quote)).unwrap_or(it));
        Self { whole, name, value, quote: quote.or(Some(' ')) }
    }

    /// Without `v-`, and its argument: `("bind", "title")` for `:title.prop`.
    fn directive(&self) -> Option<(&'t str, &'t str)> {
        let short = [(":", "bind"), (".", "bind"), ("@", "on"), ("#", "slot")];
        let short =
            short.into_iter().find_map(|(mark, name)| Some((name, self.name.strip_prefix(mark)?)));
        let (name, argument) = match short {
            Some(found) => found,
            None => {
                let rest = self.name.strip_prefix("v-")?;
                rest.split_once(':').unwrap_or((rest, ""))
            }
        };
        let length =
            argument.find(']').map_or(argument.find('.').unwrap_or(argument.len()), |at| at + 1);
        Some((name.split('.').next()?, &argument[..length]))
    }

    fn is(&self, directive: &str) -> bool {
        self.directive().is_some_and(|it| it.0 == directive)
    }
}

fn start_tag(element: Node<'_>) -> Option<Node<'_>> {
    child(element, "start_tag").or_else(|| child(element, "self_closing_tag"))
}

fn attributes<'t>(writer: &Writer<'t>, element: Node<'_>) -> Vec<Attribute<'t>> {
    let Some((tag, name)) = start_tag(element).and_then(|it| Some((it, child(it, "tag_name")?)))
    else {
        return Vec::new();
    };
    // The grammar takes `v-a :b` for one directive and its argument.
    let all = ATTRIBUTE.find_iter(&writer.text[name.end_byte()..tag.end_byte()]);
    all.map(|it| Attribute::of(it.as_str())).collect()
}

pub fn write(writer: &mut Writer<'_>, root: Node<'_>, blocks: &[ScriptBlock<'_>]) {
    writer.shares_names = blocks.iter().any(|it| it.attribute("setup").is_some());
    for block in children(root) {
        let attributes = attributes(writer, block);
        let value = |name| attributes.iter().find(|it| it.name == name).and_then(|it| it.value);
        match block.kind() {
            _ if writer.has_failed() => return,
            "template_element" if value("lang").is_some_and(|it| it != "html") => {
                writer.fail(range(block).start, "its template is not HTML");
            }
            "template_element" => {
                element(writer, block);
                references(writer);
            }
            "style_element" => {
                value("src").into_iter().for_each(|it| writer.asset(it));
                writer.style(block);
                for binding in STYLE_BINDING.captures_iter(writer.of(block)) {
                    let quotes = [Some('\''), Some('"'), None];
                    let found = binding
                        .iter()
                        .skip(1)
                        .zip(quotes)
                        .find_map(|(code, quote)| Some((code?.as_str(), quote)));
                    if let Some((code, quote)) = found.filter(|it| writer.is_expression(it.0)) {
                        writer.expression(code, quote, ";");
                    }
                }
            }
            _ => {}
        }
    }
}

/// `ref="box"` names a variable of the blocks, unless that is a key for `useTemplateRef`.
fn references(writer: &mut Writer<'_>) {
    for name in std::mem::take(&mut writer.references)
        .into_iter()
        .map(|it| it.of(writer.text))
        .collect::<Vec<_>>()
    {
        let is_quoted =
            ['"', '\''].iter().any(|it| writer.blocks_have(&format!("({it}{name}{it})")));
        if !(is_quoted && writer.blocks_have("useTemplateRef")) {
            writer.name(name, name, None, ";");
        }
    }
}

fn element(writer: &mut Writer<'_>, node: Node<'_>) {
    let attributes = attributes(writer, node);
    if attributes.iter().any(|it| it.is("pre")) {
        return;
    }
    // A condition cannot see the variables of the loop beside it.
    let (conditions, others): (Vec<_>, Vec<_>) =
        attributes.iter().partition(|it| it.is("if") || it.is("else-if"));
    conditions.into_iter().for_each(|it| attribute(writer, it));
    let repeated = others
        .iter()
        .find(|it| it.is("for"))
        .and_then(|it| Some((LOOP.captures(it.value?)?, it.quote)));
    if let Some((parts, quote)) = repeated {
        let [pattern, list] = parts.extract().1;
        writer.expression(list, quote, ";");
        writer.copy("{ const [", pattern, "] = [];");
    } else {
        writer.write("{");
    }
    for part in start_tag(node).into_iter().chain(child(node, "end_tag")) {
        child(part, "tag_name").into_iter().for_each(|name| tag(writer, writer.of(name)));
    }
    others.iter().for_each(|it| attribute(writer, it));
    let is_slot = |it: &&&Attribute<'_>| it.is("slot") || it.name == "slot-scope";
    if let Some(pattern) =
        others.iter().find(is_slot).and_then(|it| it.value).filter(|it| !it.trim().is_empty())
    {
        writer.copy("((", pattern, ") => {");
        content(writer, node);
        writer.write("});");
    } else {
        content(writer, node);
    }
    writer.write("}");
}

fn content(writer: &mut Writer<'_>, node: Node<'_>) {
    for inner in children(node) {
        match inner.kind() {
            "element" | "template_element" => element(writer, inner),
            "interpolation" => {
                child(inner, "raw_text")
                    .into_iter()
                    .for_each(|it| writer.expression(writer.of(it), None, ";"));
            }
            _ => {}
        }
    }
}

fn tag(writer: &mut Writer<'_>, tag: &str) {
    if tag.contains('.') || tag.starts_with(|it: char| it.is_ascii_uppercase()) {
        return writer.capitalized_tag(tag, ";");
    }
    if !is_native_tag(tag) {
        let (camel, pascal) = (camel_case(tag), pascal_case(tag));
        let name = if writer.blocks_have(&camel) && !writer.blocks_have(&pascal) {
            &camel
        } else {
            &pascal
        };
        writer.name(name, tag, Some(Spelling::KebabTag), ";");
        writer.component.tags.push((writer.place(tag), pascal));
    }
}

fn attribute(writer: &mut Writer<'_>, attribute: &Attribute<'_>) {
    let Attribute { whole, name, value, quote } = *attribute;
    let Some((directive, argument)) = attribute.directive() else {
        return match (name, value) {
            ("ref", Some(variable)) => writer.references.push(writer.place(variable)),
            ("poster" | "src", Some(path)) => writer.asset(path),
            ("href", Some(path)) if path.contains(".svg") => writer.asset(path),
            _ => {}
        };
    };
    if let Some(code) = argument.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
        writer.expression(code, None, ";");
    }
    if !OWN_DIRECTIVES.split(' ').any(|it| it == directive) {
        let part = &name[.."v-".len() + directive.len()];
        writer.name(&camel_case(part), part, Some(Spelling::VueDirective), ";");
    }
    match (directive, value) {
        ("for" | "slot", _) => {}
        ("on", Some(code)) if !writer.is_expression(code) => writer.copy("(() => {", code, "\n});"),
        (_, Some(code)) => writer.expression(code, quote, ";"),
        ("bind", None) if !argument.is_empty() => {
            let spelling = Spelling::VueShorthand { end: writer.place(whole).end };
            writer.name(&camel_case(argument), argument, Some(spelling), ";");
        }
        (_, None) => {}
    }
}
