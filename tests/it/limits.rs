//! Past a limit, the answer is a finding. Each run has caps on its memory and its processor time,
//! which only work that grows faster than its input could reach.

use std::fs::File;

use serde_json::Value;

use crate::support::{Project, Run, assert_has};

const MANIFEST: (&str, &str) = ("package.json", "{ \"private\": true }\n");

fn capped(project: &Project, arguments: &str) -> Run {
    project.shell(&format!(
        "ulimit -v 4000000; ulimit -t 120; RAYON_NUM_THREADS=64 timeout 300 regraft {arguments}"
    ))
}

fn migrated(project: &Project) -> Value {
    capped(project, "migrate --json").success().json()
}

fn findings(result: &Value) -> Vec<String> {
    let all = result["findings"].as_array().unwrap().iter();
    all.map(|it| format!("{} {}", it["code"].as_str().unwrap(), it["file"].as_str().unwrap()))
        .collect()
}

#[test]
fn code_that_is_too_deep_is_reported_and_the_rest_goes_on() {
    let around =
        |open: &str, close: &str| format!("{}a{}", open.repeat(120_000), close.repeat(120_000));
    let expressions = [
        around("(", ")"),
        around("{a:[", "]}"),
        around("`${", "}`"),
        around("<a>", "</a>"),
        around("a => ", ""),
        around("!", ""),
        format!("{}a{}", "class extends ".repeat(60), " {}".repeat(60)),
        around("", "+a"),
        around("", ".a()"),
        format!("() => {{ {} }}", around("if (a) {} else ", "")),
    ];
    let project = Project::new(&[MANIFEST, ("main.js", "exports.a = 1;\n")]);
    for (number, expression) in expressions.iter().enumerate() {
        project.write(
            &format!("deep{number}.js"),
            format!("require('./main');\nexports.a = {expression};\n"),
        );
    }
    let result = migrated(&project);
    let expected: Vec<_> =
        (0..expressions.len()).map(|number| format!("too-deep deep{number}.js")).collect();
    assert_eq!(findings(&result), expected);
    assert_has(result["diff"].as_str().unwrap(), &["+export const a = 1;"]);

    for arguments in [
        "search 'exports.a = $A'",
        "rewrite 'exports.a = $A' 'exports.b = $A'",
        "refs main.js a",
        "move main.js b.js",
    ] {
        assert_has(&capped(&project, arguments).success().stderr, &["deep0.js"]);
    }
}

#[test]
fn a_file_that_is_not_parsed_keeps_its_imports_working() {
    let deep = format!(
        "import a from './a.js';\nconsole.log(a.f());\nconst b = () => {}1;\n",
        "a ? 0 : ".repeat(5001)
    );
    let project = Project::new(&[
        MANIFEST,
        ("a.js", "exports.f = () => 1;\n"),
        ("b.mjs", &deep),
        ("c.js", "const { f } = require('./a');\nf();\n"),
    ]);
    let result = migrated(&project);
    assert_eq!(findings(&result), ["too-deep b.mjs"]);
    project.apply(result["diff"].as_str().unwrap());
    assert_eq!(project.shell("node --stack-size=7000 b.mjs").success().stdout, "1\n");
}

#[test]
fn depth_that_gets_past_the_check_is_an_error_with_the_file() {
    let project =
        Project::new(&[MANIFEST, ("a.ts", &format!("type A = {}", "M<a,".repeat(2_000_000)))]);
    capped(&project, "migrate").fails(2, "the parser crashed on a.ts");
}

#[test]
fn running_out_of_memory_is_an_error_with_the_file() {
    let project = Project::new(&[MANIFEST, ("a.js", &"a;".repeat(10_000_000))]);
    let run = project.shell("ulimit -v 900000; ulimit -t 120; regraft migrate");
    run.fails(2, "probably for lack of memory, while reading a.js");
}

