//! Some tools load the files of a folder that nothing has to name.
//!
//! ```js
//! exports.up = (knex) => {};         // migrations/001_users.js, whose name the database records
//! cy.visit(require('./urls').home);  // cypress/e2e/home.cy.js, which is bundled for a browser
//! ```

use regraft_js::graph::{Module, ModuleId};

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::construct::Construct;
use crate::esm::conventions::has_folder;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

const NOT_FOR_BROWSERS: [Construct; 4] = [
    Construct::ImportMeta,
    Construct::JsonImport,
    Construct::StringExportName,
    Construct::TopLevelAwait,
];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.commonjs_modules() {
        let path = survey.path_in_package(id);
        if has_folder(path, &["migrations", "seeds", "seeders"]) && module.referrers.is_empty() {
            constrain_migration(survey, id, module, out);
        } else if path.starts_with("cypress/") && !path.starts_with("cypress/plugins/") {
            for construct in NOT_FOR_BROWSERS {
                out.add(id, Constraint::Without(construct), "Cypress bundles it for a browser");
            }
            out.add(id, Constraint::KeepPath, "Cypress may only look for `.js`");
        } else if path == "config/config.js" && uses(survey, module, "sequelize-cli") {
            out.add(id, Constraint::KeepPath, "Sequelize looks for this name");
            out.add(id, Constraint::RequiredUnseen, "Sequelize may require it");
        }
    }
}

fn constrain_migration(survey: &Survey<'_>, id: ModuleId, module: &Module, out: &mut Constraints) {
    if module.facts.exports.references.is_empty() {
        return;
    }
    out.add(id, Constraint::KeepPath, "a database may have recorded its name");
    if uses(survey, module, "knex") {
        out.add(id, Constraint::NamesImported, "Knex imports it");
    } else {
        out.add(id, Constraint::RequiredUnseen, "a tool for migrations may require it");
    }
}

fn uses(survey: &Survey<'_>, module: &Module, tool: &str) -> bool {
    survey.graph.owners_of(&module.path).any(|it| it.manifest.depends_on(tool).is_some())
}
