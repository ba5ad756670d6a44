//! A file goes on giving `require` the same value if code outside the graph may load it.
//!
//! ```js
//! new Pool(require.resolve('./task'));              // a dependency is given its path,
//! mountAll('routes');                               // or that of its folder
//! execFile(node, ['-p', "require('./greet')()"]);   // another process requires it
//! ```

use regraft_base::edit::RelPath;
use regraft_base::workspace::Kind;
use regraft_js::facts::SiteKind;
use regraft_js::graph::{Habits, ModuleId, Target};
use regraft_js::tools;

use super::Rule;
use super::computed_requires::requires_anything;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::survey::{Survey, names_any};

pub const RULE: Rule = Rule::on_facts(check);

/// What can run a string of code.
const EVALUATORS: &[&str] = &[
    "child_process",
    "node:child_process",
    "worker_threads",
    "node:worker_threads",
    "vm",
    "node:vm",
    "cross-spawn",
    "execa",
];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    // The folders that a linter's configuration names are for the linter, whatever its plugins can do.
    let lint_configs = survey.linters.followed_strings();
    for (id, module) in survey.modules() {
        follow_resolved_paths(survey, id, out);
        if module.facts.traits.has_commonjs_text
            && (requires_anything(module) || names_any(module, EVALUATORS))
        {
            follow_code_in_strings(survey, id, out);
        }
        if module.targets.iter().any(loads_folders) && !lint_configs.contains_key(&module.path) {
            follow_named_folders(survey, id, out);
        }
    }
    let (graph, workspace) = (survey.graph, survey.graph.workspace());
    for path in workspace.files().filter(|it| may_hold_code(it) && graph.id_of(it).is_none()) {
        let Ok(text) = workspace.read(path) else { continue };
        // In JSON and in a shell's double quotes, `require(\"./a\")` means the same.
        let text = text.content.replace("\\\"", "\"");
        let manifest = graph.package(graph.owner_of(path)).folder.child("package.json");
        for (target, _) in
            [path, &manifest].iter().flat_map(|it| survey.requires_in_text(it, &text))
        {
            for constraint in [Constraint::RequiredUnseen, Constraint::KeepPath] {
                out.add(target, constraint, Reason::by(path, "requires it"));
            }
        }
    }
}

/// `.sequelizerc` is a script, and a command may be `node -e "require('./a')"`.
fn may_hold_code(path: &RelPath) -> bool {
    let name = path.file_name();
    name == "package.json"
        || (name.starts_with('.') && name.ends_with("rc"))
        || tools::is_command_file(path)
}

/// The path of a program without exports is wanted for a child process.
fn follow_resolved_paths(survey: &Survey<'_>, id: ModuleId, out: &mut Constraints) {
    let module = survey.graph.module(id);
    for (_, site, target) in module.sites().filter(|(_, it, _)| !survey.is_reload(id, it.range)) {
        if let (SiteKind::Resolve | SiteKind::CreatedResolve, Some(target)) =
            (&site.kind, target.module())
            && !(out.has(target, Constraint::Program)
                && survey.graph.module(target).facts.exports.references.is_empty())
        {
            out.add(target, Constraint::RequiredUnseen, Reason::by(&module.path, "resolves it"));
        }
    }
}

/// A child process resolves them from its working folder.
fn follow_code_in_strings(survey: &Survey<'_>, id: ModuleId, out: &mut Constraints) {
    let module = survey.graph.module(id);
    let manifest = survey.graph.package(module.package).folder.child("package.json");
    for base in [&module.path, &manifest] {
        for (target, literal) in survey.requires_in_text(base, &module.text.content) {
            if !module.facts.sites.iter().any(|site| site.argument == literal)
                && !module.facts.comments.iter().any(|comment| comment.contains(literal))
            {
                let why = Reason::by(&module.path, "requires it in a string");
                out.add_unseen_load(id, target, why);
            }
        }
    }
}

/// Whether it is a package that can require each file of a folder.
pub fn loads_folders(target: &Target) -> bool {
    let habits = Habits::LISTS_FOLDERS | Habits::LOADS_ANYTHING;
    matches!(target, Target::Foreign(file) if file.tree().own_habits.contains(habits))
}

/// Any string may be what the package is given, with or without `./` or a pattern.
fn follow_named_folders(survey: &Survey<'_>, id: ModuleId, out: &mut Constraints) {
    let (graph, module) = (survey.graph, survey.graph.module(id));
    let is_specifier =
        |text| module.facts.sites.iter().any(|it| it.specifier.fixed() == Some(text));
    let strings = module.text.content.split(['\'', '"', '`']);
    let strings = strings.filter(|it| !it.contains(char::is_whitespace) && !is_specifier(it));
    let bases = [module.path.parent(), graph.package(module.package).folder.clone()];
    for name in strings.filter_map(|it| it.split('*').next()) {
        for folder in bases.iter().filter_map(|base| base.join(name)) {
            if graph.workspace().kind(folder.as_str()) != Some(Kind::Folder)
                || module.path.is_within(&folder)
            {
                continue;
            }
            for target in graph.inside(&folder) {
                let why = Reason::by(&module.path, "may have a package load its folder");
                out.add_unseen_load(id, target, why);
            }
            out.listed_folders.insert(folder);
        }
    }
}
