//! AWS Lambda, as Serverless, SAM, CloudFormation and Terraform describe it.
//!
//! ```yaml
//! Runtime: nodejs20.x
//! CodeUri: src/            # all that is uploaded
//! Handler: orders.create   # the export `create` of src/orders.js
//! ```

use regraft_base::edit::RelPath;

use crate::project::script::words;

pub fn is_template(path: &RelPath) -> bool {
    let is_named = path.stem().split(['.', '-']).any(|word| {
        matches!(word, "serverless" | "template" | "sam" | "cloudformation" | "functions")
    });
    path.extension() == "tf" || (is_named && matches!(path.extension(), "yml" | "yaml" | "json"))
}

/// The file of a handler, without its extension: `src/orders` for `src/orders.create`.
pub fn handler_file<'a>(key: &str, value: &'a str) -> Option<&'a str> {
    if !key.eq_ignore_ascii_case("handler") {
        return None;
    }
    value.rsplit_once('.').map(|(file, _)| file)
}

/// The folders that are uploaded by themselves, from the template's own.
pub fn code_folders(text: &str) -> impl Iterator<Item = &str> {
    let is_key = |key| matches!(key, "CodeUri" | "ContentUri" | "Code" | "source_dir");
    words(text)
        .filter(move |word| is_key(word.previous))
        .map(|word| word.text.trim_start_matches("${path.module}/"))
}

/// Whether Serverless is told to upload only listed files, and `package.json` is not among them.
pub fn leaves_out_manifest(text: &str) -> bool {
    let has = |patterns: &[&str]| words(text).any(|word| patterns.contains(&word.text));
    let excludes_all = has(&["!**", "!**/*", "!./**", "!./**/*", "!*/**", "!*"])
        || (has(&["exclude"]) && has(&["**", "**/*", "./**"]));
    has(&["!package.json", "!./package.json"])
        || (excludes_all && !has(&["package.json", "./package.json", "package*.json"]))
}
