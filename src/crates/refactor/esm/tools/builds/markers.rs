//! The `package.json` that keeps a folder of output in its format. The build's script writes it,
//! since one that is committed would not outlast a clean build.
//!
//! ```jsonc
//! "build": "webpack && node -e \"fs.writeFileSync('dist/package.json', JSON.stringify({ type: 'commonjs' }))\""
//! ```

use std::collections::BTreeSet;

use regraft_base::edit::RelPath;
use regraft_js::config::Config;
use regraft_js::syntax::Style;
use regraft_js::tools::builds::{Command, Output, OutputFormat};
use regraft_js::tools::npm::Shipping;

use super::outputs::{has_modules, is_ignored, with_format};
use crate::esm::follow_up::FollowUp;
use crate::esm::survey::builds::Surveyed;

/// The folders of a build's output that would now be taken for ES modules.
fn to_mark<'a>(follow_up: &FollowUp<'_>, surveyed: &'a Surveyed) -> Vec<&'a Output> {
    let graph = follow_up.plan.graph;
    let outputs = with_format(follow_up.plan.survey, surveyed).into_iter();
    let is_marked = |output: &Output| graph.package_at(&output.folder).is_some();
    outputs.filter(|it| !is_marked(it) && follow_up.becomes_module_scope(&it.folder)).collect()
}

/// The `package.json` of an output's folder.
struct Marker {
    path: RelPath,
    text: String,
    /// The JavaScript that gives the same text.
    code: String,
}

impl Marker {
    fn of(follow_up: &FollowUp<'_>, surveyed: &Surveyed, folder: &RelPath) -> Self {
        let survey = follow_up.plan.survey;
        let package = survey.graph.package(surveyed.build.package);
        let path = folder.child("package.json");
        if !is_ignored(survey, folder) {
            // As the layout writes it, so that a build leaves the checkout clean.
            let manifest = survey.graph.workspace().read(&package.folder.child("package.json"));
            let indent = manifest
                .map_or_else(|_| Style::default(), |it| Style::of_layout(&it.content))
                .indent;
            let width = if indent == "\t" { r"'\t'".to_owned() } else { indent.len().to_string() };
            let text = format!("{{\n{indent}\"type\": \"commonjs\"\n}}\n");
            return Self {
                path,
                text,
                code: format!(r"JSON.stringify({{ type: 'commonjs' }}, null, {width}) + '\n'"),
            };
        }
        let is_pure = package.manifest.get("sideEffects").is_some_and(|it| it == false);
        let fields = [
            (!has_modules(survey, surveyed, folder))
                .then_some(("type: 'commonjs'", r#""type":"commonjs""#)),
            is_pure.then_some(("sideEffects: false", r#""sideEffects":false"#)),
        ];
        let (code, text): (Vec<_>, Vec<_>) = fields.into_iter().flatten().unzip();
        let code = if code.is_empty() {
            "'{}'".to_owned()
        } else {
            format!("JSON.stringify({{ {} }})", code.join(", "))
        };
        Self { path, text: format!("{{{}}}", text.join(",")), code }
    }
}

/// The step to add to a command that runs these builds, and where it goes in the script.
pub fn marking_step(
    follow_up: &FollowUp<'_>,
    command: &Command,
    builds: &[&Surveyed],
) -> Option<(usize, String)> {
    let plan = follow_up.plan;
    let first = *builds.first()?;
    let marks_itself = |surveyed: &Surveyed, output: &Output| {
        output.format == OutputFormat::LikeInput
            && surveyed.build.inputs.iter().all(|id| plan.ends_as_esm(*id))
    };
    let outputs = builds.iter().flat_map(|build| {
        to_mark(follow_up, build).into_iter().filter(move |output| !marks_itself(build, output))
    });
    let folders: BTreeSet<_> = outputs.map(|output| &output.folder).collect();
    let may_be_absent = folders.len() > 1 || command.watches() || command.picks_tasks();
    let mut statements = Vec::new();
    for folder in folders {
        let inner = folder.below(&plan.graph.package(first.build.package).folder)?;
        statements.extend(
            may_be_absent.then(|| format!("fs.mkdirSync('{inner}', {{ recursive: true }})")),
        );
        let code = Marker::of(follow_up, first, folder).code;
        statements.push(format!("fs.writeFileSync('{inner}/package.json', {code})"));
    }
    let step =
        (!statements.is_empty()).then(|| format!("node -e \"{}\"", statements.join("; ")))?;
    Some(if command.watches() {
        (command.pipeline.start, format!("{step} && "))
    } else {
        (command.pipeline.end, format!(" && {step}"))
    })
}

/// Output that is already there goes on working until the next build, and its marker is published.
pub fn mark_present_output(follow_up: &mut FollowUp<'_>, surveyed: &Surveyed) {
    let workspace = follow_up.plan.graph.workspace();
    let package = follow_up.plan.graph.package(surveyed.build.package);
    for output in to_mark(follow_up, surveyed) {
        let Marker { path, text, .. } = Marker::of(follow_up, surveyed, &output.folder);
        let is_there = |path: &RelPath| workspace.root().join(path.as_str()).exists();
        if is_there(&output.folder) && !is_there(&path) && !follow_up.edits.touches(&path) {
            follow_up.edits.create(&path, text);
        }
        let shipping = Shipping::of(workspace, &package.folder, &package.manifest);
        let ships =
            |path: &RelPath| path.below(&package.folder).is_some_and(|it| shipping.ships(it));
        let named = output.folder.child(output.file.as_deref().unwrap_or("index.js"));
        if !ships(&path)
            && surveyed.loaded.iter().chain([&named]).any(ships)
            && let Some(inner) = path.below(&package.folder)
            && let Ok(manifest) = Config::read(workspace, &package.folder.child("package.json"))
            && let Some(files) = manifest.root.get("files").found()
        {
            follow_up.edit(&manifest, |editor| editor.push(files, &[], inner));
        }
    }
}
