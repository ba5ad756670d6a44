//! The small files that teach a compiler of Jest's what it lacks. Each is written only if a file needs it.
//!
//! ```js
//! ['ts-jest', { astTransformers: { before: ['<rootDir>/jest.import-meta.cjs'] } }]
//! ['babel-jest', { plugins: ['./babel.import-meta.cjs'] }]
//! ```

use regraft_base::edit::RelPath;

use super::super::automock::in_style;
use crate::esm::follow_up::FollowUp;
use crate::esm::tidy::style_of;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Helper {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! helper {
    ($name:literal) => {
        Helper { name: $name, text: include_str!(concat!("helpers/", $name)) }
    };
}

pub const TS_JEST_IMPORT_META: Helper = helper!("jest.import-meta.cjs");
pub const TS_JEST_EXTENSIONS: Helper = helper!("jest.extensions.cjs");
pub const BABEL_IMPORT_META: Helper = helper!("babel.import-meta.cjs");
pub const BABEL_COMMONJS: Helper = helper!("babel.commonjs.cjs");

/// In the style of the code around it. One that an earlier run has made is used again.
pub fn write(out: &mut FollowUp<'_>, path: &RelPath, text: &str) {
    let (plan, graph) = (out.plan, out.plan.graph);
    if graph.id_of(path).is_none() {
        let mut around = graph.inside(&graph.package(graph.owner_of(path)).folder);
        let style = around.find(|id| plan.converts(*id)).map(|id| style_of(plan, id));
        out.edits.create(path, in_style(text, style.unwrap_or_default()));
    }
}
