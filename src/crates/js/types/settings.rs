//! The tsconfigs as the language server is shown them.

use std::path::PathBuf;

use regraft_base::edit::RelPath;
use serde_json::{Value, json};

use crate::project::{Project, Tsconfig};
use crate::syntax::json;

/// The texts to show in the place of the disk's, by their absolute paths.
pub fn overlays(project: &Project) -> Vec<(PathBuf, String)> {
    let (root, all): (_, Vec<_>) =
        (project.view().base().root(), project.read_tsconfigs().collect());
    let older = all.iter().filter_map(|it| {
        Some((root.join(it.path.as_str()), for_version_7(project, it)?.to_string()))
    });
    // A file that its nearest `tsconfig.json` leaves out is looked for in those further up. This one
    // leads on to `tsconfig.test.json` and the like.
    let is_base = |path: &RelPath| all.iter().any(|it| it.bases.contains(path));
    let unnamed =
        all.iter().filter(|it| it.path.file_name() != "tsconfig.json" && !is_base(&it.path));
    let references: Vec<_> =
        unnamed.map(|it| json!({ "path": root.join(it.path.as_str()) })).collect();
    let above = root
        .parent()
        .map(|it| it.join("tsconfig.json"))
        .filter(|it| !references.is_empty() && !it.exists());
    older
        .chain(
            above.map(|path| (path, json!({ "files": [], "references": references }).to_string())),
        )
        .collect()
}

/// Version 6 changed some defaults, and 7 has no `baseUrl`. `None` for a project that has gone along.
fn for_version_7(project: &Project, tsconfig: &Tsconfig) -> Option<Value> {
    if project
        .version_of(project.owner_of(&tsconfig.path), "typescript")
        .is_some_and(|it| it.0 >= 6)
    {
        return None;
    }
    let mut own = json::read_lenient(project.view().read(&tsconfig.path)?).ok()?;
    let options =
        own.as_object_mut()?.entry("compilerOptions").or_insert(json!({})).as_object_mut()?;
    for (name, old) in [
        ("strict", json!(false)),
        ("types", json!(["*"])),
        ("noUncheckedSideEffectImports", json!(false)),
    ] {
        if !tsconfig.options.contains_key(name) {
            options.insert(name.into(), old);
        }
    }
    if tsconfig.options.contains_key("baseUrl") {
        let mut paths = serde_json::Map::new();
        for (key, target) in project.resolver.compiler_aliases(&tsconfig.path, Some(&tsconfig.path))
        {
            let targets = paths.entry(key).or_insert(json!([])).as_array_mut()?;
            targets.push(json!(project.view().absolute(&target)));
        }
        options.insert("paths".into(), paths.into());
    }
    Some(own)
}
