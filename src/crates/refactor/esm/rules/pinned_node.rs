//! A package that has to run on a Node without ES modules is left alone.
//!
//! ```dockerfile
//! FROM node:12
//! ```

use regraft_base::edit::{Code, Level};

use super::Rule;
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;
use crate::esm::target::Feature;

pub const OLD_RUNTIME: Code = Code {
    name: "old-runtime",
    level: Level::Left,
    meaning: "Its package is pinned to a Node that cannot load it as an ES module. A file with no \
              extension needs 18.19 or 20.10, and any other 14",
    next_step: "Migrate with --target-node 22, which also moves the pins.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[OLD_RUNTIME]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        let (target, needs) = (survey.target(id), Feature::to_load(&module.path));
        if target.has(needs) {
            continue;
        }
        let cause = match &survey.runtimes.limits[module.package] {
            Some(limit) => format!("{} {}", limit.file, limit.why),
            None => format!("The target is Node {target}"),
        };
        let what = if target.has(Feature::Modules) { " with no extension" } else { "" };
        let reason = format!("{cause}, and an ES module{what} needs Node {}.", needs.range());
        out.stay_commonjs(id, Remark::new(&OLD_RUNTIME, 0, reason));
    }
}
