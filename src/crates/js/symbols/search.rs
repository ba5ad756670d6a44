//! Gathers the nodes that are one symbol, and the places where they occur.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::files::FileId;
use super::index::{Form, Name, NameId, ScopeId, SymbolId, SymbolKind, is_anonymous};
use super::linker::{Container, Linker, Node};
use crate::project::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    pub file: FileId,
    pub name: NameId,
}

/// The other end of an import or an export.
pub struct Edge {
    pub node: Node,
    /// The node is nearer to the definition.
    pub is_source: bool,
}

/// What a word means in each place that has it.
#[derive(Default)]
struct Word {
    nodes: FxHashMap<Node, Vec<Occurrence>>,
    /// The `x.word` where nothing is known of `x`.
    loose: Vec<Occurrence>,
}

pub struct Search<'a> {
    pub linker: &'a Linker<'a>,
    /// By the word, and for an anonymous export by its file too.
    words: FxHashMap<(Atom, Option<FileId>), Word>,
}

impl<'a> Search<'a> {
    pub fn new(linker: &'a Linker<'a>) -> Self {
        Self { linker, words: FxHashMap::default() }
    }

    pub fn name(&self, at: Occurrence) -> &'a Name {
        &self.linker.files.index(at.file)[at.name]
    }

    pub fn text(&self, node: &Node) -> Atom {
        match node {
            Node::Member(_, text) | Node::Global(text) => text.clone(),
            Node::Binding(file, symbol) => {
                let index = self.linker.files.index(*file);
                index[index.scopes[*symbol].declaration].text.clone()
            }
        }
    }

    fn word(&mut self, text: &Atom, exporter: Option<Container>) -> &Word {
        let (linker, files) = (self.linker, &self.linker.files);
        self.words.entry((text.clone(), exporter.map(|it| it.file))).or_insert_with(|| {
            let (candidates, spellings) = match exporter {
                None => (files.holding(text), vec![text.clone()]),
                Some(exporter) => {
                    let mut parts = linker.parts(exporter);
                    let paths = parts.iter().map(|file| files.path(*file)).collect();
                    parts.extend(files.importing(&paths, |it| it.takes_all));
                    // `namespace.default`, where the namespace came by a name.
                    parts.extend(files.holding(".default"));
                    parts.sort_unstable();
                    parts.dedup();
                    (parts, vec!["default".into(), super::index::MAIN.into()])
                }
            };
            let of_file = |file: FileId| {
                let names = spellings.iter().flat_map(move |text| files.index(file).spelt(text));
                names.map(move |(name, _)| (linker.node(file, name), Occurrence { file, name }))
            };
            let found: Vec<_> = candidates.into_par_iter().flat_map_iter(of_file).collect();
            let mut word = Word::default();
            for (node, occurrence) in found {
                match node {
                    Some(node) => word.nodes.entry(node).or_default().push(occurrence),
                    None => word.loose.push(occurrence),
                }
            }
            word
        })
    }

    pub fn occurrences(&mut self, node: &Node) -> Vec<Occurrence> {
        let text = self.text(node);
        let exporter = match node {
            Node::Binding(file, symbol) => {
                let names = self.linker.files.index(*file).spelt(&text);
                let own = names.filter(|(_, name)| name.symbol() == Some(*symbol));
                return own.map(|(name, _)| Occurrence { file: *file, name }).collect();
            }
            Node::Member(container, _) if is_anonymous(&text) => Some(*container),
            Node::Member(..) | Node::Global(_) => None,
        };
        self.word(&text, exporter).nodes.get(node).cloned().unwrap_or_default()
    }

    /// The members named `text` whose object is not known, and which so belong to no node.
    pub fn loose(&mut self, text: &Atom) -> Vec<Occurrence> {
        self.word(text, None).loose.clone()
    }

    /// Makes a loose member an occurrence of `node`.
    pub fn adopt(&mut self, node: Node, at: Occurrence) {
        if let Some(word) = self.words.get_mut(&(self.text(&node), None)) {
            word.loose.retain(|it| *it != at);
            word.nodes.entry(node).or_default().push(at);
        }
    }

    pub fn edges(&mut self, node: &Node) -> Vec<Edge> {
        let linker = self.linker;
        let of_occurrence = |Occurrence { file, name }| {
            linker.files.index(file).links.iter().filter_map(move |link| {
                let is_source = link.alias == name;
                if !is_source && link.source != name {
                    return None;
                }
                let node = linker.node(file, if is_source { link.source } else { link.alias })?;
                (!matches!(node, Node::Global(_))).then_some(Edge { node, is_source })
            })
        };
        let mut edges: Vec<_> =
            self.occurrences(node).into_iter().flat_map(of_occurrence).collect();
        match node {
            Node::Binding(file, symbol) if self.is_typed_global(*file, *symbol) => {
                edges.push(Edge { node: Node::Global(self.text(node)), is_source: false });
            }
            Node::Global(text) => {
                let declared = self.declared_globally(text).into_iter();
                let typed = declared.filter(|(file, symbol)| self.is_typed_global(*file, *symbol));
                edges.extend(
                    typed.map(|(file, it)| Edge { node: Node::Binding(file, it), is_source: true }),
                );
            }
            _ => {}
        }
        edges
    }

    /// Whether other files can use the symbol without importing it, if the file is a classic
    /// script.
    pub fn is_global(&self, file: FileId, symbol: SymbolId) -> bool {
        let files = &self.linker.files;
        let (index, path) = (files.index(file), files.path(file));
        let is_script = || {
            index.is_script()
                && (index.scopes[symbol].is_ambient
                    || Format::fixed_by(path.extension()).is_none()
                        && files.project.format_of(path) == Format::CommonJs)
        };
        match index.scopes[symbol].scope {
            ScopeId::GLOBAL => true,
            ScopeId::TOP => is_script() && index.scopes[symbol].kind != SymbolKind::Import,
            _ => false,
        }
    }

    /// Whether it is a global for certain. TypeScript takes a file with no `import` or `export` for
    /// a classic script, while such JavaScript may as well be run by Node.
    fn is_typed_global(&self, file: FileId, symbol: SymbolId) -> bool {
        self.linker.files.language(file).is_typescript() && self.is_global(file, symbol)
    }

    pub fn declared_globally(&mut self, text: &Atom) -> Vec<(FileId, SymbolId)> {
        let bindings = self.word(text, None).nodes.keys().filter_map(|node| match node {
            Node::Binding(file, symbol) => Some((*file, *symbol)),
            _ => None,
        });
        let bindings: BTreeSet<_> = bindings.collect();
        bindings.into_iter().filter(|(file, symbol)| self.is_global(*file, *symbol)).collect()
    }

    /// All that can be reached from `starts` by steps that `follows` allows.
    pub fn reach(
        &mut self,
        starts: impl IntoIterator<Item = Node>,
        mut follows: impl FnMut(&Self, &Node, &Edge) -> bool,
    ) -> BTreeSet<Node> {
        let mut queue: Vec<Node> = starts.into_iter().collect();
        let mut seen: FxHashSet<Node> = queue.iter().cloned().collect();
        while let Some(node) = queue.pop() {
            for edge in self.edges(&node) {
                if !seen.contains(&edge.node) && follows(self, &node, &edge) {
                    seen.insert(edge.node.clone());
                    queue.push(edge.node);
                }
            }
        }
        seen.into_iter().collect()
    }

    /// Whether the edge leads to an unrelated global of the same name. Two scripts that each have
    /// `const app` are two programs, while two with `interface App` declare one type.
    pub fn is_rival_global(&self, from: &Node, edge: &Edge, starts: &[Node]) -> bool {
        let (Node::Global(_), Node::Binding(file, symbol)) = (from, &edge.node) else {
            return false;
        };
        let declared = &self.linker.files.index(*file).scopes[*symbol];
        let merges = matches!(declared.kind, SymbolKind::Interface | SymbolKind::Namespace);
        !(merges || declared.is_ambient || starts.contains(from))
    }

    /// The export that is one token with the binding, as in `export const a`.
    pub fn welded_export(&self, at: Occurrence) -> Option<NameId> {
        let index = self.linker.files.index(at.file);
        let mut exports = index.links.iter().filter(|link| link.source == at.name);
        exports.find(|link| index[link.alias].form == Form::Welded).map(|link| link.alias)
    }
}
