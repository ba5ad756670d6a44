//! Svelte's markup.

use std::sync::LazyLock;

use regex::Regex;
use regraft_base::edit::Range;
use tree_sitter::Node;

use super::Spelling;
use super::masking::bare_each;
use super::writer::{Writer, child, children};
use crate::syntax::ScriptBlock;
use crate::syntax::names::is_identifier_name;

/// `item, index (key)`
static KEYED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)^([^(]*?)\s*\((.*)\)\s*$").expect("it is valid"));
/// `promise then value`
static SETTLED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)^(.*)\s(?:then|catch)(\s.*|)$").expect("it is valid"));

pub fn write(writer: &mut Writer<'_>, root: Node<'_>, blocks: &[ScriptBlock<'_>]) {
    let is_instance =
        |it: &&ScriptBlock<'_>| it.attribute("module").or(it.attribute("context")).is_none();
    writer.component.instance_block = blocks.iter().find(is_instance).map(|it| it.range);
    if !writer.has_failed() {
        children(root).into_iter().for_each(|it| node(writer, it));
    }
}

fn code<'t>(writer: &Writer<'t>, node: Node<'_>) -> Option<&'t str> {
    child(node, "svelte_raw_text").map(|it| writer.of(it))
}

fn node(writer: &mut Writer<'_>, node: Node<'_>) {
    let own = code(writer, node);
    match (node.kind(), own) {
        ("script_element", _) => {}
        ("style_element", _) => writer.style(node),
        ("attribute", _) => attribute(writer, node),
        ("tag_name", _) => writer.capitalized_tag(writer.of(node), ";"),
        ("const_tag", Some(declaration)) => writer.copy("const ", declaration, "\n;"),
        ("then_start" | "catch_start", Some(pattern)) => declare(writer, pattern),
        ("each_statement" | "await_statement" | "snippet_statement", _) => scope(writer, node),
        (_, Some(code)) => writer.expression(code, None, ";"),
        (_, None) => block(writer, &children(node), node.kind()),
    }
}

/// A tag's `let:` is for its element's content, and in a named slot for its attributes too.
fn block(writer: &mut Writer<'_>, nodes: &[Node<'_>], kind: &str) {
    let has_scope = !nodes.is_empty() && !kind.ends_with("_tag");
    writer.write(if has_scope { "{" } else { "" });
    let has_slot = nodes.iter().any(|it| writer.of(*it).starts_with("slot="));
    let is_late = |it: &&Node<'_>| {
        it.kind() == "attribute" && writer.of(**it).starts_with("let:") && !has_slot
    };
    let (late, early): (Vec<_>, Vec<_>) = nodes.iter().partition(is_late);
    early.into_iter().for_each(|it| node(writer, it));
    if !late.is_empty() {
        writer.write("} {");
    }
    late.into_iter().for_each(|it| node(writer, it));
    writer.write(if has_scope { "}" } else { "" });
}

fn declare(writer: &mut Writer<'_>, pattern: &str) {
    if !pattern.trim().is_empty() {
        writer.copy("const [", pattern, "] = [];");
    }
}

/// A block whose start declares names. Its other branches do not see them.
fn scope(writer: &mut Writer<'_>, statement: Node<'_>) {
    let all = children(statement);
    let Some((start, rest)) = all.split_first() else { return };
    let (others, own): (Vec<_>, Vec<_>) = rest.iter().partition(|it| it.kind().ends_with("_block"));
    let head = code(writer, *start).unwrap_or_default();
    if let Some(name) = child(*start, "snippet_name") {
        let owner = statement.parent().and_then(|it| child(child(it, "start_tag")?, "tag_name"));
        if owner.is_some_and(|it| writer.of(it).starts_with(|it: char| it.is_ascii_uppercase())) {
            writer.component.spellings.push((writer.place(writer.of(name)), Spelling::Prop));
        }
        writer.copy("function ", writer.of(name), "(");
        child(*start, "svelte_raw_text")
            .into_iter()
            .for_each(|it| writer.copy("", writer.of(it), ""));
        writer.write(") {");
    } else if let Some(head) = bare_each(writer.of(*start)).next().map(|it| it.as_str()) {
        let counted = head.rsplit_once(',').filter(|it| is_identifier_name(it.1.trim()));
        writer.expression(counted.map_or(head, |it| it.0), None, "; {");
        counted.into_iter().for_each(|(_, index)| declare(writer, index));
    } else if let Some(parameter) = start.child_by_field_name("parameter").map(|it| writer.of(it)) {
        let keyed = KEYED.captures(parameter).map(|it| it.extract().1);
        writer.expression(head, None, "; {");
        declare(writer, keyed.map_or(parameter, |[pattern, _]| pattern));
        keyed.into_iter().for_each(|[_, key]| writer.expression(key, None, ";"));
    } else {
        let settled = SETTLED.captures(head).map(|it| it.extract().1);
        writer.expression(settled.map_or(head, |[promise, _]| promise), None, "; {");
        settled.into_iter().for_each(|[_, pattern]| declare(writer, pattern));
    }
    block(writer, &own, "");
    writer.write("}");
    others.into_iter().for_each(|it| node(writer, it));
}

fn attribute(writer: &mut Writer<'_>, attribute: Node<'_>) {
    let Some(name) = child(attribute, "attribute_name").map(|it| writer.of(it)) else { return };
    if name.starts_with('{') {
        return writer.braced_attribute(name, ";");
    }
    let (directive, key) = name.split_once(':').unwrap_or(("", name));
    let value = child(attribute, "expression").and_then(|it| code(writer, it));
    let (start, end) = (writer.place(key).start, writer.place(writer.of(attribute)).end);
    let whole = Range::new(start, end);
    let spelling = Spelling::Braced { key: key.into(), whole, is_directive: !directive.is_empty() };
    let bare = key.split('|').next().unwrap_or(key);
    let has_shorthand =
        matches!(directive, "" | "bind" | "class" | "let" | "style") && is_identifier_name(bare);
    let variable = match value {
        Some(code) => Some(code).filter(|it| is_identifier_name(it)),
        None => Some(bare).filter(|_| !directive.is_empty() && attribute.named_child_count() == 1),
    };
    if matches!(directive, "animate" | "in" | "out" | "transition" | "use") {
        writer.expression(bare, None, ";");
    }
    match (directive, variable.filter(|_| has_shorthand), value) {
        ("let", Some(variable), _) => {
            writer.component.spellings.push((writer.place(variable), spelling));
            declare(writer, variable);
        }
        ("let", None, Some(pattern)) => declare(writer, pattern),
        (_, Some(variable), None) => writer.name(variable, variable, Some(spelling), ";"),
        (_, Some(variable), Some(_)) => {
            writer.component.spellings.push((writer.place(variable), spelling));
            writer.expression(variable, None, ";");
        }
        _ => children(attribute).into_iter().skip(1).for_each(|it| node(writer, it)),
    }
}
