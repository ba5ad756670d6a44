//! The commands that run the compiler, and the projects that they name.
//!
//! ```text
//! tsc -p tsconfig.build.json --outDir dist/cjs
//! tsc -b packages/*
//! nest build
//! ```

use regraft_base::edit::RelPath;

use crate::config::Config;
use crate::graph::Graph;
use crate::project::arguments::arguments_of;
use crate::project::script::{Word, words};
use crate::project::{PackageId, Tsconfig, covers};
use crate::tools::builds::{Command, command_lines};

const COMPILERS: &[&str] = &["tsc", "tsc-watch", "tsgo", "tspc", "ttsc", "vue-tsc"];
const PROJECT: &[&str] = &["-p", "--project", "--path"];

/// One call of the compiler.
#[derive(Clone, Debug)]
pub struct Run {
    /// The package whose script it is. `None` for a workflow, a Makefile and the like.
    pub script_of: Option<PackageId>,
    pub command: Command,
    /// The options on its command line, and the files if it reads no tsconfig.
    pub flags: Tsconfig,
    pub(super) projects: Vec<RelPath>,
}

impl Run {
    /// `known` has the tsconfigs among which a glob chooses.
    pub(super) fn all(graph: &Graph, known: &[RelPath]) -> Vec<Self> {
        let scripts = graph.packages.iter_enumerated().flat_map(|(id, package)| {
            let under = move |key, script_of| {
                let texts = package.manifest.strings(key).into_iter();
                texts.map(move |text| (id, text.to_owned(), script_of))
            };
            under("scripts", Some(id)).chain(under("wireit", None))
        });
        let others = command_lines(graph).into_iter().map(|(id, line)| (id, line, None));
        let mut runs = Vec::new();
        for (package, text, script_of) in scripts.chain(others) {
            if !text.contains("ts") && !text.contains("nest") {
                continue;
            }
            let mut folder = graph.package(package).folder.clone();
            for command in Command::all_in(&text) {
                if let ("cd", [path]) = (&*command.program, &command.arguments[..]) {
                    folder = folder.join(path).unwrap_or(folder);
                } else if let Some((flags, projects)) = read(graph, &command, &folder, known) {
                    runs.push(Self { script_of, command, flags, projects });
                }
            }
        }
        runs
    }

    /// It compiles the projects that these refer to as well.
    pub(super) fn follows_references(&self) -> bool {
        self.command.has(&["-b", "--build"])
    }

    /// Whether options can be added to its command line.
    pub fn takes_flags(&self) -> bool {
        self.script_of.is_some() && self.command.program != "nest" && !self.follows_references()
    }

    /// The words of a script that call the compiler.
    pub fn calls_in(script: &str) -> impl Iterator<Item = Word<'_>> {
        words(script)
            .filter(|it| it.text.rsplit('/').next().is_some_and(|it| COMPILERS.contains(&it)))
    }
}

fn read(
    graph: &Graph,
    command: &Command,
    folder: &RelPath,
    known: &[RelPath],
) -> Option<(Tsconfig, Vec<RelPath>)> {
    let project = |path: &str| folder.join(path).map(Tsconfig::path_of_project);
    if command.program == "nest" {
        return Some((Tsconfig::default(), vec![project_of_nest(graph, command, folder)?]));
    }
    if !COMPILERS.contains(&&*command.program) {
        return None;
    }
    if command.has(&["-b", "--build"]) {
        let takes = |pattern: &str| -> Vec<_> {
            if !pattern.contains('*') {
                return project(pattern).into_iter().collect();
            }
            let glob = project(pattern).map(|it| covers(it.as_str(), &RelPath::root()));
            known.iter().filter(|it| glob.as_ref().is_some_and(|glob| glob(it))).cloned().collect()
        };
        let mut projects: Vec<_> = command.operands(&[]).flat_map(takes).collect();
        if command.operands(&[]).next().is_none() {
            projects.extend(project("."));
        }
        let mut flags = Tsconfig::default();
        flags.options.extend(command.has(&["--noEmit"]).then(|| ("noEmit".into(), true.into())));
        return (!command.has(&["--clean"])).then_some((flags, projects));
    }
    let line =
        shlex::try_join(["tsc"].into_iter().chain(command.arguments.iter().map(String::as_str)));
    let line = line.ok()?;
    let flags = Tsconfig::of_flags(&arguments_of(&words(&line).next()?, &line), folder);
    let named = command.value(PROJECT).or(flags.files.is_empty().then_some("."));
    Some((flags, named.and_then(project).into_iter().collect()))
}

/// `None` unless Nest's CLI has tsc alone build the project.
fn project_of_nest(graph: &Graph, command: &Command, folder: &RelPath) -> Option<RelPath> {
    command.operands(&[]).next().filter(|action| matches!(*action, "build" | "start"))?;
    let settings = Config::read(graph.workspace(), &folder.child("nest-cli.json")).ok();
    let setting = |key| settings.iter().flat_map(move |it| it.anywhere(key));
    // The plugins for Swagger and GraphQL write `require` into the output.
    let uses_more = command.has(&["--webpack", "-b", "--builder"])
        || setting("webpack").any(|it| it.as_bool() == Some(true))
        || setting("builder").any(|it| it.as_str() != Some("tsc"))
        || setting("plugins").any(|it| !it.items().is_empty());
    let named = command.value(PROJECT).into_iter();
    let named = named.chain(setting("tsConfigPath").filter_map(|it| it.as_str()));
    let mut paths =
        named.chain(["tsconfig.build.json", "tsconfig.json"]).filter_map(|it| folder.join(it));
    paths.find(|path| !uses_more && graph.workspace().kind(path.as_str()).is_some())
}
