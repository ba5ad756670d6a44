//! The actual secrets in some files, to be masked wherever they turn up.

use std::collections::BTreeSet;
use std::path::Path;

use aho_corasick::{AhoCorasick, MatchKind};
use regraft_base::edit::RelPath;
use regraft_base::secrets::{BLANK, MASK, blank_file, is_credential, is_random};

use super::stand_in::read_text;

/// Anything shorter is all over any output.
const MIN_BYTES: usize = 4;

#[derive(Clone, Default)]
pub struct Values(BTreeSet<String>);

impl Values {
    /// Of the file at `path`, which is judged as `name`.
    pub fn add_file(&mut self, name: &RelPath, path: &Path) {
        self.add(name, &read_text(path));
    }

    /// Those with a secret's name or look. The `localhost` of `HOST=localhost` has neither.
    pub fn add(&mut self, name: &RelPath, text: &str) {
        masked_parts(name, text).into_iter().for_each(|part| self.insert(part));
        if !is_credential(name) {
            return;
        }
        for line in text.lines().map(str::trim) {
            // base64 may end in `=`.
            let assigned = line.trim_end_matches('=').find(['=', ':']).map(|at| &line[at + 1..]);
            // A word on its own, as in `master.key`, has the file's name for its name.
            if assigned.is_none() && !line.contains([' ', '#', '[']) {
                self.insert(line);
            }
            let words = assigned.unwrap_or(line).split([' ', '\t', '"', '\'']);
            words.filter(|word| is_random(word)).for_each(|word| self.insert(word));
        }
    }

    /// Leaves those that no text has by chance, as it may have the password `postgres`.
    pub fn keep_random(&mut self) {
        self.0.retain(|value| is_random(value));
    }

    /// A key in JSON has `\n` between its lines, and is printed with real line ends.
    fn insert(&mut self, value: &str) {
        let lines = value.lines().flat_map(|line| line.split("\\n"));
        let bare = lines.map(|line| line.trim_matches([' ', '\t', '"', '\'', ',']));
        self.0.extend(bare.filter(|it| it.len() >= MIN_BYTES).map(str::to_owned));
    }

    pub fn mask(&self, text: &[u8]) -> Vec<u8> {
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&self.0);
        match finder {
            Ok(finder) => finder.replace_all_bytes(text, &vec![MASK; self.0.len()]),
            Err(_) => MASK.into(),
        }
    }
}

/// What a reader of the file `name` is not shown of `text`.
pub fn masked_parts<'a>(name: &RelPath, text: &'a str) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for run in blank_file(name, text).as_bytes().chunk_by(|a, b| a == b) {
        if char::from(run[0]) == BLANK {
            parts.extend(text.get(start..start + run.len()));
        }
        start += run.len();
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_the_values_with_a_secret_name_or_look_as_a_program_would_print_them() {
        let mut values = Values::default();
        let env = "HOST=localhost\nexport DB_PASSWORD=\"open sesame\" # old\n\
            DB=pg://me:w0rd@db/a\nSALT='Zq7Kx9Lm2Pw4Vt8R' # new\n";
        values.add(&RelPath::new(".env").unwrap(), env);
        values.add(&RelPath::new("master.key").unwrap(), "sunshine\n");
        let masked = values.mask(b"localhost says open sesame, w0rd, Zq7Kx9Lm2Pw4Vt8R, sunshine.");
        assert_eq!(String::from_utf8(masked).unwrap(), "localhost says ***, ***, ***, ***.");
    }
}
