//! Paths that are unsafe on any of the file systems that a clone may be checked out on.

use regraft_base::edit::{RelPath, as_any_system_reads};
use regraft_base::wording::printable;

use super::{Code, Refusal};
use crate::git::STAGING_FOLDER;

const MAX_PATH_BYTES: usize = 1024;
const MAX_NAME_BYTES: usize = 255;

pub fn require_safe(path: &RelPath) -> Result<(), Refusal> {
    let text = path.as_str();
    let names = as_any_system_reads(text);
    let problem = if names.iter().any(|name| is_git_folder(name)) {
        "leads into git's own folder"
    } else if names.first().is_some_and(|name| name == STAGING_FOLDER) {
        "leads into the folder that merges are staged in"
    } else if text.contains('\\') && names.iter().any(String::is_empty) {
        "can leave the repository on Windows"
    } else if text.contains('\t') || printable(text) != text {
        "holds a control character"
    } else if text.len() > MAX_PATH_BYTES || text.split('/').any(|name| name.len() > MAX_NAME_BYTES)
    {
        "is too long"
    } else {
        return Ok(());
    };
    Err(Code::UnsafePath.because(format!("{path} {problem}.")))
}

/// `git~1` is its short name on NTFS.
fn is_git_folder(name: &str) -> bool {
    name == ".git" || name.strip_prefix("git~").is_some_and(|number| number.parse::<u32>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_safe(path: &str) -> bool {
        require_safe(&RelPath::new(path).unwrap()).is_ok()
    }

    #[test]
    fn knows_every_spelling_of_the_git_folder() {
        let spellings = [
            ".git",
            ".regraft-merge/x",
            "a/.GIT/x",
            ".git./x",
            ".git . /x",
            "GIT~1/x",
            ".g\u{200c}it/x",
            "\u{feff}.git/x",
            "a\\.git\\x",
            ".git::$INDEX_ALLOCATION/x",
        ];
        assert_eq!(spellings.into_iter().find(|path| is_safe(path)), None);
    }

    #[test]
    fn refuses_escapes_controls_and_overlong_names() {
        let paths =
            ["..\\x", "\\x", "a\nb", "a\tb", "a\u{202e}b", &"n".repeat(256), &"n/".repeat(600)];
        assert_eq!(paths.into_iter().find(|path| is_safe(path)), None);
    }

    #[test]
    fn accepts_look_alikes() {
        let paths = [
            ".gitignore",
            "git/x",
            "a.git/x",
            "git~x",
            "café 日本.js",
            "a\\b",
            "routes/:id.js",
            "[...all].js",
        ];
        assert_eq!(paths.into_iter().find(|path| !is_safe(path)), None);
    }
}
