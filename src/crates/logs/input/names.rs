//! What a file's name says: whether it is a log, and its place in a rotated set.

use std::cmp::Reverse;
use std::path::Path;

const LOG_EXTENSIONS: &[&str] = &["err", "jsonl", "log", "ndjson", "out"];
const LOG_FOLDERS: &[&str] = &["_logs", "log", "logs"];
/// These are logs only in a folder of logs, where there may also be source code.
const TEXT_EXTENSIONS: &[&str] = &["", "json", "txt"];
/// A longer number is a date.
const MAX_GENERATION_DIGITS: usize = 3;

/// Sorts the files of one set together, oldest first.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rotation {
    /// The name of the file that is being written.
    pub live_name: String,
    age: Age,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Age {
    Dated(String),
    Generation(Reverse<u32>),
    Live,
}

impl Rotation {
    /// Knows `app.log.2.gz`, `app.log-20260301`, `app.2.log` and `app-2026-03-01.log`.
    pub fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.strip_suffix(".gz").unwrap_or(&name);
        let (stem, extension) = match name.rfind('.') {
            Some(dot) if split_mark(name).is_none() => name.split_at(dot),
            _ => (name, ""),
        };
        let Some((base, mark)) = split_mark(stem) else {
            return Self { live_name: name.to_owned(), age: Age::Live };
        };
        let age = match mark[1..].parse() {
            Ok(number) if mark.len() <= 1 + MAX_GENERATION_DIGITS && mark.starts_with('.') => {
                Age::Generation(Reverse(number))
            }
            _ if mark.len() > "-yymmd".len() => Age::Dated(mark.to_owned()),
            // As in `worker-2.log`, which is a log of its own.
            _ => return Self { live_name: name.to_owned(), age: Age::Live },
        };
        Self { live_name: [base, extension].concat(), age }
    }

    pub fn is_live(&self) -> bool {
        self.age == Age::Live
    }
}

/// Splits off a closing number or date, with the separator before it.
fn split_mark(name: &str) -> Option<(&str, &str)> {
    const SEPARATORS: [char; 3] = ['.', '-', '_'];
    let base = name.trim_end_matches(|it: char| it.is_ascii_digit() || SEPARATORS.contains(&it));
    let (base, mark) = name.split_at(base.len() + name[base.len()..].find(SEPARATORS)?);
    (!base.is_empty() && mark.len() > 1).then_some((base, mark))
}

/// `path` is relative to a project.
pub fn looks_like_log(path: &Path) -> bool {
    let name = Rotation::of(path).live_name.to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let mut folders = path.parent().into_iter().flatten();
    LOG_EXTENSIONS.contains(&extension)
        || (TEXT_EXTENSIONS.contains(&extension)
            && folders.any(|folder| LOG_FOLDERS.iter().any(|it| folder.eq_ignore_ascii_case(it))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_sorts_oldest_first() {
        for set in [
            "app.log.10.gz app.log.2.gz app.log.1 app.log",
            "app.log-20260228.gz app.log-20260301 app.log",
            "app-2026-02-28.log app-2026-03-01.log app.log",
            "web2.2.log web2.1.log web2.log",
            "worker-1.log worker-2.log",
        ] {
            let rotations = set.split(' ').map(|name| Rotation::of(Path::new(name)));
            assert!(rotations.is_sorted_by(|older, newer| older < newer), "{set}");
        }
    }

    #[test]
    fn tells_logs_from_sources() {
        for log in ["npm-debug.log", "a/app.log.3.gz", "logs/today.txt", "log/current", "a.jsonl"] {
            assert!(looks_like_log(Path::new(log)), "{log}");
        }
        for other in ["src/logs/index.js", "notes.txt", "log.ts", "package.json", "logs"] {
            assert!(!looks_like_log(Path::new(other)), "{other}");
        }
    }
}
