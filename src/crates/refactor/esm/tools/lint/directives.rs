//! Comments that turn off a rule about `require`.
//!
//! ```js
//! // eslint-disable-next-line global-require          goes from TypeScript, or if an unused one fails
//! // eslint-disable-next-line n/no-missing-require    comes to name n/no-missing-import
//! ```

use regraft_base::edit::{Range, TextEdit, TextEditBuilder};
use regraft_js::facts::{Site, SiteKind};
use regraft_js::graph::{Module, ModuleId};
use regraft_js::syntax::Source;
use regraft_js::tools::lint::{Directive, Key};

use super::Linted;
use crate::esm::constraints::Constraint;
use crate::esm::plan::Plan;
use crate::esm::plan::loads::Load;

/// They find nothing in an ES module, where `require` is at most a constant.
const MOOT: [&str; 6] = [
    "global-require",
    "no-path-concat",
    "no-require-imports",
    "no-var-requires",
    "prefer-module",
    "strict",
];

/// They object to the `any` that `require` gives.
const MOOT_WITH_TYPES: [&str; 2] = ["no-unsafe-assignment", "no-unsafe-member-access"];

/// They look at any call of a function named `require`.
const MOOT_WITHOUT_CALLS: [&str; 2] = ["no-commonjs", "no-mixed-requires"];

const OF_WRAPPER: [&str; 5] = ["require", "module", "exports", "__dirname", "__filename"];

/// `edit` converts the file, and has kept its comments as they were, though perhaps elsewhere.
pub fn update(plan: &Plan<'_>, id: ModuleId, edit: TextEdit) -> Result<TextEdit, u32> {
    let source = plan.graph.module(id).source();
    let changes = if plan.converts(id) { changes(plan, id, &edit) } else { Vec::new() };
    if changes.is_empty() {
        return Ok(edit);
    }
    let mut splices = edit.splices().to_vec();
    for (comment, new) in changes {
        let old = comment.of(source.text);
        let is_moved = edit.splices().iter().any(|(range, _)| range.contains(comment));
        if !is_moved {
            let mut range =
                if new.is_empty() { with_spaces(source.text, comment) } else { comment };
            // The white space around it may be another edit's already.
            for (other, _) in edit.splices() {
                if other.end <= comment.start {
                    range.start = range.start.max(other.end);
                } else {
                    range.end = range.end.min(other.start);
                }
            }
            splices.push((range, new));
        } else if let Some((at, text)) =
            splices.iter_mut().find_map(|(_, text)| Some((text.find(old)?, text)))
        {
            let found = Range::new(at as u32, (at + old.len()) as u32);
            let Range { start, end } =
                if new.is_empty() { with_spaces(text, found) } else { found };
            text.replace_range(start as usize..end as usize, &new);
        }
    }
    let mut builder = TextEditBuilder::default();
    splices.into_iter().for_each(|(range, text)| builder.replace(range, text));
    builder.finish()
}

/// Each comment that changes, with its new text. That is empty if it goes.
fn changes(plan: &Plan<'_>, id: ModuleId, edit: &TextEdit) -> Vec<(Range, String)> {
    let module = plan.graph.module(id);
    let comments = module.facts.comments.iter();
    let directives: Vec<_> = comments
        .filter_map(|it| Some((*it, Directive::parse(it.of(&module.text.content))?)))
        .collect();
    if directives.is_empty() {
        return Vec::new();
    }
    let linters = plan.survey.linters.of(&module.path);
    let files: Vec<_> =
        linters.iter().map(|(linter, settings)| Linted { id, linter, settings }).collect();
    let change = |(comment, directive): (Range, Directive<'_>)| {
        let names = if directive.declares_globals() {
            used_globals(&files, &directive)
        } else {
            let reach = directive.reach(module.source(), comment);
            if keeps_import_equals(module, edit, reach) {
                return None;
            }
            needed_rules(plan, id, &files, &directive, reach)
        };
        let text = if names.is_empty() { String::new() } else { directive.with_rules(&names) };
        (names != directive.rules).then_some((comment, text))
    };
    directives.into_iter().filter_map(change).collect()
}

