//! The imports in the JSDoc comments of files that tsc checks.
//!
//! ```js
//! /** @param {import('./user')} user */   // import('./user.js').default
//! /** @type {db.Row} */                   // import('./db.js').Row, if `db` becomes a default import
//! ```

use regraft_base::edit::Range;
use regraft_js::facts::{Form, Pattern};
use regraft_js::graph::{Module, ModuleId, Target};
use regraft_js::project::is_relative;
use regraft_js::syntax::jsdoc::{Mention, Use, mentions};
use regraft_js::syntax::{Language, print};

use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::emit::Emitter;
use crate::esm::plan::shapes::ShapeKind;
use crate::esm::rules::Rule;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(export_named_values);

pub struct Import {
    mention: Mention,
    specifier: Range,
    /// The file that tsc reads.
    types: ModuleId,
    /// The same, or the script that it describes.
    pub code: ModuleId,
}

fn all_mentions(module: &Module) -> impl Iterator<Item = Mention> {
    module.facts.comments.iter().flat_map(|comment| mentions(&module.text.content, *comment))
}

/// Those that lead to files of the workspace.
pub fn imports(survey: &Survey<'_>, module: &Module) -> impl Iterator<Item = Import> {
    all_mentions(module).filter_map(|mention| {
        let specifier = mention.specifier?;
        let types = survey.typings.resolve(
            survey.graph,
            &module.path,
            specifier.of(&module.text.content),
        )?;
        Some(Import {
            mention,
            specifier,
            types,
            code: survey.typings.described_by(types).unwrap_or(types),
        })
    })
}

/// `import('./errors').Timeout` needs a named export, though no code imports one.
fn export_named_values(survey: &Survey<'_>, out: &mut Constraints) {
    let graph = survey.graph;
    for module in
        survey.js_checks.runs.iter().flat_map(|run| &run.checked).map(|id| graph.module(*id))
    {
        for Import { mention, types, .. } in imports(survey, module) {
            let target = graph.module(types);
            let Some(name) = mention.path.first().map(|it| it.of(&module.text.content)) else {
                continue;
            };
            let is_one_object =
                || target.referrers.iter().any(|(from, site)| graph.site(*from, *site).usage.whole);
            let is_typedef =
                |it: Mention| it.how == Use::Typedef && it.path[0].of(&target.text.content) == name;
            if target.language == Language::JavaScript
                && is_one_object()
                && !all_mentions(target).any(is_typedef)
            {
                out.add(
                    types,
                    Constraint::RequiredUnseen,
                    Reason::by(&module.path, "names one of its exports in JSDoc"),
                );
            }
        }
    }
}

pub fn follow_imports(out: &mut Emitter<'_>) {
    let plan = out.plan;
    if plan.survey.js_checks.checker_of(out.id).is_none() {
        return;
    }
    for import in imports(plan.survey, out.module) {
        let has_moved = plan.layout.paths[import.types] != plan.graph.module(import.types).path;
        if is_relative(import.specifier.of(out.source.text)) && (has_moved || plan.converts(out.id))
        {
            let path = out.path_to(&Target::Module(import.types), true);
            out.buffer.overwrite(import.specifier, path);
        }
        if import.mention.path.is_empty() && matches!(import.mention.how, Use::Type | Use::Value) {
            read_default_export(out, &import);
        }
    }
    for mention in
        all_mentions(out.module).filter(|it| it.specifier.is_none() && it.how == Use::Type)
    {
        if let [holder, _, ..] = mention.path[..] {
            import_in_place(out, holder);
        }
    }
}

fn read_default_export(out: &mut Emitter<'_>, import: &Import) {
    let (plan, target) = (out.plan, out.plan.graph.module(import.types));
    let shape = plan.shape(import.types);
    let is_one_value = target.facts.exports.assignment.is_some()
        || (shape.has_default
            && !matches!(shape.kind, ShapeKind::Declarations | ShapeKind::Literal));
    let rest = out.source.slice(import.specifier.end, out.source.end());
    if let Some(parenthesis) =
        rest.find(')').filter(|_| plan.converts(import.types) && is_one_value)
    {
        out.buffer.insert(import.specifier.end + parenthesis as u32 + 1, ".default");
    }
}

/// What `require` gave was a namespace of the file's typedefs too, and a default import is not.
fn import_in_place(out: &mut Emitter<'_>, holder: Range) {
    let (plan, name) = (out.plan, holder.of(out.source.text));
    let bound = out.module.sites().find_map(|(_, site, _)| match site.form {
        Form::Declarator { pattern: Pattern::Name(symbol), .. } if site.member.is_none() => {
            site.specifier.fixed().filter(|_| out.facts.symbol(symbol).name == name)
        }
        _ => None,
    });
    let Some(specifier) = bound else { return };
    let types = plan.survey.typings.resolve(plan.graph, &out.module.path, specifier);
    let loses_namespace = |id: &ModuleId| {
        plan.converts(*id) && plan.graph.module(*id).facts.exports.assignment.is_none()
    };
    if let Some(types) = types.filter(loses_namespace) {
        let path = if is_relative(specifier) {
            &out.path_to(&Target::Module(types), true)
        } else {
            specifier
        };
        out.buffer.overwrite(holder, format!("import({})", print::string(path, out.style.quote)));
    }
}
