//! Lists and removes the files, exports and imports that nothing uses.
//!
//! ```js
//! import { gone, round } from './money.js';      import { round } from './money.js';
//! export const RATE = 0.2;                   ->  const RATE = 0.2;
//! export const old = () => gone();
//! export const tax = (n) => round(n * RATE);     export const tax = (n) => round(n * RATE);
//! ```

mod mentions;
mod roots;
mod survey;

use std::collections::BTreeSet;
use std::sync::Arc;

use regraft_base::edit::{ChangeSet, Code, Finding, Level, Place, RelPath};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::Workspace;
use regraft_js::module::{
    Export, ExportForm, ImportForm, Module, Nature, Statement, StatementKind,
};
use regraft_js::symbols::files::{FileId, Files};
use regraft_js::symbols::findings::PUBLIC_API;
use regraft_js::symbols::index::Role;
use regraft_js::symbols::linker::Linker;
use regraft_js::syntax::names::words;
use serde::{Deserialize, Serialize};
use swc_atoms::Atom;

pub(crate) use self::roots::{is_for_a_framework, loaded_from_outside};
use self::survey::survey;
pub use self::survey::{Item, Kind};
use crate::editing::{Drafts, statements};
use crate::verified::vet;

pub const UNUSED_KEPT: Code = Code {
    name: "unused-kept",
    level: Level::Left,
    meaning: "An unused export stays, since working out its value may do something, or it shares a declaration",
    next_step: "Delete it by hand if that has no effect.",
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    /// Files or folders, as given by the user. Empty means everything.
    pub only: Vec<String>,
    pub remove: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Unused {
    pub unused: Vec<Item>,
}

pub fn find_unused(
    workspace: &Arc<Workspace>,
    options: &Options,
    progress: &Progress,
) -> Result<Unused> {
    progress.begin("following imports", 0);
    let only: Vec<_> = options.only.iter().map(|it| workspace.locate(it)).collect::<Result<_>>()?;
    Ok(Unused { unused: within(survey(&Linker::new(Files::new(workspace))), &only) })
}

fn within(mut items: Vec<Item>, only: &[RelPath]) -> Vec<Item> {
    items.retain(|item| only.is_empty() || only.iter().any(|it| item.file.is_within(it)));
    items
}

/// What one removal frees goes in the next round.
pub fn remove_unused(
    workspace: &Arc<Workspace>,
    options: &Options,
    progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Unused)> {
    progress.begin("following imports", 0);
    let only: Vec<_> = options.only.iter().map(|it| workspace.locate(it)).collect::<Result<_>>()?;
    let (mut changes, mut removed, mut findings) = (ChangeSet::default(), Vec::new(), Vec::new());
    loop {
        let tree = workspace.fork().after(&changes);
        let linker = Linker::new(Files::new(&tree));
        let all = survey(&linker);
        let mut items = within(all.clone(), &only);
        // Unused code outside the selection stays, and so has to keep what it imports.
        let staying: BTreeSet<_> = all
            .iter()
            .filter(|it| !items.contains(it))
            .filter_map(|it| linker.files.id(&it.file))
            .collect();
        items.retain(|item| staying.is_empty() || !is_wanted_by(&linker.files, item, &staying));
        let mut drafts = Drafts::new(&linker.files);
        let mut by_file = items.clone();
        // Files go first, since what they load does not count as loaded.
        by_file.sort_by_key(|it| (it.kind != Kind::File, it.file.clone()));
        let mut kept = Vec::new();
        for own in by_file.chunk_by(|a, b| a.file == b.file) {
            kept.extend(remove_in_file(&mut drafts, own)?);
        }
        let step = drafts.finish()?;
        if changes.is_empty() {
            let why = |it: &Item| {
                UNUSED_KEPT.at(
                    Place { file: it.file.clone(), position: it.position },
                    format!("Nothing uses `{}`.", it.name),
                )
            };
            findings
                .extend(kept.iter().map(|it| why(it)).chain(deep_importers(&linker.files, &items)));
        }
        if step.is_empty() {
            break;
        }
        removed.extend(items.iter().filter(|it| !kept.contains(it)).cloned());
        changes = changes.then(&step);
    }
    findings.extend(vet(workspace, &changes, progress)?);
    Ok((changes, findings, Unused { unused: removed }))
}

fn is_wanted_by(files: &Files<'_>, item: &Item, importers: &BTreeSet<FileId>) -> bool {
    let any_has = |name: &str| {
        importers
            .iter()
            .any(|it| *files.path(*it) != item.file && words(files.text(*it)).any(|it| it == name))
    };
    let any_imports = || files.importers_of(&item.file).iter().any(|it| importers.contains(it));
    match item.kind {
        Kind::Import => false,
        Kind::Export if item.name != "default" => any_has(&item.name),
        Kind::Export | Kind::File => any_imports(),
    }
}

/// Without an `exports` map, a package's users can import any file of it.
fn deep_importers(files: &Files<'_>, items: &[Item]) -> Option<Finding> {
    let is_open =
        |it: &&Item| {
            files.project.owners_of(&it.file).next().is_some_and(|it| {
                it.manifest.is_published() && it.manifest.get("exports").is_none()
            })
        };
    let item = items.iter().filter(|it| it.kind != Kind::Import).find(is_open)?;
    Some(PUBLIC_API.at(
        Place { file: item.file.clone(), position: item.position },
        "Its package has no `exports` map, so its users may import this by its path.",
    ))
}

/// Returns those that have to stay.
fn remove_in_file<'i>(drafts: &mut Drafts<'_>, items: &'i [Item]) -> Result<Vec<&'i Item>> {
    let path = &items[0].file;
    if items[0].kind == Kind::File {
        drafts.delete(path);
        return Ok(Vec::new());
    }
    let module = drafts.module(path)?;
    let has = |kind, name: &str| items.iter().any(|it| it.kind == kind && it.name == name);
    let can_go = |export: &Export| {
        let shares_keyword = matches!(export.form, ExportForm::Keyword(_))
            && module
                .exports
                .iter()
                .any(|it| it.statement == export.statement && !has(Kind::Export, &it.name));
        let is_stuck = |local: &Atom| {
            module.binding(local).is_none()
                && !is_used(&module, local)
                && !is_removable(&module, local)
        };
        !shares_keyword
            && export.local.as_ref().map_or(export.nature < Nature::Acts, |it| {
                !is_stuck(it)
                    || !matches!(export.form, ExportForm::Keyword(_)) && module.is_commonjs()
            })
    };
    let stays = |item: &&Item| {
        item.kind == Kind::Export
            && module.exports.iter().any(|it| it.name == *item.name && !can_go(it))
    };
    let kept: Vec<_> = items.iter().filter(stays).collect();
    let goes = |name: &str| has(Kind::Export, name) && kept.iter().all(|it| it.name != name);

    // TypeScript has never loaded an import with no use, unless it is told to keep them all.
    let is_elided = module.language.is_typescript()
        && !drafts.files.project.read_tsconfigs().any(|it| it.is_on("verbatimModuleSyntax"));
    drafts.remove_imports(path, !is_elided, |import, it| {
        import.form != ImportForm::Reexport && has(Kind::Import, &it.local)
    })?;
    drafts.remove_imports(path, true, |import, it| {
        import.form == ImportForm::Reexport && goes(&it.local)
    })?;
    drafts.unexport(path, |it| goes(&it.name))?;
    let had_use = module.used_names();
    loop {
        let now = drafts.module(path)?;
        let is_freed = |name: &Atom| {
            had_use.contains(name)
                && !now.is_exported(name)
                && !is_used(&now, name)
                && is_removable(&now, name)
        };
        let Some(statement) =
            now.statements.iter().rfind(|it| is_own(it) && it.names.iter().all(is_freed))
        else {
            break;
        };
        let (range, text) =
            statements::removal(&now, statements::with_comments(&now, statement.range));
        drafts.replace(&now, range, text)?;
    }
    drafts.drop_freed_imports(path)?;
    drafts.tidy_remains(&module, true)?;
    Ok(kept)
}

fn is_own(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Declaration | StatementKind::Extension)
}

/// Whether code other than its own declaration and its export has it.
fn is_used(module: &Module, name: &Atom) -> bool {
    let is_about_it =
        |it: &Statement| it.kind == StatementKind::Listing || is_own(it) && it.names.contains(name);
    let is_code = |role| role != Role::Doc || !module.language.is_typescript();
    module.uses().any(|used| {
        used.text == *name
            && is_code(used.role)
            && !module.statements.iter().any(|it| {
                is_about_it(it) && statements::with_comments(module, it.range).contains(used.range)
            })
    })
}

fn is_removable(module: &Module, name: &Atom) -> bool {
    module
        .statements
        .iter()
        .filter(|it| is_own(it) && it.names.contains(name))
        .all(|it| it.nature < Nature::Acts && it.names.len() == 1)
}
