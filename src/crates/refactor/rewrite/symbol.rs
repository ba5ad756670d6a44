//! Keeps a rewrite to the uses of one symbol, under whatever name each file has it.
//!
//! ```js
//! get(a, b)                    // the pattern, for the `get` of lodash
//! _.get(a, b);  read(a, b);    // these match, after `import { get as read }`
//! cache.get(a, b);             // and this does not
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::{Captures, Regex};
use regraft_base::edit::{Range, RelPath};
use regraft_base::error::Result;
use regraft_js::members::{Decisions, Member, Named, named};
use regraft_js::project::Resolved;
use regraft_js::symbols::Query;
use regraft_js::symbols::files::{FileId, Files};
use regraft_js::symbols::index::{Index, MAX_ALIASES, Name, NameId, Target, Value};
use regraft_js::symbols::linker::{Linker, Node};
use regraft_js::symbols::search::Search;
use regraft_js::types::Types;
use swc_atoms::Atom;

/// For each way in which it is written, the places in each file. A member has only the pattern's way.
pub type Spellings = BTreeMap<Option<String>, BTreeMap<RelPath, BTreeSet<u32>>>;

pub fn spellings(linker: &Linker<'_>, query: &Query, types: &Types) -> Result<Spellings> {
    let (files, mut all) = (&linker.files, Spellings::new());
    let mut add = |file, range: Range, spelling| {
        all.entry(spelling)
            .or_default()
            .entry(files.path(file).clone())
            .or_default()
            .insert(range.start);
    };
    let selection = match named(linker, query)? {
        Named::Symbol(selection) => selection,
        Named::Member(spot) => {
            Member::find(files, types, &spot, &Decisions::default())?
                .uses
                .iter()
                .for_each(|it| add(it.file, it.range, None));
            return Ok(all);
        }
    };
    let mut search = Search::new(linker);
    let mut names: Vec<_> = search
        .reach([selection.node.clone()], |_, _, _| true)
        .iter()
        .flat_map(|it| search.occurrences(it))
        .map(|it| (it.file, it.name))
        .collect();
    if let Node::Binding(file, _) = selection.node
        && let Some(origin) = foreign_origin(files, file, selection.at.name)
    {
        let importers: Vec<_> = files
            .all()
            .filter(|it| {
                files
                    .specifiers(*it)
                    .iter()
                    .any(|it| it.specifier.trim_start_matches("node:") == origin.0)
            })
            .collect();
        for file in importers {
            names.extend(
                files
                    .index(file)
                    .names
                    .indices()
                    .filter(|it| foreign_origin(files, file, *it).as_ref() == Some(&origin))
                    .map(|it| (file, it)),
            );
        }
    }
    for (file, name) in names.into_iter().filter(|it| files.index(it.0)[it.1].is_written()) {
        let range = with_objects(files.index(file), name);
        add(file, range, Some(range.of(files.text(file)).into()));
    }
    Ok(all)
}

/// `code`, with `spelling` wherever it has the symbol as `pattern` writes it: `get`, or `_.get`.
pub fn respelt(code: &str, pattern: &str, name: &str, spelling: Option<&str>) -> String {
    static PATH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"[\w$]+(?:\.[\w$]+)*"#).expect("it is valid"));
    let mut paths = PATH.find_iter(pattern).map(|it| it.as_str());
    let written = paths.find_map(|path| {
        let end = path.split('.').position(|it| it == name)?;
        Some(path.split('.').take(end + 1).collect::<Vec<_>>().join("."))
    });
    let Some((written, spelling)) = written.zip(spelling) else { return code.to_owned() };
    let respell = |found: &Captures<'_>| {
        let path = found.get_match();
        let (before, after) = (&code[..path.start()], &code[path.end()..]);
        let is_variable = (before.ends_with("...") || !before.ends_with(['.', '"', '\'']))
            && !after.starts_with(':');
        match path.as_str().strip_prefix(&written) {
            Some(rest) if is_variable && (rest.is_empty() || rest.starts_with('.')) => {
                [spelling, rest].concat()
            }
            _ => path.as_str().to_owned(),
        }
    };
    PATH.replace_all(code, respell).into_owned()
}

/// The `_.get` around a `get`.
fn with_objects(index: &Index, name: NameId) -> Range {
    let object = |it: &&Name| match it.target {
        Target::Member(Value::Name(object)) => {
            Some(&index[object]).filter(|object| object.range.end + 1 == it.range.start)
        }
        _ => None,
    };
    let first = std::iter::successors(Some(&index[name]), object).last();
    Range::new(first.map_or(0, |it| it.range.start), index[name].range.end)
}

/// The package that a name comes from, and the members that lead to it there.
fn foreign_origin(files: &Files<'_>, file: FileId, name: NameId) -> Option<(String, Vec<Atom>)> {
    let (index, mut value, mut members) = (files.index(file), Value::Name(name), Vec::new());
    for _ in 0..MAX_ALIASES {
        value = match value {
            Value::Name(it) => match index[it].target {
                Target::Member(object) => {
                    members.extend(Some(index[it].text.clone()).filter(|it| it != "default"));
                    object
                }
                Target::Lexical { symbol, .. } => index.scopes[symbol?].value,
            },
            Value::Module(request) if !matches!(files.target(file, request), Resolved::Own(_)) => {
                return Some((
                    index[request].specifier.trim_start_matches("node:").into(),
                    members,
                ));
            }
            _ => return None,
        };
    }
    None
}
