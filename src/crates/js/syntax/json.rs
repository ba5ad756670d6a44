//! Reads JSON into plain data. `config` reads it with ranges, and edits it.

use jsonc_parser::ParseOptions;

use super::require_shallow;

fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Reads JSON as Node does.
pub fn read_strict(text: &str) -> serde_json::Result<serde_json::Value> {
    serde_json::from_str(without_bom(text))
}

/// Whether Node would read it. It builds nothing, and so has no limit on depth.
pub fn is_strict(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(without_bom(text)).is_ok()
}

/// Reads JSON with comments and trailing commas.
pub fn read_lenient(text: &str) -> Result<serde_json::Value, String> {
    require_shallow(text).map_err(|error| error.message)?;
    let value = jsonc_parser::parse_to_serde_value(without_bom(text), &ParseOptions::default());
    value.map(|value| value.unwrap_or(serde_json::json!({}))).map_err(|error| error.to_string())
}
