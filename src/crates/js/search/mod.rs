//! Finds code by ast-grep's patterns and rules.
//!
//! Must never know: any refactoring.

mod dump;
mod error;
mod literals;
mod matcher;
mod near_misses;
mod rule;
mod scope;
mod tails;
mod text;

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ast_grep_core::meta_var::MetaVariable;
use rayon::prelude::*;
use regraft_base::edit::{Finding, Lines, Position, Range, RelPath, Unseen};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::secrets::{blank_file, mask_blanks};
use regraft_base::workspace::{Text, Workspace};
use serde::{Deserialize, Serialize, Serializer};

pub use self::error::SearchError;
use crate::grammar::{self, Tree, first_error, range};
use crate::syntax::names::is_identifier_name;
pub use literals::is_ellipsis;
pub use matcher::{Hit, Matcher, Query};
pub use scope::{Scope, grammar_of};
pub use text::search_text;

const MAX_CONTEXT_BYTES: usize = 160;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Pattern(String),
    /// In YAML.
    Rule(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    #[serde(flatten)]
    pub shape: Shape,
    /// Files or folders, as given by the user. Empty means everything.
    pub only: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Matches {
    /// By file and position, each before those inside it.
    pub matches: Vec<Match>,
    pub files_searched: usize,
    /// A file is not parsed if it lacks some text that every match has.
    pub files_parsed: usize,
    /// How the pattern was parsed, if nothing matched.
    pub parsed_as: Option<String>,
    /// If nothing matched, a search for a member of that name which does, and how often.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_member: Option<(String, usize)>,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
pub struct Match {
    pub file: RelPath,
    #[serde(flatten)]
    pub position: Position,
    /// Just after its last character.
    pub end: Position,
    pub text: Slice,
    pub captures: BTreeMap<String, Slice>,
}

/// Part of a text, not copied: nested matches would repeat a file many times over.
#[derive(Debug)]
pub struct Slice {
    whole: Arc<str>,
    range: Range,
}

impl Serialize for Slice {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(&mask_blanks(self.range.of(&self.whole)))
    }
}

/// A file that had to be parsed, and its matches.
pub struct Matched<'a> {
    pub path: &'a RelPath,
    pub text: &'a Text,
    /// Of the text with its secrets blanked, so that no pattern can test a guess.
    pub tree: &'a Tree,
    pub matcher: &'a Matcher,
    pub hits: Vec<Hit<'a>>,
}

/// A pass over the workspace.
pub struct Scan<T> {
    /// One for each file that was parsed, in the order of their paths.
    pub results: Vec<T>,
    pub files_searched: usize,
    /// How the pattern was parsed, if nothing matched.
    pub parsed_as: Option<String>,
    pub unseen: Vec<Finding>,
}

pub fn search(workspace: &Workspace, options: &Options, progress: &Progress) -> Result<Matches> {
    let query = Query::compile(&options.shape)?;
    let matches_in = |file: Matched<'_>| -> Vec<_> {
        let lines = LazyCell::new(|| Lines::new(&file.text.content));
        let source = LazyCell::new(|| Arc::from(grammar::source(file.tree)));
        file.hits.iter().map(|hit| Match::new(file.path, &source, hit, &lines)).collect()
    };
    let Scan { results, files_searched, parsed_as, unseen } =
        scan(workspace, &query, &options.only, progress, matches_in)?;
    let (files_parsed, matches) = (results.len(), results.into_iter().flatten().collect());
    let as_member = parsed_as.as_ref().and_then(|_| as_member(workspace, options, progress));
    Ok(Matches { matches, files_searched, files_parsed, parsed_as, as_member, findings: unseen })
}

/// `total` and `total($$$A)` do not match `cart.total()`.
fn as_member(
    workspace: &Workspace,
    options: &Options,
    progress: &Progress,
) -> Option<(String, usize)> {
    let Shape::Pattern(pattern) = &options.shape else { return None };
    let name = pattern
        .trim()
        .split('(')
        .next()
        .filter(|it| is_identifier_name(it) && !it.starts_with('$'))?;
    let count = |shape| {
        let scanned =
            scan(workspace, &Query::compile(&shape).ok()?, &options.only, progress, |it| {
                it.hits.len()
            })
            .ok()?;
        Some(scanned.results.iter().sum()).filter(|it| *it > 0)
    };
    let access = format!("$OBJECT.{}", pattern.trim());
    let rule = format!("{{kind: property_identifier, regex: '^{}$'}}", regex::escape(name));
    match count(Shape::Pattern(access.clone())) {
        Some(found) => Some((format!("the pattern {access}"), found)),
        None => Some((
            format!("the rule {rule}"),
            count(Shape::Rule(rule)).filter(|_| name == pattern.trim())?,
        )),
    }
}

