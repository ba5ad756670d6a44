//! JSHint has to be told of modules, and reads few of the later constructs.
//!
//! ```jsonc
//! { "esversion": 11, "module": true }   // new in .jshintrc
//! ```

use std::collections::BTreeMap;

use regraft_js::tools::jshint::{FIRST_WITH_ES11, FIRST_WITH_MODULES, Setup};
use regraft_js::tools::lint::Place;

use super::Tool;
use super::lint::LINT_RULE;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::follow_up::FollowUp;
use crate::esm::rules::Rule;
use crate::esm::survey::Survey;

pub const TOOL: Tool = Tool { rules: &[Rule::on_facts(constrain)], edit_settings, ..Tool::NONE };

const NEVER_READ: [Construct; 3] =
    [Construct::JsonImport, Construct::StringExportName, Construct::TopLevelAwait];
const OF_ES11: [Construct; 2] = [Construct::ImportMeta, Construct::DynamicImport];
const REDEFINE_GLOBALS: [Construct; 2] = [Construct::CreateRequire, Construct::UnderscoreName];

fn constrain(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        let Some(setup) = survey.linters.jshint.of(&module.path) else { continue };
        if let Some(why) = against_modules(setup) {
            out.stay_commonjs(id, Remark::new(&LINT_RULE, 0, why));
        }
        // A comment in the file overrides the settings.
        let lacks_es11 = setup.release < FIRST_WITH_ES11
            || ["esversion", "esnext"].iter().any(|option| module.text.content.contains(option));
        for construct in NEVER_READ.into_iter().chain(OF_ES11.into_iter().filter(|_| lacks_es11)) {
            out.add(id, Constraint::Without(construct), "JSHint cannot parse that");
        }
        for construct in REDEFINE_GLOBALS {
            out.add(id, Constraint::Without(construct), "JSHint objects to redefining a global");
        }
    }
}

fn against_modules(setup: &Setup) -> Option<&'static str> {
    match &setup.settings {
        _ if setup.release < FIRST_WITH_MODULES => Some("JSHint reads modules from 2.9 on."),
        Some(settings) if is_set(settings, "es3") || is_set(settings, "es5") => {
            Some("JSHint is told to allow nothing after ES5.")
        }
        Some(settings) if settings.value.is_object() => None,
        _ => Some("JSHint needs `esversion: 6`, and has no .jshintrc to say so."),
    }
}

fn is_set(settings: &Place, option: &str) -> bool {
    settings.value.get(option).found().is_some_and(|it| it.as_bool() != Some(false))
}

fn edit_settings(out: &mut FollowUp<'_>) {
    let plan = out.plan;
    let mut needs = BTreeMap::new();
    for (id, module) in plan.survey.modules().filter(|(id, _)| plan.converts(*id)) {
        if let Some(Setup { settings: Some(settings), .. }) =
            plan.survey.linters.jshint.of(&module.path)
        {
            let edition =
                if OF_ES11.iter().any(|it| out.constructs[id].contains(it)) { 11 } else { 6 };
            let (_, most) = needs.entry(&settings.config.path).or_insert((settings, edition));
            *most = edition.max(*most);
        }
    }
    for (settings @ Place { config, value }, edition) in needs.into_values() {
        let written = value.get("esversion").found().and_then(|it| it.as_number());
        let implied = if is_set(settings, "esnext") { 6 } else { 5 };
        if written.map_or(implied, |it| it as u32 % 2009) < edition {
            out.edit(config, |editor| editor.remove(value, "esnext"));
            out.edit(config, |editor| editor.set(value, &["esversion"], edition, &[]));
        }
        if is_set(settings, "strict")
            || is_set(settings, "globalstrict")
            || value.get("extends").found().is_some()
        {
            out.edit(config, |editor| editor.set(value, &["module"], true, &["esversion"]));
        }
    }
}
