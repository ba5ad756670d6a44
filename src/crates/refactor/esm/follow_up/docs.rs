//! Docs and lists of ignored files follow a rename.
//!
//! ```text
//! Run `node scripts/seed.js`.     Run `node scripts/seed.cjs`.
//! Add it to your .eslintrc.js.    stays, as that is the reader's file
//! ```

use regraft_base::edit::{Range, RelPath};
use regraft_base::workspace::protected_kind;
use regraft_js::graph::ModuleId;
use regraft_js::project::script::{lines, replace_words, words};
use regraft_js::tools::config_files::looks_like_config;
use regraft_js::tools::{TextKind, text_kind};

use super::FollowUp;
use crate::esm::conventions::is_fixture;

/// In the docs of a library, these are likelier to be its user's files than its own.
const COMMON_STEMS: &[&str] = &["app", "config", "example", "index", "main", "server", "test"];

impl FollowUp<'_> {
    pub(super) fn update_docs(&mut self) {
        let mut builds = self.plan.survey.builds.all().iter();
        if self.renamed.is_empty() && builds.all(|it| it.build.new_endings.is_empty()) {
            return;
        }
        let (graph, workspace) = (self.plan.graph, self.plan.graph.workspace());
        for path in workspace.files().filter(|path| graph.id_of(path).is_none()) {
            if let Some(kind @ (TextKind::Docs | TextKind::IgnoreList)) = text_kind(path)
                && !is_fixture(path)
                && protected_kind(path).is_none()
                && let Ok(text) = workspace.read_whole(path)
            {
                self.update_page(path, kind, text);
            }
        }
    }

    fn update_page(&mut self, path: &RelPath, kind: TextKind, text: &str) {
        let old: Vec<_> = lines(text).collect();
        for block in old.chunk_by(|a, b| a.1.starts_with('|') && b.1.starts_with('|')) {
            let mut new: Vec<_> =
                block.iter().map(|(_, line)| self.updated_line(path, kind, line)).collect();
            let width = |line: &str| line.trim_end().chars().count();
            if block.len() > 1 && block.iter().all(|(_, line)| width(line) == width(block[0].1)) {
                align(block, &mut new);
            }
            for ((at, old), new) in block.iter().zip(new).filter(|((_, old), new)| old != new) {
                self.edits.replace(path, Range::new(*at, at + old.len() as u32), new);
            }
        }
    }

    fn updated_line(&self, file: &RelPath, kind: TextKind, line: &str) -> String {
        replace_words(line, words(line), |word| {
            if word.previous == "node"
                && let Some(new) = self.plan.new_output_name(
                    self.plan.graph.owner_of(file),
                    &file.parent(),
                    word.text,
                )
            {
                return Some(new);
            }
            // In prose, as in `see [lib/a.js].`, a path is in brackets or ends a sentence.
            let (stem, rest) = word.text.rsplit_once(".js").filter(|it| !it.0.starts_with("//"))?;
            let id = self.module_in_docs(
                file,
                &format!("{}.js", stem.trim_start_matches(['[', '*', '!', '/'])),
            )?;
            let new = self.renamed.get(&id)?;
            let is_link = line[..word.offset].ends_with("](");
            let stays = rest.trim_start_matches('.').starts_with(char::is_alphanumeric)
                || self.plan.layout.stand_ins.contains(&id)
                || (kind == TextKind::Docs && !is_link && self.may_be_the_readers(id));
            (!stays).then(|| format!("{stem}.{}{rest}", new.extension()))
        })
    }

    fn module_in_docs(&self, file: &RelPath, path: &str) -> Option<ModuleId> {
        let graph = self.plan.graph;
        let folders = [&file.parent(), &graph.package(graph.owner_of(file)).folder];
        folders.iter().find_map(|folder| graph.id_of(&folder.join(path)?))
    }

    fn may_be_the_readers(&self, id: ModuleId) -> bool {
        let (survey, path) = (self.plan.survey, self.plan.survey.path_in_package(id));
        survey.is_published(survey.graph.module(id).package)
            && (looks_like_config(path) || COMMON_STEMS.contains(&path.trim_end_matches(".js")))
    }
}

/// A formatter wants the bars of a table to stay in line.
fn align(old: &[(u32, &str)], rows: &mut [String]) {
    let mut cells: Vec<Vec<_>> =
        rows.iter().map(|row| row.split('|').map(str::to_owned).collect()).collect();
    let columns = cells[0].len();
    if cells.iter().any(|row| row.len() != columns)
        || old.iter().zip(&*rows).all(|(old, new)| old.1 == new)
    {
        return;
    }
    for column in 1..columns - 1 {
        let width =
            cells.iter().map(|row| row[column].trim_end().chars().count() + 1).max().unwrap_or(0);
        for (index, row) in cells.iter_mut().enumerate() {
            let cell = row[column].trim_end();
            let lack = width - 1 - cell.chars().count();
            row[column] = match index {
                1 => format!("{} ", cell.replacen('-', &"-".repeat(lack + 1), 1)),
                _ => format!("{cell}{} ", " ".repeat(lack)),
            };
        }
    }
    rows.iter_mut().zip(cells).for_each(|(row, cells)| *row = cells.join("|"));
}
