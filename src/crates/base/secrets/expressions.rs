//! The strings that an expression may give, where it is more than one string.
//!
//! ```text
//! Buffer.from('…')      ['…', '…']      isLive ? '…' : '…'      read() || '…'      ${NAME:-…}
//! ```

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::compile;

const STRING: &str = r#"(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`[^`\n]*`)"#;
/// These only change how a string is held. Any other call may take an id: `token = find('…')`.
const CONVERSION: &str = r"(?:(?:Buffer\.from|atob|btoa|(?:new TextEncoder\(\)|[\w.]+)\.(?:encode|decode|parse)|(?:crypto\.)?createSecretKey)\(\s*)+";
/// Minified code has no line ends to stop at.
const MAX_BYTES: usize = 4 << 10;

/// For the expression that `text` starts with.
pub fn values(text: &str) -> Vec<&str> {
    static EXPRESSION: LazyLock<Regex> = LazyLock::new(|| {
        let operand =
            r#"(?:[\w.!=&| ]|\?\.|[(\[](?:[\w.]*|'[\w.-]*'|"[\w.-]*")[)\]]|'[\w-]*'|"[\w-]*")+?"#;
        let forms = [
            format!(r"{CONVERSION}({STRING})"),
            format!(r"\[((?:\s*(?:{STRING}|[\w.]+)\s*,?)+)"),
            format!(r"{operand}\s*\?\s*({STRING}(?:\s*:\s*{STRING})?|[\w.]+\s*:\s*{STRING})"),
            format!(r"{operand}\s*(?:\|\||\?\?)\s*({STRING})"),
            r#""?\$\{\w+:[-=]([^}\n'"]+)\}"#.into(),
        ];
        compile(&format!(r"\A(?:{})", forms.join("|")))
    });
    static STRINGS: LazyLock<Regex> = LazyLock::new(|| compile(STRING));
    let start = &text.as_bytes()[..text.len().min(MAX_BYTES)];
    let Some(found) = EXPRESSION.captures(start) else { return Vec::new() };
    let Some(part) = found.iter().skip(1).flatten().next() else { return Vec::new() };
    let part = &text[part.range()];
    if text.trim_start_matches('"').starts_with("${") {
        return vec![part];
    }
    STRINGS.find_iter(part.as_bytes()).map(|it| &part[it.start() + 1..it.end() - 1]).collect()
}
