//! The one new file of a package whose hook lacks a setting for something: to start a program, to
//! find `a.ts` for `./a.js`, or to give `import.meta`. It has only the parts that are needed.
//!
//! ```text
//! ts-node-dev src/main.ts          ts-node-dev -r ./ts-node.preload src/main.ts
//! mocha -r esbuild-register        mocha -r ./esbuild-register.preload
//! ```
//!
//! Node loads a file with an unknown extension as CommonJS, and no linter, formatter, compiler or
//! counter of coverage takes it for a source.
//!
//! Like the hooks themselves, it relies on Node's private `_resolveFilename` and `_compile`.

use regraft_base::edit::{Range, RelPath};
use regraft_js::config::Config;
use regraft_js::project::script::{Word, replace_words, words};
use regraft_js::project::{PackageId, is_relative, package_name};
use regraft_js::syntax::Style;
use regraft_js::tools::test_runners::program_name;
use regraft_js::tools::typescript_runners::{
    BABEL_REGISTER, ESBUILD_REGISTER, Place, Runner, TSX_HOOK, Use,
};
use regraft_js::tools::workflows::is_workflow;
use regraft_js::tools::{docker, npm};

use super::is_affected;
use super::ts_node::compiles_javascript;
use crate::esm::construct::Construct;
use crate::esm::follow_up::{FollowUp, Script};
use crate::esm::survey::Survey;
use crate::esm::survey::runners::Hooked;

/// These load a file with `import()` if its package is a module.
const IMPORTERS: [&str; 4] = ["@mikro-orm/core", "@oclif/core", "knex", "typeorm"];

const IS_TYPESCRIPT: &str = "const isCompiled = (file) => /\\.tsx?$/.test(file);\n";
const IS_OWN_SOURCE: &str =
    "const isCompiled = (file) => /\\.(tsx?|js)$/.test(file) && !file.includes('node_modules');\n";

#[derive(Clone, Copy)]
pub struct Needs {
    /// ts-node's own resolver does not work with another, such as that of tsconfig-paths.
    aliases: bool,
    programs: bool,
    meta: bool,
    stubs: bool,
    /// Under `allowJs`, ts-node compiles JavaScript too.
    scripts: bool,
    imports: bool,
}

impl Needs {
    pub fn of(out: &FollowUp<'_>, affected: &[&Hooked]) -> Self {
        let graph = out.plan.graph;
        let files = || affected.iter().flat_map(|it| &it.files);
        let is_importer = |hooked: &&Hooked| {
            IMPORTERS
                .iter()
                .any(|it| graph.package(hooked.package).manifest.depends_on(it).is_some())
        };
        Self {
            aliases: files().flat_map(|id| graph.module(*id).sites()).any(|(_, site, target)| {
                target.module().is_some() && !site.specifier.fixed().is_some_and(is_relative)
            }),
            programs: affected.iter().flat_map(|it| &it.uses).any(|it| it.starts_programs),
            meta: files().any(|id| out.constructs[*id].contains(&Construct::ImportMeta)),
            stubs: affected.iter().any(|it| it.stubs_imports),
            scripts: affected.iter().any(|it| compiles_javascript(out.plan.survey, it)),
            imports: affected.iter().any(is_importer),
        }
    }

    pub fn any(self) -> bool {
        self.aliases || self.programs || self.meta || self.stubs || self.imports
    }
}

fn file_name(runner: Runner) -> String {
    let name =
        if let Runner::Hook(specifier) = runner { package_name(specifier) } else { "ts-node" };
    format!("{}.preload", name.trim_start_matches('@').replace('/', "-"))
}

/// Whether the word has to change, as no tsconfig can name the preload.
fn is_taken_over(hooked: &Hooked, it: &Use) -> bool {
    match it.runner {
        Runner::TsNode | Runner::Loader => false,
        Runner::Hook(TSX_HOOK) => it.starts_programs || hooked.stubs_imports,
        _ => true,
    }
}

/// `None` for a word that runs the hook in some other way, such as `babel-node`.
fn replacement(runner: Runner, word: &str) -> Option<String> {
    let path = format!("./{}", file_name(runner));
    match runner {
        Runner::Hook(BABEL_REGISTER) => None,
        Runner::Hook(specifier) => {
            matches!(word.strip_prefix(specifier)?, "" | "/register" | "/ts").then_some(path)
        }
        _ => matches!(program_name(word), "ts-node-dev" | "tsnd" | "ts-mocha")
            .then(|| format!("{word} -r {path}")),
    }
}

