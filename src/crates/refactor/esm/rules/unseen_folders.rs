//! A folder that cannot be read may hold CommonJS, and so may a submodule. Without a
//! `package.json` of its own it takes the format of the folder that it is in, so that stays.
//!
//! ```text
//! libs/shared/index.js   in a submodule with no package.json
//! ```

use regraft_base::edit::RelPath;
use regraft_base::workspace::Kind;
use rustc_hash::FxHashSet;

use super::Rule;
use crate::esm::constraints::Constraints;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let workspace = survey.graph.workspace();
    for (path, _) in workspace.entries().iter().filter(|(_, kind)| *kind == Kind::UnreadableFolder)
    {
        out.commonjs_folders.push((path.clone(), format!("{path} cannot be read")));
    }
    for submodule in workspace.submodules() {
        let path = &submodule.path;
        let why = match workspace.files_of(submodule) {
            None => format!("the submodule {path} is not checked out, and may hold CommonJS"),
            Some(files) if has_script_without_manifest(&files) => {
                format!("the submodule {path} has scripts, and no package.json for them")
            }
            Some(_) => continue,
        };
        out.commonjs_folders.push((path.clone(), why));
    }
}

fn has_script_without_manifest(files: &[RelPath]) -> bool {
    let manifests = files.iter().filter(|path| path.file_name() == "package.json");
    let packages: FxHashSet<_> = manifests.map(RelPath::folder).collect();
    let mut scripts = files.iter().filter(|path| matches!(path.extension(), "js" | "ts"));
    scripts.any(|script| !script.ancestors().any(|folder| packages.contains(folder)))
}
