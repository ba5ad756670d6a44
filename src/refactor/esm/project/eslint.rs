//! ESLint's older configuration files, which take a file for a script unless told otherwise.

use jsonc_parser::ast::Object;

use super::Project;
use crate::refactor::esm::findings::{Code, Remark};
use crate::syntax::json::{self, Editor};

impl Project<'_> {
    pub(super) fn update_eslint_configs(&mut self) {
        let graph = self.plan.graph;
        let is_config =
            |name: &str| name.starts_with(".eslintrc") || name.starts_with("eslint.config.");
        for path in graph.workspace().files().filter(|path| is_config(path.file_name())) {
            let folder = path.parent();
            let Ok(text) = graph.workspace().read(path) else { continue };
            let has_outer = path.ancestors().skip(1).any(|outer| {
                graph
                    .workspace()
                    .files()
                    .any(|other| is_config(other.file_name()) && other.parent().as_str() == outer)
            });
            let setting = text.content.find("sourceType");
            let allows_modules = setting.is_some_and(|at| {
                text.content[at..].lines().next().is_some_and(|line| line.contains("module"))
            });
            let is_flat = path.file_name().starts_with("eslint.config.");
            let converts = graph
                .inside(&folder)
                .any(|id| self.plan.converts(id) && !graph.module(id).is_compiled());
            if !converts || allows_modules || ((is_flat || has_outer) && setting.is_none()) {
                continue;
            }
            let is_all_converted = graph
                .inside(&folder)
                .all(|id| self.plan.survey.is_selected(&graph.module(id).path));
            match json::open(&text.content)
                .filter(|_| is_all_converted && matches!(path.extension(), "" | "json"))
            {
                Some((root, mut editor)) => {
                    allow_modules(&root, &mut editor);
                    self.edit(path, &editor.finish());
                }
                None => {
                    let reason = "ESLint needs `sourceType: \"module\"` and `ecmaVersion: 2022` or later for the converted files.";
                    self.remarks.push((
                        path.clone(),
                        Remark::new(Code::Tooling, setting.unwrap_or(0) as u32, reason),
                    ));
                }
            }
        }
    }
}

pub fn allow_modules(settings: &Object<'_>, editor: &mut Editor<'_>) {
    let options = settings.get_object("parserOptions");
    let version = options.and_then(|options| options.get("ecmaVersion"));
    let is_recent = version.is_some_and(|it| {
        it.value.as_number_lit().is_none_or(|number| {
            number.value.parse().is_ok_and(|year: u32| year >= 2022 || (13..100).contains(&year))
        })
    });
    let entries = [("ecmaVersion", "2022"), ("sourceType", "\"module\"")];
    let entries = &entries[usize::from(is_recent)..];
    match options {
        Some(options) => editor.set_all(options, entries, &[]),
        None => {
            let options = editor.object(settings, entries);
            editor.set(settings, "parserOptions", &options, &["root", "extends", "env"]);
        }
    }
}
