//! The rules of typescript-eslint that need types fail on a file that no project lists, and tsc
//! would pass it over.
//!
//! ```js
//! { "include": ["src", ".eslintrc.js"] }                  // tsconfig.eslint.json
//! projectService: { allowDefaultProject: ['*.js'] }       // eslint.config.js
//! ```

use regraft_base::edit::RelPath;

use crate::config::Value;
use crate::tools::lint::{Context, Key, Reader, Syntax};

/// Notes the lists that name JavaScript files, to follow renames.
pub(in crate::tools) fn note_inputs(reader: &mut Reader<'_>) {
    let workspace = reader.project.view().base();
    let is_source = |path: &RelPath| path.extension() == "ts" && !path.stem().ends_with(".d");
    if !(reader.has_setting(&Key::Parser) || workspace.files().any(is_source)) {
        return;
    }
    for path in workspace.files() {
        let keys = list_keys(path);
        let Some(file) = keys.first().and_then(|_| reader.own_file(path)) else { continue };
        let names_scripts = |list: &&Value| list.strings().iter().any(|it| it.0.ends_with("js"));
        let lists = keys.iter().flat_map(|key| file.config.anywhere(key)).filter(names_scripts);
        let context = Context::new(&path.parent());
        let lists = lists.map(|list| context.patterns(&file, list, Syntax::FLAT_IGNORES));
        reader.other_patterns.extend(lists);
    }
}

fn list_keys(path: &RelPath) -> &'static [&'static str] {
    match path.file_name() {
        name if name.starts_with("tsconfig") && name.ends_with(".json") => {
            &["files", "include", "exclude"]
        }
        name if name.starts_with("eslint.config.") || name.starts_with(".eslintrc") => {
            &["allowDefaultProject"]
        }
        _ => &[],
    }
}
