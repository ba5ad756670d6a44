//! Code that writes files, or lists a folder, counts on that folder staying as it is.
//!
//! ```js
//! fs.writeFileSync(path.join(__dirname, 'out/a.js'), 'module.exports = 1');   // out/ stays CommonJS
//! fs.readdirSync(path.join(__dirname, 'plugins'));   // plugins/ gets no package.json
//! ```

use regraft_base::edit::RelPath;
use regraft_base::workspace::Kind;
use regraft_js::facts::{Mention, Purpose};
use regraft_js::graph::Module;

use super::Rule;
use crate::esm::constraints::Constraints;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.modules() {
        let package_folder = &survey.graph.package(module.package).folder;
        for mention in &module.facts.mentions {
            for (base, path) in survey.places_of(module, mention) {
                match mention.purpose {
                    Purpose::Listed => drop(out.listed_folders.insert(path.clone())),
                    Purpose::Written => out.written_files.entry(path.clone()).or_default().push(id),
                    _ => {}
                }
                // A write to a plain relative path goes by the working directory.
                let is_the_place = mention.anchored
                    || (mention.purpose == Purpose::Written && base == *package_folder);
                let kind = survey.graph.workspace().kind(path.as_str());
                if is_the_place && may_get_scripts(module, mention, &path, kind) {
                    let folder = if kind == Some(Kind::Folder) { path } else { path.parent() };
                    out.commonjs_folders
                        .push((folder, format!("{} writes CommonJS files there", module.path)));
                }
            }
        }
    }
}

fn may_get_scripts(module: &Module, mention: &Mention, path: &RelPath, kind: Option<Kind>) -> bool {
    let traits = &module.facts.traits;
    let is_written = mention.purpose == Purpose::Written;
    let is_new = kind.is_none() || !mention.complete;
    let is_new_script = is_written && is_new && mention.complete && path.extension() == "js";
    let may_hold_scripts =
        traits.writes_files && traits.has_commonjs_text && (is_new || is_written);
    (is_new_script || may_hold_scripts) && !matches!(path.extension(), "json" | "cjs" | "mjs")
}
