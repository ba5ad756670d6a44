//! Reads one script for its facts, which a server keeps for as long as the text stays the same.

use std::sync::Arc;

use oxc_index::IndexVec;
use regraft_base::edit::RelPath;
use regraft_base::workspace::Text;

use super::{Module, Problem, listed};
use crate::facts::{Facts, collect};
use crate::project::{Format, Project};
use crate::syntax::{Goal, Language, SyntaxError, parse};

#[derive(Clone)]
struct Analysis {
    language: Language,
    facts: Arc<Facts>,
    error: Option<SyntaxError>,
}

impl Analysis {
    fn of(text: &str, language: Language, format: Format) -> Self {
        let goal = if format == Format::Module { Goal::Module } else { Goal::CommonJs };
        let (language, facts, error) = match parse(text, language, goal) {
            Ok(parsed) => (parsed.language, collect(text, parsed), None),
            Err(error) => (language, Facts::of_unparsed(text, format), Some(error)),
        };
        Self { language, facts: facts.into(), error }
    }
}

impl Module {
    /// It has no targets and no referrers yet.
    pub(super) fn analyse(project: &Project, path: &RelPath, language: Language) -> Self {
        let (workspace, format) = (project.view().base(), project.format_of(path));
        let (text, problem) = match workspace.read(path) {
            Ok(text) => (text.clone(), text.invalid_at.map(|offset| Problem::NotUtf8 { offset })),
            Err(reason) => (Text::default(), Some(Problem::Unreadable(reason.to_owned()))),
        };
        let analyse = |text: &Text| Analysis::of(&text.content, language, format);
        let Analysis { language, mut facts, error } = workspace
            .analysis(path, (language, format), analyse)
            .map_or_else(|_| analyse(&text), Arc::unwrap_or_clone);
        if !facts.folder_loops.is_empty() {
            listed::add_listed_sites(workspace, path, &text.content, Arc::make_mut(&mut facts));
        }
        Self {
            path: path.clone(),
            language,
            format,
            scope: project.scope_of(path),
            package: project.owner_of(path),
            text,
            facts,
            problem: problem.or(error.map(Problem::Syntax)),
            targets: IndexVec::new(),
            referrers: Vec::new(),
        }
    }
}
