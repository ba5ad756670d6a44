//! Replaces each match of a pattern.
//!
//! ```text
//! double(a + b)          double($X)  ->  $X * 2             (a + b) * 2
//!
//! send(                  send($A, $B)                       post(
//!   url, // staging        ->  post($A, $B, true)             url, // staging
//!   body,                                                     body,
//! )                                                           true,
//!                                                           )
//! ```
//!
//! Leaves, and reports, a match:
//! - with code that the pattern does not mention, such as `async`, since that would be lost
//! - whose value is used, if the replacement is empty or a statement
//! - with a capture that would mean something else in its new place: see `hazards`
//! - whose deletion would shift the items after it
//! - in code that the grammar could not read, since its extent is a guess
//! - with a secret in it, since the replacement could take that apart
//! - in a file that is not UTF-8, since its other bytes would not survive
//!
//! `alignment` pairs the pattern's tokens with the source's, and `site` decides what is replaced.
//! `expand` then writes the `template`, keeping the source's `layout` wherever the two agree.

mod alignment;
mod bindings;
mod comments;
mod deletion;
mod error;
mod expand;
mod file;
mod findings;
mod hazards;
mod imports;
mod jumps;
mod kinds;
mod layout;
mod pairing;
mod placeholders;
mod precedence;
mod setting;
mod site;
mod symbol;
mod template;
mod token;
mod usage;
mod writer;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ast_grep_core::meta_var::MetaVariable;
use regraft_base::edit::{ChangeSet, Finding, RelPath};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::Workspace;
use regraft_js::grammar::range;
use regraft_js::search::{self, Hit, Query, Scan, Shape};
use regraft_js::symbols::{self, files::Files, linker::Linker};
use regraft_js::syntax::names::words;
use regraft_js::types::Types;
use serde::{Deserialize, Serialize};

pub use self::error::RewriteError;
pub(crate) use self::findings::ALL as CODES;
use self::template::Replacement;
use super::unmasking::refuse_copied_mask;
use super::verified::vet;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    #[serde(flatten)]
    pub search: search::Options,
    /// `None` takes a rule's `fix`.
    pub replacement: Option<String>,
    pub expected_count: Option<usize>,
    /// Only the uses of this match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<symbols::Query>,
    /// Import statements for the names in the replacement.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imports: Option<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub matches: usize,
    /// Each match that is not rewritten has a finding.
    pub rewritten: usize,
    pub files_searched: usize,
    /// How the pattern was parsed, if nothing matched.
    pub parsed_as: Option<String>,
}

pub fn rewrite(
    workspace: &Arc<Workspace>,
    options: &Options,
    types: &Types,
    progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    let query = Query::compile(&options.search.shape)?;
    let text = options.replacement.as_deref().or(query.fix()).ok_or(RewriteError::NoReplacement)?;
    Replacement::new(text, &query.captures())?;
    refuse_copied_mask(workspace, text)?;
    let mut outcome = Outcome::default();
    match &options.symbol {
        None => outcome.add(workspace, &query, text, &options.search.only, None, progress)?,
        Some(symbol) => outcome.add_uses(workspace, options, symbol, text, types, progress)?,
    }
    let Outcome { changes, mut findings, report, files } = outcome;
    if let Some(expected) = options.expected_count.filter(|expected| *expected != report.matches) {
        return Err(RewriteError::UnexpectedCount { expected, found: report.matches, files }.into());
    }
    let changes = match changes.is_empty() {
        true => changes,
        false => imports::settle(workspace, changes, text, options.imports.as_deref())?,
    };
    findings.extend(vet(workspace, &changes, progress)?);
    findings.sort();
    findings.dedup();
    Ok((changes, findings, report))
}

#[derive(Default)]
struct Outcome {
    changes: ChangeSet,
    findings: Vec<Finding>,
    report: Report,
    /// Those with a match.
    files: usize,
}

impl Outcome {
    /// With `places`, a match counts only if the pattern's own code has one of them.
    fn add(
        &mut self,
        tree: &Workspace,
        query: &Query,
        text: &str,
        only: &[String],
        places: Option<&BTreeMap<RelPath, BTreeSet<u32>>>,
        progress: &Progress,
    ) -> Result<()> {
        let replacement = Replacement::new(text, &query.captures())?;
        let Scan { results, files_searched, parsed_as, unseen } =
            search::scan(tree, query, only, progress, |mut matched| {
                if let Some(places) = places {
                    let own = places.get(matched.path);
                    matched.hits.retain(|hit| {
                        own.is_some_and(|own| {
                            own.range(range(hit).start..range(hit).end)
                                .any(|at| !is_captured(hit, *at))
                        })
                    });
                }
                file::rewrite(&matched, &replacement, places.is_none())
            })?;
        let mut changes = Vec::new();
        for file in results {
            let file = file?;
            self.report.matches += file.matches;
            self.report.rewritten += file.rewritten;
            self.files += usize::from(file.matches > 0);
            self.findings.extend(file.findings);
            changes.extend(file.change);
        }
        self.findings.extend(unseen);
        self.changes = self.changes.then(&ChangeSet::new(changes));
        self.report.files_searched = files_searched;
        self.report.parsed_as = parsed_as.filter(|_| self.report.matches == 0);
        Ok(())
    }

    /// One pass for each spelling of the symbol. Each file's places are found anew, since the pass before may have moved them.
    fn add_uses(
        &mut self,
        workspace: &Arc<Workspace>,
        options: &Options,
        symbol: &symbols::Query,
        text: &str,
        types: &Types,
        progress: &Progress,
    ) -> Result<()> {
        let name = symbol.symbol.rsplit('.').next().unwrap_or_default().trim();
        let not_there = || RewriteError::SymbolNotInPattern { name: name.into() };
        let pattern = match &options.search.shape {
            Shape::Pattern(pattern) if words(pattern).any(|it| it == name) => pattern,
            _ => return Err(not_there().into()),
        };
        let spellings = |tree: &Arc<Workspace>| {
            symbol::spellings(&Linker::new(Files::new(tree)), symbol, types)
        };
        let mut known = spellings(workspace)?;
        for spelling in Vec::from_iter(known.keys().cloned()) {
            let tree = workspace.fork().after(&self.changes);
            if known[&spelling]
                .keys()
                .any(|path| self.changes.files().iter().any(|it| it.path() == path))
            {
                known.extend(spellings(&tree)?);
            }
            let respelt = |code| symbol::respelt(code, pattern, name, spelling.as_deref());
            let query = Query::compile(&Shape::Pattern(respelt(pattern)))?;
            self.add(
                &tree,
                &query,
                &respelt(text),
                &options.search.only,
                known.get(&spelling),
                progress,
            )?;
        }
        Ok(())
    }
}

fn is_captured(hit: &Hit<'_>, offset: u32) -> bool {
    let env = hit.get_env();
    let names = env.get_matched_variables().filter_map(|it| match it {
        MetaVariable::Capture(name, _) | MetaVariable::MultiCapture(name) => Some(name),
        _ => None,
    });
    let mut nodes = names.flat_map(|name| {
        env.get_match(&name).cloned().into_iter().chain(env.get_multiple_matches(&name))
    });
    nodes.any(|it| it.range().contains(&(offset as usize)))
}