pub fn scan<T: Send>(
    workspace: &Workspace,
    query: &Query,
    only: &[String],
    progress: &Progress,
    visit: impl Fn(Matched<'_>) -> T + Sync,
) -> Result<Scan<T>> {
    let only = only.iter().map(|path| workspace.locate(path)).collect::<Result<_>>()?;
    let scope = Scope::new(workspace, only);
    let mut scripts = scope.scripts();
    scripts.retain(|(path, grammar)| query.covers(path, *grammar));
    progress.begin("searching", scripts.len());
    let has_matches = AtomicBool::new(false);
    let parsed = scripts.par_iter().with_max_len(1).filter_map(|(path, grammar)| {
        progress.advance();
        let _file = regraft_base::in_flight::enter(path.as_str());
        let (matcher, text) = (query.matcher(*grammar)?, workspace.read(path).ok()?);
        let unparsed_at = |offset, reason: &str| {
            Unseen::Unparsed.at((*path).clone(), Lines::new(&text.content).position(offset), reason)
        };
        // Only a file that may match is searched for secrets.
        if !matcher.could_match(&text.content) {
            return None;
        }
        let source = blank_file(path, &text.content);
        if !matcher.could_match(&source) {
            return None;
        }
        let tree = match grammar.parse_file(path, &source) {
            Ok(tree) => tree,
            Err(error) => {
                let reason = format!("It was not searched: {}.", error.message);
                return Some((None, Some(unparsed_at(error.offset, &reason))));
            }
        };
        let reason = "The grammar cannot read this, so a match near it may be missing.";
        let unparsed = first_error(&tree).map(|offset| unparsed_at(offset, reason));
        let mut hits = matcher.find_all(&tree);
        hits.retain(|hit| grammar::component(&tree).is_none_or(|it| it.has_code_at(range(hit))));
        has_matches.fetch_or(!hits.is_empty(), Ordering::Relaxed);
        Some((Some(visit(Matched { path, text, tree: &tree, matcher, hits })), unparsed))
    });
    let (results, unparsed): (Vec<_>, Vec<_>) = parsed.unzip();
    let results = results.into_iter().flatten().collect();

    let mut unseen = scope.unseen();
    unseen.extend(unparsed.into_iter().flatten());
    unseen.sort();
    let parsed_as = if has_matches.into_inner() { None } else { Some(query.explain()?) };
    Ok(Scan { results, files_searched: scripts.len(), parsed_as, unseen })
}

impl Match {
    fn new(file: &RelPath, source: &Arc<str>, hit: &Hit<'_>, lines: &Lines) -> Self {
        let slice = |range| Slice { whole: source.clone(), range };
        let env = hit.get_env();
        let captures = env.get_matched_variables().filter_map(|variable| {
            let (MetaVariable::Capture(name, _) | MetaVariable::MultiCapture(name)) = variable
            else {
                return None;
            };
            let several = env.get_multiple_matches(&name);
            let text = match (env.get_match(&name), env.get_transformed(&name)) {
                (Some(node), _) => slice(range(node)),
                (None, Some(bytes)) => {
                    let whole: Arc<str> = String::from_utf8_lossy(bytes).into();
                    Slice { range: Range::new(0, whole.len() as u32), whole }
                }
                (None, None) => slice(match several.first().zip(several.last()) {
                    Some((first, last)) => Range::new(range(first).start, range(last).end),
                    None => Range::default(),
                }),
            };
            // ast-grep keeps the nodes that a rule's relations matched under a lower-case name.
            (!name.contains(char::is_lowercase)).then_some((name, text))
        });
        let whole = range(hit);
        Self {
            file: file.clone(),
            position: lines.position(whole.start),
            end: lines.position(whole.end),
            text: slice(whole),
            captures: captures.collect(),
        }
    }

    /// The lines that it is on, as one short line.
    pub fn in_context(&self) -> String {
        let (text, start, end) = (&*self.text.whole, self.text.range.start, self.text.range.end);
        let (start, end) = (start as usize, end as usize);
        let earliest = text.ceil_char_boundary(start.saturating_sub(MAX_CONTEXT_BYTES / 2));
        let from = match text[earliest..start].rfind('\n') {
            Some(newline) => earliest + newline + 1,
            None if earliest == 0 => 0,
            None => start,
        };
        let latest = text.floor_char_boundary(from + 4 * MAX_CONTEXT_BYTES);
        let line_end = text.get(end..latest).and_then(|rest| rest.find('\n')).map(|at| end + at);
        let to = line_end.unwrap_or(latest);
        let mut line =
            mask_blanks(&text[from..to]).split_whitespace().collect::<Vec<_>>().join(" ");
        if line.len() > MAX_CONTEXT_BYTES || (line_end.is_none() && to < text.len()) {
            line.truncate(line.floor_char_boundary(MAX_CONTEXT_BYTES));
            line.push_str("...");
        }
        line
    }
}
