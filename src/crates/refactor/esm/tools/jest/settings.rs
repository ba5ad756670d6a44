//! Jest's own settings, and the modules that they name.
//!
//! ```js
//! globalSetup: './test/start.js',              // converts, with a default export
//! snapshotSerializers: ['./test/money.js'],    // stays CommonJS, and this line follows it to money.cjs
//! ```

use regraft_js::config::Editor;
use regraft_js::graph::ModuleId;
use regraft_js::tools::jest::{Ability, Jest, Modules, Named, Role};

use super::sandbox::each_jest;
use super::typescript;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::follow_up::FollowUp;
use crate::esm::rules::Rule;
use crate::esm::rules::tool_configs::TOOL_CONFIG;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for jest in each_jest(survey) {
        let is_javascript = |id: &ModuleId| !survey.graph.module(*id).language.is_typescript();
        typescript::constrain_configs(survey, jest, out);
        for id in jest.configs.iter().filter_map(|it| survey.graph.id_of(it)).filter(is_javascript)
        {
            constrain_config(survey, jest, id, out);
        }
        for named in &jest.named {
            let Some(id) = survey.graph.id_of(&named.path) else { continue };
            if !can_follow(named) {
                out.add(id, Constraint::KeepPath, "Jest's settings name it");
            }
            if is_javascript(&id) {
                constrain_named(survey, jest, id, named.role, out);
            }
        }
    }
}

fn constrain_config(survey: &Survey<'_>, jest: &Jest, id: ModuleId, out: &mut Constraints) {
    let (module, package) = (survey.graph.module(id), survey.graph.package(jest.owner));
    let is_usual = module.path.stem() == "jest.config" && module.path.parent() == package.folder;
    let mut scripts = package.manifest.strings("scripts").into_iter();
    if !is_usual && !scripts.any(|script| script.contains(module.path.file_name())) {
        out.add(id, Constraint::KeepPath, "Jest's settings may name it");
    }
    if jest.has(Ability::EsSettings) {
        expect_default_export(survey, id, out);
    } else {
        let why = "Jest before 27 reads its settings as CommonJS.";
        out.stay_commonjs(id, Remark::new(&TOOL_CONFIG, 0, why));
    }
}

fn constrain_named(
    survey: &Survey<'_>,
    jest: &Jest,
    id: ModuleId,
    role: Role,
    out: &mut Constraints,
) {
    // Babel compiles a hook to CommonJS even where Node then runs it as an ES module.
    let imports_hooks = jest.has(Ability::EsSettings)
        && jest.babel.modules == Modules::Kept
        && jest.doubt.is_none();
    match role {
        Role::Setup => {}
        Role::Hook if imports_hooks => expect_default_export(survey, id, out),
        Role::Serializer | Role::Hook | Role::Plugin => keep_commonjs(survey, id, out),
    }
}

/// For when Babel is about to be made to compile.
pub fn keep_hooks(survey: &Survey<'_>, jest: &Jest, out: &mut Constraints) {
    let hooks = jest.named.iter().filter(|named| named.role == Role::Hook);
    hooks
        .filter_map(|it| survey.graph.id_of(&it.path))
        .filter(|id| !survey.graph.module(*id).language.is_typescript())
        .for_each(|id| keep_commonjs(survey, id, out));
}

fn keep_commonjs(survey: &Survey<'_>, id: ModuleId, out: &mut Constraints) {
    let path = &survey.graph.module(id).path;
    let remark =
        Remark::new(&TOOL_CONFIG, 0, format!("Jest loads {path} as CommonJS.")).held_by(id);
    survey.reach([id]).into_iter().for_each(|it| out.stay_commonjs(it, remark.clone()));
}

fn expect_default_export(survey: &Survey<'_>, id: ModuleId, out: &mut Constraints) {
    out.add(id, Constraint::OneObject, "Jest takes its default export");
    for loaded in survey.reach([id]) {
        out.add(
            loaded,
            Constraint::Without(Construct::TopLevelAwait),
            "Jest tries `require` on it",
        );
    }
}

fn can_follow(named: &Named) -> bool {
    let written = named.written.as_ref();
    written.is_some_and(|(config, string)| Editor::new(config).replace(string, "").is_ok())
}

pub fn follow_renames(out: &mut FollowUp<'_>) {
    let plan = out.plan;
    for Named { path, written, .. } in each_jest(plan.survey).flat_map(|jest| &jest.named) {
        let Some((config, string)) = written else { continue };
        let Some(new) = plan.graph.id_of(path).and_then(|id| out.renamed.get(&id)) else {
            continue;
        };
        let old = string.as_str().unwrap_or_default();
        let start = old.strip_suffix(path.file_name()).or_else(|| old.strip_suffix(path.stem()));
        let new = match start {
            Some(start) => format!("{start}{}", new.file_name()),
            None => format!("{}/{}", old.trim_end_matches('/'), new.file_name()),
        };
        out.edit(config, |editor| editor.replace(string, new));
    }
}
