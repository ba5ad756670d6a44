//! The builds that are started outside the scripts of `package.json`, whose commands are not edited.
//!
//! ```yaml
//! - run: npx webpack --mode production
//! ```

use super::{Build, Command, Meta, Remedy, Site, Syntax};
use crate::facts::Purpose;
use crate::graph::Graph;
use crate::project::PackageId;
use crate::tools::{TextKind, text_kind};

/// A configuration that no script uses is for someone who runs its tool by hand.
const BY_HAND: [(&str, &str, &str); 2] =
    [("webpack", "webpack.config", "webpack"), ("Rollup", "rollup.config", "rollup -c")];

pub fn builds(graph: &Graph, in_scripts: &[Build]) -> Vec<Build> {
    let mut builds = Vec::new();
    let mut add = |package: PackageId, line: &str| {
        let site = Site { graph, package, folder: &graph.package(package).folder, commands: &[] };
        let commands = Command::all_in(line);
        let is_tool = |it: &&Command| {
            it.program == "node" || line.contains("npx ") || is_declared(site, &it.program)
        };
        let commands = commands.iter().filter(is_tool);
        builds.extend(commands.flat_map(|command| site.builds_of(command)).map(without_commands));
    };
    command_lines(graph).iter().for_each(|(package, line)| add(*package, line));
    for (package, folder) in graph.packages.iter_enumerated().map(|(id, it)| (id, &it.folder)) {
        for (name, config, command) in BY_HAND {
            let is_used = |it: &Build| it.package == package && it.reader.name == name;
            let site = Site { graph, package, folder, commands: &[] };
            if site.config_named(config).is_some() && !in_scripts.iter().any(is_used) {
                add(package, command);
            }
        }
    }
    builds
}

/// The commands in workflows, Makefiles and their like, and those that scripts run.
pub fn command_lines(graph: &Graph) -> Vec<(PackageId, String)> {
    let (workspace, mut lines) = (graph.workspace(), Vec::new());
    for path in workspace.files().filter(|it| matches!(text_kind(it), Some(TextKind::Commands))) {
        let Ok(text) = workspace.read(path) else { continue };
        let package = graph.owner_of(path);
        for line in text.content.replace("\\\n", " ").lines() {
            let line = line.trim_start_matches([' ', '\t', '-', '@']);
            let command = ["run:", "RUN ", "script:"].iter().find_map(|it| line.strip_prefix(it));
            lines.push((package, command.unwrap_or(line).to_owned()));
        }
    }
    for module in &graph.modules {
        let run = module.facts.mentions.iter().filter(|it| it.purpose == Purpose::Run);
        lines.extend(
            run.filter(|it| it.path.contains(' ')).map(|it| (module.package, it.path.to_string())),
        );
    }
    lines
}

/// A line such as `- next` may as well name a branch.
fn is_declared(site: Site<'_>, program: &str) -> bool {
    let package = match program {
        "babel" => "@babel/cli",
        "ncc" => "@vercel/ncc",
        "uglifyjs" => "uglify-js",
        same => same,
    };
    site.graph.package(site.package).manifest.depends_on(package).is_some()
}

fn without_commands(mut build: Build) -> Build {
    build.commands.clear();
    for remedy in [&mut build.unwrap_default, &mut build.define_meta] {
        remedy.take_if(|it| matches!(it, Remedy::Flags(_) | Remedy::Install(_)));
    }
    if build.shim_meta.take().is_some() {
        build.reader.meta = Meta::Nothing;
    }
    if build.remedy.take_if(|it| matches!(it, Remedy::Flags(_))).is_some() {
        build.reader.syntax = Syntax::Unknown;
    }
    build
}
