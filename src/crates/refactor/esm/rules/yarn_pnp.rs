//! A project that Yarn installs as Plug'n'Play is left alone. Its dependencies are in archives, so
//! how each can be imported is not known, and `import` finds none without a loader of Yarn's.
//!
//! ```text
//! .pnp.cjs   .yarn/cache/ms-npm-2.1.3.zip
//! ```

use regraft_base::edit::{Code, Level};

use super::Rule;
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const PLUG_AND_PLAY: Code = Code {
    name: "plug-and-play",
    level: Level::Left,
    meaning: "Yarn installs its dependencies as Plug'n'Play, in archives that are not read",
    next_step: "Set `nodeLinker: node-modules` in .yarnrc.yml, run `yarn install`, then migrate again.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[PLUG_AND_PLAY]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let graph = survey.graph;
    for package in graph.packages.iter() {
        let mut maps = [".pnp.cjs", ".pnp.js"].into_iter().map(|name| package.folder.child(name));
        let Some(map) = maps.find(|it| graph.workspace().kind(it.as_str()).is_some()) else {
            continue;
        };
        let reason = format!("Its dependencies are found through {map}, and cannot be read.");
        let why = Remark::new(&PLUG_AND_PLAY, 0, reason);
        graph.inside(&package.folder).for_each(|id| out.leave_untouched(id, why.clone()));
    }
}
