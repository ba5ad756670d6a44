//! The files of a SvelteKit route, which work together because of where they lie.

use regraft_base::edit::RelPath;
use regraft_base::workspace::Workspace;
use regraft_js::project::module_stem;

/// `page` for `+page.svelte`, `+page@.svelte` and `+page.server.ts`.
pub(super) fn part_of(path: &RelPath) -> Option<&str> {
    let part = path.file_name().strip_prefix('+')?.split(['.', '@']).next();
    part.filter(|it| matches!(*it, "error" | "layout" | "page" | "server"))
}

/// The other files of the page or the layout `from`, each with its place beside `to`.
pub(super) fn siblings<'a>(
    workspace: &'a Workspace,
    from: &'a RelPath,
    to: &'a RelPath,
) -> impl Iterator<Item = (RelPath, RelPath)> {
    let all =
        part_of(from).filter(|_| part_of(from) == part_of(to)).into_iter().flat_map(move |part| {
            workspace
                .files()
                .filter(move |it| part_of(it) == Some(part) && it.parent() == from.parent())
        });
    all.filter(move |it| *it != from).map(|it| (it.clone(), to.parent().child(it.file_name())))
}

/// Whether `path` names the types that are generated for the route in its folder.
pub(super) fn is_generated(path: &RelPath) -> bool {
    module_stem(path.file_name()) == "$types"
}

/// Whether `specifier` names the types of the importer's own route, which are made anew in any place.
pub(super) fn is_own_types(importer: &RelPath, specifier: &str) -> bool {
    part_of(importer).is_some()
        && importer
            .sibling(specifier)
            .is_some_and(|it| is_generated(&it) && it.parent() == importer.parent())
}
