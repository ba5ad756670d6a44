//! Prints new nodes in a file's own style.
//!
//! Old nodes are never printed: that would lose their comments and layout.

use swc_common::sync::Lrc;
use swc_common::{DUMMY_SP, SourceMap};
use swc_ecma_ast::{EsVersion, Ident, ImportNamedSpecifier, ModuleExportName, Str};
use swc_ecma_codegen::text_writer::JsWriter;
use swc_ecma_codegen::{Config, Emitter, Node};

use super::Style;
use super::names::is_identifier_name;

thread_local! {
    static NO_SOURCES: Lrc<SourceMap> = Lrc::default();
}

fn emit(node: &impl Node) -> String {
    let mut bytes = Vec::new();
    NO_SOURCES.with(|sources| {
        let mut emitter = Emitter {
            cfg: Config::default().with_target(EsVersion::EsNext),
            cm: sources.clone(),
            comments: None,
            wr: JsWriter::new(sources.clone(), "\n", &mut bytes, None),
        };
        node.emit_with(&mut emitter).expect("writing to memory cannot fail");
    });
    String::from_utf8(bytes).expect("the printer writes UTF-8")
}

pub fn string(value: &str, quote: char) -> String {
    // Nearly every specifier needs no escape, and so no printer.
    if value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./-_:@".contains(&byte)) {
        let mut bytes = [0; 4];
        let quote = &*quote.encode_utf8(&mut bytes);
        return [quote, value, quote].concat();
    }
    let printed = emit(&Str::from(value));
    // The printer picks the quote that needs fewer escapes, which must win where there are any.
    match printed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(body) if !body.contains(['"', '\'']) => format!("{quote}{body}{quote}"),
        _ => printed,
    }
}

/// A property key or an export name, quoted if it has to be.
pub fn key(name: &str, style: Style) -> String {
    if is_identifier_name(name) { name.to_owned() } else { string(name, style.quote) }
}

/// `name`, or `name as local`.
pub fn import_specifier(name: &str, local: &str, style: Style) -> String {
    let ident = |text: &str| Ident::new_no_ctxt(text.into(), DUMMY_SP);
    let imported = (name != local).then(|| {
        if is_identifier_name(name) {
            return ModuleExportName::Ident(ident(name));
        }
        let raw = Some(string(name, style.quote).into());
        ModuleExportName::Str(Str { span: DUMMY_SP, value: name.into(), raw })
    });
    let local = ident(local);
    let specifier = ImportNamedSpecifier { span: DUMMY_SP, local, imported, is_type_only: false };
    emit(&specifier)
}

/// `local`, or `local as name`.
pub fn export_specifier(local: &str, name: &str, style: Style) -> String {
    if local == name { local.to_owned() } else { format!("{local} as {}", key(name, style)) }
}

/// `name`, or `name: local`, for an object literal or a pattern.
pub fn property(name: &str, local: &str, style: Style) -> String {
    if local == name { local.to_owned() } else { format!("{}: {local}", key(name, style)) }
}

/// `{ a, b }`, on a line that has `other_width` characters besides.
pub fn braces(items: &[String], other_width: usize, style: Style) -> String {
    let line = items.join(", ");
    let is_long =
        line.len() + other_width + 4 > style.width || items.len() > style.max_names_inline;
    if items.len() > 1 && is_long {
        let Style { newline, indent, .. } = style;
        let comma = if style.trailing_commas { "," } else { "" };
        return format!(
            "{{{newline}{indent}{}{comma}{newline}}}",
            items.join(&format!(",{newline}{indent}"))
        );
    }
    if style.brace_spaces && !items.is_empty() {
        format!("{{ {line} }}")
    } else {
        format!("{{{line}}}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_take_the_files_quote_unless_that_needs_escapes() {
        assert_eq!(string("./données.js", '\''), "'./données.js'");
        assert_eq!(string("it's\n", '\''), r#""it's\n""#);
        assert_eq!(string("a\\b", '\''), r"'a\\b'");
    }

    #[test]
    fn odd_names_are_quoted() {
        let style = Style::default();
        assert_eq!(import_specifier("content-type", "type", style), "'content-type' as type");
        assert_eq!(import_specifier("a", "a", style), "a");
        assert_eq!(export_specifier("remove", "delete", style), "remove as delete");
    }
}
