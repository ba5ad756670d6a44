//! Which words can name what.

use swc_ecma_ast::Ident;

const KEYWORDS: &[&str] = &[
    "break",
    "case",
    "catch",
    "class",
    "const",
    "continue",
    "debugger",
    "default",
    "delete",
    "do",
    "else",
    "enum",
    "export",
    "extends",
    "false",
    "finally",
    "for",
    "function",
    "if",
    "import",
    "in",
    "instanceof",
    "new",
    "null",
    "return",
    "super",
    "switch",
    "this",
    "throw",
    "true",
    "try",
    "typeof",
    "var",
    "void",
    "while",
    "with",
];

/// `var package` is fine in a sloppy script, and a syntax error in a module.
pub fn is_reserved_in_modules(name: &str) -> bool {
    matches!(
        name,
        "await"
            | "implements"
            | "interface"
            | "let"
            | "package"
            | "private"
            | "protected"
            | "public"
            | "static"
            | "yield"
    )
}

/// Can stand unquoted as a property or export name.
pub fn is_identifier_name(name: &str) -> bool {
    let mut characters = name.chars();
    characters.next().is_some_and(Ident::is_valid_start) && characters.all(Ident::is_valid_continue)
}

/// Can be declared as a variable in a module.
pub fn is_binding_name(name: &str) -> bool {
    is_identifier_name(name)
        && !KEYWORDS.contains(&name)
        && !is_reserved_in_modules(name)
        && !matches!(name, "eval" | "arguments" | "undefined" | "NaN" | "Infinity")
}

/// `text` as an identifier: `side-channel` gives `sideChannel`. Empty if it has no letters or digits.
pub fn camel_case(text: &str) -> String {
    let words = text.split(|character| !Ident::is_valid_continue(character));
    let mut name = String::with_capacity(text.len());
    for word in words.filter(|word| !word.is_empty()) {
        if name.is_empty() { name.push_str(word) } else { name.push_str(&capitalised(word)) }
    }
    name
}

pub fn capitalised(word: &str) -> String {
    let mut characters = word.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// Each run of the characters that names are made of, in strings and comments too.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$')
}
