//! The one new file that a package gets if its tests mock a class or an instance with no factory.
//! It lies in `__mocks__`, where Jest neither looks for tests nor counts coverage.
//!
//! ```js
//! const { default: automock } = await import('../__mocks__/automock.js');
//! ```

use std::collections::BTreeMap;

use regraft_base::edit::RelPath;
use regraft_js::graph::ModuleId;
use regraft_js::project::Format;
use regraft_js::syntax::print;

use super::calls::calls;
use super::forms::{Form, form_of};
use crate::esm::emit::Emitter;
use crate::esm::follow_up::FollowUp;
use crate::esm::follow_up::helpers::in_style;
use crate::esm::plan::Plan;
use crate::esm::tidy::style_of;

/// It sets Jest's private `_protoImpl`, which has been tried only on Jest 29.
const HELPER: &str = include_str!("automock.js");

/// Returns the name that the helper has in this file. Linters forbid a declaration that imports from `__mocks__`.
pub fn import(file: &mut Emitter<'_>) -> String {
    let name = file.unique_name("automock");
    let path = path_for(file.plan, file.id).relative_to(&file.module.path.parent());
    let pattern = print::braces(&[format!("default: {name}")], 0, file.style);
    file.add_to_prelude(&format!(
        "const {pattern} = await import({})",
        print::string(&path, file.style.quote)
    ));
    name
}

pub fn write_helpers(out: &mut FollowUp<'_>) {
    let (plan, mut helpers) = (out.plan, BTreeMap::new());
    for (id, module) in plan.survey.modules() {
        let mut own =
            calls(module).filter(|it| it.target.module().is_some_and(|it| plan.converts(it)));
        if own.any(|call| form_of(plan, id, call) == Some(Form::Automock)) {
            helpers.entry(path_for(plan, id)).or_insert_with(|| style_of(plan, id));
        }
    }
    for (path, style) in helpers.into_iter().filter(|(path, _)| plan.graph.id_of(path).is_none()) {
        out.edits.create(&path, in_style(HELPER, style));
    }
}

/// One that an earlier run has made is used again.
fn path_for(plan: &Plan<'_>, test: ModuleId) -> RelPath {
    let graph = plan.graph;
    let package = graph.package(graph.module(test).package);
    let folder = package.folder.child("__mocks__");
    let becomes = |folder: &RelPath, format| plan.layout.scopes.contains(&(folder.clone(), format));
    let is_module_scope = (package.manifest.format() == Format::Module
        || becomes(&package.folder, Format::Module))
        && !becomes(&folder, Format::CommonJs)
        && graph.package_at(&folder).is_none();
    let extension = if is_module_scope { "js" } else { "mjs" };
    let is_usable = |path: &RelPath| {
        let first_line = HELPER.lines().next().unwrap_or_default();
        graph.id_of(path).is_none_or(|id| graph.module(id).text.content.starts_with(first_line))
    };
    let stems =
        std::iter::successors(Some("automock".to_owned()), |stem| Some(format!("esm-{stem}")));
    let mut paths = stems.map(|stem| folder.child(&format!("{stem}.{extension}")));
    paths.find(is_usable).expect("the names never run out")
}
