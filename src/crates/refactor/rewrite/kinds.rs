//! What the grammars' kinds of node mean to a rewrite.

use regraft_base::edit::Range;
use regraft_js::grammar::{Node, is_comment, range};

/// The grammar counts a comment after a closing brace as part of the block. This does not.
pub fn code_range(node: &Node<'_>) -> Range {
    let (whole, mut last) = (range(node), node.clone());
    if !node.text().ends_with("*/") && !node.text().rsplit('\n').next().unwrap_or("").contains("//")
    {
        return whole;
    }
    let is_code = |it: &Node<'_>| !is_comment(it) && !it.range().is_empty();
    while let Some(child) = last.children().filter(is_code).last() {
        last = child;
    }
    Range::new(whole.start, range(&last).end)
}

pub fn is_function(node: &Node<'_>) -> bool {
    matches!(
        &*node.kind(),
        "arrow_function"
            | "function_declaration"
            | "function_expression"
            | "generator_function"
            | "generator_function_declaration"
            | "method_definition"
    )
}

pub fn is_statement(node: &Node<'_>) -> bool {
    let kind = node.kind();
    kind.ends_with("_statement") || kind.ends_with("_declaration") || kind == "statement_block"
}

/// Whether a statement ends with a semicolon, where the style has them.
pub fn takes_semicolon(statement: &Node<'_>) -> bool {
    match &*statement.kind() {
        "export_statement" => statement.field("declaration").is_none_or(|it| takes_semicolon(&it)),
        "if_statement"
        | "else_clause"
        | "for_statement"
        | "for_in_statement"
        | "while_statement"
        | "with_statement"
        | "labeled_statement"
        | "ambient_declaration" => {
            code_in(statement).last().is_some_and(|last| takes_semicolon(&last))
        }
        "lexical_declaration"
        | "variable_declaration"
        | "using_declaration"
        | "type_alias_declaration" => true,
        "try_statement" | "switch_statement" => false,
        kind => kind.ends_with("_statement"),
    }
}

/// The named children that are not comments.
pub fn code_in<'tree>(node: &Node<'tree>) -> impl Iterator<Item = Node<'tree>> {
    node.named_children().filter(|child| !is_comment(child))
}

pub fn is_field(parent: &Node<'_>, name: &str, child: &Node<'_>) -> bool {
    parent.field(name).is_some_and(|field| field.node_id() == child.node_id())
}

pub fn holds_statements(kind: &str) -> bool {
    matches!(kind, "program" | "statement_block" | "switch_case" | "switch_default")
}

/// Whether the statement is all that an `if`, an `else` or a loop runs, with no braces around it.
pub fn is_lone_body(statement: &Node<'_>) -> bool {
    statement.parent().is_some_and(|parent| match &*parent.kind() {
        "else_clause" => true,
        "if_statement" => is_field(&parent, "consequence", statement),
        kind => kind.ends_with("_statement") && is_field(&parent, "body", statement),
    })
}

/// Whether its items have commas between them, and may have one after the last: `[a, b,]`.
pub fn is_list(kind: &str) -> bool {
    matches!(
        kind,
        "arguments"
            | "array"
            | "array_pattern"
            | "enum_body"
            | "export_clause"
            | "formal_parameters"
            | "named_imports"
            | "object"
            | "object_pattern"
            | "tuple_type"
    )
}

/// Whether its inside is text and not tokens, as in a string or a comment.
pub fn is_text(kind: &str) -> bool {
    matches!(
        kind,
        "comment"
            | "html_comment"
            | "jsx_text"
            | "regex"
            | "regex_pattern"
            | "string"
            | "string_fragment"
            | "template_literal_type"
            | "template_string"
    )
}

pub fn is_type(node: &Node<'_>) -> bool {
    let kind = node.kind();
    let is_declared = || node.parent().is_some_and(|parent| is_field(&parent, "name", node));
    kind.ends_with("_type")
        || matches!(&*kind, "type_query" | "index_type_query" | "nested_type_identifier")
        || (kind == "type_identifier" && !is_declared())
}

pub fn is_expression(node: &Node<'_>) -> bool {
    let kind = node.kind();
    (kind.ends_with("_expression") && kind != "jsx_expression")
        || matches!(
            &*kind,
            "array"
                | "arrow_function"
                | "class"
                | "false"
                | "generator_function"
                | "identifier"
                | "jsx_element"
                | "jsx_self_closing_element"
                | "meta_property"
                | "null"
                | "number"
                | "object"
                | "regex"
                | "string"
                | "template_string"
                | "this"
                | "true"
                | "type_assertion"
                | "undefined"
        )
}

pub fn is_tag(kind: &str) -> bool {
    matches!(kind, "jsx_opening_element" | "jsx_self_closing_element")
}

/// Whether the node is a child of a JSX element, where all but tags and braces is text.
pub fn is_markup(node: &Node<'_>) -> bool {
    node.parent().is_some_and(|parent| parent.kind() == "jsx_element")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Open,
    Close,
}

impl Bracket {
    pub fn of(token: &Node<'_>) -> Option<Self> {
        let is_of_tag = || token.parent().is_some_and(|parent| is_tag(&parent.kind()));
        match &*token.kind() {
            "(" | "[" | "{" | "${" => Some(Self::Open),
            ")" | "]" | "}" => Some(Self::Close),
            "<" if is_of_tag() => Some(Self::Open),
            ">" | "/>" if is_of_tag() => Some(Self::Close),
            _ => None,
        }
    }
}
