//! A renamed file is linted, or ignored, as it was under its old name.
//!
//! ```text
//! files: ['test/**/*.js']    files: ['test/**/*.js', 'test/**/*.cjs']
//! eslint --ext .js .         eslint --ext .js,.cjs .
//! ```

use std::collections::{BTreeMap, BTreeSet};

use regraft_base::edit::{Range, RelPath};
use regraft_js::config::{Editor, Refusal, Value};
use regraft_js::project::script::{Word, words};
use regraft_js::tools::lint::{Dialect, Linter, Patterns, Place, Settings};
use rustc_hash::FxHashSet;

use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::follow_up::{FollowUp, Script};
use crate::esm::survey::Survey;

pub fn constrain(survey: &Survey<'_>, out: &mut Constraints) {
    let graph = survey.graph;
    for patterns in survey.linters.own_patterns() {
        let Some(place) = &patterns.place else { continue };
        if add(&mut Editor::new(&place.config), &place.value, &["*".to_owned()]).is_ok() {
            continue;
        }
        for id in graph.inside(&patterns.folder) {
            let path = &graph.module(id).path;
            if patterns.matches(path) && !patterns.matches(&path.with_extension("cjs")) {
                let why = Reason::by(&place.config.path, "has a glob for it that cannot be edited");
                out.add(id, Constraint::KeepPath, why);
            }
        }
    }
}

/// Whether the linter comes to a file that it does not ignore.
pub fn is_reached(
    survey: &Survey<'_>,
    linter: &Linter,
    settings: &Settings,
    path: &RelPath,
) -> bool {
    let extension = path.extension();
    let by_default = linter.dialect == Dialect::Flat || !linter.is_eslint();
    let is_named = |word: Word<'_>| match extension {
        "" => path.below(&linter.folder).is_some_and(|inner| match word.text.strip_suffix('*') {
            Some(start) => inner.starts_with(start),
            None => word.text.trim_start_matches("./") == inner,
        }),
        _ => word.text.split(['.', ',', '{', '}']).any(|part| part == extension),
    };
    let picks_by_name =
        |patterns: &Patterns| patterns.globs.iter().any(|glob| !glob.ends_with('*'));
    // With no script to go by, a parser shows what it is meant for.
    let is_meant = extension.contains("ts") && settings.parser().is_some();
    extension == "js"
        || (extension.contains("ts") && !linter.is_eslint())
        || (is_meant && linter.commands.is_empty())
        || (by_default && matches!(extension, "cjs" | "mjs"))
        || linter.commands.iter().any(|command| words(command).any(is_named))
        || settings
            .layers
            .iter()
            .any(|id| survey.linters.layers[*id].files.iter().any(|it| picks_by_name(it)))
}

/// Few globs that match all of `files`, and none of `others`.
pub fn covering<'a>(
    linter: &Linter,
    files: impl Iterator<Item = &'a RelPath>,
    others: impl Iterator<Item = &'a RelPath>,
) -> Vec<String> {
    let mixed: FxHashSet<_> =
        others.flat_map(|it| it.ancestors().map(|folder| (folder, it.extension()))).collect();
    let mut globs = BTreeSet::new();
    for file in files {
        let extension = file.extension();
        let folders =
            file.ancestors().filter_map(RelPath::new).filter(|it| it.is_within(&linter.folder));
        let widest = folders
            .filter(|it| !extension.is_empty() && !mixed.contains(&(it.as_str(), extension)))
            .last();
        let glob = widest
            .map_or(file.clone(), |folder| folder.child("**").child(&format!("*.{extension}")));
        globs.extend(
            glob.below(&linter.folder)
                .map(|it| anchored(it, linter.is_eslint() && linter.dialect == Dialect::Legacy)),
        );
    }
    globs.into_iter().collect()
}

fn anchored(glob: &str, matches_at_any_depth: bool) -> String {
    if matches_at_any_depth && !glob.contains('/') { format!("./{glob}") } else { glob.to_owned() }
}

pub fn follow_renames(out: &mut FollowUp<'_>) {
    let (plan, linters) = (out.plan, &out.plan.survey.linters);
    for (path, place) in &linters.loaded {
        if let Some(Place { config, value }) = place
            && let Some(new) = plan.graph.id_of(path).and_then(|id| out.renamed.get(&id))
        {
            let new = new.relative_to(&config.path.parent());
            out.edit(config, |editor| editor.replace(value, new));
        }
    }
    for patterns in linters.own_patterns().filter(|it| !is_followed_with_manifest(it)) {
        let mut added = Vec::new();
        for (index, new) in new_globs(out, patterns) {
            let is_one_file = !patterns.globs[index].contains(['*', '{', '('])
                && (patterns.globs[index].contains('/') || !patterns.syntax.at_any_depth);
            match (&patterns.place, &patterns.lines) {
                (Some(place), _) if is_one_file && new.len() == 1 && place.value.is_array() => {
                    let string = place.value.strings()[index].1;
                    out.edit(&place.config, |editor| editor.replace(string, new.first().cloned()));
                }
                (_, Some((path, lines))) => add_lines(out, path, lines[index], &new),
                _ => added.extend(new),
            }
        }
        if let Some(place) = patterns.place.as_ref().filter(|_| !added.is_empty()) {
            out.edit(&place.config, |editor| add(editor, &place.value, &added));
        }
    }
}

