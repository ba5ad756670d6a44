use super::*;

/// The title of each changed line's shape.
fn titles(hunks: &str) -> Vec<String> {
    let mut titles =
        vec![String::new(); hunks.lines().filter(|it| it.starts_with(['+', '-'])).count()];
    let is_same = |old: &str, new: &str| {
        let rest = new.trim_start_matches("node:").strip_prefix(old);
        rest.is_some_and(|it| ["", ".js", ".json", "/index.js"].contains(&it))
    };
    for Occurrence { title, lines, .. } in find(hunks, Some(Language::JavaScript), &is_same) {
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
fn a_line_that_does_more_than_its_text_shows_is_not_titled_as_the_usual_ones() {
    for diff in [
        "+import a from 'a';\n /*\n-const a = require('a');\n */\n",
        " /*\n+import a from 'a';\n */\n-const a = require('a');\n",
        "-const a = require('a');\n const b = `\n+import a from 'a';\n `;\n",
        "+import 'a';\n if (b) {\n-require('a');\n }\n",
        "+import a from 'a';\n-// require('a')\n+// a\n",
        "+import fetch from 'a';\n-const { a } = require('a');\n+const { a } = fetch;\n fetch();\n",
        "+import a from 'a';\n function f(a) {\n-  return require('a').b;\n+  return a.b;\n }\n",
        "-exports.fetch = 1;\n+export const fetch = 1;\n fetch();\n",
        "-module.exports = 1;\n+const isNaN = 1;\n isNaN();\n+export default isNaN;\n",
        " let a;\n+export default a;\n a = 1;\n-module.exports = a;\n",
        "-module.exports = { a, b };\n+const all = { a };\n+export default all;\n",
    ] {
        let titles = titles(diff);
        assert!(titles.iter().all(|it| !it.starts_with('`')), "{diff}{titles:#?}");
    }
}

#[test]
fn imports_keep_their_order_and_their_kind() {
    let swapped = titles("-require('a');\n-require('b');\n+import 'b';\n+import 'a';\n");
    assert!(!swapped[1].starts_with('`') && !swapped[2].starts_with('`'), "{swapped:#?}");
    let chained = titles(
        "-var a = require('a'),\n-  b = require('b');\n+import a from 'a';\n+import * as b from 'b';\n",
    );
    assert!(
        chained[2].ends_with("`import X from P`") && chained[3].contains("* as X"),
        "{chained:#?}"
    );
}

#[test]
fn other_edits_are_titled_by_all_that_they_change() {
    for (hunks, expected) in [
        (
            "-  return total(a) + total(b);\n+  return sum(a) + sum(b);\n",
            "Within a line, `total` became `sum`",
        ),
        (
            "-if (a.indexOf(b) !== -1)\n+if (a.includes(b))\n c();\n",
            "Within a line, `indexOf` became `includes`, and ` !== -1` was removed",
        ),
        ("-a > 2;\n+a >= 2;\n", "Within a line, `>` became `>=`"),
        ("-a();\n+a()\n", "Within a line, `;` was removed"),
        (" if (c) {\n-  while (a());\n+  while (a())\n b();\n }\n", ""),
        (" a = `\n-  b\n+b\n+\n `;\n", ""),
        ("-'use strict';\n", "The line `'use strict';` was removed"),
        ("-  a();\n+    a();\n", "Only the indentation changed"),
        (" function f() {\n+return;\n }\n", ""),
        ("-check();\n run();\n+check();\n", ""),
    ] {
        assert!(titles(hunks).iter().all(|it| it == expected), "{:?}", titles(hunks));
    }
}