/// Each level doubles the work of oxc.
fn ambiguous_expression() -> String {
    format!("{}1{}", "a < (b = ".repeat(40), ")".repeat(40))
}

#[test]
fn a_file_that_is_too_much_work_costs_one_finding_and_keeps_working() {
    let project = Project::new(&[MANIFEST, ("main.js", "exports.a = 1;\n")]);
    let head = "const { a } = require('./main');";
    project.write("costly.ts", format!("{head}\nx = {};\n", ambiguous_expression()));
    let result = migrated(&project);
    assert_eq!(findings(&result), ["too-deep costly.ts"]);
    let diff = result["diff"].as_str().unwrap();
    assert_has(diff, &["+export const a = 1;", "similarity index 100%\nrename from costly.ts"]);

    project.write("broken.js", format!("exports.a = [{}];\n", "a = ; ".repeat(1000)));
    for (arguments, file) in [
        ("refs main.js a", "costly.ts"),
        ("move main.js b.js", "costly.ts"),
        ("search 'exports.a = $A'", "broken.js"),
        ("rewrite 'exports.a = $A' 'exports.b = $A'", "broken.js"),
    ] {
        let Run { stdout, stderr, .. } = capped(&project, arguments).success();
        assert_has(&stdout, &["main.js"]);
        assert_eq!(stderr.matches(file).count(), 1, "{stderr}");
        assert!(stderr.contains("far more work") && !stderr.contains("panic"), "{stderr}");
    }
    capped(&project, "rename main.js a b").fails(1, "may import \"a\", and does not parse");
}

#[test]
fn a_rewrite_leaves_a_file_whose_result_could_not_be_checked() {
    let costly = format!("f(1);\nx = {};\n", ambiguous_expression());
    let project = Project::new(&[("a.ts", "f(1);\n"), ("costly.ts", &costly)]);
    let result = capped(&project, "rewrite 'f($A)' 'f($A, 2)' --json").success().json();
    assert_eq!(findings(&result), ["unseen-unparsed costly.ts"]);
    assert_eq!(result["files"].as_array().unwrap().len(), 1, "{result:#}");
}

#[test]
fn new_code_that_is_too_much_work_is_refused() {
    let project = Project::new(&[("a.ts", "f(1);\n")]);
    let run = capped(&project, &format!("rewrite 'f(1)' 'f({})'", ambiguous_expression()));
    assert!(run.stdout.is_empty(), "{run:?}");
    assert_has(&run.stderr, &["a.ts", "far more work"]);
}

#[test]
fn a_process_that_is_given_a_memory_limit_as_the_verifier_is_ends_there() {
    let project = Project::new(&[MANIFEST, ("a.js", &"a;".repeat(2_000_000))]);
    let run = project.shell("REGRAFT_CHILD_MEBIBYTES=100 regraft migrate");
    assert_eq!(run.status, Some(1));
    assert_eq!(run.stderr, "it passed its memory limit of 100 MiB on a.js\n");
}

#[test]
fn a_deep_pattern_is_refused() {
    let (project, deep) = (Project::new(&[("a.js", "f(1);\n")]), "[".repeat(6000));
    for arguments in [format!("search '{deep}'"), format!("rewrite 'f($A)' '{deep}'")] {
        capped(&project, &arguments).fails(2, "nested over 5000 levels");
    }
}

#[test]
fn code_just_within_the_limits_is_migrated() {
    let source = format!(
        "exports.a = {}1{};\nexports.b = (a) => {{ {} {{}} }};\nexports.c = 'a'{};\n",
        "[".repeat(4990),
        "]".repeat(4990),
        "if (a) {} else\n".repeat(4990),
        " + 'a'".repeat(99_900),
    );
    assert_eq!(
        migrated(&Project::new(&[MANIFEST, ("a.js", &source)]))["report"]["exports"]["converted"],
        3
    );
}

