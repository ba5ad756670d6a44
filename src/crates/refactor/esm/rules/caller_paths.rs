//! A stack frame has a path for CommonJS, and a `file:` URL for an ES module. A file stays if it
//! calls code that takes the frame for a path.
//!
//! ```js
//! const folder = path.dirname(callsites()[1].getFileName());   // its importers stay
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::facts::{Obstacle, Site, SiteKind};
use regraft_js::graph::{Habits, Module, Target};
use regraft_js::project::package_name;
use regraft_js::recognize::loaders::Loader;

use super::Rule;
use super::no_equivalent;
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;
use crate::esm::survey::names_any;

pub const CALLER_PATH: Code = Code {
    name: "caller-path",
    level: Level::Left,
    meaning: "It calls something that takes its caller's path from the stack, such as \
              `yargs.commandDir`. For an ES module, that is a URL",
    next_step: "Have the code that reads the stack accept `file:` URLs, or pass it the folder; then \
                convert the file.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[CALLER_PATH]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.modules() {
        if let Some(site) = site_relative_to_caller(module)
            && !survey.is_reload(id, site.range)
        {
            out.stay_commonjs(id, no_equivalent::remark(Obstacle::CallerPath, site.range.start));
        }
        let reads_stack =
            module.facts.traits.reads_stack_paths || names_any(module, Habits::CALLER_FINDERS);
        let knows_urls =
            || ["file:", "fileURLToPath"].iter().any(|sign| module.text.content.contains(sign));
        if !reads_stack || knows_urls() {
            continue;
        }
        let reason = format!(
            "{} reads its callers' paths from the stack, which has a URL for an ES module.",
            module.path
        );
        for &(caller, site) in &module.referrers {
            let offset = survey.graph.site(caller, site).range.start;
            out.stay_commonjs(caller, Remark::new(&CALLER_PATH, offset, &*reason));
        }
    }
}

/// Where it turns to a package that looks at the stack to tell what `./` is.
fn site_relative_to_caller(module: &Module) -> Option<&Site> {
    let is_plain_load =
        |site: &&Site| site.kind == SiteKind::Loader && !site.is_built(&module.text.content);
    module.sites().find_map(|(_, site, target)| {
        let (Target::Foreign(file), Some(specifier)) = (target, site.specifier.fixed()) else {
            return None;
        };
        let habits = file.tree().own_habits;
        match package_name(specifier) {
            _ if !habits.contains(Habits::FINDS_CALLER) => None,
            // Only `commandDir` does so, which is an obstacle in itself.
            "yargs" => None,
            // `importFresh('./a')` does, and `importFresh(absolutePath)` does not.
            name if Loader::of_package(name).is_some() => {
                module.facts.sites.iter().find(is_plain_load)
            }
            _ => (habits.contains(Habits::TAKES_CALLERS_FOLDER) && site.usage.is_used())
                .then_some(site),
        }
    })
}
