//! What the pages of SvelteKit and Next.js need of the files around them.

use regraft_base::edit::RelPath;
use regraft_js::project::module_stem;
use regraft_js::symbols::files::Files;
use rustc_hash::{FxHashMap, FxHashSet};

use super::MoveError;
use super::frameworks::application_of;
use super::moves::Moves;
use super::routes::part_of;

pub(super) fn check(files: &Files<'_>, moves: &Moves) -> Result<(), MoveError> {
    let inside = |folders: &[RelPath], is_wanted: &dyn Fn(&RelPath) -> bool| -> Vec<&RelPath> {
        let all =
            files.workspace.files().filter(|it| folders.iter().any(|folder| it.is_within(folder)));
        all.filter(|it| files.id(it).is_some() && is_wanted(it)).collect()
    };
    if let Some(application) = application_of(files, &moves.from, "SvelteKit") {
        let routes = [application.child("src").child("routes")];
        // Only a layout with a loader has data to give.
        let is_loader = |it: &RelPath| part_of(it) == Some("layout") && it.extension() != "svelte";
        check_pages(
            moves,
            &inside(&routes, &|it| part_of(it) == Some("page")),
            &inside(&routes, &is_loader),
        )?;
        check_server_only(files, moves, &application)?;
    }
    if let Some(application) = application_of(files, &moves.from, "Next.js") {
        let routes = [application.child("app"), application.child("src").child("app")];
        let named = |stem| inside(&routes, &|it| it.stem() == stem);
        check_pages(moves, &named("page"), &named("layout"))?;
    }
    Ok(())
}

/// A page's folders, without `(groups)`.
fn address(page: &RelPath) -> Vec<&str> {
    let folders = page.as_str().split('/').rev().skip(1);
    folders.filter(|it| !(it.starts_with('(') && it.ends_with(')'))).collect()
}

fn check_pages(moves: &Moves, pages: &[&RelPath], layouts: &[&RelPath]) -> Result<(), MoveError> {
    let mut taken = FxHashMap::default();
    for &page in pages {
        // A layout gives data to the pages below it, and may turn their visitors away.
        let differs = |layout: &&&RelPath| {
            page.is_within(&layout.parent())
                != moves.file(page).is_within(&moves.file(layout).parent())
        };
        if let Some(&layout) = layouts.iter().find(differs) {
            let change = if page.is_within(&layout.parent()) { "lose" } else { "gain" };
            return Err(MoveError::OtherLayout {
                page: page.clone(),
                change,
                layout: layout.clone(),
            });
        }
        let rival = *taken.entry(address(moves.file(page))).or_insert(page);
        if address(rival) != address(page) {
            return Err(MoveError::SameAddress { page: page.clone(), rival: rival.clone() });
        }
    }
    Ok(())
}

/// SvelteKit fails the build if the browser's code imports from `$lib/server` or a `*.server.js`.
fn check_server_only(
    files: &Files<'_>,
    moves: &Moves,
    application: &RelPath,
) -> Result<(), MoveError> {
    let folder = application.child("src").child("lib").child("server");
    let is_server_only =
        |it: &RelPath| it.is_within(&folder) || module_stem(it.file_name()).ends_with(".server");
    for (from, to) in moves.files.iter().filter(|it| !is_server_only(it.0) && is_server_only(it.1))
    {
        let (mut pending, mut seen) = (vec![from], FxHashSet::default());
        while let Some(path) = pending.pop() {
            if matches!(part_of(path), Some("error" | "layout" | "page")) {
                return Err(MoveError::ServerOnly { file: to.clone(), page: path.clone() });
            }
            let importers = files.importers_of(path).into_iter().filter(|it| seen.insert(*it));
            let paths = importers.map(|it| files.path(it));
            pending.extend(paths.filter(|it| !is_server_only(it)));
        }
    }
    Ok(())
}
