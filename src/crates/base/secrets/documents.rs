//! Data that holds secrets under any names, whatever its file is called.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::fields::indented_block;
use super::format::Manner;
use super::spans::Spans;
use super::values::{Kind, is_description, is_random, is_secret};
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
    find_columns(text, manner, spans);
    find_under_headings(text, manner, spans);
    if !manner.is_sample {
        output::find_arguments(text.as_bytes(), spans);
    }
}

/// For a file such as `.token`, whose name is the only one that its value has.
pub fn find_lone_value(text: &str, manner: Manner, spans: &mut Spans) {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let lines: Vec<_> = lines.filter(|it| !it.is_empty() && !it.starts_with("# ")).collect();
    // JSON has names to go by.
    for line in lines.iter().filter(|line| !line.starts_with("{\"")) {
        let is_bare = !line.trim_end_matches('=').contains([' ', '=']);
        if (lines.len() == 1 || (is_bare && is_random(line)))
            && is_secret(Kind::Password, line, manner)
        {
            spans.add_part(text, line);
        }
    }
}

/// The random values in `secrets: { stripe: … }`, be it YAML or JSON.
fn find_under_headings(text: &str, manner: Manner, spans: &mut Spans) {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| {
        compile(r#"(?:secrets|passwords|tokens|credentials|api_keys|apiKeys)"?:[ \t]*(?:\{|\r?$)"#)
    });
    static ENTRY: LazyLock<Regex> =
        LazyLock::new(|| compile(r#"([\w-]*)["']?[:-][ \t]*["' ]([\w+/=.~-]{16,})"#));
    let mut from = 0;
    while let Some(heading) = HEADING.find_at(text.as_bytes(), from) {
        from = heading.end();
        // A package, such as `js-tokens`.
        if text[..heading.start()].ends_with(['-', '/']) {
            continue;
        }
        let rest = &text[from..];
        let block = if heading.as_bytes().ends_with(b"{") {
            rest.split('}').next().unwrap_or_default()
        } else {
            let line = text[..heading.start()].rsplit('\n').next().unwrap_or_default();
            indented_block(rest, line.len() - line.trim_start().len())
        };
        for entry in ENTRY.captures_iter(block.as_bytes()) {
            let [name, value] = [1, 2].map(|at| entry.get(at).map_or("", |it| &block[it.range()]));
            if !is_description(name) && is_secret(Kind::Mention, value, manner) {
                spans.add_part(text, value);
            }
        }
        from += block.len();
    }
}

/// A CSV file with a heading such as `Access key ID,Secret access key`.
fn find_columns(text: &str, manner: Manner, spans: &mut Spans) {
    static HEADINGS: LazyLock<Regex> =
        LazyLock::new(|| compile(r#"\A"?\w[\w .()-]*"?(?:,"?\w[\w .()-]*"?)+\r?\n"#));
    let table = text.trim_start_matches('\u{feff}');
    if !HEADINGS.is_match(table.as_bytes()) {
        return;
    }
    let mut rows = table.lines();
    let kinds: Vec<_> = rows.next().into_iter().flat_map(cells).map(Kind::of).collect();
    for (cell, kind) in rows.flat_map(|row| cells(row).zip(&kinds)) {
        if kind.is_some_and(|kind| kind != Kind::Key && is_secret(kind, cell, manner)) {
            spans.add_part(text, cell);
        }
    }
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let ends_cell = move |it: char| {
        is_quoted ^= it == '"';
        it == ',' && !is_quoted
    };
    row.split(ends_cell).map(|cell| cell.trim_matches('"'))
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
                    spans.add_part(text, value);
                }
            }
        }
    }
}
