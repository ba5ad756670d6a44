//! Has TypeScript emit the format that `package.json` now gives.
//!
//! ```jsonc
//! "module": "commonjs", "moduleResolution": "node"   // both become "nodenext"
//! ```

use regraft_js::config::Config;
use regraft_js::project::Tsconfig;
use serde_json::Value;

use super::Tool;
use crate::esm::follow_up::FollowUp;

pub const TOOL: Tool = Tool { edit_settings, ..Tool::NONE };

fn edit_settings(out: &mut FollowUp<'_>) {
    let survey = out.plan.survey;
    for (id, toolchain) in survey.toolchains.iter_enumerated() {
        if !out.outcomes[id].converts_typescript {
            continue;
        }
        let tsconfigs = &toolchain.typescript.configs;
        for tsconfig in tsconfigs {
            let Ok(config) = Config::read(survey.graph.workspace(), &tsconfig.path) else {
                continue;
            };
            if !config.root.is_object() {
                continue;
            }
            let base_switches =
                tsconfigs.iter().any(|base| tsconfig.bases.contains(&base.path) && switches(base));
            let options = new_options(tsconfig, &config, base_switches);
            out.set_options(
                &config,
                &config.root,
                ("compilerOptions", &["extends"]),
                options,
                &["module", "target"],
            );
        }
    }
}

/// `node16` and `nodenext` follow `package.json` already.
fn switches(tsconfig: &Tsconfig) -> bool {
    tsconfig.emits_commonjs()
        && !tsconfig.option("module").is_some_and(|module| module.starts_with("node"))
}

fn new_options(
    tsconfig: &Tsconfig,
    file: &Config,
    base_switches: bool,
) -> Vec<(&'static str, Value)> {
    let sets = |name| !file.root.get("compilerOptions").get(name).is_absent();
    let resolution = tsconfig.option("moduleResolution");
    let mut options = Vec::new();
    if switches(tsconfig) {
        options.push(("module", "nodenext".into()));
        if resolution.is_some() {
            options.push(("moduleResolution", "nodenext".into()));
        }
        if tsconfig.options.get("esModuleInterop").is_some_and(|interop| interop == false) {
            options.push(("esModuleInterop", true.into()));
        }
        options.retain(|(name, _)| sets(name) || !base_switches);
    } else if base_switches && !sets("moduleResolution") && !tsconfig.emits_commonjs() {
        // It would inherit a resolution that only goes with `nodenext`.
        options.extend(resolution.map(|old| ("moduleResolution", old.into())));
    }
    options
}
