//! Where Babel compiles for Jest, mocks stay as they are: it takes what a factory returns both for
//! the default export and for the names. Only Jest's own `require`s now get a namespace.
//!
//! ```js
//! jest.requireActual('./db');   // jest.requireActual('./db.js').default
//! transform: { '\\.js$': ['babel-jest', { plugins: ['@babel/plugin-transform-modules-commonjs'] }] }
//! ```

use regraft_js::facts::Runtime;
use regraft_js::graph::{Graph, ModuleId};
use regraft_js::tools::jest::{Jest, Plugin, USUAL_PATTERN};
use serde_json::json;

use super::calls::{calls, mocks_of};
use super::mocks::JEST_MOCK;
use super::sandbox::{JEST_SETUP, Sandbox, each_jest, is_compiled};
use super::typescript::is_typescript;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::construct::Construct;
use crate::esm::emit::Emitter;
use crate::esm::follow_up::FollowUp;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Supply {
    /// Babel does its work already, or will once Jest's settings name it.
    Ready,
    NotInstalled,
    /// The settings could not be made to name it.
    Unusable,
}

pub fn supply(graph: &Graph, jest: &Jest, plugin: Plugin) -> Supply {
    if jest.babel.does(plugin) {
        Supply::Ready
    } else if !jest.can_set_transform {
        Supply::Unusable
    } else if graph.package(jest.owner).manifest.depends_on(plugin.name()).is_some() {
        Supply::Ready
    } else {
        Supply::NotInstalled
    }
}

/// Asks for each plugin that the files would need, and that is not installed.
pub fn ask_for_plugins(sandbox: &Sandbox<'_>, out: &mut Constraints) {
    let (graph, jest) = (sandbox.survey.graph, sandbox.jest);
    let has_waits = sandbox.modules().any(|(_, module)| !module.facts.waits.is_empty());
    let has_paths = sandbox.files.iter().any(|id| names_own_path(graph, *id));
    for (plugin, is_needed, why) in [
        (Plugin::Commonjs, true, "Jest can then run ES modules without a flag"),
        (Plugin::DynamicImport, has_waits, "tests can then reload modules with `import()`"),
        (Plugin::ImportMeta, has_paths, "Jest can then run files that use `import.meta`"),
    ] {
        if is_needed && supply(graph, jest, plugin) == Supply::NotInstalled {
            out.ask_for(jest.owner, plugin.spec(), why, &[JEST_SETUP, JEST_MOCK]);
        }
    }
}

pub fn constrain(sandbox: &Sandbox<'_>, out: &mut Constraints) {
    let lacks = |plugin| supply(sandbox.survey.graph, sandbox.jest, plugin) != Supply::Ready;
    let limits = [
        (Construct::TopLevelAwait, true),
        (Construct::CreateRequire, true),
        (Construct::NodeInterop, true),
        // The plugin writes `__filename` for `import.meta.url`.
        (Construct::UnderscoreName, true),
        (Construct::DynamicImport, lacks(Plugin::DynamicImport)),
        (Construct::ImportMeta, lacks(Plugin::ImportMeta)),
    ];
    for (construct, _) in limits.into_iter().filter(|(_, applies)| *applies) {
        for &id in &sandbox.files {
            out.add(id, Constraint::Without(construct), "Jest compiles it to CommonJS");
        }
    }
}

fn names_own_path(graph: &Graph, id: ModuleId) -> bool {
    let mut uses = graph.module(id).facts.runtime.iter();
    uses.any(|it| matches!(it.kind, Runtime::Dirname { .. } | Runtime::Filename { .. }))
}

pub fn unwrap_defaults(file: &mut Emitter<'_>) {
    for call in calls(file.module).filter(|call| call.site.kind.loads()) {
        let has_default = |id| {
            let module = file.plan.graph.module(id);
            let was_whole = !module.is_compiled() || module.facts.exports.assignment.is_some();
            was_whole && file.plan.converts(id) && file.plan.shape(id).has_default
        };
        let is_from_factory = call.method() == "requireMock"
            && mocks_of(file.module, call.target).any(|it| it.mock.factory.is_some());
        if call.target.module().is_some_and(has_default) && !is_from_factory {
            file.buffer.insert(call.site.range.end, ".default");
        }
    }
}

/// Has Jest's settings name the plugins that the converted files need.
pub fn add_plugins(out: &mut FollowUp<'_>) {
    let plan = out.plan;
    for jest in each_jest(plan.survey) {
        let inside = plan.graph.inside(&plan.graph.package(jest.owner).folder);
        let mut files: Vec<_> = inside.filter(|id| is_compiled(plan.constraints, *id)).collect();
        if files.iter().any(|id| is_typescript(plan.graph.module(*id))) {
            continue;
        }
        files.retain(|id| plan.converts(*id));
        let uses = |construct| files.iter().any(|id| out.constructs[*id].contains(&construct));
        let plugins = [
            (Plugin::Commonjs, !files.is_empty()),
            (Plugin::DynamicImport, uses(Construct::DynamicImport)),
            (Plugin::ImportMeta, uses(Construct::ImportMeta)),
        ];
        let missing =
            plugins.into_iter().filter(|(it, is_needed)| *is_needed && !jest.babel.does(*it));
        let names: Vec<_> = missing.map(|(plugin, _)| plugin.name()).collect();
        for home in jest.homes.iter().filter(|_| !names.is_empty()) {
            let babel = json!(["babel-jest", { "plugins": names }]);
            out.edit(&home.config, |editor| home.add(editor, "transform", USUAL_PATTERN, babel));
        }
    }
}
