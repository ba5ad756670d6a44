//! Babel gets a plugin for `import.meta`, and one that compiles the JavaScript of a TypeScript
//! project if nothing else does: its tests, and what tsc has built.
//!
//! ```js
//! transform: { '\\.js$': ['babel-jest', { plugins: ['./babel.commonjs.cjs'] }] }
//! ```

use std::collections::{BTreeMap, BTreeSet};

use regraft_js::graph::ModuleId;
use regraft_js::project::Version;
use regraft_js::tools::jest::{Compiler, Plugin, Transform};
use serde_json::{Map, json};

use super::helpers::{BABEL_COMMONJS, BABEL_IMPORT_META, Helper};
use super::ts_jest;
use super::work::Work;
use crate::esm::construct::Construct;
use crate::esm::follow_up::FollowUp;

/// The first TypeScript that is no JavaScript library.
const NATIVE_TYPESCRIPT: Version = (7, 0);

pub fn compiles_javascript(work: &Work<'_>) -> bool {
    work.run.javascript.as_ref().is_some_and(|transform| match transform.compiler {
        Compiler::Babel => work.jest.babel.does(Plugin::Commonjs),
        Compiler::Esbuild | Compiler::Swc => true,
        Compiler::TsJest => ts_jest::allows_javascript(work, transform),
        Compiler::Other(_) => false,
    })
}

/// The fallback, `babel.commonjs.cjs`, calls the installed TypeScript and keeps no source map.
pub fn can_compile_javascript(work: &Work<'_>) -> bool {
    let version = work.survey.graph.version_of(work.jest.owner, "typescript");
    let transform = for_javascript(work);
    compiles_javascript(work)
        || (transform.compiler == Compiler::Babel
            && transform.slot.is_some()
            && version.is_some_and(|it| it < NATIVE_TYPESCRIPT))
}

fn for_javascript<'a>(work: &Work<'a>) -> &'a Transform {
    // Without `allowJs`, ts-jest hands a script on as it is.
    let does_nothing =
        |it: &Transform| it.compiler == Compiler::TsJest && !compiles_javascript(work);
    work.run.javascript.as_ref().filter(|it| !does_nothing(it)).unwrap_or(&work.run.new_javascript)
}

pub fn add_plugins(out: &mut FollowUp<'_>, works: &[Work<'_>]) {
    let mut groups: BTreeMap<_, (Vec<_>, BTreeSet<Helper>)> = BTreeMap::new();
    for work in works {
        let has_meta = |files: &[ModuleId]| {
            let mut constructs = files.iter().map(|id| &out.constructs[*id]);
            constructs.any(|it| it.contains(&Construct::ImportMeta))
                && !work.jest.babel.does(Plugin::ImportMeta)
        };
        let scripts = [&work.javascript[..], &work.built].concat();
        let lacks_commonjs = !scripts.is_empty() && !compiles_javascript(work);
        let of_scripts = (for_javascript(work), lacks_commonjs, has_meta(&scripts));
        let of_typescript = work.transforms().map(|it| (it, false, has_meta(&work.typescript)));
        for (transform, commonjs, meta) in of_typescript.chain([of_scripts]) {
            if let Some(slot) =
                transform.slot.as_ref().filter(|_| transform.compiler == Compiler::Babel)
            {
                let (users, plugins) = groups.entry(slot.identity()).or_default();
                users.push((work, transform));
                plugins.extend(commonjs.then_some(BABEL_COMMONJS));
                plugins.extend(meta.then_some(BABEL_IMPORT_META));
            }
        }
    }
    for (users, plugins) in groups.into_values().filter(|(_, plugins)| !plugins.is_empty()) {
        let (first, transform) = users[0];
        let mut paths = plugins.iter().map(|it| format!("./{}", it.name));
        let result = match transform.options.get("plugins") {
            Some(list) => {
                paths.try_for_each(|it| list.editor(&mut out.edits).push(&list.value, &[], it))
            }
            None => {
                let mut options =
                    Map::from_iter([("plugins".to_owned(), json!(Vec::from_iter(paths)))]);
                let is_new = std::ptr::eq(transform, &first.run.new_javascript);
                if is_new && first.depends_on("@babel/core") {
                    options
                        .extend(["babelrc", "configFile"].map(|it| (it.to_owned(), false.into())));
                }
                transform.slot.iter().try_for_each(|it| it.write(&mut out.edits, options.clone()))
            }
        };
        super::report(out, &first.run.path, result);
        // Babel looks for a plugin from the folder in which Jest is started.
        for ((work, _), plugin) in
            users.iter().flat_map(|user| plugins.iter().map(move |it| (user, it)))
        {
            out.create_helper(&work.folder().child(plugin.name), plugin.text);
        }
    }
}
