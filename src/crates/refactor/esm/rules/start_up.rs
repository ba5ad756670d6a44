//! An ES module entry starts a few ticks late, and inside a promise. A program stays CommonJS if it
//! could tell.
//!
//! ```js
//! cluster.fork().send('job');                              // the worker would not be listening yet
//! process.on('uncaughtException', (error, origin) => {});  // would get 'unhandledRejection'
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::facts::effects::Resources;
use regraft_js::facts::{LOAD, Step};
use regraft_js::graph::Module;
use rustc_hash::FxHashSet;

use super::Rule;
use super::require_main::keep_programs_above;
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::survey::{Survey, names_any};

pub const START_UP: Code = Code {
    name: "start-up",
    level: Level::Left,
    meaning: "As an ES module entry it would miss the first message of a cluster, or report another \
              origin for an error at start-up",
    next_step: "Have a worker say when it is ready, or stop reading the origin; then convert the file.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[START_UP]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let senders = survey.modules().filter(|(_, module)| sends_to_workers(module));
    let clustered: FxHashSet<_> = senders.map(|(_, module)| module.package).collect();
    for (id, module) in survey.modules() {
        let traits = &module.facts.traits;
        let what = if traits.hears_messages && clustered.contains(&module.package) {
            "listens for a cluster's messages, of which an ES module entry would miss the first"
        } else if traits.reads_error_origin && throws_while_loading(module) {
            "reads the origin of an error at start-up, which differs under an ES module entry"
        } else {
            continue;
        };
        let why = Remark::new(&START_UP, 0, format!("{} {what}.", module.path));
        keep_programs_above(survey.graph, id, &why, out);
    }
}

fn sends_to_workers(module: &Module) -> bool {
    names_any(module, &["cluster", "node:cluster"]) && module.text.content.contains(".send(")
}

fn throws_while_loading(module: &Module) -> bool {
    let mut steps = module.facts.routine(LOAD).steps.iter();
    steps.any(|(_, step)| matches!(step, Step::Effect(it) if it.writes.meets(Resources::EXIT)))
}
