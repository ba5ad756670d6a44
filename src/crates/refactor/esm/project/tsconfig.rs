//! Has TypeScript emit what `package.json` now says.

use regraft_js::modules::PackageId;
use regraft_js::syntax::json;

use super::Project;
use crate::esm::survey::toolchain::Tsconfig;

impl Project<'_> {
    pub(super) fn update_tsconfigs(&mut self, id: PackageId) {
        if !self.outcomes[id].converts_typescript {
            return;
        }
        let configs = &self.plan.survey.toolchains[id].tsconfigs;
        let is_switched = |config: &Tsconfig| {
            config.emits_commonjs()
                && !config.option("module").is_some_and(|module| module.starts_with("node"))
        };
        for config in configs {
            let Ok(text) = self.plan.graph.workspace().read(&config.path) else { continue };
            let Some((root, mut editor)) = json::open(&text.content) else { continue };
            let own = root.get_object("compilerOptions");
            let sets = |name: &str| own.is_some_and(|own| own.get(name).is_some());
            let base_is_switched =
                configs.iter().any(|base| config.bases.contains(&base.path) && is_switched(base));
            let mut entries: Vec<(&str, String)> = Vec::new();
            let mut set = |name, value: String, is_needed: bool| {
                entries.extend(
                    (sets(name) || (is_needed && !base_is_switched)).then_some((name, value)),
                )
            };
            if is_switched(config) {
                set("module", json::quoted("nodenext"), true);
                set(
                    "moduleResolution",
                    json::quoted("nodenext"),
                    config.option("moduleResolution").is_some(),
                );
                if config.options.get("esModuleInterop").is_some_and(|interop| interop == false) {
                    set("esModuleInterop", "true".into(), true);
                }
            } else if base_is_switched && !sets("moduleResolution") && !config.emits_commonjs() {
                // It would inherit a resolution that only goes with `nodenext`.
                entries.extend(
                    config
                        .option("moduleResolution")
                        .map(|old| ("moduleResolution", json::quoted(&old))),
                );
            }
            let entries: Vec<_> =
                entries.iter().map(|(name, value)| (*name, value.as_str())).collect();
            match own {
                Some(own) => editor.set_all(own, &entries, &["module", "target"]),
                None if entries.is_empty() => {}
                None => {
                    let options = editor.object(&root, &entries);
                    editor.set(&root, "compilerOptions", &options, &["extends"]);
                }
            }
            self.edit(&config.path, &editor.finish());
        }
    }
}
