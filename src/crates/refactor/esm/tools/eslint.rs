//! ESLint has to be told that the converted files are modules, and in which edition.
//!
//! ```jsonc
//! "parserOptions": { "ecmaVersion": 2022, "sourceType": "module" }   // new in .eslintrc.json
//! ```

use regraft_base::edit::{Range, RelPath};
use regraft_js::config::{self, Config, Value};
use regraft_js::project::Format;
use regraft_js::tools::eslint::{self, ConfigKind};

use super::Tool;
use crate::esm::findings::Remark;
use crate::esm::follow_up::{FollowUp, TOOLING};
use crate::esm::plan::Plan;
use crate::esm::plan::links::Provider;
use crate::esm::survey::imports;

pub const TOOL: Tool = Tool { edit_settings, ..Tool::NONE };

/// The newest syntax in the converted files of a folder.
#[derive(Clone, Copy)]
struct Syntax {
    edition: u32,
    example: &'static str,
}

fn edit_settings(out: &mut FollowUp<'_>) {
    let graph = out.plan.graph;
    for (id, package) in out.plan.survey.packages() {
        if package.manifest.get("eslintConfig").is_some()
            && out.outcomes[id].converts_any()
            && out.new_format(&package.folder).is_some()
            && let Ok(config) =
                Config::read(graph.workspace(), &package.folder.child("package.json"))
            && let Some(settings) = config.root.get("eslintConfig").found()
            && settings.is_object()
            && let Some(syntax) = syntax_in(out.plan, &package.folder)
        {
            allow_modules(out, &config, settings, syntax);
        }
    }
    let files: Vec<_> =
        graph.workspace().files().filter_map(|path| Some((path, ConfigKind::of(path)?))).collect();
    for &(path, kind) in &files {
        let folder = path.parent();
        let has_outer = files
            .iter()
            .any(|(other, _)| other.parent() != folder && folder.is_within(&other.parent()));
        if let Some(syntax) = syntax_in(out.plan, &folder) {
            edit_file(out, path, kind, has_outer, syntax);
        }
    }
}

fn edit_file(
    out: &mut FollowUp<'_>,
    path: &RelPath,
    kind: ConfigKind,
    has_outer: bool,
    syntax: Syntax,
) {
    let (plan, graph) = (out.plan, out.plan.graph);
    let config = Config::read(graph.workspace(), path).ok();
    let is_first_legacy = kind == ConfigKind::Legacy && !has_outer;
    if is_first_legacy {
        report_old_parser(out, path, config.as_ref(), syntax);
    }
    let source_type = config.as_ref().and_then(|config| kind.source_type(config));
    if source_type.map_or(!is_first_legacy, |it| it.as_str() == Some("module")) {
        return;
    }
    let is_all_selected =
        || graph.inside(&path.parent()).all(|id| plan.survey.is_selected(&graph.module(id).path));
    match (kind, &config, source_type) {
        (ConfigKind::Flat, Some(config), Some(source_type))
            if can_switch(out, config, source_type) =>
        {
            // As text, so that it also works inside `wrap({ ... })`. The file has no other `sourceType`.
            let Range { start, end } = source_type.range;
            out.edits.replace(path, Range::new(start + 1, end - 1), "module");
        }
        (ConfigKind::Legacy, Some(config), _)
            if config.format == config::Format::Json
                && matches!(path.extension(), "" | "json" | "jsonc")
                && config.root.is_object()
                && is_all_selected() =>
        {
            allow_modules(out, config, &config.root, syntax)
        }
        _ => {
            let reason = format!(
                "ESLint needs `sourceType: \"module\"` and `ecmaVersion: {}` or later for the converted files.",
                edition_for(plan, path, syntax)
            );
            out.report(
                path,
                Remark::new(&TOOLING, source_type.map_or(0, |it| it.range.start), reason),
            );
        }
    }
}

/// Whether a flat configuration needs no more than `module` for its one `sourceType`.
fn can_switch(out: &FollowUp<'_>, config: &Config, source_type: &Value) -> bool {
    let plan = out.plan;
    let is_untouched = plan.graph.id_of(&config.path).is_some_and(|id| {
        plan.graph.module(id).problem.is_none()
            && !plan.converts(id)
            && !out.renamed.contains_key(&id)
            && imports(plan.graph.module(id)).next().is_none()
    });
    is_untouched
        && matches!(source_type.as_str(), Some("commonjs" | "script"))
        && config.anywhere("sourceType").len() == 1
        && config.anywhere("ecmaVersion").is_empty()
        && out.new_format(&config.path.parent()) == Some(Format::Module)
}

fn allow_modules(out: &mut FollowUp<'_>, config: &Config, settings: &Value, syntax: Syntax) {
    let edition = edition_for(out.plan, &config.path, syntax);
    let current = settings.get("parserOptions").get("ecmaVersion").found();
    let is_too_old =
        current.is_none_or(|it| eslint::year_of(it).is_some_and(|year| year < edition));
    let mut options = Vec::from_iter(is_too_old.then(|| ("ecmaVersion", edition.into())));
    options.push(("sourceType", "module".into()));
    out.set_options(config, settings, ("parserOptions", &["root", "extends", "env"]), options, &[]);
}

/// What the syntax needs, or the latest that the project's ESLint accepts.
fn edition_for(plan: &Plan<'_>, config: &RelPath, syntax: Syntax) -> u32 {
    let release = plan.graph.version_of(plan.graph.owner_of(config), "eslint");
    eslint::latest_edition(release.unwrap_or(eslint::LAST_LEGACY)).min(syntax.edition.max(2022))
}

fn report_old_parser(
    out: &mut FollowUp<'_>,
    path: &RelPath,
    config: Option<&Config>,
    syntax: Syntax,
) {
    let Syntax { edition, example } = syntax;
    if edition_for(out.plan, path, syntax) < edition
        && let Some((major, minor)) = eslint::first_release_with(edition)
    {
        let reason = format!(
            "The converted files have `{example}`, which ESLint's own parser reads from {major}.{minor} on, with `ecmaVersion: {edition}`."
        );
        let settings = config.into_iter().flat_map(|config| config.anywhere("ecmaVersion"));
        out.report(
            path,
            Remark::new(&TOOLING, settings.map(|it| it.range.start).min().unwrap_or(0), reason),
        );
    }
}

/// `None` if no script in the folder converts.
fn syntax_in(plan: &Plan<'_>, folder: &RelPath) -> Option<Syntax> {
    let graph = plan.graph;
    let converted =
        graph.inside(folder).filter(|id| plan.converts(*id) && !graph.module(*id).is_compiled());
    let of_file = |id| {
        let mut links =
            graph.module(id).sites().filter_map(|(site, ..)| plan.load(id, site).link());
        let (edition, example) = if links.any(|link| matches!(link.provider, Provider::Json)) {
            (2025, "with { type: 'json' }")
        } else if plan.shape(id).has_require_view() {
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
