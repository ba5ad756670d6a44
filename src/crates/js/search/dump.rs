//! A pattern's tree on one line, with the kinds that a rule can name.

use ast_grep_core::Pattern;
use ast_grep_core::matcher::DumpPattern;
use ast_grep_core::tree_sitter::LanguageExt;

use crate::grammar::Grammar;

/// `f($A)` gives `call_expression[identifier:f arguments[( $A )]]`.
pub fn dump(pattern: &Pattern, grammar: Grammar) -> String {
    let language = grammar.get_ts_language();
    let kind = |id| Some(language.node_kind_for_id(id)?.to_owned().into());
    pattern.dump(&kind).as_ref().map(print).unwrap_or_default()
}

fn print(node: &DumpPattern<'_>) -> String {
    match &node.kind {
        None => node.text.to_string(),
        Some(_) if node.is_meta_var => node.text.to_string(),
        Some(kind) if node.children.is_empty() => format!("{kind}:{}", node.text),
        Some(kind) => {
            format!("{kind}[{}]", node.children.iter().map(print).collect::<Vec<_>>().join(" "))
        }
    }
}
