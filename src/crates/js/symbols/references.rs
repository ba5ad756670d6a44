//! Lists where a symbol is declared and used, under any of its names.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::{Finding, Position, Range, RelPath};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::secrets::{blank_file, mask_blanks};
use regraft_base::workspace::Workspace;
use serde::Serialize;

use super::Query;
use super::blind_spots::blind_spots;
use super::exposure::exposures;
use super::files::{FileId, Files};
use super::findings::POSSIBLE_REFERENCE;
use super::index::{Role, SymbolKind};
use super::linker::{Linker, Node};
use super::search::Search;
use crate::members::{Decisions, Kind, Member, Named, named};
use crate::types::Types;

/// How much of a long line is shown before a reference, and in all.
const CONTEXT_BYTES: usize = 60;
const LINE_BYTES: usize = 200;

#[derive(Debug, Serialize)]
pub struct References {
    pub name: String,
    pub kind: &'static str,
    /// Declarations first, then by file and position.
    pub references: Vec<Reference>,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
pub struct Reference {
    pub file: RelPath,
    #[serde(flatten)]
    pub position: Position,
    pub role: Role,
    /// As it is spelt there.
    pub name: String,
    /// Its line, not escaped.
    pub text: String,
}

pub fn find_references(
    workspace: &Arc<Workspace>,
    query: &Query,
    types: &Types,
    progress: &Progress,
) -> Result<References> {
    progress.begin("finding references", 0);
    let linker = Linker::new(Files::new(workspace));
    let selection = match named(&linker, query)? {
        Named::Symbol(selection) => selection,
        Named::Member(start) => {
            return Ok(of_member(&Member::find(
                &linker.files,
                types,
                &start,
                &Decisions::default(),
            )?));
        }
    };
    let mut search = Search::new(&linker);
    let mut starts = vec![selection.node.clone()];
    let (nodes, exposures) = loop {
        let nodes =
            search.reach(starts.clone(), |it, from, to| !it.is_rival_global(from, to, &starts));
        let exposures = exposures(&mut search, &nodes);
        let rivals: Vec<_> = exposures.iter().flat_map(|it| it.rivals_outside(&nodes)).collect();
        if rivals.is_empty() {
            break (nodes, exposures);
        }
        starts.extend(rivals);
    };

    let mut occurrences: Vec<_> = nodes.iter().flat_map(|node| search.occurrences(node)).collect();
    occurrences.retain(|at| search.name(*at).is_written());
    occurrences.sort_by_cached_key(|at| (at.file, search.name(*at).range, search.name(*at).role));
    occurrences.dedup_by_key(|at| (at.file, search.name(*at).range));
    let by_file = occurrences.par_chunk_by(|a, b| a.file == b.file);
    let mut references: Vec<_> = by_file
        .flat_map_iter(|it| {
            let names = it.iter().map(|at| search.name(*at));
            describe(
                &linker.files,
                it[0].file,
                names.map(|name| (name.range, name.role, &*name.text)),
            )
        })
        .collect();
    references.sort_by_key(|reference| reference.role != Role::Declaration);

    let mut findings = blind_spots(&mut search, &nodes, &exposures);
    findings.sort();
    findings.dedup();
    let name = search.name(selection.at).text.to_string();
    Ok(References { name, kind: kind_of(&linker, &nodes), references, findings })
}

/// What the symbol is where it is defined.
pub fn kind_of(linker: &Linker<'_>, nodes: &BTreeSet<Node>) -> &'static str {
    let kind = |node: &Node| match node {
        Node::Binding(file, symbol) => {
            let index = linker.files.index(*file);
            let declared = &index.scopes[*symbol];
            let is_import = index[declared.declaration].role == Role::Import;
            let rank = if is_import { 3 } else { u8::from(declared.kind == SymbolKind::Variable) };
            (rank, if is_import { "import" } else { declared.kind.as_str() })
        }
        Node::Member(..) => (2, "export"),
        Node::Global(_) => (4, "global"),
    };
    nodes.iter().map(kind).min_by_key(|(rank, _)| *rank).map_or("symbol", |(_, kind)| kind)
}

fn of_member(member: &Member<'_>) -> References {
    let role = |kind| match kind {
        Kind::Declaration { .. } | Kind::Parameter { .. } => Role::Declaration,
        Kind::Write | Kind::Key | Kind::Shorthand { is_pattern: false } => Role::Write,
        Kind::Doc => Role::Doc,
        _ => Role::Read,
    };
    let mut uses = member.uses.clone();
    uses.sort_by_key(|it| (it.file, it.range));
    let by_file = uses.chunk_by(|a, b| a.file == b.file);
    let mut references: Vec<_> = by_file
        .flat_map(|it| {
            describe(
                member.files,
                it[0].file,
                it.iter().map(|it| (it.range, role(it.kind), &*member.name)),
            )
        })
        .collect();
    references.sort_by_key(|reference| reference.role != Role::Declaration);
    let doubts = member.doubts.iter().map(|(place, why)| {
        POSSIBLE_REFERENCE.at(place.clone(), format!("This may be it, since {why}."))
    });
    References { name: member.name.clone(), kind: "member", references, findings: doubts.collect() }
}

/// `names` are in order, so one pass over the text places them all.
fn describe<'a>(
    files: &Files<'_>,
    file: FileId,
    names: impl Iterator<Item = (Range, Role, &'a str)>,
) -> Vec<Reference> {
    let (path, text) = (files.path(file), files.text(file));
    let blanked = blank_file(path, text);
    let (mut position, mut counted, mut line_start) = (Position::START, 0, 0);
    let describe = |(range, role, name): (Range, Role, &str)| {
        let start = range.start as usize;
        for newline in memchr::memchr_iter(b'\n', &text.as_bytes()[counted..start]) {
            line_start = counted + newline + 1;
            position = Position { line: position.line + 1, column: 1 };
        }
        position.column += text[counted.max(line_start)..start].chars().count() as u32;
        counted = start;
        let is_far = start - line_start > LINE_BYTES - CONTEXT_BYTES;
        let first =
            if is_far { text.ceil_char_boundary(start - CONTEXT_BYTES) } else { line_start };
        let shown = &blanked[first..text.floor_char_boundary(first + LINE_BYTES)];
        let line = shown.split('\n').next().unwrap_or("").trim_start_matches('\u{feff}').trim();
        let name = name.to_owned();
        Reference { file: path.clone(), position, role, name, text: mask_blanks(line).into_owned() }
    };
    names.map(describe).collect()
}
