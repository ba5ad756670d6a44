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

mod abbreviations;
mod blank_lines;
mod house_style;
mod imports;
mod load_order;
mod names;
mod ordering;
mod outline;
mod reexports;
mod resorting;
mod unmet_rules;

use std::sync::Arc;

use regraft_base::edit::{ChangeSet, Code, FileChange, Level, RelPath, TextEditBuilder};
use regraft_base::threads::{LARGE_BYTES, map_large_first};
use regraft_js::graph::{Module, ModuleId};
use regraft_js::layout::{self, Before};
use regraft_js::syntax::{Language, Style};
use regraft_js::tools::lint::Rule;

pub use self::abbreviations::spelled_out;
pub use self::house_style::{HouseStyle, exceeds_max_len};
use self::load_order::LoadOrder;
use self::outline::Outline;
use super::findings::Remark;
use super::plan::Plan;

pub const IMPORT_ORDER: Code = Code {
    name: "import-order",
    level: Level::Left,
    meaning: "A tool wants its imports or exports in an order that regraft does not write, or in \
              which its modules would load differently",
    next_step: "Convert the file by hand, and let that tool sort it.",
};

/// One changed script.
struct File<'a> {
    /// `None` for a new one.
    id: Option<ModuleId>,
    module: Option<&'a Module>,
    before: &'a str,
    house: &'a HouseStyle,
    style: Style,
    load_order: &'a LoadOrder<'a>,
}

/// Why a rule cannot be obeyed, as a sentence.
struct Conflict(String);

impl Conflict {
    fn of_order(rule: &Rule) -> Self {
        Self(format!("The rule {} would have it load modules in another order.", rule.name))
    }
}

type Step = fn(&File<'_>, &Outline<'_>, &mut TextEditBuilder) -> Result<(), Conflict>;

/// Each works on the result of the one before.
const STEPS: [Step; 7] = [
    reexports::shorten,
    names::merge_lists,
    names::sort,
    imports::sort,
    resorting::restore,
    blank_lines::add,
    unmet_rules::check,
];

/// Fails with the files that have to stay CommonJS.
pub fn tidy(plan: &Plan<'_>, changes: ChangeSet) -> Result<ChangeSet, Vec<(ModuleId, Remark)>> {
    if plan.survey.linters.is_empty() && plan.survey.formatters.is_empty() {
        return Ok(changes);
    }
    let load_order = LoadOrder::new(plan);
    let is_large =
        |it: &FileChange| matches!(it, FileChange::Edit { after, .. } if after.len() > LARGE_BYTES);
    let results =
        map_large_first(changes.files(), is_large, |it| tidy_change(plan, &load_order, it));
    let (files, conflicts): (Vec<_>, Vec<_>) = results.into_iter().unzip();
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
        FileChange::Create { path, text } => {
            (&*path, moved_code(plan, path).unwrap_or_default(), text)
        }
        FileChange::Edit { to, before, after, .. } => (&*to, before.clone(), after),
        FileChange::Delete { .. } | FileChange::Rename { .. } => return (change, None),
    };
    let house = HouseStyle::of(plan.survey, path);
    let module = id.map(|id| plan.graph.module(id));
    let Some(language) = module.map(|it| it.language).or_else(|| Language::of(path)) else {
        if let Some(text) = lay_out_data(&house, path, &before, after) {
            *after = text.into();
        }
        return (change, None);
    };
    let mut conflict = None;
    if house.has_rules_on_order() || house.limits_lines() {
        let style = module.map_or_else(|| Style::of_layout(after), |it| it.facts.style);
        let style = house.style(style.with_rare_habits(after));
        let file = File { id, module, before: &before, house: &house, style, load_order };
        let arranged;
        (arranged, conflict) = file.arrange(after, language);
        *after = file.break_long_lines(&arranged, language).unwrap_or(arranged).into();
    }
    let layouts: Vec<_> = house.layouts(after).collect();
    if !layouts.is_empty() {
        let statements = module.map_or(&[][..], |it| &it.facts.statements);
        let input = (after.clone(), (before, language, layouts));
        *after = plan.graph.workspace().remembered(path, input, |(text, (before, _, layouts))| {
            let before = Before { text: before, statements };
            let laid_out = layouts.iter().find_map(|it| layout::code(before, text, language, it));
            laid_out.filter(|new| *new != **text).map_or_else(|| text.clone(), Arc::from)
        });
    }
    let blame = |(id, Conflict(reason))| (id, Remark::new(&IMPORT_ORDER, 0, reason));
    (change, id.filter(|id| plan.converts(*id)).zip(conflict).map(blame))
}

/// What a file had before it left its path to a stand-in.
fn moved_code(plan: &Plan<'_>, path: &RelPath) -> Option<Arc<str>> {
    let id = plan.graph.id_of(&path.with_extension("js"))?;
    (plan.layout.paths[id] == *path).then(|| plan.graph.module(id).text.content.clone())
}

fn lay_out_data(house: &HouseStyle, path: &RelPath, before: &str, after: &str) -> Option<String> {
    house.layouts(after).find_map(|options| match path.extension() {
        "json" | "jsonc" | "" if after.starts_with('{') => {
            layout::json(before, after, &options.for_json())
        }
        _ if options.is_biome() => None,
        "yaml" | "yml" => layout::yaml(path, before, after, &options),
        "md" => layout::markdown(before, after),
        _ => None,
    })
}

/// For new code in or beside a module.
pub fn style_of(plan: &Plan<'_>, id: ModuleId) -> Style {
    let module = plan.graph.module(id);
    let habits = module.facts.style.with_rare_habits(&module.text.content);
    HouseStyle::of(plan.survey, &plan.layout.paths[id]).style(habits)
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

    fn break_long_lines(&self, text: &str, language: Language) -> Option<String> {
        let has_grown = |line: &str| self.house.is_too_long(line) && !self.before.contains(line);
        let is_wanted = |code: &str| code.lines().any(has_grown);
        let options = self.house.layout_for_long_lines(self.style).filter(|_| is_wanted(text))?;
        layout::code_where(text, language, &options, &is_wanted)
    }
}