/// Whether this code still has an `import a = require('a')` after the edit.
fn keeps_import_equals(module: &Module, edit: &TextEdit, reach: Range) -> bool {
    let is_replaced = |site: &Site| {
        let mut splices = edit.splices().iter();
        splices.any(|(range, text)| range.contains(site.range) && !text.contains("= require("))
    };
    module.facts.sites.iter().any(|site| {
        matches!(site.kind, SiteKind::ImportEquals(_))
            && reach.contains(Range::empty(site.range.start))
            && !is_replaced(site)
    })
}

/// `no-unused-vars` reports a global that a comment declares in vain.
fn used_globals(files: &[Linted<'_>], directive: &Directive<'_>) -> Vec<String> {
    let is_checked = files.iter().any(|file| file.has("no-unused-vars"));
    let is_gone =
        |entry: &str| entry.split(':').next().is_some_and(|it| OF_WRAPPER.contains(&it.trim()));
    directive
        .rules
        .iter()
        .filter(|it| !(is_checked && is_gone(it)))
        .map(|it| (*it).to_owned())
        .collect()
}

fn needed_rules(
    plan: &Plan<'_>,
    id: ModuleId,
    files: &[Linted<'_>],
    directive: &Directive<'_>,
    reach: Range,
) -> Vec<String> {
    let rejects_unused = files.iter().any(|it| it.linter.rejects_unused_directives(it.settings));
    let sites = plan
        .graph
        .module(id)
        .sites()
        .filter(|(_, site, _)| reach.contains(Range::empty(site.range.start)));
    let loads: Vec<_> = sites.map(|(site, it, _)| (plan.load(id, site), it)).collect();
    let has_call = loads.iter().any(|(load, _)| matches!(load, Load::Bridged(_)));
    let has_import = loads.iter().any(|(load, _)| load.link().is_some());
    let is_import_now = matches!(loads[..], [(Load::Static(_), site)] if site.import().is_none());
    // Such a file keeps the `require` and the `__dirname` of CommonJS.
    let has_wrapper = plan.graph.module(id).facts.runtime.iter().any(|it| reach.contains(it.range));
    let is_as_before = plan.has(id, Constraint::OnlyCompiled)
        && (has_wrapper || !has_import || loads.iter().any(|(load, _)| load.link().is_none()));
    if is_as_before {
        return directive.rules.iter().map(|it| (*it).to_owned()).collect();
    }
    let is_dead = plan.graph.module(id).language.is_typescript() && has_import && !has_call;
    let mut rules = Vec::new();
    for &rule in &directive.rules {
        let name = rule.rsplit('/').next().unwrap_or(rule);
        let twin = rule.strip_suffix("-require").map(|stem| format!("{stem}-import"));
        let twin = twin
            .filter(|twin| files.iter().any(|it| it.settings.enables(&Key::Rule(twin.clone()))));
        let is_about_calls = MOOT_WITHOUT_CALLS.contains(&name) || name.ends_with("-require");
        let is_moot = MOOT.contains(&name)
            || (is_about_calls && !has_call)
            || (MOOT_WITH_TYPES.contains(&name) && is_import_now && reach.start > 0);
        if !(is_moot && (is_dead || rejects_unused || twin.is_some())) {
            rules.push(rule.to_owned());
        }
        rules.extend(twin.filter(|twin| has_import && !directive.rules.contains(&twin.as_str())));
    }
    rules
}

/// A comment with its line, or with the spaces that part it from the code.
fn with_spaces(text: &str, comment: Range) -> Range {
    let source = Source { text, comments: &[] };
    match (source.starts_line(comment.start), source.ends_line(comment.end)) {
        (true, true) => {
            let end = source.next_line(comment.end);
            let opens_file = comment.start == 0 && source.ends_line(end);
            Range::new(
                source.line_start(comment.start),
                if opens_file { source.next_line(end) } else { end },
            )
        }
        (_, true) => {
            Range::new(source.slice(0, comment.start).trim_end().len() as u32, comment.end)
        }
        (_, false) => Range::new(comment.start, source.skip_spaces(comment.end)),
    }
}
