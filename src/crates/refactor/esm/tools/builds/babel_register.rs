//! Babel's hook compiles what `require` loads, and never sees an ES module. That does no harm
//! if all it did was to rewrite syntax that Node has.
//!
//! ```jsonc
//! "test": "mocha --require @babel/register"   // with preset-react, all that the tests load stays
//! ```

use regraft_js::graph::ModuleId;
use regraft_js::project::script::words;
use regraft_js::project::{Package, PackageId};
use regraft_js::tools::babel::Settings;

use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::rules::Rule;
use crate::esm::rules::require_hooks::REQUIRE_HOOK;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

const HOOKS: &[&str] = &["@babel/register", "babel-core/register", "babel-node", "babel-register"];
const RUNNER_SETTINGS: &[&str] = &[
    ".mocharc.cjs",
    ".mocharc.js",
    ".mocharc.json",
    ".mocharc.yaml",
    ".mocharc.yml",
    ".nycrc",
    ".nycrc.json",
    "ava.config.js",
    "nodemon.json",
    "spec/support/jasmine.json",
    "test/mocha.opts",
];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, _) in survey.packages().filter(|(_, package)| uses_hook(survey, package)) {
        let settings = Settings::read(survey.graph, id);
        let programs = programs(survey, id);
        programs.iter().for_each(|it| out.add(*it, Constraint::Program, "a script runs it"));
        let Some(name) = settings.beyond_node() else { continue };
        let tests = survey.modules_of(id).filter(|it| survey.is_test(*it));
        let reason =
            format!("Babel's hook applies {name:?} to it, and would not see an ES module.");
        let remark = Remark::new(&REQUIRE_HOOK, 0, reason);
        for file in survey.reach(programs.into_iter().chain(tests)) {
            if !survey.graph.module(file).language.is_typescript() {
                out.add(file, Constraint::KeepPath, &remark);
                out.stay_commonjs(file, remark.clone());
            }
        }
    }
}

fn uses_hook(survey: &Survey<'_>, Package { manifest, folder, .. }: &Package) -> bool {
    let in_manifest =
        ["scripts", "ava", "mocha", "nyc"].into_iter().flat_map(|key| manifest.strings(key));
    let read =
        |name: &&str| Some(&*survey.graph.workspace().read(&folder.join(name)?).ok()?.content);
    let mut texts = in_manifest.chain(RUNNER_SETTINGS.iter().filter_map(read));
    texts.any(|text| HOOKS.iter().any(|hook| text.contains(hook)))
}

/// What the scripts with a hook name.
fn programs(survey: &Survey<'_>, id: PackageId) -> Vec<ModuleId> {
    let Package { manifest, folder, .. } = survey.graph.package(id);
    let scripts = manifest
        .strings("scripts")
        .into_iter()
        .filter(|it| HOOKS.iter().any(|hook| it.contains(hook)));
    scripts.flat_map(words).filter_map(|word| survey.entry(folder, word.text).0).collect()
}
