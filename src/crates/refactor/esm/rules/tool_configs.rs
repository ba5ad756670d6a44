//! A tool has to find its configuration, and to load it.
//!
//! ```js
//! module.exports = { root: true };      // .eslintrc.js becomes .eslintrc.cjs
//! module.exports = { client: 'pg' };    // knexfile.js becomes an ES module, under its name
//! module.exports = { level: 3 };        // unheard-of.config.js keeps its name, and what it gives
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::graph::{Module, ModuleId};
use regraft_js::tools;
use regraft_js::tools::config_files::{Loading, loading_of, looks_like_config};

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const TOOL_CONFIG: Code = Code {
    name: "tool-config",
    level: Level::Left,
    meaning: "Its tool reads it as CommonJS, and also finds it as `.cjs`",
    next_step: "Nothing: the tool reads its configuration as CommonJS.",
};

pub const UNKNOWN_CONFIG: Code = Code {
    name: "unknown-config",
    level: Level::Left,
    meaning: "It configures a tool that is not known to load an ES module, nor to find a `.cjs` file",
    next_step: "If the tool finds it as .cjs, rename it and migrate again.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[TOOL_CONFIG, UNKNOWN_CONFIG]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        if module.language.is_typescript() || out.stays(id) {
            continue;
        }
        let Some(loading) = loading(survey, id, module) else { continue };
        match loading {
            Loading::Imports | Loading::ImportsAny => {
                out.add(id, Constraint::DefaultImported, "its tool imports it")
            }
            Loading::Requires => out.add(id, Constraint::RequiredUnseen, "its tool requires it"),
            Loading::RequiresOrImports => {
                out.add(id, Constraint::RequiredUnseen, "its tool may require it");
                out.add(id, Constraint::DefaultImported, "its tool may import it");
            }
            Loading::FindsCjs => {
                let reason = "Its tool may not load an ES module.";
                out.stay_commonjs(id, Remark::new(&TOOL_CONFIG, 0, reason));
            }
            Loading::Unknown => {
                let reason = "Its tool may need both this name and this format.";
                out.stay_commonjs(id, Remark::new(&UNKNOWN_CONFIG, 0, reason));
            }
        }
        if !matches!(loading, Loading::FindsCjs | Loading::ImportsAny) {
            out.add(id, Constraint::KeepPath, "its tool looks for this name");
        }
    }
}

/// `None` if it is no configuration, or if its tool has rules of its own.
fn loading(survey: &Survey<'_>, id: ModuleId, module: &Module) -> Option<Loading> {
    if tools::is_commonjs_config(&module.path)
        || survey.linters.loaded.iter().any(|it| it.0 == module.path)
    {
        return Some(Loading::FindsCjs);
    }
    let path = survey.path_in_package(id);
    let is_unused = module.referrers.is_empty() && !module.facts.exports.references.is_empty();
    if module.path.extension() != "js" || (path.contains('/') && !is_unused) {
        return None;
    }
    loading_of(survey.graph, &module.path).or_else(|| {
        (is_unused
            && looks_like_config(path)
            && !survey.graph.is_public_entry(&module.path)
            && !tools::is_named_after_tool(module.path.file_name()))
        .then(|| of_unknown_tool(survey, id))
    })
}

/// Scripts can convert around it, as `.mjs`. TypeScript cannot, so there it converts too, and
/// gives `require` and `import` what it gave.
fn of_unknown_tool(survey: &Survey<'_>, id: ModuleId) -> Loading {
    let package = survey.graph.module(id).package;
    let is_beside_manifest = !survey.path_in_package(id).contains('/');
    let has_typescript = || {
        survey.modules_of(package).any(|it| survey.is_typescript_source(it) && !survey.is_test(it))
    };
    if is_beside_manifest && has_typescript() {
        Loading::RequiresOrImports
    } else {
        Loading::Unknown
    }
}
