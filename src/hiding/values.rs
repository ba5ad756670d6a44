//! The actual secrets in some files, to be masked wherever they turn up.

use std::collections::BTreeSet;
use std::path::Path;

use aho_corasick::{AhoCorasick, MatchKind};

use super::stand_in::read_start;
use crate::edit::RelPath;
use crate::secrets::{BLANK, MASK, blank_file, is_credential};

/// Anything shorter, such as the `test` of `NODE_ENV=test`, is all over any output.
const MIN_VALUE_BYTES: usize = 6;
/// For a value that is known to be a secret, and not merely to lie in a file of them.
const MIN_SECRET_BYTES: usize = 4;

#[derive(Clone, Default)]
pub struct Values(BTreeSet<String>);

impl Values {
    /// Of the file at `path`, which is judged as `name`.
    pub fn add_file(&mut self, name: &RelPath, path: &Path) {
        self.add(name, &String::from_utf8_lossy(&read_start(path).unwrap_or_default()));
    }

    fn add(&mut self, name: &RelPath, text: &str) {
        let blanked = blank_file(name, text);
        let mut start = 0;
        for run in blanked.as_bytes().chunk_by(|a, b| a == b) {
            if char::from(run[0]) == BLANK {
                self.insert(
                    text.get(start..start + run.len()).unwrap_or_default(),
                    MIN_SECRET_BYTES,
                );
            }
            start += run.len();
        }
        if is_credential(name) {
            for line in text.lines() {
                let value = line.split_once(['=', ':']).map_or("", |(_, value)| value);
                // As in `A="a b" # c`, where a loader takes `a b`.
                let quoted = value.split(['"', '\'']).nth(1).unwrap_or_default();
                let uncommented = value.split(" #").next().unwrap_or_default();
                for part in [line, value, quoted, uncommented] {
                    self.insert(part, MIN_VALUE_BYTES);
                }
            }
        }
    }

    /// A key in JSON has `\n` between its lines, and is printed with real line ends.
    fn insert(&mut self, value: &str, min_bytes: usize) {
        let lines = value.lines().flat_map(|line| line.split("\\n"));
        let bare = lines.map(|line| line.trim_matches([' ', '\t', '"', '\'', ',']));
        self.0.extend(bare.filter(|it| it.len() >= min_bytes).map(str::to_owned));
    }

    pub fn mask(&self, text: &[u8]) -> Vec<u8> {
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&self.0);
        match finder {
            Ok(finder) => finder.replace_all_bytes(text, &vec![MASK; self.0.len()]),
            Err(_) => MASK.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_each_value_as_a_program_would_print_it() {
        let mut values = Values::default();
        let env =
            "NODE_ENV=test\nexport GREETING=\"open sesame\" # old\nPIN=123\nDB=pg://me:w0rd@db/a\n";
        values.add(&RelPath::new(".env").unwrap(), env);
        let masked = values.mask(b"test says open sesame, PIN=123, w0rd, pg://me:w0rd@db/a.");
        assert_eq!(String::from_utf8(masked).unwrap(), "test says ***, ***, ***, ***.");
    }
}
