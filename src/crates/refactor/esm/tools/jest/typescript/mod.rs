//! Where the tests have TypeScript, Jest goes on compiling every file to CommonJS, and mocks stay as they are.
//!
//! ```js
//! jest.mock('./db');   // jest.mock('./db.js');
//! moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': ['$1.js', '$1'] },
//! transform: { '\\.ts$': ['ts-jest', { tsconfig: { module: 'commonjs' } }] },
//! ```

mod babel;
mod config;
mod extensions;
mod helpers;
mod ts_jest;
mod work;

use regraft_base::edit::RelPath;
use regraft_js::config::Refusal;
use regraft_js::graph::{Module, ModuleId};
use regraft_js::syntax::Language;
use regraft_js::tools::jest::{Compiler, Named, Role, Run, Transform};
use rustc_hash::FxHashSet;

pub use self::config::constrain_configs;
pub use self::extensions::{can_keep_aliases, follow};
use self::work::Work;
use super::commands::Launches;
use super::sandbox::{JEST_SETUP, Sandbox, is_found, is_manual_mock, is_setup};
use super::settings;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::construct::Construct;
use crate::esm::findings::Remark;
use crate::esm::follow_up::{FollowUp, TOOLING};
use crate::esm::survey::{Survey, importers};

const COMPILES: &str = "Jest compiles it to CommonJS";

/// These take the same names for their tests as Jest does.
const RIVALS: [&str; 3] = ["jasmine", "mocha", "vitest"];

pub fn is_typescript(module: &Module) -> bool {
    module.language.is_typescript() && module.language != Language::Declarations
}

/// Whether this is the way for a sandbox. With the flag, Jest may run TypeScript as ES modules already.
pub fn applies(sandbox: &Sandbox<'_>, launches: &Launches) -> bool {
    let mut runs = sandbox.jest.runs.iter();
    sandbox.modules().any(|(_, module)| is_typescript(module))
        && !(runs.any(Run::treats_typescript_as_esm) && launches.has_flag)
}

/// Fails with the reason why Jest could not be made to run the result.
pub fn constrain(
    sandbox: &Sandbox<'_>,
    has_flag: bool,
    out: &mut Constraints,
) -> Result<(), String> {
    let Sandbox { survey, jest, .. } = *sandbox;
    jest.doubt_if_compiled.clone().map_or(Ok(()), Err)?;
    config::check(survey.graph, jest)?;
    let files: Vec<_> =
        sandbox.files.iter().copied().chain(hooks(survey, jest.named.iter())).collect();
    let (mut can_compile, mut does_compile) = (!has_flag, !has_flag);
    let works: Vec<_> = jest.runs.iter().map(|run| Work::of(survey, jest, run, out)).collect();
    let uses_jest = |module: &Module| is_typescript(module) && module.facts.uses_global("expect");
    if sandbox.modules().any(|(_, module)| uses_jest(module))
        && works.iter().all(|it| it.transforms().next().is_none() && it.built.is_empty())
    {
        return Err("its settings do not show how it gets to run TypeScript".into());
    }
    for work in works {
        check(&work, has_flag)?;
        can_compile &= babel::can_compile_javascript(&work);
        does_compile &= babel::compiles_javascript(&work) || !work.built.is_empty();
        for (construct, why) in limits(&work) {
            work.all().for_each(|id| out.add(id, Constraint::Without(construct), why));
        }
    }
    for &id in &files {
        for construct in
            [Construct::NodeInterop, Construct::TopLevelAwait, Construct::UnderscoreName]
        {
            out.add(id, Constraint::Without(construct), COMPILES);
        }
    }
    let test_code = test_code(survey, &files, out);
    for &id in test_code.iter().filter(|id| is_typescript(survey.graph.module(**id))) {
        out.add(id, Constraint::OnlyCompiled, "only Jest runs it");
    }
    // A setup file alone is not worth a new compiler.
    let is_worth_it = sandbox.modules().any(|(id, module)| {
        !module.language.is_typescript() && !is_setup(survey, id) && !is_manual_mock(module)
    });
    constrain_javascript(sandbox, does_compile || (can_compile && is_worth_it), out);
    for &id in test_code.iter().filter(|id| !has_flag && is_found(survey, **id)) {
        if !survey.graph.module(id).language.is_typescript() {
            out.add(id, Constraint::StaysAnywhere, "Jest takes it for CommonJS in any package");
        }
    }
    Ok(())
}

/// The TypeScript that Jest loads outside the sandbox, as for `globalSetup`.
fn hooks<'a>(survey: &Survey<'_>, named: impl Iterator<Item = &'a Named>) -> Vec<ModuleId> {
    let ids =
        named.filter(|it| it.role == Role::Hook).filter_map(|it| survey.graph.id_of(&it.path));
    survey.reach(ids.filter(|id| is_typescript(survey.graph.module(*id))))
}