pub fn obstacle(survey: &Survey<'_>, hooked: &Hooked) -> Option<String> {
    let can_edit = |it: &Use| {
        // In a list of arguments, a command cannot gain two more.
        let is_one_word = matches!(it.runner, Runner::Hook(_));
        let is_open = match it.place {
            Place::Manifest => true,
            Place::Text(word) => {
                let rest = |text: &str| text[word.end as usize..].starts_with(' ');
                !is_workflow(&it.file)
                    && (is_one_word
                        || survey.graph.workspace().read_whole(&it.file).is_ok_and(rest))
            }
            Place::Code => false,
        };
        is_open && replacement(it.runner, &it.word).is_some()
    };
    let stuck = hooked.uses.iter().find(|it| is_taken_over(hooked, it) && !can_edit(it))?;
    Some(format!(
        "{} starts {} in a way that cannot be told to find `a.ts` for `./a.js`",
        stuck.file, stuck.word
    ))
}

fn new_word(hooked: &Hooked, word: &Word<'_>) -> Option<String> {
    let found = hooked.uses.iter().find(|it| it.word == word.text && is_taken_over(hooked, it))?;
    replacement(found.runner, word.text)
}

pub fn edit_script(script: &mut Script<'_>, word: &Word<'_>) -> Option<String> {
    let hooked = script.plan().survey.runners.of_package(script.package)?;
    new_word(hooked, word).filter(|_| is_affected(script.follow_up, hooked))
}

/// Puts the preload in each place but the scripts.
pub fn take_over(out: &mut FollowUp<'_>, hooked: &Hooked, needs: Needs) {
    for it in hooked.uses.iter().filter(|it| is_taken_over(hooked, it)) {
        create(out, hooked.package, it.runner, needs);
        if let (Place::Text(range), Some(new)) = (it.place, replacement(it.runner, &it.word)) {
            out.edits.replace(&it.file, range, new);
        }
    }
    let graph = out.plan.graph;
    let path = graph.package(hooked.package).folder.child("package.json");
    let Ok(manifest) = Config::read(graph.workspace(), &path) else { return };
    let keys = manifest.root.properties();
    let settings = keys.iter().filter(|it| it.name != "scripts" && !npm::is_prose(it.name));
    for (old, value) in settings.flat_map(|it| it.value.strings()) {
        let new = replace_words(old, words(old), |word| new_word(hooked, word));
        if new != old {
            out.edit(&manifest, |editor| editor.replace(value, new));
        }
    }
}

pub fn create(out: &mut FollowUp<'_>, package: PackageId, runner: Runner, needs: Needs) -> RelPath {
    let graph = out.plan.graph;
    let path = graph.package(package).folder.child(&file_name(runner));
    let parts = [
        (true, include_str!("preload/header.js")),
        (!needs.scripts, IS_TYPESCRIPT),
        (needs.scripts, IS_OWN_SOURCE),
        (true, include_str!("preload/resolve.js")),
        (needs.programs, include_str!("preload/programs.js")),
        (needs.meta, include_str!("preload/meta.js")),
        (needs.stubs, include_str!("preload/stubs.js")),
        (needs.imports, include_str!("preload/imports.js")),
    ];
    let mut parts: Vec<_> = parts.iter().filter(|it| it.0).map(|it| it.1.to_owned()).collect();
    match runner {
        Runner::Hook(ESBUILD_REGISTER) => parts.push(include_str!("preload/esbuild.js").into()),
        Runner::Hook(specifier) => parts.push(format!("require('{specifier}');\n")),
        _ => {}
    }
    if graph.workspace().kind(path.as_str()).is_none() && !out.edits.touches(&path) {
        out.create_helper(&path, &parts.join("\n"));
        copy_into_images(out, &path);
    }
    path
}

/// An image that picks the package's tsconfig by name would lack the file that this names.
fn copy_into_images(out: &mut FollowUp<'_>, preload: &RelPath) {
    let workspace = out.plan.graph.workspace();
    for path in workspace.files().filter(|it| docker::is_dockerfile(it.file_name())) {
        let Ok(text) = workspace.read_whole(path) else { continue };
        let stages = docker::stages(text);
        for copy in stages.iter().flat_map(|it| &it.copies).filter(|it| it.from.is_none()) {
            let beside_tsconfig = copy.sources.iter().find_map(|source| {
                let (start, _) = source.text.split_once("tsconfig")?;
                let beside = format!("{start}{}", preload.file_name());
                let mut contexts = [path.parent(), RelPath::root()].into_iter();
                contexts.any(|it| it.join(&beside).as_ref() == Some(preload)).then_some(beside)
            });
            let Some(source) = beside_tsconfig else { continue };
            let written = copy.range.of(text).split_whitespace().next_back().unwrap_or_default();
            let to = written.trim_matches(['"', '[', ']']);
            let to =
                to.split_once("tsconfig").map_or(to, |(folder, _)| folder).trim_end_matches('/');
            let newline = Style::of_layout(text).newline;
            let to = if to.is_empty() && !written.contains('/') { "." } else { to };
            out.edits.replace(
                path,
                Range::empty(copy.range.end),
                format!("{newline}COPY {source} {to}/"),
            );
        }
    }
}
