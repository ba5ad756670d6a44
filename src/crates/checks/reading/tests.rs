use super::*;

fn keys(output: &str) -> Vec<String> {
    Observed::of_text(Some(1), output).failures.into_iter().map(|it| it.key).collect()
}

#[test]
fn counts_the_tests_of_each_runner() {
    for (output, expected) in [
        ("Test Suites: 2 passed, 2 total\nTests:       1 failed, 41 passed, 42 total\n", 41),
        (" Test Files  1 passed (1)\n      Tests  1 failed | 7 passed (8)\n", 7),
        ("  ✔ a\n\n  12 passing (3ms)\n  1 failing\n", 12),
        ("ok 1 - a\n# tests 3\n# pass 3\n", 3),
        ("ℹ tests 4\nℹ pass 4\n", 4),
        ("packages/a test: # pass 2\n@x/b:test: # pass 3\n", 5),
        ("  5 tests passed\n", 5),
        ("ok 1 a\nok 2 b\nnot ok 3 c\n", 2),
    ] {
        assert_eq!(Totals::of(&MARGIN.replace_all(output, "")).passed, Some(expected), "{output}");
    }
    assert_eq!(Totals::of("Done in 3 s, 0 errors\n").passed, None);
}

#[test]
fn a_problem_is_its_file_and_its_rule() {
    for (output, expected) in [
        (
            "/a/b.js\n  3:7  error  'x' is not defined  no-undef\n\n✖ 1 problem (1 error)\n",
            "/a/b no-undef",
        ),
        ("  /a/b.mjs:3:7: 'x' is not defined. (no-undef)\n", "/a/b no-undef"),
        ("  b.js:3:7\n  ✖  3:7  x is not defined.  no-undef\n", "b no-undef"),
        ("src/b.ts(3,7): error TS2307: Cannot find module 'x'.\n", "src/b TS2307"),
        ("src/b.ts:3:7 - error TS2307: Cannot find module 'x'.\n", "src/b TS2307"),
        ("b.js:1:1 lint/style/useConst  FIXABLE  ━━━━\n", "b lint/style/useConst"),
        ("[warn] lib/b.cjs\n[warn] Code style issues found.\n", "lib/b "),
    ] {
        assert_eq!(keys(output), [expected], "{output}");
    }
}

#[test]
fn a_failed_test_is_its_title() {
    for output in [
        "ok 1 - b\nnot ok 2 - adds\nnot ok 3 - later # TODO\n",
        "  1) adds\n",
        "  ● Console\n  ● adds\n",
        "✖ adds (1.5ms)\n✖ failing tests:\n",
    ] {
        assert_eq!(keys(output).concat().trim_end_matches(" ()"), "adds", "{output}");
    }
}

#[test]
fn an_error_is_quoted_with_its_place_and_without_foreign_frames() {
    let output = "ok\nfile:///a/b.js:1\nrequire('c');\n^\n\nReferenceError: require is not defined\n    \
        at file:///a/b.js:1:1\n    at ModuleJob.run (node:internal/job:1:2)\n\nNode.js v20.19.0\n";
    let failures = Observed::of_text(Some(1), output).failures;
    assert_eq!(
        failures.iter().map(|it| &*it.quote).collect::<Vec<_>>(),
        [
            "file:///a/b.js:1\nrequire('c');\n^\nReferenceError: require is not defined\n    at file:///a/b.js:1:1"
        ]
    );
}

#[test]
fn other_output_is_left_to_the_log_reader() {
    assert_eq!(
        keys("> sh check.sh\nstep 1 done\nstep 2 failed\nnpm error code 1\n"),
        ["step  failed"]
    );
}
