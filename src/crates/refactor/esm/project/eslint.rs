//! ESLint's older configuration files, which take a file for a script unless told otherwise.

use jsonc_parser::ast::Object;
use regraft_base::edit::{Range, RelPath, TextEditBuilder};
use regraft_js::modules::Format;
use regraft_js::syntax::json::{self, Editor};

use super::Project;
use crate::esm::findings::{Code, Remark};
use crate::esm::plan::links::Provider;

/// The first release that knows each `ecmaVersion`. It rejects a later one for every file.
const EDITIONS: &[((u32, u32), u32)] =
    &[((6, 2), 2020), ((7, 3), 2021), ((8, 0), 2022), ((9, 14), 2025)];

/// The newest syntax in the converted files of a folder.
#[derive(Clone, Copy)]
struct Syntax {
    edition: u32,
    example: &'static str,
}

impl Project<'_> {
    pub(super) fn update_eslint_configs(&mut self) {
        let graph = self.plan.graph;
        let is_config = |path: &&RelPath| {
            path.file_name().starts_with(".eslintrc")
                || path.file_name().starts_with("eslint.config.")
        };
        let configs: Vec<_> = graph.workspace().files().filter(is_config).collect();
        for path in &configs {
            let folder = path.parent();
            let Ok(text) = graph.workspace().read(path) else { continue };
            let Some(syntax) = self.syntax_in(&folder) else { continue };
            let has_outer = configs
                .iter()
                .any(|other| other.parent() != folder && folder.is_within(&other.parent()));
            let is_flat = path.file_name().starts_with("eslint.config.");
            let setting = own_source_type(&text.content);
            let allows_modules = setting.map_or(is_flat || has_outer, |(_, is_module)| is_module);
            if !has_outer && !is_flat {
                self.report_unparsable(path, &text.content, syntax);
            }
            if allows_modules || (is_flat && self.switch_flat_config(path, &text.content)) {
                continue;
            }
            let is_all_selected = graph
                .inside(&folder)
                .all(|id| self.plan.survey.is_selected(&graph.module(id).path));
            match json::open(&text.content)
                .filter(|_| is_all_selected && matches!(path.extension(), "" | "json"))
            {
                Some((root, mut editor)) => {
                    self.allow_modules(path, &root, &mut editor);
                    self.edit(path, &editor.finish());
                }
                None => {
                    let reason = format!(
                        "ESLint needs `sourceType: \"module\"` and `ecmaVersion: {}` or later for the converted files.",
                        self.edition_for(path, syntax)
                    );
                    let offset = setting.map_or(0, |(offset, _)| offset);
                    self.remarks
                        .push(((*path).clone(), Remark::new(Code::Tooling, offset, reason)));
                }
            }
        }
    }

    /// Makes the one `sourceType` of a flat configuration `module`, if nothing else there has to change.
    fn switch_flat_config(&mut self, config: &RelPath, text: &str) -> bool {
        let graph = self.plan.graph;
        let is_untouched = graph.id_of(config).is_some_and(|id| {
            let names_own_files = graph.module(id).targets.iter().any(|it| it.module().is_some());
            !self.plan.converts(id) && !self.renamed.contains_key(&id) && !names_own_files
        });
        let is_plain = text.matches("sourceType").count() == 1 && !text.contains("ecmaVersion");
        let value = text.split_once("sourceType").and_then(|(_, rest)| {
            let rest = rest.trim_start_matches([':', ' ', '"', '\'']);
            let old = ["commonjs", "script"].into_iter().find(|old| rest.starts_with(old))?;
            let start = (text.len() - rest.len()) as u32;
            Some(Range::new(start, start + old.len() as u32))
        });
        let is_module_scope = self.new_format(&config.parent()) == Some(Format::Module);
        let Some(value) = value.filter(|_| is_untouched && is_plain && is_module_scope) else {
            return false;
        };
        let mut edit = TextEditBuilder::default();
        edit.replace(value, "module");
        self.edit(config, &edit.finish().expect("there is one replacement"));
        true
    }

    /// For the settings in the file `config`, which may be a `package.json`.
    pub(super) fn allow_modules(
        &self,
        config: &RelPath,
        settings: &Object<'_>,
        editor: &mut Editor<'_>,
    ) {
        let Some(syntax) = self.syntax_in(&config.parent()) else { return };
        let edition = self.edition_for(config, syntax);
        let options = settings.get_object("parserOptions");
        let is_recent = options.and_then(|options| options.get("ecmaVersion")).is_some_and(|it| {
            let number =
                it.value.as_number_lit().and_then(|number| number.value.parse::<u32>().ok());
            // Editions also go by their number, of which 6 is 2015.
            number.is_none_or(|number| if number < 100 { number + 2009 } else { number } >= edition)
        });
        let edition = edition.to_string();
        let entries = [("ecmaVersion", &*edition), ("sourceType", "\"module\"")];
        let entries = &entries[usize::from(is_recent)..];
        match options {
            Some(options) => editor.set_all(options, entries, &[]),
            None => {
                let options = editor.object(settings, entries);
                editor.set(settings, "parserOptions", &options, &["root", "extends", "env"]);
            }
        }
    }

    /// What the syntax needs, or the latest that the project's ESLint accepts.
    fn edition_for(&self, config: &RelPath, syntax: Syntax) -> u32 {
        let toolchain = &self.plan.survey.toolchains[self.plan.graph.owner_of(config)];
        // The last release that reads these files by default.
        let version = toolchain.eslint_version.unwrap_or((8, 57));
        let known = EDITIONS.iter().rfind(|(first, _)| *first <= version);
        known.map_or(2018, |(_, edition)| *edition).min(syntax.edition.max(2022))
    }

    fn report_unparsable(&mut self, config: &RelPath, text: &str, syntax: Syntax) {
        if self.edition_for(config, syntax) < syntax.edition {
            let (major, minor) =
                EDITIONS.iter().find(|it| it.1 >= syntax.edition).map_or((9, 14), |it| it.0);
            let reason = format!(
                "The converted files have `{}`, which ESLint's own parser reads from {major}.{minor} on, with `ecmaVersion: {}`.",
                syntax.example, syntax.edition
            );
            let offset = text.find("ecmaVersion").unwrap_or(0) as u32;
            self.remarks.push((config.clone(), Remark::new(Code::Tooling, offset, reason)));
        }
    }

    /// `None` if no script in the folder converts.
    fn syntax_in(&self, folder: &RelPath) -> Option<Syntax> {
        let (plan, graph) = (self.plan, self.plan.graph);
        let converted = graph
            .inside(folder)
            .filter(|id| plan.converts(*id) && !graph.module(*id).is_compiled());
        let of_file = |id| {
            let mut links =
                graph.module(id).sites().filter_map(|(site, ..)| plan.load(id, site).link());
            let (edition, example) = if links.any(|link| matches!(link.provider, Provider::Json)) {
                (2025, "with { type: 'json' }")
            } else if plan.shape(id).has_require_view {
                (2022, "export { x as 'module.exports' }")
            } else if graph.module(id).facts.runtime.is_empty() {
                (2015, "import")
            } else {
                (2020, "import.meta")
            };
            Syntax { edition, example }
        };
        converted.map(of_file).max_by_key(|syntax| syntax.edition)
    }
}

/// Where the configuration sets `sourceType` for all its files, and whether to `module`.
fn own_source_type(text: &str) -> Option<(u32, bool)> {
    if let Some((root, editor)) = json::open(text) {
        let value = root.get_object("parserOptions")?.get_string("sourceType")?;
        return Some((editor.range(value).start, value.value == "module"));
    }
    // In YAML or code, one below `overrides` is taken to be for some files only.
    let at = text.split("overrides").next()?.find("sourceType")?;
    Some((at as u32, text[at..].lines().next()?.contains("module")))
}
