//! `.editorconfig`, from which formatters take the indentation and the width.
//!
//! ```ini
//! [*.{js,json}]
//! indent_size = 4
//! ```

use regraft_base::edit::RelPath;
use rustc_hash::FxHashMap;

use super::lint::{Patterns, Syntax};
use crate::layout::Options;
use crate::project::Project;

#[derive(Default)]
pub struct EditorConfigs(FxHashMap<RelPath, File>);

#[derive(Default)]
struct File {
    is_root: bool,
    sections: Vec<(Patterns, Vec<(String, String)>)>,
}

impl EditorConfigs {
    pub fn find(project: &Project) -> Self {
        let view = project.view();
        let paths = view.base().files().filter(|path| path.file_name() == ".editorconfig");
        let read = |path: &RelPath| Some((path.parent(), File::read(path, view.read(path)?)));
        Self(paths.filter_map(read).collect())
    }

    pub fn apply(&self, path: &RelPath, options: &mut Options) {
        let value = |key| self.value(path, key);
        let number = |key| value(key)?.parse::<usize>().ok();
        options.uses_tabs = value("indent_style").map_or(options.uses_tabs, |it| it == "tab");
        let (size, tab) = (number("indent_size"), number("tab_width"));
        let columns = if options.uses_tabs { tab.or(size) } else { size.or(tab) };
        options.tab_width = columns.unwrap_or(options.tab_width);
        options.width = number("max_line_length").unwrap_or(options.width);
    }

    fn value(&self, path: &RelPath, key: &str) -> Option<&str> {
        for file in path.ancestors().filter_map(|folder| self.0.get(folder)) {
            let sections = file.sections.iter().filter(|(files, _)| files.matches(path));
            let value = sections.flat_map(|(_, pairs)| pairs).rfind(|(name, _)| name == key);
            if value.is_some() || file.is_root {
                return value.map(|(_, value)| &**value);
            }
        }
        None
    }
}

impl File {
    fn read(path: &RelPath, text: &str) -> Self {
        let mut file = Self::default();
        for line in text.lines().map(str::trim) {
            if let Some(glob) = line.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
                let globs = vec![glob.replace("**.", "**/*.")];
                let files = Patterns::new(&path.parent(), Syntax::LEGACY_FILES, globs);
                file.sections.push((files, Vec::new()));
            } else if let Some((key, value)) = line.split_once('=') {
                let (key, value) = (key.trim().to_lowercase(), value.trim().to_lowercase());
                match file.sections.last_mut() {
                    Some((_, pairs)) => pairs.push((key, value)),
                    None => file.is_root |= key == "root" && value == "true",
                }
            }
        }
        file
    }
}
