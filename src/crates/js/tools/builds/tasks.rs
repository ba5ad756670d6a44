//! gulp and Grunt. A task reads the files that its globs take, in the way that its plugins do.
//!
//! ```js
//! exports.build = () => src('src/**/*.js').pipe(babel()).pipe(dest('lib'));
//! grunt.initConfig({ uglify: { dist: { files: { 'dist/a.min.js': ['src/a.js'] } } } });
//! ```

use std::sync::LazyLock;

use regex::Regex;

use super::settings::Files;
use super::{Build, Command, Loading, Output, OutputFormat, Reader, Settings, Site, Syntax, babel};
use crate::graph::ModuleId;

/// A `src(...)` with its arguments, or the start of a bundle.
static START: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(?:src|browserify)\(([^)]*)\)").expect("it is valid"));
static DESTINATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\bdest\(\s*['"`]([^'"`$]+)['"`]"#).expect("it is valid"));
static STRING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"['"`]([^'"`]+)['"`]"#).expect("it is valid"));

/// With one of these, a task may load the output before gulp ends.
const RUNNERS: &[&str] = &["ava'", "child_process", "jasmine", "jest", "mocha", "nodemon"];

pub fn of_gulp(site: Site<'_>, command: &Command) -> Vec<Build> {
    let names = ["gulpfile", "Gulpfile", "gulpfile.babel.js"];
    let Some(gulpfile) =
        names.iter().find_map(|name| site.module(name).or_else(|| site.config_named(name)))
    else {
        return Vec::new();
    };
    let files = Files::read(site, gulpfile);
    let is_compiled = site.graph.module(gulpfile).path.file_name() == names[2];
    let settings = files.settings(if is_compiled {
        Loading::CommonJs { finds_cjs: false }
    } else {
        Loading::Require
    });
    let mut builds: Vec<_> = settings.iter().flat_map(|it| pipelines(site, it.file)).collect();
    let may_build = command.operands(&[]).all(|task| !matches!(task, "clean" | "lint" | "test"));
    let ends_with_output = !RUNNERS.iter().any(|name| files.mention(name));
    for build in builds.iter_mut().filter(|_| ends_with_output) {
        build.commands.push(command.clone());
    }
    builds.retain(|_| may_build);
    builds.push(Build { settings, ..site.task(Reader::plain("gulp")) });
    builds
}

/// The pipelines of one file that write what they read.
fn pipelines(site: Site<'_>, script: ModuleId) -> Vec<Build> {
    let text = &*site.graph.module(script).text.content;
    let starts: Vec<_> = START.captures_iter(text).collect();
    let ends = starts.iter().skip(1).map(|next| next.get_match().start()).chain([text.len()]);
    let build = |(start, end): (&regex::Captures<'_>, usize)| {
        let pipeline = &text[start.get_match().start()..end];
        let globs: Vec<_> =
            STRING.captures_iter(&start[1]).map(|it| it.extract::<1>().1[0]).collect();
        let named = globs.iter().filter(|it| !it.starts_with('!')).flat_map(|it| site.entries(it));
        let inputs = if globs.is_empty() {
            built_from_variable(site, script, &start[1])
        } else {
            named.collect()
        };
        let folders = DESTINATION.captures_iter(pipeline).filter_map(|it| site.folder.join(&it[1]));
        let reader = reader(site, pipeline);
        let format = if reader.bundles { OutputFormat::Script } else { OutputFormat::CommonJs };
        (pipeline.contains("dest(") && !inputs.is_empty()).then(|| Build {
            inputs,
            outputs: folders.map(|folder| Output::of_folder(folder, format)).collect(),
            ..site.task(reader)
        })
    };
    starts.iter().zip(ends).filter_map(build).collect()
}

/// For `src(paths.scripts)`: what that key is set to, or else any file that the script names.
fn built_from_variable(site: Site<'_>, script: ModuleId, argument: &str) -> Vec<ModuleId> {
    let files = Files::read(site, script);
    let variable = argument.split(',').next().unwrap_or_default().trim();
    let mut keys = variable.split('.').skip(1);
    let Some(first) = keys.next() else { return site.mentioned_in(script) };
    let values = keys.fold(files.merged().values(first), |values, key| {
        values.into_iter().flat_map(|it| it.all(key)).collect()
    });
    let globs: Vec<_> = values.into_iter().flat_map(|it| it.strings()).collect();
    if globs.is_empty() {
        return site.mentioned_in(script);
    }
    globs.into_iter().filter(|it| !it.starts_with('!')).flat_map(|it| site.entries(it)).collect()
}

fn reader(site: Site<'_>, pipeline: &str) -> Reader {
    let has = |names: &[&str]| names.iter().any(|name| pipeline.contains(name));
    if has(&["browserify("]) {
        Reader { syntax: Syntax::CommonJs, ..Reader::plain("browserify") }
    } else if has(&["esbuild", "rollup", "webpack"]) {
        Reader::plain("a gulp task")
    } else if has(&["babel("]) && !has(&["concat("]) {
        babel::reader(site)
    } else {
        Reader { syntax: Syntax::Text, ..Reader::plain("a gulp task") }
    }
}

pub fn of_grunt(site: Site<'_>) -> Vec<Build> {
    let Some(file) = ["Gruntfile.js", "gruntfile.js"].iter().find_map(|it| site.module(it)) else {
        return Vec::new();
    };
    let files = Files::read(site, file);
    let text = Reader { syntax: Syntax::Text, ..Reader::plain("a Grunt task") };
    let tasks = [
        ("babel", babel::reader(site)),
        ("browserify", Reader { syntax: Syntax::CommonJs, ..text }),
        ("concat", text),
        ("copy", text),
        ("terser", text),
        ("uglify", text),
        ("webpack", Reader::plain("webpack")),
    ];
    let build = |(task, reader)| {
        let strings = files.merged().strings(task);
        // With `cwd: 'src'`, the globs start in that folder.
        let is_source = |it: &&str| !it.starts_with('!') && !it.trim_matches(['.', '/']).is_empty();
        let inputs = strings.into_iter().filter(is_source).flat_map(|it| site.files(it)).collect();
        Build { inputs, ..site.task(reader) }
    };
    let mut builds: Vec<_> =
        tasks.into_iter().map(build).filter(|it| !it.inputs.is_empty()).collect();
    let settings = vec![Settings { file, loading: Loading::Require }];
    builds.push(Build { settings, ..site.task(Reader::plain("Grunt")) });
    builds
}
