//! Spells out the short words in a new name, for `unicorn/prevent-abbreviations`.
//!
//! ```js
//! const errorHelpers = { … };   // in err-helpers.js
//! ```

use regraft_js::syntax::names::capitalised;

/// Those that a file or an export is likely to have in its name.
#[rustfmt::skip]
const WORDS: &[(&str, &str)] = &[
    ("application", "app"), ("arg", "argument"), ("args", "arguments"), ("arr", "array"),
    ("attr", "attribute"), ("attrs", "attributes"), ("blacklist", "exclude"), ("cb", "callback"),
    ("conf", "config"), ("ctx", "context"), ("db", "database"), ("dest", "destination"),
    ("dev", "development"), ("dir", "directory"), ("dirs", "directories"), ("doc", "document"),
    ("docs", "documentation"), ("env", "environment"), ("err", "error"), ("ext", "extension"),
    ("fn", "function"), ("func", "function"), ("len", "length"), ("lib", "library"),
    ("master", "main"), ("mod", "module"), ("msg", "message"), ("num", "number"),
    ("obj", "object"), ("opts", "options"), ("param", "parameter"), ("params", "parameters"),
    ("pkg", "package"), ("prev", "previous"), ("prod", "production"), ("prop", "property"),
    ("props", "properties"), ("ref", "reference"), ("refs", "references"), ("req", "request"),
    ("res", "response"), ("sep", "separator"), ("src", "source"), ("str", "string"),
    ("temp", "temporary"), ("tmp", "temporary"), ("util", "utility"), ("utils", "utilities"),
    ("val", "value"), ("vars", "variables"), ("whitelist", "include"),
];

pub fn spelled_out(name: &str) -> String {
    let starts = name.match_indices(char::is_uppercase).map(|(at, _)| at);
    let bounds: Vec<_> = [0].into_iter().chain(starts).chain([name.len()]).collect();
    let spell_out = |bounds: &[usize]| {
        let word = &name[bounds[0]..bounds[1]];
        match WORDS.iter().find(|(short, _)| word.eq_ignore_ascii_case(short)) {
            Some((_, long)) if word.starts_with(char::is_uppercase) => capitalised(long),
            Some((_, long)) => (*long).to_owned(),
            None => word.to_owned(),
        }
    };
    bounds.windows(2).map(spell_out).collect()
}
