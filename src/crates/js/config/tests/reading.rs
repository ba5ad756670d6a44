//! Formats, and the values of JSON and YAML.

use serde_json::json;

use super::{answer, as_saved, config, path, written};
use crate::config::{Config, Format, ReadError};
use crate::syntax::Language;

#[test]
fn the_name_gives_the_format_and_the_text_decides_for_an_rc_file() {
    for (name, text, format) in [
        ("tsconfig.json", "{}", Format::Json),
        (".mocharc.jsonc", "{}", Format::Json),
        ("ci/test.yml", "{}", Format::Yaml),
        ("a.config.mts", "", Format::Code(Language::TypeScript)),
        (".eslintrc.cjs", "", Format::Code(Language::JavaScript)),
        (".eslintrc", "// why\n{ \"root\": true, }", Format::Json),
        (".eslintrc", "# why\nroot: true", Format::Yaml),
        (".nycrc", "{ reporter: [text] }", Format::Yaml),
    ] {
        assert_eq!(config(name, text).format, format, "{name}: {text}");
    }
    assert!(matches!(Config::parse(&path("Makefile"), "a: b"), Err(ReadError::UnknownFormat)));
}

#[test]
fn every_format_gives_the_same_values_with_true_ranges() {
    for (name, text) in [
        (
            "a.json",
            "{\n  // é\n  \"é\": [1, -2.5, null],\n  \"b\": { \"c\": \"語\", \"d\": true },\n}\n",
        ),
        ("a.yml", "# é\né:\n  - 1\n  - -2.5\n  -\nb:\n  c: \"語\" # why\n  d: true\n"),
        ("a.yml", "---\n{ é: [1, -2.5, ~],\n  b: { c: \"語\", d: true } }\n"),
        (
            "a.js",
            "// é\nmodule.exports = {\n  é: [1, -2.5, null],\n  b: { c: \"語\", d: true },\n};\n",
        ),
    ] {
        for text in as_saved(text) {
            let config = config(name, &text);
            let expected = json!({ "é": [1, -2.5, null], "b": { "c": "語", "d": true } });
            assert_eq!(config.root.to_json(), Some(expected), "{text}");
            let answers = ["b.c", "b.d", "b.e", "b.c.e"].map(|path| answer(&config, path));
            assert_eq!(answers, ["\"語\"", "true", "absent", "absent"], "{text}");
            let key = config.root.properties()[0].key;
            assert_eq!(key.range.of(&text).trim_matches('"'), "é");
        }
    }
}

#[test]
fn a_mistake_is_an_error_with_its_offset() {
    for (name, text, at) in [
        ("a.json", "\u{feff}{ \"é\": ? }", "? }"),
        (".babelrc", "// why\n{ \"a\": ? }", "? }"),
        ("a.yml", "\u{feff}é: *missing", "*missing"),
        ("a.ts", "export default { é: ? }", "? }"),
    ] {
        let Err(ReadError::Syntax(error)) = Config::parse(&path(name), text) else {
            panic!("{text}")
        };
        assert_eq!(&text[error.offset as usize..], at);
    }
}

#[test]
fn an_empty_file_has_no_keys() {
    for (name, text) in [("a.json", "// none\n"), ("a.yml", ""), ("a.yml", "---\n# none\n")] {
        assert_eq!(answer(&config(name, text), "a"), "absent");
    }
}

#[test]
fn the_last_of_two_equal_keys_counts() {
    assert_eq!(answer(&config("a.json", r#"{ "a": 1, "a": 2 }"#), "a"), "2");
}

#[test]
fn yaml_scalars_follow_the_core_schema() {
    let text = "on: [no, nan, 0x1f, 1e3, '1', !!str 2, 1.2.3, True, ~]\n20: |\n  a\n  b\n\nc: >-\n  d\n  e\n";
    let config = config("a.yml", text);
    let on = json!(["no", "nan", 31, 1000, "1", "2", "1.2.3", true, null]);
    assert_eq!(config.root.to_json(), Some(json!({ "on": on, "20": "a\nb\n", "c": "d e" })));
    assert_eq!(answer(&config, "20"), "|\n  a\n  b");
}

#[test]
fn a_version_keeps_its_spelling_in_the_text() {
    let config = config("a.yml", "node: [20.10, 22]");
    let versions = config.root.get("node").found().unwrap().items();
    assert_eq!(versions[0].as_number(), Some(20.1));
    assert_eq!(written(&config, versions), ["20.10", "22"]);
}

#[test]
fn aliases_and_merge_keys_are_expanded() {
    let text = "a: &a { x: 1, y: 1 }\nb: &b\n  y: 2\n  z: 2\nc:\n  x: 3\n  <<: [*a, *b]\nd: *a\n";
    let config = config("a.yml", text);
    assert_eq!(["c.x", "c.y", "c.z", "d.x"].map(|it| answer(&config, it)), ["3", "1", "2", "1"]);
}

#[test]
fn tags_and_further_documents_are_unknown() {
    let tagged = config("a.yml", "a: !Ref name\n");
    assert_eq!(answer(&tagged, "a"), "unknown");
    assert_eq!(tagged.root.strings()[0].0, "name");
    let two = config("a.yml", "a: 1\n---\na: 2\n");
    assert_eq!(answer(&two, "a"), "unknown");
    assert_eq!(written(&two, two.root.anywhere("a")), ["1", "2"]);
}

#[test]
fn a_long_run_of_comments_is_read() {
    let text = format!("a:\n{}  - b\n", "  # - c\n".repeat(500));
    assert_eq!(config("a.yml", &text).root.to_json(), Some(json!({ "a": ["b"] })));
}

#[test]
fn values_that_double_at_each_line_end_as_unknown() {
    let lines =
        |line: fn(usize, usize) -> String| String::from_iter((1..40).map(|n| line(n, n - 1)));
    let yaml = lines(|n, m| format!("a{n}: &a{n} [*a{m}, *a{m}]\n"));
    let code = lines(|n, m| format!("const a{n} = [a{m}, a{m}];\n"));
    assert_eq!(config("a.yml", &format!("a0: &a0 1\n{yaml}")).root.to_json(), None);
    assert_eq!(
        config("a.js", &format!("const a0 = 1; {code} export default a39")).root.to_json(),
        None
    );
}
