//! pm2 makes a CommonJS script the main module, and merely imports an ES module.
//!
//! ```js
//! if (require.main === module) app.listen(3000);   // under pm2 it would never listen, so it stays
//! ```

use regraft_base::edit::{Code, Level, RelPath};
use regraft_js::facts::Runtime;
use regraft_js::graph::ModuleId;
use regraft_js::tools::pm2;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::findings::Remark;
use crate::esm::survey::{Role, Survey};

pub const PM2: Code = Code {
    name: "pm2",
    level: Level::Left,
    meaning: "pm2 starts it, and either it asks whether it is the main module, or that pm2 cannot \
              load an ES module",
    next_step: "Have pm2 start a file that runs without asking, and use pm2 4.3 or later.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[PM2]);

/// For process files in JavaScript. All other files are those of `command_files`.
fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (_, file) in survey.modules().filter(|(_, it)| pm2::is_process_file(&it.path)) {
        let namings = survey.namings(&file.path, &file.text.content);
        for naming in namings.iter().filter(|it| it.role == Role::Launched) {
            constrain_script(survey, naming.module, &file.path, out);
        }
    }
}

pub fn constrain_script(survey: &Survey<'_>, id: ModuleId, file: &RelPath, out: &mut Constraints) {
    let module = survey.graph.module(id);
    out.add(id, Constraint::KeepPath, Reason::by(file, "has pm2 start it"));
    if pm2::is_process_file(&module.path) {
        return;
    }
    let asks = module.facts.runtime.iter().any(|it| matches!(it.kind, Runtime::IsMain { .. }));
    let version = survey.graph.version_of(module.package, "pm2");
    let reason = if version.is_some_and(|it| it < pm2::IMPORTS_FROM) {
        format!("{file} has pm2 start it, and that pm2 cannot load an ES module.")
    } else if asks {
        format!("{file} has pm2 start it, under which an ES module is never the main one.")
    } else {
        return;
    };
    out.stay_commonjs(id, Remark::new(&PM2, 0, reason));
}
