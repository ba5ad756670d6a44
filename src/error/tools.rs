//! Why a search, a rewrite, a read, an edit or a step on a pending patch is not done.

use super::FINAL;
use crate::edit::RelPath;
use crate::wording::count;

/// `Display` gives the cause, and [`Obstacle::remedy`] the way out.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("{path} may hold credentials, so no tool opens or changes it")]
    Credential { path: String },
    #[error("{file} has a secret, which would not be masked after this change")]
    Unmasking { file: RelPath },
    #[error("the new code has `***`, which in {file} only stands for a secret")]
    CopiedMask { file: RelPath },
    #[error("the patch would show a token of {file}, in or near the lines that change")]
    TokenInDiff { file: RelPath },
    #[error("cannot read {file}: {reason}")]
    Unreadable { file: RelPath, reason: String },
    #[error("{file} is not UTF-8 text")]
    NotText { file: RelPath },

    #[error("{text:?} is not the id of a patch")]
    PatchId { text: String },
    #[error("{id} is not among the patches that are kept for this repository")]
    UnknownPatch { id: String },
    #[error("{id} was rejected: {reason}")]
    Rejected { id: String, reason: String },
    #[error("{id} was superseded by a patch that has been delivered")]
    Superseded { id: String },
    #[error("{id} no longer fits the workspace: {file} {change}")]
    Outdated { id: String, file: RelPath, change: &'static str },
    #[error("{id} also changes {file}, which is outside this workspace")]
    OtherWorkspace { id: String, file: RelPath },

    #[error("the pattern is not usable: {reason}")]
    Pattern { reason: String },
    #[error("the rule is not usable: {reason}")]
    Rule { reason: String },
    #[error("there is no replacement, and no rule with a `fix` that is a string")]
    NoReplacement,
    #[error("the replacement uses {name}, which the pattern does not capture")]
    UnknownCapture { name: String, known: Vec<String> },
    #[error("the count of matches is {found} (in {}), and not the expected {expected}", count(*.files, "file"))]
    UnexpectedCount { expected: usize, found: usize, files: usize },
    #[error("the change would break {place}: {reason}")]
    WouldBreak { place: String, reason: String },

    #[error("{file} has no line {line}")]
    NoSuchLine { file: RelPath, line: u32, lines: usize },
    #[error("{path} defines nothing named {name:?}")]
    NoSuchDefinition { path: RelPath, name: String, nearest: Option<String>, known: Vec<String> },
    #[error("{path} is a folder, and not a file")]
    NotFile { path: RelPath },
    #[error("{path} already exists")]
    Exists { path: RelPath },
    #[error("{path} cannot be made, since {parent} is not a folder")]
    NoFolder { path: RelPath, parent: String },
    #[error("old_text is not in {file}")]
    TextAbsent { file: RelPath, near_line: Option<u32> },
    #[error("old_text is in {file} {} times, at lines {}", .lines.len(), first_few(.lines))]
    TextRepeated { file: RelPath, lines: Vec<u32> },
}

fn first_few(lines: &[u32]) -> String {
    const SHOWN: usize = 10;
    let shown: Vec<_> = lines.iter().take(SHOWN).map(u32::to_string).collect();
    shown.join(", ") + if lines.len() > SHOWN { " and more" } else { "" }
}

impl Obstacle {
    /// Whether the request was sound, and regraft declined.
    pub fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::Credential { .. }
                | Self::Unmasking { .. }
                | Self::CopiedMask { .. }
                | Self::TokenInDiff { .. }
                | Self::Rejected { .. }
                | Self::Superseded { .. }
                | Self::Outdated { .. }
                | Self::OtherWorkspace { .. }
                | Self::UnexpectedCount { .. }
                | Self::WouldBreak { .. }
        )
    }

    pub fn remedy(&self) -> String {
        match self {
            Self::Credential { .. } => format!(
                "{FINAL} Work from the project's sources or a template such as .env.example, and \
                 ask a person for the rest."
            ),
            Self::Unmasking { .. } => {
                "No patch was made. Keep the file's name and the code around each `***`, or ask a \
                 person to make this change."
                    .into()
            }
            Self::CopiedMask { .. } => {
                "No patch was made. Leave each `***` where it is, or put an environment variable \
                 in its place. If you mean the stars themselves, write four."
                    .into()
            }
            Self::TokenInDiff { .. } => {
                "No patch was made. Ask a person to make this change, or to put a variable such \
                 as ${NPM_TOKEN} in the token's place."
                    .into()
            }
            Self::Unreadable { .. } => "Make it readable, or name another file.".into(),
            Self::NotText { .. } => "Name a text file, or save this one as UTF-8.".into(),
            Self::PatchId { .. } => {
                "Give the id that an earlier step answered with, such as patch-3fa9c1d20b7e.".into()
            }
            Self::UnknownPatch { .. } => {
                "Give the id from an earlier tool call or --emit with the same state directory, \
                 or make that patch again."
                    .into()
            }
            Self::Rejected { .. } => {
                "Start again without that patch, and take the reason into account.".into()
            }
            Self::Superseded { .. } => "Build on the later patch instead.".into(),
            Self::Outdated { .. } => {
                "Make its steps again, the first of them on the workspace as it is now.".into()
            }
            Self::OtherWorkspace { .. } => {
                "Use the workspace that the patch was made for, or a folder above it.".into()
            }
            Self::Pattern { .. } => {
                "Give one complete expression or statement, with $A for a node and $$$A for \
                 several. For part of one, give a rule whose pattern has a context and a selector."
                    .into()
            }
            Self::Rule { .. } => "Give one ast-grep rule in YAML, such as \
                 `{pattern: 'f($A)', inside: {kind: class_body, stopBy: end}}`."
                .into(),
            Self::NoReplacement => "Give the new code, or an empty text to delete matches.".into(),
            Self::UnknownCapture { known, .. } if known.is_empty() => {
                "Put a name such as $A or $$$ARGS in the pattern, then use it.".into()
            }
            Self::UnknownCapture { known, .. } => format!("Use one of: {}.", known.join(", ")),
            Self::UnexpectedCount { .. } => {
                "No patch was made. Search for the pattern to see its matches, then narrow it or \
                 correct the count."
                    .into()
            }
            Self::WouldBreak { .. } => {
                "No patch was made. Correct the new code, or first make the change that it needs \
                 and build on that patch."
                    .into()
            }
            Self::NoSuchLine { lines, .. } => format!("Give a line from 1 to {}.", lines.max(&1)),
            Self::NoSuchDefinition { known, .. } if known.is_empty() => {
                "Search for the name as a pattern, or read by line.".into()
            }
            Self::NoSuchDefinition { known, .. } => {
                format!("Read by line, or give one of: {}.", known.join(", "))
            }
            Self::NotFile { .. } => "Name a file inside it.".into(),
            Self::Exists { .. } => "Give old_text to change it, or name a new file.".into(),
            Self::NoFolder { .. } => "Name a path whose parents are folders, or new.".into(),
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
}
