use super::*;

/// The title of each changed line's shape, cut after its first quoted part.
fn titles(hunks: &str) -> Vec<String> {
    let mut titles =
        vec![String::new(); hunks.lines().filter(|it| it.starts_with(['+', '-'])).count()];
    for Occurrence { title, lines, .. } in find(hunks, true) {
        for line in lines {
            assert_eq!(titles[line], "", "claimed twice");
            titles[line].clone_from(&title);
        }
    }
    titles
}

const MIGRATION: &str = "\
+import a from './a.js';
+import {
+  b,
+  c as d,
+} from 'node:fs';
+import list from './list/index.js';
+import pkg from '../pkg.json' with { type: 'json' };
 // one
-const a = require('./a');
-const { b, c: d } = require('fs');
-const { e } = require('./list');
+const { e } = list;
 // two
-use(require('../pkg').name);
+use(pkg.name);
-exports.f = function (x) {
+export function f(x) {
 }
-module.exports.g = g;
+const all = { f, g };
+export default all;
+export { all as 'module.exports', g };
";

#[test]
fn every_line_of_a_migration_has_a_shape_that_binds_its_names() {
    let titles = titles(MIGRATION);
    assert!(titles.iter().all(|it| it.starts_with('`')), "{titles:#?}");
}

#[test]
fn a_line_that_only_looks_like_its_neighbours_is_spelt_out_or_left() {
    for (from, to) in [
        ("'./a.js'", "'./b.js'"),
        ("'./a.js'", "'./a/../../x.js'"),
        ("'./a.js';", "'./a.js'; run();"),
        ("'./a.js';", "'./a.js'; /*"),
        ("+import a from", "+import 'evil';\n+import a from"),
        ("+import a from", "+import evil from './evil.js';\n+import a from"),
        ("+  b,", "+  b, unlinkSync,"),
        ("+  b,\n+  c as d", "+  c as b,\n+  b as d"),
        ("{ e } = list", "{ e } = pkg"),
        ("use(pkg.name)", "use(a.name)"),
        ("f(x) {\n }", "f(x = run()) {\n }"),
        ("{ f, g }", "{ f, g: secret }"),
        ("default all", "default secret"),
        ("'module.exports', g", "'module.exports', secret as g"),
    ] {
        let hostile = MIGRATION.replacen(from, to, 1);
        let lines = hostile.lines().filter(|it| it.starts_with(['+', '-']));
        let mut changed = lines
            .zip(titles(&hostile))
            .filter(|(line, _)| !MIGRATION.lines().any(|it| it == *line));
        assert!(
            changed.clone().count() > 0 && changed.all(|(_, title)| !title.starts_with('`')),
            "{to}"
        );
    }
}

#[test]
fn a_new_name_cannot_take_the_place_of_a_global() {
    let titles = titles(
        "+import fetch from './fetch.js';\n-const { a } = require('./fetch');\n+const { a } = fetch;\n",
    );
    assert!(titles.iter().all(|it| !it.starts_with('`')), "{titles:#?}");
}

#[test]
fn other_edits_are_titled_by_all_that_they_change() {
    for (hunks, expected) in [
        (
            "-  return total(a) + total(b);\n+  return sum(a) + sum(b);\n",
            "Within a line, `total` became `sum`",
        ),
        (
            "-if (a.indexOf(b) !== -1)\n+if (a.includes(b))\n",
            "Within a line, `indexOf` became `includes`, and ` !== -1` was removed",
        ),
        ("-'use strict';\n", "The line `'use strict';` was removed"),
        ("-  a();\n+    a();\n", "Only the indentation changed"),
        ("+  return;\n", ""),
        ("-  check();\n run();\n+  check();\n", ""),
    ] {
        assert!(titles(hunks).iter().all(|it| it == expected), "{:?}", titles(hunks));
    }
}