#[test]
fn deep_json_is_no_trouble() {
    let deep = "[".repeat(500_000);
    let project = Project::new(&[
        MANIFEST,
        ("tsconfig.json", &deep),
        ("a.json", &deep),
        (".eslintrc.json", &deep),
    ]);
    project.write("a.js", "exports.a = () => require('./a.json');\n");
    project.write("b.ts", "export const b = 1;\n");
    assert_eq!(migrated(&project)["report"]["exports"]["converted"], 1);
    project.write("package.json", format!("{{\"a\":{deep}"));
    capped(&project, "migrate").fails(2, "package.json is not usable");
}

#[test]
fn a_file_that_is_too_large_is_not_read() {
    let project = Project::new(&[MANIFEST]);
    File::create(project.root.join("huge.js")).unwrap().set_len(8 << 30).unwrap();
    let result = migrated(&project);
    assert_eq!(findings(&result), ["unreadable huge.js"]);
    assert_has(result["findings"][0]["reason"].as_str().unwrap(), &["over 64 MiB"]);
}

#[test]
fn a_long_run_of_equal_lines_between_two_edits_is_no_trouble() {
    let table = format!("exports.a = [\n{}];\nexports.b = 1;\n", "  1,\n".repeat(200_000));
    let result = migrated(&Project::new(&[MANIFEST, ("a.js", &table)]));
    let diff = result["diff"].as_str().unwrap();
    assert_has(diff, &["+export const a = [", "+export const b = 1;"]);
    assert!(!diff.contains("-  1,"));
}

#[test]
fn long_chains_and_cycles_are_migrated() {
    let project =
        Project::new(&[MANIFEST, ("main.js", "const { f } = require('./chain/0');\nf();\n")]);
    for number in 0..10_000 {
        project.write(
            &format!("chain/{number}.js"),
            format!("module.exports = require('./{}');\n", number + 1),
        );
    }
    project.write("chain/10000.js", "exports.f = () => 1;\n");
    for number in 0..2000 {
        let source = format!(
            "const next = require('./{}');\nexports.f = (n) => n && next.f(n - 1);\n",
            (number + 1) % 2000
        );
        project.write(&format!("cycle/{number}.js"), source);
    }
    let result = migrated(&project);
    assert_eq!(result["report"]["files"]["converted"], 12_002);
    assert_has(result["diff"].as_str().unwrap(), &["+import { f } from './chain/0.js';"]);
}

#[test]
fn a_long_file_with_changes_all_over_gives_a_patch_that_applies() {
    let part = |n| {
        format!(
            "const v{n} = require('os');\nfunction f{n}() {{ return v{n}.EOL; }}\nexports.f{n} = f{n};\n"
        )
    };
    let project = Project::new(&[MANIFEST, ("a.js", &(0..20_000).map(part).collect::<String>())]);
    project.apply(migrated(&project)["diff"].as_str().unwrap());
    assert_eq!(
        project
            .shell("node -e \"import('./a.js').then((a) => console.log(a.f19999().length))\"")
            .success()
            .stdout,
        "1\n"
    );
}

#[test]
fn symlink_loops_and_fifos_are_passed_over() {
    let project = Project::new(&[
        MANIFEST,
        ("main.js", "exports.a = () => [require('./loop'), require('./pipe'), require('dep')];\n"),
    ]);
    let odd = "ln -s loop.js loop.js; ln -s . self; mkfifo pipe.js .gitignore tsconfig.json; mkdir -p lib node_modules/dep
        mkfifo lib/package.json node_modules/dep/package.json node_modules/dep/index.js; rm -f .git/index; mkfifo .git/index
        echo '*.tmp' > .git/info/exclude; touch a.tmp";
    project.shell(odd).success();
    let result = migrated(&project);
    assert!(findings(&result).contains(&"unreadable pipe.js".to_owned()), "{result:#}");
    assert_has(result["diff"].as_str().unwrap(), &["+export const a"]);
    assert_has(
        &capped(&project, "search 'require($A)'").success().stderr,
        &["3 matches", "pipe.js"],
    );
}
