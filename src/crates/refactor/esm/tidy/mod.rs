//! Leaves each changed file as its formatter and its linters' rules of style want it.
//!
//! This comes after all other edits and works on their result, so that none of them has to know.
//!
//! ```js
//! import { b, a } from './lib.js';    // import path from 'node:path';
//! import path from 'node:path';       // import { a, b } from './lib.js';
//! run(a, b);                          //
//!                                     // run(a, b);
//! ```

mod blank_lines;
mod house_style;
mod imports;
mod load_order;
mod names;
mod ordering;
mod outline;
mod reexports;

use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, Code, FileChange, Level, RelPath, TextEditBuilder};
use regraft_js::graph::ModuleId;
use regraft_js::layout;
use regraft_js::syntax::{Language, Style};

pub use self::house_style::HouseStyle;
use self::load_order::LoadOrder;
use self::outline::Outline;
use super::findings::Remark;
use super::plan::Plan;

pub const IMPORT_ORDER: Code = Code {
    name: "import-order",
    level: Level::Left,
    meaning: "A lint rule wants its imports in another order than they load in now, and the \
              difference could show",
    next_step: "Make each module load what it depends on by itself, then migrate again.",
};

/// One changed script.
struct File<'a> {
    /// `None` for a new one.
    id: Option<ModuleId>,
    before: &'a str,
    house: &'a HouseStyle,
    style: Style,
    load_order: &'a LoadOrder<'a>,
}

/// The name of a rule that could only be obeyed by changing what the file does.
struct Conflict(String);

type Step = fn(&File<'_>, &Outline<'_>, &mut TextEditBuilder) -> Result<(), Conflict>;

/// Each works on the result of the one before.
const STEPS: [Step; 5] =
    [reexports::shorten, names::merge_lists, names::sort, imports::sort, blank_lines::add];

/// Fails with the files that have to stay CommonJS.
pub fn tidy(plan: &Plan<'_>, changes: ChangeSet) -> Result<ChangeSet, Vec<(ModuleId, Remark)>> {
    if plan.survey.linters.is_empty() && plan.survey.formatters.is_empty() {
        return Ok(changes);
    }
    let load_order = LoadOrder::new(plan);
    let results = changes.files().par_iter().map(|change| tidy_change(plan, &load_order, change));
    let (files, conflicts): (Vec<_>, Vec<_>) = results.unzip();
    let conflicts: Vec<_> = conflicts.into_iter().flatten().collect();
    if conflicts.is_empty() { Ok(ChangeSet::new(files)) } else { Err(conflicts) }
}

fn tidy_change(
    plan: &Plan<'_>,
    load_order: &LoadOrder<'_>,
    change: &FileChange,
) -> (FileChange, Option<(ModuleId, Remark)>) {
    let (mut change, id) = (change.clone(), plan.graph.id_of(change.path()));
    let (path, before, after) = match &mut change {
        // The code of a file with a stand-in is only new to its path.
        FileChange::Create { path, .. } if is_moved_code(plan, path) => return (change, None),
        FileChange::Create { path, text } => (&*path, "", text),
        FileChange::Edit { to, before, after, .. } => (&*to, &**before, after),
        FileChange::Delete { .. } | FileChange::Rename { .. } => return (change, None),
    };
    let house = HouseStyle::of(plan.survey, path);
    let module = id.map(|id| plan.graph.module(id));
    let Some(language) = module.map(|it| it.language).or_else(|| Language::of(path)) else {
        if let Some(text) = lay_out_data(&house, path, before, after) {
            *after = text.into();
        }
        return (change, None);
    };
    let style = module.map_or_else(|| Style::of_layout(after), |it| it.facts.style);
    let style = house.style(style.with_rare_habits(after));
    let file = File { id, before, house: &house, style, load_order };
    let (text, conflict) = file.arrange(after, language);
    *after = file.lay_out(&text, language).unwrap_or(text).into();
    let blame = |(id, Conflict(rule))| {
        let reason = format!("The rule {rule} would have it load modules in another order.");
        (id, Remark::new(&IMPORT_ORDER, 0, reason))
    };
    (change, id.filter(|id| plan.converts(*id)).zip(conflict).map(blame))
}

fn is_moved_code(plan: &Plan<'_>, path: &RelPath) -> bool {
    let old = plan.graph.id_of(&path.with_extension("js"));
    old.is_some_and(|id| plan.layout.paths[id] == *path)
}

fn lay_out_data(house: &HouseStyle, path: &RelPath, before: &str, after: &str) -> Option<String> {
    let is_json = matches!(path.extension(), "json" | "jsonc" | "") && after.starts_with('{');
    let mut layouts = house.layouts(after).filter(|_| is_json);
    layouts.find_map(|options| layout::json(before, after, &options.for_json()))
}

impl File<'_> {
    fn arrange(&self, text: &str, language: Language) -> (String, Option<Conflict>) {
        let (mut text, mut conflict) = (text.to_owned(), None);
        let mut steps = STEPS.iter().filter(|_| self.house.has_rules_on_order());
        // The text is parsed again only after a step has changed it.
        while let Some(outline) = steps.clone().next().and_then(|_| Outline::read(&text, language))
        {
            let edit = steps.find_map(|step| {
                let mut edit = TextEditBuilder::default();
                let outcome = step(self, &outline, &mut edit).map_err(|it| conflict = Some(it));
                outcome.ok().and(edit.finish().ok()).filter(|edit| !edit.is_empty())
            });
            text = edit.unwrap_or_default().apply(&text);
        }
        (text, conflict)
    }

    fn lay_out(&self, text: &str, language: Language) -> Option<String> {
        let mut layouts = self.house.layouts(text);
        let formatted =
            layouts.find_map(|options| layout::code(self.before, text, language, &options));
        formatted.or_else(|| {
            let has_grown =
                |line: &str| self.house.is_too_long(line) && !self.before.contains(line);
            let is_wanted = |code: &str| code.lines().any(has_grown);
            let options =
                self.house.layout_for_long_lines(self.style).filter(|_| is_wanted(text))?;
            layout::code_where(text, language, &options, &is_wanted)
        })
    }
}
