mod code;
mod editing;
mod edits;
mod reading;

use regraft_base::edit::RelPath;

use super::{Config, Lookup, Value};

fn path(name: &str) -> RelPath {
    RelPath::new(name).unwrap()
}

#[track_caller]
fn config(name: &str, text: &str) -> Config {
    Config::parse(&path(name), text).unwrap_or_else(|error| panic!("{error}:\n{text}"))
}

/// The text, as editors on any system may have saved it.
fn as_saved(text: &str) -> [String; 3] {
    [text.to_owned(), text.trim_end().to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))]
}

fn written<'a>(config: &'a Config, values: Vec<&Value>) -> Vec<&'a str> {
    values.iter().map(|value| value.range.of(&config.text)).collect()
}

/// What is certain of the key at a dotted path.
fn answer(config: &Config, path: &str) -> String {
    match path.split('.').fold(Lookup::Found(&config.root), Lookup::get) {
        Lookup::Absent => "absent".to_owned(),
        Lookup::Unknown(_) => "unknown".to_owned(),
        Lookup::Found(value) => value.range.of(&config.text).to_owned(),
    }
}