fn check(work: &Work<'_>, has_flag: bool) -> Result<(), String> {
    let Work { run, .. } = work;
    if run.is_partly_unknown {
        return Err(format!("only running {} would tell how it compiles TypeScript", run.path));
    }
    for transform in work.transforms() {
        match &transform.compiler {
            Compiler::TsJest => ts_jest::check(work, transform, has_flag)?,
            Compiler::Other(name) => return Err(format!("it compiles TypeScript with {name}")),
            _ if work.hooks_import => {
                return Err("its global setup could not find a.ts by the name a.js".into());
            }
            _ if lacks_interop(work, transform) => return Err("swc is set to `noInterop`".into()),
            _ => {}
        }
    }
    if !work.built.is_empty() && (has_flag || !babel::can_compile_javascript(work)) {
        return Err("could not compile the output of a build back to CommonJS".into());
    }
    extensions::check(work)
}

fn lacks_interop(work: &Work<'_>, transform: &Transform) -> bool {
    let says_so = |text: &str| text.replace([' ', '"'], "").contains("noInterop:true");
    let workspace = work.survey.graph.workspace();
    let files = [work.folder().child(".swcrc"), work.run.path.clone()];
    transform.compiler == Compiler::Swc
        && files.iter().any(|path| workspace.read(path).is_ok_and(|it| says_so(&it.content)))
}

/// What the compilers of a run cannot take.
fn limits(work: &Work<'_>) -> Vec<(Construct, &'static str)> {
    let limit = |transform: &Transform| match transform.compiler {
        Compiler::Swc => Some((Construct::MetaDirname, "swc may only compile `import.meta.url`")),
        Compiler::Esbuild => Some((Construct::ImportMeta, "esbuild leaves it empty for Jest")),
        Compiler::Babel if transform.slot.is_none() => {
            Some((Construct::ImportMeta, "Jest's Babel cannot be given a plugin for it"))
        }
        Compiler::Babel if !work.jest.parses_attributes && work.jest.babel.reads_typescript => {
            Some((Construct::JsonImport, "Jest's Babel cannot parse that"))
        }
        _ => None,
    };
    let own = work.transforms().chain(&work.run.javascript).filter_map(limit);
    own.chain([(Construct::NodeInterop, COMPILES)]).collect()
}

/// The files that nothing but Jest runs: tests, mocks, setup files, and the helpers of these alone.
fn test_code(survey: &Survey<'_>, files: &[ModuleId], out: &Constraints) -> FxHashSet<ModuleId> {
    let graph = survey.graph;
    let is_for_jest = |id: &ModuleId| {
        let module = graph.module(*id);
        let manifest = &graph.package(module.package).manifest;
        let may_be_a_rivals = module.facts.traits.registers_tests
            && RIVALS.iter().any(|it| manifest.depends_on(it).is_some())
            && !["expect", "jest"].iter().any(|it| module.facts.uses_global(it));
        (survey.is_test(*id) || is_found(survey, *id) || survey.is_loaded_by_jest(*id))
            && !may_be_a_rivals
            && (is_found(survey, *id) || !out.has(*id, Constraint::Program))
    };
    let mut code: FxHashSet<_> = files.iter().copied().filter(is_for_jest).collect();
    let is_shared = |id: &ModuleId| importers(graph.module(*id)).any(|it| !code.contains(&it));
    for id in survey.reach(files.iter().copied().filter(|id| code.contains(id) && is_shared(id))) {
        code.remove(&id);
    }
    code
}

fn constrain_javascript(sandbox: &Sandbox<'_>, compiles: bool, out: &mut Constraints) {
    let Sandbox { survey, jest, .. } = *sandbox;
    for (id, module) in sandbox.modules().filter(|(_, it)| !it.language.is_typescript()) {
        out.add(id, Constraint::Without(Construct::CreateRequire), COMPILES);
        if !compiles && work::has_module_code(module) {
            let why = "Jest does not compile it, and loads it as CommonJS.";
            out.stay_commonjs(id, Remark::new(&JEST_SETUP, 0, why));
        }
    }
    if compiles || jest.runs.iter().any(|run| run.javascript.is_some()) {
        settings::keep_hooks(survey, jest, out);
    }
}

pub fn edit_settings(out: &mut FollowUp<'_>) {
    let works = Work::all_converted(out.plan);
    for work in &works {
        extensions::add_mappings(out, work);
    }
    // Of two new patterns that match a script, Babel's has to come first.
    babel::add_plugins(out, &works);
    ts_jest::edit(out, &works);
    config::configure_ts_node(out);
}

/// The rules have tried each edit, so only the edit of another tool can be in its way.
fn report(out: &mut FollowUp<'_>, path: &RelPath, result: Result<(), Refusal>) {
    if let Err(refusal) = result {
        let reason = format!("Jest's settings have to change, and were not edited: {refusal}.");
        out.report(path, Remark::new(&TOOLING, 0, reason));
    }
}
