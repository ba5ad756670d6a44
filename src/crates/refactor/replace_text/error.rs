//! Why a text is not replaced.

use regraft_base::edit::RelPath;
use regraft_base::error::{Blame, UserError};

#[derive(Debug, thiserror::Error)]
pub enum ReplaceError {
    #[error("{path} is a folder, and not a file")]
    NotFile { path: RelPath },
    #[error("old_text is not in {file}")]
    TextAbsent { file: RelPath, near_line: Option<u32> },
    #[error("old_text is in {file} {} times, at lines {}", .lines.len(), first_few(.lines))]
    TextRepeated { file: RelPath, lines: Vec<u32> },
}

impl UserError for ReplaceError {
    fn remedy(&self) -> String {
        match self {
            Self::NotFile { .. } => "Name a file inside it.".into(),
            Self::TextAbsent { near_line: Some(line), .. } => format!(
                "Line {line} starts like it. Read from there, and copy the text exactly, with its \
                 white space and without line numbers."
            ),
            Self::TextAbsent { .. } => {
                "Read the file with the same on_patch, and copy the text exactly, without line \
                 numbers. A secret is matched only as `***`."
                    .into()
            }
            Self::TextRepeated { .. } => {
                "Add the text around it to old_text and new_text, until it is there once.".into()
            }
        }
    }

    fn blame(&self) -> Blame {
        match self {
            Self::NotFile { path, .. } => Blame::Path(path.to_string()),
            Self::TextAbsent { .. } | Self::TextRepeated { .. } => Blame::choice("old_text"),
        }
    }
}

fn first_few(lines: &[u32]) -> String {
    const SHOWN: usize = 10;
    let shown: Vec<_> = lines.iter().take(SHOWN).map(u32::to_string).collect();
    shown.join(", ") + if lines.len() > SHOWN { " and more" } else { "" }
}
