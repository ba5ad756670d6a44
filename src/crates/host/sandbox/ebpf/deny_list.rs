//! The names that cannot be opened in the workspace, as keys of the program's trie.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regraft_base::error::Result;

use crate::sandbox::SandboxError;

pub const KEY_BYTES: usize = 64;
/// The direction and a NUL take two bytes, and a longer name that is cut must match no whole one.
const MAX_NAME_BYTES: usize = KEY_BYTES - 3;
const FORWARDS: u8 = 0;
const BACKWARDS: u8 = 1;

/// Whether a name whose key starts with these bytes is allowed.
pub type Entries = BTreeMap<Vec<u8>, bool>;

pub struct DenyList {
    built_in: Entries,
    file: Option<PathBuf>,
    /// The file's text, or why it has none: when it was last taken up, and at the last look.
    taken: Text,
    seen: Text,
    pub(super) entries: Entries,
}

type Text = std::result::Result<String, String>;

impl DenyList {
    pub fn load(built_in: &[String], file: Option<&Path>) -> Result<Self> {
        let built_in = parse(&built_in.join("\n")).expect("the built-in patterns are valid");
        let text = file.map_or(Ok(String::new()), read);
        let (file, entries) = (file.map(Path::to_owned), Entries::new());
        let mut this = Self { built_in, file, taken: text.clone(), seen: text, entries };
        this.take_up().map(|()| this)
    }

    /// Whether the entries have changed. A text is taken up once two looks agree, so that one that
    /// is half written lifts no denial. After an error, the entries stay as they were.
    pub(super) fn refresh(&mut self) -> Result<bool> {
        let Some(text) = self.file.as_deref().map(read) else { return Ok(false) };
        let is_new = text == self.seen && text != self.taken;
        self.seen = text;
        if is_new { self.take_up().map(|()| true) } else { Ok(false) }
    }

    fn take_up(&mut self) -> Result<()> {
        self.taken = self.seen.clone();
        let path = self.file.clone().unwrap_or_default();
        let own = self.taken.clone().and_then(|text| parse(&text));
        let own = own.map_err(|reason| SandboxError::DenyList { path, reason })?;
        self.entries = self.built_in.clone().into_iter().chain(own).collect();
        Ok(())
    }
}

fn read(file: &Path) -> Text {
    fs::read_to_string(file).map_err(|error| error.to_string())
}

fn parse(text: &str) -> std::result::Result<Entries, String> {
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    let patterns = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    patterns
        .map(|(number, line)| entry(line).map_err(|fault| format!("line {number} {fault}")))
        .collect()
}

fn entry(line: &str) -> std::result::Result<(Vec<u8>, bool), String> {
    let pattern = line.strip_prefix('!').unwrap_or(line).trim_end_matches('/');
    let (name, key) = match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(end), _) => (end, [BACKWARDS].into_iter().chain(end.bytes().rev()).collect()),
        (_, Some(start)) => (start, [&[FORWARDS], start.as_bytes()].concat()),
        _ => (pattern, [&[FORWARDS], pattern.as_bytes(), &[0]].concat()),
    };
    if name.contains(['/', '*', '\0']) {
        return Err("is a path, or has a `*` other than one at its start or its end".into());
    }
    if name.len() > MAX_NAME_BYTES {
        return Err(format!("is over {MAX_NAME_BYTES} bytes"));
    }
    Ok((key, line.starts_with('!')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_list_as_people_save_it() {
        let entries =
            parse("\u{feff}# ours\r\n.env\r\n\r\n id_* \r\n*.pem\r\n!a.pem\r\nkeys/\r\n").unwrap();
        let expected: [(&[u8], bool); 5] = [
            (b"\0.env\0", false),
            (b"\0id_", false),
            (b"\x01mep.", false),
            (b"\0a.pem\0", true),
            (b"\0keys\0", false),
        ];
        assert_eq!(entries, expected.map(|(key, allows)| (key.to_vec(), allows)).into());
    }

    #[test]
    fn a_faulty_or_missing_file_lifts_no_denial() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "a\n").unwrap();
        let mut list = DenyList::load(&[], Some(file.path())).unwrap();
        let before = list.entries.clone();

        fs::write(&file, "b\nconfig/c\n").unwrap();
        assert!(!list.refresh().unwrap());
        assert!(list.refresh().unwrap_err().to_string().contains("line 2 is a path"));
        assert!(!list.refresh().unwrap());
        file.close().unwrap();
        assert!(list.refresh().and_then(|_| list.refresh()).is_err());
        assert_eq!(list.entries, before);
    }
}
