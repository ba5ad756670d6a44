//! Reads JSON, with or without comments and trailing commas.

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ast};
use regraft_base::edit::Range;

use super::value::{Entry, Key, Kind, Value};
use super::{Tree, after_bom};
use crate::syntax::{SyntaxError, require_shallow};

pub fn read(text: &str) -> Result<Tree, SyntaxError> {
    require_shallow(text)?;
    let (body, bom) = after_bom(text);
    let collect = CollectOptions { comments: CommentCollectionStrategy::Separate, tokens: false };
    let parsed = jsonc_parser::parse_to_ast(body, &collect, &ParseOptions::default())
        .map_err(|error| SyntaxError::new(bom + error.range().start as u32, error.kind()))?;
    let comments = parsed.comments.iter().flatten().flat_map(|(_, comments)| comments.iter());
    let mut comments: Vec<_> = comments.map(|comment| range(comment, bom)).collect();
    // Each is listed under the tokens on both its sides.
    comments.sort_unstable();
    comments.dedup();
    let empty = Value::new(Range::empty(bom), Kind::Null);
    let root = parsed.value.map_or(empty, |root| value(root, bom));
    Ok(Tree { root, literals: Vec::new(), origins: Vec::new(), comments, locks: Vec::new() })
}

fn range(node: &impl Ranged, bom: u32) -> Range {
    Range::new(bom + node.start() as u32, bom + node.end() as u32)
}

fn value(node: ast::Value<'_>, bom: u32) -> Value {
    let item = |item| Entry { range: range(&item, bom), key: Key::Item, value: value(item, bom) };
    let property = |property: ast::ObjectProp<'_>| {
        let (whole, name) = (range(&property, bom), range(&property.name, bom));
        let key = Key::Name(Value::new(name, Kind::String(property.name.into_string())));
        Entry { range: whole, key, value: value(property.value, bom) }
    };
    let range = range(&node, bom);
    let kind = match node {
        ast::Value::NullKeyword(_) => Kind::Null,
        ast::Value::BooleanLit(boolean) => Kind::Bool(boolean.value),
        ast::Value::NumberLit(number) => {
            number.value.parse().map_or(Kind::Unknown(Vec::new()), Kind::Number)
        }
        ast::Value::StringLit(string) => Kind::String(string.value.into_owned()),
        ast::Value::Array(array) => Kind::Array(array.elements.into_iter().map(item).collect()),
        ast::Value::Object(object) => {
            Kind::Object(object.properties.into_iter().map(property).collect())
        }
    };
    Value::new(range, kind)
}
