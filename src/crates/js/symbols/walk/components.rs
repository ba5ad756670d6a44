//! The index of a component: that of the script which stands for it, at the places of its file.

use regraft_base::edit::{Range, RelPath};
use swc_atoms::Atom;

use crate::components::{Component, is_reactive_target, is_rune, parsable};
use crate::symbols::index::{Index, Meaning, Name, Role, ScopeId, SymbolKind, Target};
use crate::syntax::{Language, SyntaxError};

pub fn index(path: &RelPath, text: &str, language: Language) -> Result<Index, SyntaxError> {
    let component = Component::read(path, text)?;
    let mut index =
        super::index(&parsable(path, &component.script), language).map_err(|error| {
            SyntaxError { offset: component.in_file(Range::empty(error.offset)).start, ..error }
        })?;
    let names = index.names.iter_mut().map(|it| &mut it.range);
    let ranges = names
        .chain(index.requests.iter_mut().map(|it| &mut it.range))
        .chain(index.leaks.iter_mut().map(|it| &mut it.range))
        .chain(index.computed_loads.iter_mut().map(|it| &mut it.1))
        .chain(index.evals.iter_mut().map(|it| &mut it.1))
        .chain(index.field_initializers.iter_mut().map(|it| &mut it.0))
        .chain(&mut index.key_types)
        .chain(&mut index.mock_factories);
    ranges.for_each(|range| *range = component.in_file(*range));
    if path.extension() == "svelte" {
        declare_reactive(&mut index, text);
        follow_stores(&mut index);
    }
    Ok(Index {
        spellings: component.spellings,
        instance_block: component.instance_block,
        is_modern: true,
        ..index
    })
}

/// `$: double = count * 2` declares `double`, if nothing else does.
fn declare_reactive(index: &mut Index, text: &str) {
    for id in index.names.indices() {
        let Name { text: name, range, role, target, .. } = index[id].clone();
        let is_free =
            matches!(target, Target::Lexical { symbol: None, .. }) && !name.starts_with('$');
        if !is_free || role != Role::Write || !is_reactive_target(text, range.start) {
            continue;
        }
        let declared = index.scopes.declare(ScopeId::TOP, &name, SymbolKind::Variable, id, false);
        index.names[id].role = Role::Declaration;
        for user in &index.by_text[&name] {
            if let Target::Lexical { symbol, .. } = &mut index.names[*user].target {
                symbol.get_or_insert(declared);
            }
        }
    }
}

/// `$count` is the value of the store `count`.
fn follow_stores(index: &mut Index) {
    for (id, name) in index.names.iter_mut_enumerated() {
        if let Target::Lexical { scope, symbol: symbol @ None, .. } = &mut name.target
            && let Some(store) = name.text.strip_prefix('$').map(Atom::from)
            && let Some(found) = index.scopes.resolve(*scope, &store, Meaning::VALUE).next()
            && !is_rune(&name.text)
        {
            *symbol = Some(index.scopes.root(found));
            index.by_text.entry(name.text.clone()).or_default().retain(|it| *it != id);
            index.by_text.entry(store.clone()).or_default().push(id);
            (name.text, name.range.start) = (store.clone(), name.range.start + 1);
        }
    }
}
