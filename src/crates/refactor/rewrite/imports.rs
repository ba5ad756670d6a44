//! Gives a rewritten file the imports that its new code needs, and drops those that it no longer does.

use std::collections::BTreeSet;
use std::sync::Arc;

use regraft_base::edit::{ChangeSet, FileChange, RelPath};
use regraft_base::error::Result;
use regraft_base::workspace::Workspace;
use regraft_js::module::{Binding, Import, Module};
use regraft_js::project::is_relative;
use regraft_js::symbols::files::Files;
use regraft_js::symbols::index::{Name, Role};
use regraft_js::syntax::Language;
use regraft_js::syntax::names::words;
use regraft_js::verify::is_standard;
use swc_atoms::Atom;

use super::RewriteError;
use crate::editing::{Drafts, NewImport};
use crate::esm::conventions::is_test_or_fixture;

/// `given` are import statements, whose relative paths start in the workspace's root.
pub fn settle(
    workspace: &Arc<Workspace>,
    changes: ChangeSet,
    replacement: &str,
    given: Option<&str>,
) -> Result<ChangeSet> {
    let (files, origin) = (Files::new(workspace), RelPath::root().child("imports.ts"));
    let offered =
        Module::parse(&origin, given.unwrap_or_default().into(), Language::TypeScript).ok();
    let offered = offered
        .filter(|it| it.imports.len() == it.statements.len())
        .ok_or(RewriteError::BadImports)?;
    let (mut drafts, mut untouched) = (Drafts::new(&files), Vec::new());
    let written: BTreeSet<Atom> = words(replacement).map(Atom::from).collect();
    let exporters: Vec<_> = written
        .iter()
        .filter(|it| !is_standard(it))
        .filter_map(|name| Some((name, only_exporter(&files, name)?)))
        .collect();
    for change in changes.files() {
        let FileChange::Edit { from: path, before, after, .. } = change else { continue };
        let may_change = !offered.imports.is_empty()
            || !exporters.is_empty()
            || before.contains("import")
            || before.contains("require");
        drafts.set(path, after.clone());
        // Verification says what is wrong with a file that does not parse.
        let Some((old, new)) =
            may_change.then(|| drafts.original(path).ok().zip(drafts.module(path).ok())).flatten()
        else {
            untouched.push(change.clone());
            drafts.forget(path);
            continue;
        };
        let is_free = |module: &Module, name: &Atom| {
            module.index.spelt(name).any(|(_, it): (_, &Name)| {
                it.is_lexical() && it.symbol().is_none() && it.role != Role::Doc
            })
        };
        for (import, binding) in offered
            .imports
            .iter()
            .flat_map(|import| import.bindings.iter().map(move |it| (import, it)))
        {
            let target = drafts.target(&origin, &import.specifier).or_else(|| {
                drafts
                    .target(&origin, &format!("./{}", import.specifier))
                    .filter(|_| import.specifier.contains('/'))
            });
            let specifier = match &target {
                Some(target) if target == path => continue,
                Some(target)
                    if is_relative(&import.specifier)
                        || drafts.target(path, &import.specifier).is_none() =>
                {
                    drafts.specifier(path, target)
                }
                _ => import.specifier.clone(),
            };
            let is_same = |(own, it): (&Import, &Binding)| {
                it.name == binding.name
                    && (own.specifier == specifier
                        || target.is_some() && drafts.target(path, &own.specifier) == target)
            };
            if is_free(&new, &binding.local) {
                drafts.add_import(path, &NewImport::like(import, binding, specifier), None)?;
            } else if written.contains(&binding.local)
                && new.index.spelt(&binding.local).any(|it| it.1.is_lexical())
                && !new.binding(&binding.local).is_some_and(is_same)
            {
                return Err(RewriteError::NameTaken {
                    name: binding.local.to_string(),
                    file: path.clone(),
                }
                .into());
            }
        }
        for (name, target) in exporters.iter().filter(|(name, _)| {
            offered.binding(name).is_none()
                && is_free(&new, name)
                && !is_free(&old, name)
                && !old.declares(name)
        }) {
            if !new.index.is_script()
                && files.project.owner_of(path) == files.project.owner_of(target)
            {
                drafts.add_import(
                    path,
                    &NewImport::named(drafts.specifier(path, target), name, false),
                    None,
                )?;
            }
        }
        // Without its last import it would pass for a classic script, whose unbound names are excused.
        let now = drafts.module(path)?;
        if !written.iter().any(|it| !is_standard(it) && is_free(&now, it) && !is_free(&old, it)) {
            drafts.drop_freed_imports(path)?;
            if old.language.is_typescript() {
                drafts.tidy_remains(&old, false)?;
            }
        }
        if drafts.module(path)?.text == *after {
            untouched.push(change.clone());
            drafts.forget(path);
        }
    }
    Ok(ChangeSet::new([drafts.finish()?.files(), &untouched].concat()))
}

/// The one file that declares and exports `name`.
fn only_exporter<'f>(files: &'f Files<'_>, name: &Atom) -> Option<&'f RelPath> {
    let declares = |file: &_| {
        let index = files.index(*file);
        index.members.contains_key(&(None, name.clone()))
            && index.spelt(name).all(|it| it.1.role != Role::Import)
            && (index.uses_commonjs || index.spelt(name).any(|it| it.1.role == Role::Declaration))
    };
    let mut exporters = files
        .holding(name)
        .into_iter()
        .filter(declares)
        .filter(|it| files.original(*it) == *it)
        .map(|it| files.path(it))
        .filter(|it| !is_test_or_fixture(it));
    exporters.next().filter(|_| exporters.next().is_none())
}
