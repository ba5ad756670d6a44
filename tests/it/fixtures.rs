//! Each file in `testdata/esm` is a small project, and its snapshot is the diff with the findings.
//!
//! A fixture opens with what it is about, then `args:` for the migration and `run:` for a command,
//! then its files, each under a `--- path` line. The command has to print the same after the patch
//! as before it, and a second migration has to propose nothing.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::Project;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/esm");
/// Jest and TypeScript, which `tests/install` puts there.
const TOOLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/node_modules");

macro_rules! fixtures {
    ($($name:ident)*) => {
        $(#[test] fn $name() { check(stringify!($name)); })*

        #[test]
        fn every_fixture_is_a_test() {
            for entry in fs::read_dir(FOLDER).unwrap() {
                let name = entry.unwrap().file_name().into_string().unwrap();
                assert!([$(concat!(stringify!($name), ".txt")),*].contains(&&*name), "{name} is not listed");
            }
        }
    };
}

fixtures! {
    bundler_sources
    comments
    declarations_file
    eslint_settings
    esm_only
    export_styles
    express_request_getters
    flow_and_jsx
    generated_and_ignored
    home_made_runner
    ignored_files
    jest_automock_of_a_class
    jest_mocks
    jest_outside_its_sandbox
    monorepo_package
    not_in_the_way
    not_installed
    only_one_file
    only_one_folder
    paths_from_the_stack
    public_file_stays
    published_views
    reloaded_by_a_package
    reloads_a_users_file
    renames_in_manifest
    requires_out_of_sight
    stubs_before_require
    target_node_18
    target_node_24
    typescript
    typescript_computed_import
    typescript_decorator_cycle
    typescript_load_order
    typescript_stubbed_namespace
}

fn check(name: &str) {
    let text = fs::read_to_string(format!("{FOLDER}/{name}.txt")).unwrap();
    let mut sections = text.split("\n--- ");
    let header = sections.next().unwrap();
    let field = |key: &str| header.lines().find_map(|line| line.strip_prefix(key));
    let project = Project::new(&[]);
    for section in sections {
        let (path, content) = section.split_once('\n').unwrap();
        project.write(path, format!("{}\n", content.trim_end_matches('\n')));
    }
    symlink(TOOLS, project.outside("node_modules")).unwrap();
    let arguments: Vec<_> = field("args: ").unwrap_or_default().split_whitespace().collect();
    let run = || {
        let command = field("run: ").unwrap_or("node main.js");
        project.shell(&format!("PATH=../node_modules/.bin:$PATH; {command}")).success().stdout
    };

    let before = run();
    assert!(!before.is_empty(), "the command has to print something to compare");
    let result = project.migrate(&[&arguments[..], &["--json"]].concat()).success().json();
    assert!(!findings(&result).contains(" unverified: "), "{}", findings(&result));
    let diff = result["diff"].as_str().unwrap();
    insta::assert_snapshot!(name, format!("{}\n{}", findings(&result), readable(diff)));
    if !diff.is_empty() {
        project.apply(diff);
    }
    assert_eq!(run(), before);
    assert_eq!(project.migrate(&arguments).success().stdout, "", "a second migration changes more");
}

fn findings(result: &serde_json::Value) -> String {
    let findings = result["findings"].as_array().unwrap().iter();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    findings
        .map(|it| {
            format!(
                "{}:{} {}: {}\n",
                text(&it["file"]),
                it["line"],
                text(&it["code"]),
                text(&it["reason"])
            )
        })
        .collect()
}

/// Without the lines that only git needs.
fn readable(diff: &str) -> String {
    let is_noise = |line: &&str| {
        ["index ", "--- ", "+++ ", "similarity ", "rename ", "new file "]
            .iter()
            .any(|start| line.starts_with(start))
    };
    diff.split_inclusive('\n').filter(|line| !is_noise(line)).collect()
}
