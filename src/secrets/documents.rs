//! Data that holds secrets under any names, whatever its file is called.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::fields::indented_block;
use super::format::Manner;
use super::spans::Spans;
use super::{compile, output};

pub fn find(text: &str, manner: Manner, spans: &mut Spans) {
    static STRING_VALUE: LazyLock<Regex> =
        LazyLock::new(|| compile(r#""((?:[^"\\\n]|\\.)*)"\s*(:)?"#));
    static PRIVATE_PART: LazyLock<Regex> =
        LazyLock::new(|| compile(r#""(?:d|p|q|dp|dq|qi|k)"\s*:\s*"([\w-]{16,})""#));
    let mut add_all = |rule: &Regex| {
        let values = rule.captures_iter(text.as_bytes()).filter(|it| it.get(2).is_none());
        values.filter_map(|it| it.get(1)).for_each(|value| spans.add(value.range()));
    };
    // Terraform's state has every attribute of every resource.
    if text.starts_with('{') && text.contains("\"terraform_version\"") {
        add_all(&STRING_VALUE);
    }
    // A JSON Web Key.
    if text.contains("\"kty\"") {
        add_all(&PRIVATE_PART);
    }
    if text.contains("kind: Secret") && !manner.is_sample {
        find_kubernetes_data(text, spans);
    }
    if !manner.is_sample {
        output::find_arguments(text.as_bytes(), spans);
    }
}

fn find_kubernetes_data(text: &str, spans: &mut Spans) {
    let offset = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let is_secret = |document: &&str| document.lines().any(|it| it.trim() == "kind: Secret");
    for document in text.split("\n---").filter(is_secret) {
        for heading in document.lines().filter(|it| matches!(it.trim(), "data:" | "stringData:")) {
            let margin = heading.len() - heading.trim_start().len();
            let block = indented_block(&text[offset(heading) + heading.len()..], margin);
            let depth = |line: &str| {
                let start = offset(line.trim_start());
                start - text[..start].rfind('\n').map_or(0, |at| at + 1)
            };
            for line in block.lines().filter(|line| !line.contains("{{")) {
                let value = match line.split_once(':') {
                    Some((_, value)) if depth(line) == depth(block) => value.trim(),
                    _ => line.trim(),
                };
                if !value.starts_with(['|', '>', '#', '$']) {
                    spans.add(offset(value)..offset(value) + value.len());
                }
            }
        }
    }
}
