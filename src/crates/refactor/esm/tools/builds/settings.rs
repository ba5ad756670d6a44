//! A build's configuration stays in a form that its tool loads.
//!
//! ```js
//! module.exports = { entry: './src' };   // `export default`, or webpack.config.cjs for an old webpack-cli
//! ```

use regraft_js::tools::builds::{Loading, Remedy, Settings};

use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::rules::Rule;
use crate::esm::rules::tool_configs::TOOL_CONFIG;
use crate::esm::survey::{Survey, imports};

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for build in survey.builds.all().iter().map(|it| &it.build) {
        build.settings.iter().for_each(|settings| constrain(survey, *settings, out));
        for remedy in build.unwrap_default.iter().chain(&build.define_meta).chain(&build.remedy) {
            let edited: Vec<_> = match remedy {
                Remedy::Settings(all) => {
                    all.iter().filter_map(|it| survey.graph.id_of(&it.config.path)).collect()
                }
                Remedy::Code(id, ..) => vec![*id],
                Remedy::Flags(_) | Remedy::Install(_) => continue,
            };
            for id in edited {
                if !survey.graph.module(id).facts.exports.references.is_empty() {
                    out.add(id, Constraint::OneObject, "a build's options may be added to it");
                }
            }
        }
    }
}

fn constrain(survey: &Survey<'_>, Settings { file, loading }: Settings, out: &mut Constraints) {
    if survey.graph.module(file).language.is_typescript() {
        return out.add(file, Constraint::KeepPath, "its tool looks for this name");
    }
    let stays = |reason| Remark::new(&TOOL_CONFIG, 0, reason);
    match loading {
        Loading::Node => {}
        Loading::Import => {
            out.add(file, Constraint::OneObject, "its tool takes the default export")
        }
        Loading::Require => {
            out.add(file, Constraint::RequiredUnseen, "its tool requires it");
            out.add(file, Constraint::KeepPath, "its tool requires it");
        }
        Loading::CommonJs { finds_cjs } => {
            out.stay_commonjs(file, stays("This version of its tool cannot load an ES module."));
            if !finds_cjs {
                out.add(file, Constraint::KeepPath, "its tool does not look for `.cjs`");
            }
        }
        Loading::Compile => {
            out.leave_untouched(file, stays("Its tool compiles it to CommonJS."));
            out.add(file, Constraint::AnyFormat, "only its tool reads it");
            for id in survey.reach(imports(survey.graph.module(file))) {
                out.leave_untouched(id, stays("A tool compiles it along with its configuration."));
            }
        }
    }
}
