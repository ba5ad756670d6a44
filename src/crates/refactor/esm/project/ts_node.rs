//! ts-node's `require` hook does not see imports, so what registers it has to use its loader.

use jsonc_parser::ast::Object;
use regraft_js::syntax::json::{self, Editor};

use super::Project;
use crate::esm::findings::{Code, Remark};

impl Project<'_> {
    pub(super) fn update_ts_node_settings(&mut self) {
        let graph = self.plan.graph;
        let is_settings = |name: &str| {
            name.starts_with(".mocharc")
                || matches!(name, "mocha.opts" | "nodemon.json" | "jasmine.json" | "Procfile")
        };
        for path in graph.workspace().files().filter(|path| is_settings(path.file_name())) {
            let Ok(text) = graph.workspace().read(path) else { continue };
            let converts = self.outcomes[graph.owner_of(path)].converts_typescript;
            let Some(mention) = text.content.find("ts-node").filter(|_| converts) else { continue };
            let edit = json::open(&text.content)
                .filter(|_| path.file_name().starts_with(".mocharc.json"))
                .map(|(root, mut editor)| {
                    use_loader(&root, &mut editor);
                    editor.finish()
                });
            match edit.filter(|edit| !edit.is_empty()) {
                Some(edit) => self.edit(path, &edit),
                None => {
                    let reason = "ts-node now has to run as a loader: `--loader=ts-node/esm`.";
                    self.remarks
                        .push((path.clone(), Remark::new(Code::Tooling, mention as u32, reason)));
                }
            }
        }
    }
}

/// For Mocha's settings. The hook stays, for any TypeScript that is still CommonJS.
pub fn use_loader(settings: &Object<'_>, editor: &mut Editor<'_>) {
    let required = settings.get("require").map(|required| json::strings(&required.value));
    let has_hook =
        required.into_iter().flatten().any(|name| name.value.starts_with("ts-node/register"));
    if has_hook && settings.get("loader").is_none() {
        editor.set(settings, "loader", &json::quoted("ts-node/esm"), &["require"]);
    }
}
