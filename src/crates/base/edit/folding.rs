//! Paths as the file systems of macOS and Windows compare them.

use unicode_normalization::UnicodeNormalization;

/// The segments of a path, less all that macOS or Windows disregards in them.
pub fn as_any_system_reads(path: &str) -> Vec<String> {
    let folded = fold_case(path);
    let names = folded.split(['/', '\\']).map(|name| {
        let without_stream = name.split(':').next().unwrap_or_default();
        without_stream.trim_end_matches(['.', ' ']).to_owned()
    });
    names.collect()
}

/// The same for any two paths that a case-insensitive file system takes for one.
pub fn fold_case(path: &str) -> String {
    if path.is_ascii() {
        return path.to_ascii_lowercase();
    }
    let is_ignored_by_hfs = |character: &char| matches!(character, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    // By way of upper case, which is where `ſ` and `s` meet.
    let folded = path.nfd().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    folded.filter(|character| !is_ignored_by_hfs(character)).collect()
}
