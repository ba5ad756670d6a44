//! The names that the code around a node declares.

use regraft_js::grammar::Node;

use super::kinds::{code_in, holds_statements, is_function};

/// Each name in scope at `node`, with what declares it. A function declares `this` and `arguments`.
pub fn around<'a>(node: &Node<'a>) -> Vec<(String, Node<'a>)> {
    let mut bound = Vec::new();
    for scope in node.ancestors() {
        let kind = scope.kind();
        if (is_function(&scope) && kind != "arrow_function") || kind == "class_body" {
            bound.extend(["this", "arguments"].map(|name| (name.to_owned(), scope.clone())));
        }
        let fields: &[_] = match &*kind {
            "method_definition" => &["parameters"],
            "catch_clause" => &["parameter"],
            "class" => &["name"],
            "for_statement" => &["initializer"],
            "for_in_statement" if scope.field("kind").is_some() => &["left"],
            _ if is_function(&scope) => &["name", "parameter", "parameters"],
            _ => &[],
        };
        let mut declarations: Vec<_> = fields.iter().filter_map(|it| scope.field(it)).collect();
        if holds_statements(&kind) {
            declarations.extend(code_in(&scope).filter(|it| it.kind().ends_with("_declaration")));
        }
        let names = declarations.iter().flat_map(names_in);
        bound.extend(names.map(|name| (name.text().into_owned(), name)));
    }
    bound
}

fn names_in<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    let field = match &*node.kind() {
        "identifier" | "shorthand_property_identifier_pattern" | "type_identifier" => {
            return vec![node.clone()];
        }
        "array_pattern"
        | "formal_parameters"
        | "lexical_declaration"
        | "object_pattern"
        | "rest_pattern"
        | "variable_declaration" => return code_in(node).flat_map(|it| names_in(&it)).collect(),
        "assignment_pattern" | "object_assignment_pattern" => "left",
        "optional_parameter" | "required_parameter" => "pattern",
        "pair_pattern" => "value",
        kind if kind == "variable_declarator" || kind.ends_with("_declaration") => "name",
        _ => return Vec::new(),
    };
    node.field(field).map(|it| names_in(&it)).unwrap_or_default()
}
