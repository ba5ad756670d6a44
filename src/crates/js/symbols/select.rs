//! Finds the symbol that a file, a name and perhaps a line point at.

use regraft_base::edit::{Lines, Position, Range};
use regraft_base::error::Result;
use swc_atoms::Atom;

use super::Query;
use super::files::FileId;
use super::index::{Index, Name, NameId, Role, ScopeId, SymbolKind, Target};
use super::linker::{Linker, Node, Object};
use super::search::Occurrence;
use crate::symbols::SymbolError;

/// How many candidates or examples a refusal lists.
const LISTED: usize = 12;

pub struct Selection {
    pub node: Node,
    pub at: Occurrence,
}

/// The occurrences in one file that are the same symbol.
struct Group {
    nodes: Vec<Node>,
    names: Vec<NameId>,
}

pub fn select(linker: &Linker<'_>, query: &Query) -> Result<Selection> {
    let files = &linker.files;
    let (file, index) = open(linker, &query.file)?;
    let (path, symbol) = (files.path(file).clone(), query.symbol.trim());
    // `name:12`, for a line that has several symbols of one name.
    let placed =
        symbol.rsplit_once(':').and_then(|(name, column)| Some((name, Some(column.parse().ok()?))));
    let (symbol, column): (_, Option<u32>) = placed.unwrap_or((symbol, None));
    // `Enum.member`, `namespace.member`
    let (qualifier, text) = symbol.rsplit_once('.').map_or((None, symbol), |(a, b)| (Some(a), b));
    let (text, source) = (Atom::from(text), files.text(file));
    let lines = Lines::new(source);
    let line_of = |name: NameId| lines.position(index[name].range.start).line;

    let fits = |name: &Name| match name.target {
        Target::Member(_) => name.is_written() || name.role == Role::Export,
        Target::Lexical { .. } => {
            name.is_written() && (qualifier.is_none() || text.starts_with('#'))
        }
    };
    let spelt: Vec<NameId> = index.spelt(&text).filter(|it| fits(it.1)).map(|it| it.0).collect();
    let is_wanted = |name: &NameId| {
        let at = lines.position(index[*name].range.start);
        query.line.is_none_or(|line| line == at.line) && column.is_none_or(|it| it == at.column)
    };
    let Some(first) = spelt.iter().copied().find(is_wanted) else {
        let (file, name) = (path, symbol.to_owned());
        let mut lines: Vec<_> = spelt.iter().map(|name| line_of(*name)).collect();
        lines.sort_unstable();
        lines.dedup();
        let lines: Vec<_> = lines.iter().take(LISTED).map(u32::to_string).collect();
        return Err(match query.line {
            Some(line) if !lines.is_empty() => SymbolError::NotOnLine { file, name, line, lines },
            _ => {
                let mut known = top_level_names(index, &text);
                let nearest = regraft_base::nearest::name(&text, &known).cloned();
                known.truncate(LISTED);
                SymbolError::NoSuchSymbol { file, name, nearest, known }
            }
        }
        .into());
    };

    let mut groups = group(linker, file, &spelt);
    groups.retain(|group| group.names.iter().any(is_wanted));
    prefer(&mut groups, |group| !matches!(group.nodes[0], Node::Global(_)));
    if query.line.is_some() {
        let declares = |name: &NameId| index[*name].role <= Role::Import && is_wanted(name);
        prefer(&mut groups, |group| group.names.iter().any(declares));
    }
    let is_member_only = spelt.iter().any(|it| is_wanted(it) && index[*it].role == Role::Write);
    match &groups[..] {
        [group] if !(is_member_only && is_stray_doc(index, group)) => {
            let name = group.names.iter().copied().find(is_wanted).unwrap_or(group.names[0]);
            let node = group.nodes.iter().min().unwrap_or(&group.nodes[0]).clone();
            if let Node::Binding(_, symbol) = node
                && index.scopes[symbol].kind == SymbolKind::ParameterProperty
            {
                return Err(no_node(linker, file, name).into());
            }
            Ok(Selection { node, at: Occurrence { file, name } })
        }
        [] | [_] => Err(no_node(linker, file, first).into()),
        _ => {
            let candidates = candidates(index, &groups, &lines);
            Err(SymbolError::Ambiguous { file: path, name: symbol.to_owned(), candidates }.into())
        }
    }
}

