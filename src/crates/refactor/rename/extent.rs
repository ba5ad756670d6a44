//! How far a rename goes.
//!
//! It follows imports and exports for as long as they keep the name, so it stops at `as`.
//!
//! ```text
//! export default function size() {}     // a.js
//! import size from './a';               // b.js
//! ```
//!
//! A rename in a.js takes b.js along, since it spells the name the same. A rename in b.js stays
//! there, since an importer may call a default export what it likes.

use std::collections::BTreeSet;

use regraft_base::edit::Place;
use regraft_js::symbols::blind_spots::place_of;
use regraft_js::symbols::exposure::{Exposure, exposures};
use regraft_js::symbols::index::{Form, is_anonymous};
use regraft_js::symbols::linker::{Container, Node};
use regraft_js::symbols::search::{Edge, Occurrence, Search};
use regraft_js::symbols::select::Selection;
use swc_atoms::Atom;

use crate::rename::RenameError;

pub struct Extent {
    /// All that get the new name.
    pub nodes: BTreeSet<Node>,
    /// The default exports through which it reached a default import of the same name.
    pub carriers: BTreeSet<Node>,
    pub exposures: Vec<Exposure>,
    /// Exports that keep the old name, since something may use it where it cannot be seen.
    pub kept: Vec<Doubt>,
}

/// An export that keeps its name, as `export { length as size }`, and why.
pub struct Doubt {
    pub export: Node,
    pub suspect: Place,
    /// Completes "since ...".
    pub reason: String,
}

impl Extent {
    pub fn of(search: &mut Search<'_>, selection: &Selection) -> Result<Self, RenameError> {
        let old = search.text(&selection.node);
        let mut kept: Vec<Doubt> = Vec::new();
        let mut starts = vec![selection.node.clone()];
        loop {
            let is_kept = |node: &Node| kept.iter().any(|doubt| doubt.export == *node);
            let nodes = search.reach(starts.clone(), |search, from, edge| {
                search.text(&edge.node) == old
                    && !is_kept(&edge.node)
                    && !search.is_rival_global(from, edge, &starts)
            });
            let exposures = exposures(search, &nodes);
            if let Some(doubt) = exposures.iter().find_map(|exposure| doubt(search, exposure)) {
                if !can_keep(search, &doubt.export, selection) {
                    let Doubt { suspect: place, reason, .. } = doubt;
                    return Err(RenameError::Uncertain { name: old.to_string(), place, reason });
                }
                kept.push(doubt);
                starts.truncate(1);
                continue;
            }
            if let Some(doubt) = exposures.iter().find_map(|it| read_outside(search, it, selection))
            {
                kept.push(doubt);
                starts.truncate(1);
                continue;
            }
            let rivals = exposures.iter().flat_map(|it| it.rivals_outside(&nodes));
            let rivals: Vec<_> = rivals.filter(|rival| !is_kept(rival)).collect();
            if rivals.is_empty() {
                let mut extent = Self { nodes, carriers: BTreeSet::new(), exposures, kept };
                extent.add_default_imports(search, &old);
                return Ok(extent);
            }
            starts.extend(rivals);
        }
    }

    fn add_default_imports(&mut self, search: &mut Search<'_>, old: &Atom) {
        let is_carrier = |node: &Node| matches!(node, Node::Member(_, text) if is_anonymous(text));
        let reached = search.reach(self.nodes.clone(), |search, from, Edge { node, is_source }| {
            let is_namesake = matches!(node, Node::Binding(..)) && search.text(node) == *old;
            if is_carrier(node) { !is_source } else { is_carrier(from) && is_namesake }
        });
        for node in reached {
            if is_carrier(&node) {
                self.carriers.insert(node);
            } else if search.occurrences(&node).iter().all(|at| search.welded_export(*at).is_none())
            {
                self.nodes.insert(node);
            }
        }
    }
}

/// A `this.size` or `anything.size` that may mean the export, and cannot be proved to.
fn doubt(search: &mut Search<'_>, exposure: &Exposure) -> Option<Doubt> {
    if let Some(places) = exposure.spelt_as_key(search) {
        let [suspect, taker] = places.map(|(file, range)| search.linker.files.place(file, range));
        let reason = format!("{taker} takes the members by their names");
        return Some(Doubt { export: exposure.node(), suspect, reason });
    }
    let (suspect, reason) = match exposure.receivers.first() {
        Some(at) => (*at, "its function is exported beside it".to_owned()),
        None => {
            let (file, range) = exposure.escape()?;
            let suspect = *exposure.suspects(search).first()?;
            let escape = search.linker.files.place(file, range);
            (suspect, format!("its module can be used whole at {escape}"))
        }
    };
    let suspect = place_of(search, suspect);
    Some(Doubt { export: exposure.node(), suspect, reason })
}

/// Nothing imports a serverless `exports.handler = handler`, so something outside reads that name.
fn read_outside(
    search: &mut Search<'_>,
    exposure: &Exposure,
    selection: &Selection,
) -> Option<Doubt> {
    let (linker, Container { file, owner }) = (search.linker, exposure.definer);
    let (export, path) = (exposure.node(), linker.files.path(file));
    // If the package's entry only re-exports the symbol, the rename is meant to change the API.
    let is_local = matches!(selection.node, Node::Binding(own, _) if own == file);
    if owner.is_some()
        || !can_keep(search, &export, selection)
        || !is_local && linker.files.project.is_public_entry(path)
        || linker.files.is_imported(file)
    {
        return None;
    }
    let (file, name, _) = linker.definitions(exposure.definer, &exposure.text).next()?;
    let reason = format!("nothing in the project imports {path}, so something outside may read it");
    Some(Doubt { export, suspect: place_of(search, Occurrence { file, name }), reason })
}

/// Whether `export { length as size }` could keep the old name while the selection gets the new.
fn can_keep(search: &mut Search<'_>, export: &Node, selection: &Selection) -> bool {
    let occurrences = search.occurrences(export);
    let is_welded = |at: &Occurrence| search.name(*at).form == Form::Welded;
    let is_asked_through_it = |edge: &Edge| edge.node == selection.node && !edge.is_source;
    *export != selection.node
        && !occurrences.iter().any(is_welded)
        && !search.edges(export).iter().any(is_asked_through_it)
}