/// All strings of a `package.json` follow renames, but for those of `eslintConfig`.
fn is_followed_with_manifest(patterns: &Patterns) -> bool {
    patterns.place.as_ref().is_some_and(|Place { config, value }| {
        let own = config.root.get("eslintConfig").found();
        config.path.file_name() == "package.json"
            && !own.is_some_and(|it| it.range.contains(value.range))
    })
}

/// For each glob that loses files to a rename, those that match them again.
fn new_globs(out: &FollowUp<'_>, patterns: &Patterns) -> BTreeMap<usize, BTreeSet<String>> {
    let graph = out.plan.graph;
    let only = |glob: &str| Patterns::new(&patterns.folder, patterns.syntax, vec![glob.to_owned()]);
    let mut lost: Vec<_> =
        out.renamed.iter().map(|(id, new)| (&graph.module(*id).path, *new)).collect();
    lost.retain(|(old, new)| patterns.matches(old) != patterns.matches(new));
    let mut new_globs: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (index, glob) in patterns.globs.iter().enumerate() {
        if lost.is_empty() {
            break;
        }
        let (negation, glob) = glob.split_at(glob.len() - glob.trim_start_matches('!').len());
        let (matcher, mut by_extension) = (only(glob), BTreeMap::new());
        let differs = |path: &RelPath| patterns.matches(path) != negation.is_empty();
        for (_, new) in lost.extract_if(.., |(old, _)| matcher.matches(old) && !differs(old)) {
            let sibling = by_extension.entry(new.extension()).or_insert_with(|| {
                let sibling = format!("{}.{}", glob.rsplit_once('.')?.0, new.extension());
                let wider = only(&sibling);
                let is_caught = |id| {
                    wider.matches(&out.plan.layout.paths[id]) && differs(&graph.module(id).path)
                };
                (wider.matches(new) && !graph.inside(&patterns.folder).any(is_caught))
                    .then_some(sibling)
            });
            let exact = || new.below(&patterns.folder).map(str::to_owned);
            let glob = sibling.clone().or_else(exact).map(|glob| format!("{negation}{glob}"));
            new_globs.entry(index).or_default().extend(glob);
        }
    }
    new_globs
}

pub fn add(editor: &mut Editor, value: &Value, globs: &[String]) -> Result<(), Refusal> {
    match value.as_str() {
        Some(only) => editor.replace(value, [&[only.to_owned()], globs].concat()),
        None => globs.iter().try_for_each(|glob| editor.push(value, &[], glob.as_str())),
    }
}

fn add_lines(out: &mut FollowUp<'_>, path: &RelPath, after: Range, globs: &BTreeSet<String>) {
    let text = out.plan.graph.workspace().read(path);
    let newline = if text.is_ok_and(|it| it.content.contains("\r\n")) { "\r\n" } else { "\n" };
    let lines: String = globs.iter().flat_map(|glob| [newline, glob]).collect();
    out.edits.replace(path, Range::empty(after.end), lines);
}

/// With `--ext`, ESLint looks at no other extensions.
pub fn add_extensions(script: &mut Script<'_>, word: &Word<'_>) -> Option<String> {
    let dot = word.text.strip_suffix("js").filter(|dot| matches!(*dot, "" | "."))?;
    if !word.command_before().contains("eslint") || !word.command_before().contains("--ext") {
        return None;
    }
    let plan = script.plan();
    let is_new = |extension: &&str| {
        let mut files = plan
            .graph
            .inside(script.folder())
            .filter(|id| plan.layout.paths[*id].extension() == *extension)
            .peekable();
        !words(script.text).any(|it| it.text.trim_start_matches('.') == *extension)
            && files.peek().is_some()
            && files.all(|id| plan.graph.module(id).path.extension() == "js")
    };
    let added: String =
        ["cjs", "mjs"].iter().copied().filter(is_new).map(|it| format!(",{dot}{it}")).collect();
    (!added.is_empty()).then(|| format!("{}{added}", word.text))
}
