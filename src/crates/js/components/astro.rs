//! Astro's markup. It can stand inside an expression, so each element becomes an array.

use tree_sitter::Node;

use super::Spelling;
use super::writer::{Writer, children};
use crate::syntax::ScriptBlock;
use crate::syntax::names::is_identifier_name;

pub fn write(writer: &mut Writer<'_>, root: Node<'_>, _: &[ScriptBlock<'_>]) {
    if !writer.has_failed() {
        list(writer, root);
        writer.write(";");
    }
}

fn list(writer: &mut Writer<'_>, node: Node<'_>) {
    writer.write("[");
    for inner in children(node) {
        let text = writer.of(inner);
        if inner.kind() == "style_element" {
            writer.style(inner);
        }
        match inner.kind() {
            "frontmatter" => {}
            "tag_name" => writer.capitalized_tag(text, ","),
            "attribute" if text.starts_with('{') => writer.braced_attribute(text, ","),
            "attribute" => {
                let braced = text
                    .split_once("={")
                    .and_then(|(key, rest)| Some((key, rest.strip_suffix('}')?)));
                if let Some((key, name)) = braced.filter(|(key, _)| is_identifier_name(key)) {
                    let spelling = Spelling::Braced {
                        key: key.into(),
                        whole: writer.place(text),
                        is_directive: false,
                    };
                    writer
                        .component
                        .spellings
                        .extend(is_identifier_name(name).then(|| (writer.place(name), spelling)));
                }
                list(writer, inner);
                writer.write(",");
            }
            "attribute_js_expr" | "attribute_backtick_string" => writer.expression(text, None, ","),
            "html_interpolation" => {
                interpolation(writer, inner);
                writer.write(",");
            }
            _ if inner.named_child_count() > 0 => {
                list(writer, inner);
                writer.write(",");
            }
            _ => {}
        }
    }
    writer.write("]");
}

fn interpolation(writer: &mut Writer<'_>, node: Node<'_>) {
    let whole = writer.of(node);
    let inside = whole[1..].strip_suffix('}').unwrap_or(&whole[1..]);
    let (mut copied, mut elements) = (writer.place(inside).start as usize, Vec::new());
    elements_in(node, &mut elements);
    if elements.is_empty() {
        return writer.expression(inside, None, "");
    }
    writer.write("[");
    for element in elements {
        writer.copy("", &writer.text[copied..element.start_byte()], "");
        // Two in a row read as an index.
        writer.write("[");
        list(writer, element);
        writer.write("]");
        copied = element.end_byte();
    }
    writer.copy("", &writer.text[copied..writer.place(inside).end as usize], "\n]");
}

/// The grammar takes any braces of the code for another interpolation.
fn elements_in<'a>(node: Node<'a>, found: &mut Vec<Node<'a>>) {
    for inner in children(node) {
        match inner.kind() {
            "html_interpolation" => elements_in(inner, found),
            kind if kind.ends_with("element") => found.push(inner),
            _ => {}
        }
    }
}