/// One line for each group, for the user to choose from.
fn candidates(index: &Index, groups: &[Group], lines: &Lines) -> Vec<String> {
    let declaration =
        |group: &Group| group.names.iter().map(|it| &index[*it]).min_by_key(|it| it.role);
    let mut names: Vec<_> = groups.iter().filter_map(declaration).collect();
    names.sort_by_key(|name| name.range);
    let positions: Vec<_> = names.iter().map(|name| lines.position(name.range.start)).collect();
    let describe = |(name, at): (&&Name, &Position)| {
        let kind = name.symbol().map_or("export", |it| index.scopes[it].kind.as_str());
        match positions.iter().filter(|other| other.line == at.line).count() {
            1 => format!("{kind} on line {}", at.line),
            _ => format!("{kind} {}:{} on line {}", name.text, at.column, at.line),
        }
    };
    let others = (names.len() > LISTED).then(|| format!("{} more", names.len() - LISTED));
    names.iter().zip(&positions).take(LISTED).map(describe).chain(others).collect()
}

fn open<'a>(linker: &'a Linker<'_>, given: &str) -> Result<(FileId, &'a Index)> {
    let files = &linker.files;
    let path = files.workspace.locate(given)?;
    let file = files.id(&path).ok_or_else(|| SymbolError::NotSource { file: path.clone() })?;
    if let Err(reason) = files.workspace.read(&path) {
        return Err(SymbolError::Unreadable { file: path, reason: reason.to_owned() }.into());
    }
    if let Some(Err(error)) = files.parsed(file) {
        let place = files.place(file, Range::empty(error.offset));
        return Err(SymbolError::Unparsed { place, reason: error.message.clone() }.into());
    }
    Ok((file, files.index(file)))
}

/// `{@link method}` looks like a global, and only means a member that is not in scope.
fn is_stray_doc(index: &Index, group: &Group) -> bool {
    matches!(group.nodes[0], Node::Global(_))
        && group.names.iter().all(|name| index[*name].role == Role::Doc)
}

/// Keeps only the better groups, if there are any.
fn prefer(groups: &mut Vec<Group>, is_better: impl Fn(&Group) -> bool) {
    if groups.iter().any(&is_better) {
        groups.retain(is_better);
    }
}

/// Sorts occurrences by symbol. The export and the variable of `exports.get = get` are one.
fn group(linker: &Linker<'_>, file: FileId, names: &[NameId]) -> Vec<Group> {
    let index = linker.files.index(file);
    let mut groups: Vec<Group> = Vec::new();
    let position = |groups: &[Group], node| groups.iter().position(|it| it.nodes.contains(node));
    let nodes: Vec<_> =
        names.iter().filter_map(|it| Some((*it, linker.node(file, *it)?))).collect();
    for (name, node) in &nodes {
        match position(&groups, node) {
            Some(known) => groups[known].names.push(*name),
            None => groups.push(Group { nodes: vec![node.clone()], names: vec![*name] }),
        }
    }
    let node_of = |name| nodes.iter().find(|it| it.0 == name).map(|it| &it.1);
    let shorthands = index.pairs.iter().filter(|it| index[it.left].range == index[it.right].range);
    let links = index.links.iter().map(|link| (link.alias, link.source));
    for (one, other) in links.chain(shorthands.map(|pair| (pair.left, pair.right))) {
        let [one, other] = [one, other].map(|name| position(&groups, node_of(name)?));
        if let Some((one, other)) = one.zip(other).filter(|(one, other)| one != other) {
            let Group { nodes, names } = groups.remove(one.max(other));
            groups[one.min(other)].nodes.extend(nodes);
            groups[one.min(other)].names.extend(names);
        }
    }
    groups
}

/// Why the name is no symbol that can be followed.
fn no_node(linker: &Linker<'_>, file: FileId, name: NameId) -> SymbolError {
    let Name { text, range, target, role, .. } = &linker.files.index(file)[name];
    let (name, place) = (text.to_string(), linker.files.place(file, *range));
    let is_foreign = matches!(target, Target::Member(object)
        if matches!(linker.object(file, *object), Object::Foreign | Object::Missing(..)));
    match is_foreign || *role == Role::Import {
        true => SymbolError::DefinedElsewhere { name, place },
        false => SymbolError::Member { name, place },
    }
}

/// The file's top-level names, those most like `wanted` first.
fn top_level_names(index: &Index, wanted: &str) -> Vec<String> {
    let top = index.scopes.symbols().filter(|(_, symbol)| symbol.scope == ScopeId::TOP);
    let declared = top.map(|(_, symbol)| &index[symbol.declaration].text);
    let exported = index.members.keys().map(|key| &key.1).filter(|it| *it != super::index::MAIN);
    let mut names: Vec<String> = declared.chain(exported).map(Atom::to_string).collect();
    let wanted = wanted.to_lowercase();
    names.sort_by_cached_key(|name| {
        let lower = name.to_lowercase();
        let shared = lower.chars().zip(wanted.chars()).take_while(|(a, b)| a == b).count();
        (std::cmp::Reverse(shared), name.clone())
    });
    names.dedup();
    names
}
