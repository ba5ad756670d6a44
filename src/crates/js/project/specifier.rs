//! What can be told from a specifier's text alone.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier, "." | "..") || specifier.starts_with("./") || specifier.starts_with("../")
}

/// The `a` of `a/b`, and the `@a/b` of `@a/b/c`.
pub fn package_name(specifier: &str) -> &str {
    let mut slashes = specifier.bytes().enumerate().filter(|(_, byte)| *byte == b'/');
    slashes
        .nth(usize::from(specifier.starts_with('@')))
        .map_or(specifier, |(at, _)| &specifier[..at])
}

/// The `a` of `a.js` and of `a.d.ts`.
pub fn module_stem(name: &str) -> &str {
    let stem = name.rsplit_once('.').map(|it| it.0).filter(|stem| !stem.is_empty()).unwrap_or(name);
    if name.ends_with("ts") { stem.strip_suffix(".d").unwrap_or(stem) } else { stem }
}

/// Applies one entry of `exports`, `imports` or `paths` to `text`.
///
/// With `"@/*": "src/*"`, `@/a` becomes `src/a`.
pub fn substitute(pattern: &str, target: &str, text: &str) -> Option<String> {
    match pattern.split_once('*') {
        Some((start, end)) => {
            Some(target.replace('*', text.strip_prefix(start)?.strip_suffix(end)?))
        }
        None => (pattern == text).then(|| target.to_owned()),
    }
}

/// An import's specifier is a URL, so `./a%20b.js?v=2` names `./a b.js`.
pub(super) fn url_to_path(specifier: &str) -> Option<Cow<'_, str>> {
    if specifier.starts_with('#') {
        return Some(specifier.into());
    }
    let path = specifier.split(['?', '#']).next()?;
    // Node throws on `./100%.js`, where the decoder would let the `%` through.
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !path.split('%').skip(1).all(is_escape) {
        return None;
    }
    percent_decode_str(path).decode_utf8().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_decoded_as_node_decodes_it() {
        assert_eq!(url_to_path("./a%20%C3%A9.js?v=1#top").as_deref(), Some("./a é.js"));
        assert_eq!(url_to_path("#own/a").as_deref(), Some("#own/a"));
        for malformed in ["./100%.js", "./a%", "./%+1.js", "./%FF.js"] {
            assert_eq!(url_to_path(malformed), None, "{malformed}");
        }
    }
}
