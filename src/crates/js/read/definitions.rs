//! A file's outline, and the code of one name in it.

use std::borrow::Cow;
use std::iter::successors;
use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::{Finding, Lines, RelPath, Unseen};
use regraft_base::error::Result;
use regraft_base::secrets::{blank_file, mask_blanks};
use regraft_base::wording::excerpt;
use regraft_base::workspace::Workspace;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Content, Reading, lines};
use crate::grammar::{Definition, Outline};
use crate::read::ReadError;
use crate::search::{Scope, grammar_of};

const MAX_HEADING_BYTES: usize = 100;
const NAMES_SUGGESTED: usize = 20;

/// The lines of one definition, or of a run of imports.
#[derive(Debug, Serialize)]
pub struct Section {
    pub first: u32,
    pub last: u32,
    /// How many definitions hold it.
    pub depth: usize,
    pub heading: String,
}

struct File<'a> {
    path: &'a RelPath,
    /// With its secrets blanked.
    text: Cow<'a, str>,
    lines: Lines,
    outline: Arc<Outline>,
}

/// `None` unless the file is a script that defines something.
pub fn outline(workspace: &Workspace, path: &RelPath) -> Option<Reading> {
    let file = File::open(workspace, path)?;
    let definitions = &file.outline.definitions;
    let runs = definitions.chunk_by(|a, b| a.is_import && b.is_import && a.parent == b.parent);
    let section = |run: &[Definition]| match run {
        [first, .., last] => {
            let heading = format!("({} imports)", run.len());
            Section { last: file.section(last).last, heading, ..file.section(first) }
        }
        _ => file.section(&run[0]),
    };
    let sections: Vec<_> = runs.map(section).collect();
    let has_sections = !sections.is_empty();
    let content = Content::Outline { lines: file.text.lines().count(), sections };
    let findings = file.unparsed().into_iter().collect();
    has_sections.then(|| Reading { path: path.clone(), content, findings })
}

/// `path` is a file or a folder.
pub fn find(
    workspace: &Workspace,
    path: &RelPath,
    symbol: &str,
    line: Option<u32>,
) -> Result<Reading> {
    let last_word = symbol.rsplit('.').next().unwrap_or(symbol);
    let scope = Scope::new(workspace, vec![path.clone()]);
    let could_have = |text: &str| text.contains(last_word);
    let files: Vec<_> = (scope.scripts().into_par_iter())
        .filter(|(it, _)| *it == path || workspace.read(it).is_ok_and(|it| could_have(&it.content)))
        .filter_map(|(it, _)| File::open(workspace, it))
        .filter(|file| file.path == path || could_have(&file.text))
        .collect();
    let mut findings = scope.unseen();
    findings.extend(files.iter().filter_map(File::unparsed));
    findings.sort();

    let mut found: Vec<_> =
        files.iter().flat_map(|file| file.named(symbol).map(move |it| (file, it))).collect();
    if found.iter().any(|(_, it)| !it.is_import) {
        found.retain(|(_, it)| !it.is_import);
    }
    let holds_line = |(file, it): &(&File<'_>, &Definition)| {
        line.is_some_and(|line| {
            (file.line(it.full_start)..=file.line(it.range.end)).contains(&line)
        })
    };
    if files.len() == 1
        && let Some(innermost) = found.iter().rposition(holds_line)
    {
        found = vec![found[innermost]];
    }

    // Overloads, and a getter with its setter, are one definition to a reader.
    let are_neighbours = found.windows(2).all(|pair| {
        let [(file, above), (other, below)] = pair else { return false };
        let between = file.text.get(above.range.end as usize..below.full_start as usize);
        file.path == other.path && between.is_some_and(|it| matches!(it.trim(), "" | ";" | ","))
    });
    let (path, content) = match (found.first(), found.last()) {
        (Some((file, first)), Some((_, last))) if are_neighbours => {
            let (first, last) = (file.line(first.full_start), file.line(last.range.end));
            (file.path, lines(workspace, file.path, first, last)?)
        }
        (Some(_), _) => {
            let sections = found.iter().map(|(file, it)| (file.path.clone(), file.section(it)));
            (path, Content::Candidates { name: symbol.to_owned(), sections: sections.collect() })
        }
        (None, _) => {
            let known = files.iter().filter(|file| file.path == path).flat_map(File::names);
            let mut seen = FxHashSet::default();
            let mut known: Vec<_> = known.filter(|name| seen.insert(name.clone())).collect();
            let nearest = regraft_base::nearest::name(symbol, &known).cloned();
            known.truncate(NAMES_SUGGESTED);
            let (path, name) = (path.clone(), symbol.to_owned());
            return Err(ReadError::NoSuchDefinition { path, name, nearest, known }.into());
        }
    };
    Ok(Reading { path: path.clone(), content, findings })
}

impl<'a> File<'a> {
    fn open(workspace: &'a Workspace, path: &'a RelPath) -> Option<Self> {
        let grammar = grammar_of(workspace, path)?;
        let text = blank_file(path, &workspace.read(path).ok()?.content);
        let outline = match &text {
            Cow::Owned(blanked) => Arc::new(Outline::of(path, blanked, grammar)),
            Cow::Borrowed(_) => workspace
                .analysis(path, grammar, |it| Outline::of(path, &it.content, grammar))
                .ok()?,
        };
        Some(Self { path, lines: Lines::new(&text), text, outline })
    }

    fn line(&self, offset: u32) -> u32 {
        self.lines.position(offset).line
    }

    fn holders(&self, definition: &Definition) -> impl Iterator<Item = &Definition> {
        let at = |index: Option<usize>| index.map(|index| &self.outline.definitions[index]);
        successors(at(definition.parent), move |holder| at(holder.parent))
    }

    fn section(&self, definition: &Definition) -> Section {
        let code = &self.text[definition.heading_start as usize..definition.range.end as usize];
        let heading = code.lines().next().unwrap_or("").trim().trim_end_matches(['{', ';', ' ']);
        Section {
            first: self.line(definition.range.start),
            last: self.line(definition.range.end),
            depth: self.holders(definition).count(),
            heading: excerpt(&mask_blanks(heading), MAX_HEADING_BYTES),
        }
    }

    /// `symbol` may start with the names of what holds it, as `Cart.total` does.
    fn named(&self, symbol: &str) -> impl Iterator<Item = &Definition> {
        let plain = |name: &str| format!(".{}", name.replace(".prototype.", "."));
        let wanted = plain(symbol);
        self.outline.definitions.iter().filter(move |definition| {
            let holders = || self.holders(definition).filter_map(|holder| holder.names.last());
            definition.names.iter().any(|name| {
                holders().fold(plain(name), |path, outer| plain(outer) + &path).ends_with(&wanted)
            })
        })
    }

    fn names(&self) -> impl Iterator<Item = String> {
        let own = self.outline.definitions.iter().filter(|definition| !definition.is_import);
        own.filter_map(|it| it.names.last().filter(|name| !name.starts_with(['{', '*'])))
            .map(|name| mask_blanks(name).into_owned())
    }

    fn unparsed(&self) -> Option<Finding> {
        let position = self.lines.position(self.outline.first_error?);
        let reason = "The grammar cannot read this, so a definition near it may be missing.";
        Some(Unseen::Unparsed.at(self.path.clone(), position, reason))
    }
}
