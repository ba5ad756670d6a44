//! Moves the statements between TypeScript's imports into modules of their own, which run in the same
//! order in either format. The migration then starts from the result.
//!
//! ```ts
//! dotenv.config();             // import 'dotenv/config';
//! import { db } from './db';
//! process.env.MODE = db.mode;  // import './main.setup';
//! import { app } from './app';
//! ```

use regraft_base::edit::{FileChange, Range, RelPath, TextEditBuilder};
use regraft_js::facts::{ImportedName, LOAD, Runtime, Site, SiteKind, SymbolKind};
use regraft_js::graph::{Module, ModuleId};
use regraft_js::syntax::names::words;
use regraft_js::syntax::{Style, print};
use rustc_hash::FxHashSet;

use super::constraints::Constraint;
use super::plan::Plan;

/// The changes for one file, which are only worth making if it then converts.
pub struct Preparation {
    pub file: RelPath,
    pub changes: Vec<FileChange>,
}

pub fn prepare(plan: &Plan<'_>) -> Vec<Preparation> {
    plan.graph.ids().filter_map(|id| Splitter::new(plan, id)?.split()).collect()
}

struct Splitter<'a> {
    plan: &'a Plan<'a>,
    id: ModuleId,
    module: &'a Module,
    style: Style,
    /// Each run of statements with effects that an import has to wait for.
    runs: Vec<&'a [Range]>,
    edit: TextEditBuilder,
    created: Vec<FileChange>,
}

impl<'a> Splitter<'a> {
    fn new(plan: &'a Plan<'a>, id: ModuleId) -> Option<Self> {
        let module = plan.graph.module(id);
        let facts = &module.facts;
        let imports = facts.sites.iter().filter(|site| site.import().is_some());
        let imports: Vec<u32> = imports.map(|site| site.range.start).collect();
        let is_import = |statement: &Range| imports.binary_search(&statement.start).is_ok();
        let first_code = facts.statements.iter().find(|it| !is_import(it))?;
        let held = imports
            .last()
            .filter(|last| **last > first_code.start)
            .and_then(|_| plan.last_held_import(id))?;
        let above =
            &facts.statements[..facts.statements.partition_point(|it| it.start < held.start)];
        let acts = |run: &&[Range]| {
            let mut steps = facts.routine(LOAD).steps.iter().map(|(at, _)| Range::empty(*at));
            !run.is_empty() && steps.any(|at| span(run).contains(at))
        };
        let runs = above.split(is_import).filter(acts).collect();
        let (edit, created) = Default::default();
        Some(Self { plan, id, module, style: facts.style, runs, edit, created })
    }

    fn split(mut self) -> Option<Preparation> {
        for (index, run) in self.runs.clone().into_iter().enumerate() {
            match run.iter().map(|it| self.set_up_file(*it)).collect::<Option<Vec<_>>>() {
                Some(files) => {
                    for (statement, file) in run.iter().zip(files) {
                        self.edit.replace(*statement, self.import("", file));
                    }
                }
                None if self.move_out(run).is_some() => {}
                // What follows code that stays can only wait for it.
                None => {
                    self.runs.truncate(index);
                    break;
                }
            }
        }
        self.drop_moved_imports();
        let Module { path, text, .. } = self.module;
        let edit = self.edit.finish().ok()?;
        self.created.push(FileChange::splice(
            path.clone(),
            path.clone(),
            &text.content,
            &edit,
            text.executable,
        )?);
        Some(Preparation { file: path.clone(), changes: self.created })
    }

    /// The `dotenv/config` that does what this statement does.
    fn set_up_file(&self, statement: Range) -> Option<&'a str> {
        let mut sites = self.module.facts.sites.iter();
        sites
            .find(|it| matches!(it.kind, SiteKind::SetUp { .. }) && statement.contains(it.range))?
            .specifier
            .fixed()
    }

    fn move_out(&mut self, run: &[Range]) -> Option<()> {
        let (source, newline) = (self.module.source(), self.style.newline);
        let whole = span(run);
        // The comments that open a file are about all of it.
        let is_first = self.module.facts.statements.first() == run.first();
        let start = if is_first { whole.start } else { source.attached_start(whole.start) };
        let moved = Range::new(start, source.trailing_end(whole.end));
        let shared = self.shared_names(run)?;
        let path = self.free_path()?;
        let is_used =
            |name: &ImportedName| name.references.iter().any(|(at, _)| whole.contains(*at));
        let imports: Vec<_> = self
            .module
            .facts
            .sites
            .iter()
            .filter_map(|site| self.import_of(site, is_used))
            .collect();
        let names = print::braces(&shared, 0, self.style);
        let exports =
            (!shared.is_empty()).then(|| format!("export {names}{}", self.style.semicolon()));
        // Without an import or an export, TypeScript takes a file for a script.
        let exports = exports
            .or(imports.is_empty().then(|| format!("export {{}}{}", self.style.semicolon())));
        let parts =
            [imports.join(newline), moved.of(source.text).to_owned(), exports.unwrap_or_default()];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        let clause = if shared.is_empty() { "" } else { &names };
        self.edit.replace(moved, self.import(clause, &format!("./{}", path.stem())));
        self.created.push(FileChange::Create {
            path,
            text: (parts.join(&newline.repeat(2)) + newline).into(),
        });
        Some(())
    }

    /// The constants of `run` that the rest of the file needs. `None` if the two cannot be parted.
    fn shared_names(&self, run: &[Range]) -> Option<Vec<String>> {
        let (facts, source, whole) = (&self.module.facts, self.module.source(), span(run));
        let inside: FxHashSet<_> = words(whole.of(source.text)).collect();
        let outside: FxHashSet<_> = words(source.slice(0, whole.start))
            .chain(words(source.slice(whole.end, source.end())))
            .collect();
        let is_shared = |name: &str| inside.contains(name) && outside.contains(name);
        let is_about_file = facts
            .runtime
            .iter()
            .any(|it| whole.contains(it.range) && !matches!(it.kind, Runtime::Dirname { .. }));
        let exports = run.iter().any(|it| it.of(source.text).starts_with("export"))
            || facts.exports.references.iter().any(|it| whole.contains(it.range));
        if is_about_file || exports || facts.typed.types.iter().any(|name| is_shared(name)) {
            return None;
        }
        let own = facts
            .symbols
            .iter()
            .filter(|it| it.top_level && it.kind != SymbolKind::Import && is_shared(&it.name));
        own.map(|symbol| {
            let declaration = symbol.statement.unwrap_or(Range::empty(symbol.ready_at));
            (symbol.is_constant() && whole.contains(declaration)).then(|| symbol.name.to_string())
        })
        .collect()
    }

    /// `None` if code may take each file of the folder for a plugin or the like.
    fn free_path(&self) -> Option<RelPath> {
        let (plan, path) = (self.plan, &self.module.path);
        if plan.constraints.listed_folders.contains(&path.parent())
            || plan.has(self.id, Constraint::KeepText)
        {
            return None;
        }
        let number = Some(self.created.len() + 1).filter(|it| *it > 1).map(|it| it.to_string());
        let name =
            format!("{}.setup{}.{}", path.stem(), number.unwrap_or_default(), path.extension());
        Some(path.parent().child(&name))
            .filter(|it| plan.graph.workspace().kind(it.as_str()).is_none())
    }

    fn drop_moved_imports(&mut self) {
        let source = self.module.source();
        for (_, site, target) in self.module.sites() {
            let is_moved =
                |(at, _): &(Range, _)| self.runs.iter().any(|run| span(run).contains(*at));
            let stays = |name: &ImportedName| {
                name.references.is_empty() || !name.references.iter().all(is_moved)
            };
            if site.import().is_none_or(|import| import.all_names().all(stays)) {
                continue;
            }
            // One of the project's own files keeps its turn.
            let bare =
                target.module().filter(|_| site.is_needed_at_runtime()).and(site.specifier.fixed());
            match self.import_of(site, stays).or(bare.map(|specifier| self.import("", specifier))) {
                Some(text) => self.edit.replace(site.range, text),
                None => {
                    let is_alone =
                        source.starts_line(site.range.start) && source.ends_line(site.range.end);
                    let end = if is_alone {
                        source.next_token(site.range.end).min(source.next_line(site.range.end))
                    } else {
                        site.range.end
                    };
                    self.edit.delete(Range::new(site.range.start, end));
                }
            }
        }
    }

    /// The site's declaration with only some of its names, unless that leaves none.
    fn import_of(&self, site: &Site, wanted: impl Fn(&ImportedName) -> bool) -> Option<String> {
        let (import, text) =
            (site.import().filter(|it| !it.is_export)?, &*self.module.text.content);
        if import.all_names().all(&wanted) {
            return (!import.is_bare()).then(|| site.range.of(text).to_owned());
        }
        let written = |name: &ImportedName| wanted(name).then(|| name.range.of(text).to_owned());
        let names: Vec<_> = import.names.iter().filter_map(written).collect();
        let list = (!names.is_empty())
            .then(|| print::braces(&names, site.argument.of(text).len() + 14, self.style));
        let parts: Vec<_> = import
            .default
            .iter()
            .chain(&import.namespace)
            .filter_map(written)
            .chain(list)
            .collect();
        let clause = format!("{}{}", if import.type_only { "type " } else { "" }, parts.join(", "));
        (!parts.is_empty())
            .then(|| self.import(&clause, site.specifier.fixed().unwrap_or_default()))
    }

    fn import(&self, clause: &str, specifier: &str) -> String {
        let from = if clause.is_empty() { String::new() } else { format!("{clause} from ") };
        format!(
            "import {from}{}{}",
            print::string(specifier, self.style.quote),
            self.style.semicolon()
        )
    }
}

fn span(run: &[Range]) -> Range {
    Range::new(run[0].start, run[run.len() - 1].end)
}
