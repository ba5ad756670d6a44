//! One editor on one file.

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use super::{as_saved, config};
use crate::config::{Editor, Reason, Refusal, Value};

type Outcome = Result<(), Refusal>;

#[track_caller]
fn edited(name: &str, text: &str, edit: impl FnOnce(&mut Editor, &Value) -> Outcome) -> String {
    let config = config(name, text);
    let mut editor = Editor::new(&config);
    edit(&mut editor, &config.root).unwrap_or_else(|refusal| panic!("{refusal}:\n{text}"));
    editor.finish().finish().unwrap_or_else(|at| panic!("overlap at {at}:\n{text}")).apply(text)
}

fn at<'a>(root: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(root, |value, key| value.get(key).found().unwrap())
}

#[test]
fn a_new_json_key_follows_the_layout() {
    for (before, after) in [
        ("{}", r#"{ "type": "module" }"#),
        (r#"{ "name": "a" }"#, r#"{ "name": "a", "type": "module" }"#),
        (
            "\u{feff}{\r\n\t\"name\": \"a\",\r\n\t\"x\": 1\r\n}",
            "\u{feff}{\r\n\t\"name\": \"a\",\r\n\t\"type\": \"module\",\r\n\t\"x\": 1\r\n}",
        ),
        (
            "{\n  \"name\": \"a\" // why\n}",
            "{\n  \"name\": \"a\", // why\n  \"type\": \"module\"\n}",
        ),
        (
            "{\n  \"name\": \"a\", /* why */\n}",
            "{\n  \"name\": \"a\", /* why */\n  \"type\": \"module\",\n}",
        ),
    ] {
        assert_eq!(
            edited("a.json", before, |it, root| it.set(root, &["type"], "module", &["name"])),
            after
        );
    }
}

/// The edits that the snapshots below show in each style.
fn modernise(editor: &mut Editor, root: &Value) -> Outcome {
    editor.set(root, &["parser", "version"], 2022, &["root"])?;
    editor.set(root, &["parser", "source-type"], "module", &["root"])?;
    editor.set(root, &["env", "name"], "new", &[])?;
    editor.push(root, &["plugins"], "b")?;
    editor.push(root, &["overrides"], json!({ "files": ["*.cjs"], "on": true }))?;
    editor.remove(root, "old")
}

#[test]
fn json_keeps_its_layout() {
    let text = r#"{
    "root": true, // stop here
    "env": { "name": "old" },
    "plugins": ["a"],
    "old": 1
}"#;
    assert_snapshot!(edited("a.json", text, modernise), @r#"
    {
        "root": true, // stop here
        "parser": {
            "version": 2022,
            "source-type": "module"
        },
        "env": { "name": "new" },
        "plugins": ["a", "b"],
        "overrides": [
            {
                "files": ["*.cjs"],
                "on": true
            }
        ]
    }
    "#);
}

#[test]
fn code_keeps_its_quotes_and_trailing_commas() {
    let text = r#"const plugins = [
  "a", // first
];
export default defineConfig({
  root: true,
  // Still needed?
  old: 1,
  env: { name: 'old', other: "x" },
  plugins,
});"#;
    assert_snapshot!(edited("a.ts", text, modernise), @r#"
    const plugins = [
      "a", // first
      "b",
    ];
    export default defineConfig({
      root: true,
      parser: {
        version: 2022,
        "source-type": "module",
      },
      // Still needed?
      env: { name: 'new', other: "x" },
      plugins,
      overrides: [
        {
          files: ["*.cjs"],
          on: true,
        },
      ],
    });
    "#);
}

#[test]
fn code_keeps_its_quoted_keys_and_tight_braces() {
    let text = "module.exports = {'root': true, 'old': 1, 'env': {}, 'plugins': []}";
    assert_snapshot!(edited("a.js", text, modernise), @"module.exports = {'root': true, 'parser': {'version': 2022, 'source-type': 'module'}, 'env': {'name': 'new'}, 'plugins': ['b'], 'overrides': [{'files': ['*.cjs'], 'on': true}]}");
}

#[test]
fn yaml_keeps_its_indentation() {
    let text =
        "root: true # stop here\nold:\n  - 1\n\nplugins:\n- a\nmore:\n- b\nenv:\n  name: old\n";
    assert_snapshot!(edited("a.yml", text, modernise), @r"
    root: true # stop here
    parser:
      version: 2022
      source-type: module

    plugins:
    - a
    - b
    more:
    - b
    env:
      name: new
    overrides:
    - files:
      - '*.cjs'
      'on': true
    ");
}

#[test]
fn yaml_keeps_its_quotes_and_brackets() {
    let text = "root: true\nenv: { name: \"old\" }\nplugins: [\"a\"]\nold: 1 # why";
    assert_snapshot!(edited("a.yml", text, modernise), @r#"
    root: true
    parser:
      version: 2022
      source-type: "module"
    env: { name: "new" }
    plugins: ["a", "b"]
    overrides:
      - files:
          - "*.cjs"
        "on": true
    # why
    "#);
}

#[test]
fn a_workflow_is_edited_inside_its_steps() {
    let text = "\
node:
  - 16
steps:
  - if: a
    name: b
    with:
      cache:
  - run: |
      npm ci

      npx a
";
    let result = edited("ci.yml", text, |editor, root| {
        let steps = at(root, &["steps"]).items();
        editor.replace(at(root, &["node"]), json!([20, "22.x"]))?;
        editor.remove(steps[0], "if")?;
        editor.set(steps[0], &["id"], "c", &[])?;
        editor.set(steps[0], &["with", "cache"], "npm", &[])?;
        editor.set(steps[0], &["with", "node"], "20.10", &[])?;
        editor.set(steps[1], &["run"], "npm ci\n\nnpx b\n", &[])
    });
    assert_snapshot!(result, @r"
    node:
      - 20
      - 22.x
    steps:
      - name: b
        with:
          cache: npm
          node: '20.10'
        id: c
      - run: |
          npm ci

          npx b
    ");
}

#[test]
fn code_is_edited_where_its_values_are_written() {
    let set = |text: &str| edited("a.js", text, |it, root| it.set(root, &["a"], "y", &["b"]));
    for (before, after) in [
        ("const a = 'x'; export default { a }", "const a = 'y'; export default { a }"),
        (
            "export default { a: require.resolve('x') }",
            "export default { a: require.resolve('y') }",
        ),
        ("export default { b: 1, ...base }", "export default { b: 1, ...base, a: 'y' }"),
        ("export default {\n  // none\n}", "export default {\n  a: 'y'\n  // none\n}"),
        ("export default {\n}", "export default {\n  a: 'y'\n}"),
    ] {
        assert_eq!(set(before), after);
    }
    let pushed =
        edited("a.js", "export default ts.config(a)", |it, root| it.push(root, &[], json!({})));
    assert_eq!(pushed, "export default ts.config(a, {})");
}

#[test]
fn a_merged_key_is_overridden_and_its_anchor_stays() {
    let text = "a: &a\n  x: 1\nb:\n  <<: *a\n";
    let result = edited("a.yml", text, |it, root| it.set(root, &["b", "x"], 2, &[]));
    assert_eq!(result, format!("{text}  x: 2\n"));
}

#[test]
fn what_is_already_so_changes_nothing() {
    let text = "module.exports = { a: `x`, b: [0x10] }";
    let result = edited("a.js", text, |editor, root| {
        editor.set(root, &["a"], "x", &[])?;
        editor.push(root, &["b"], 16)?;
        editor.remove(root, "c")
    });
    assert_eq!(result, text);
}

#[test]
fn an_unsafe_edit_is_refused_with_its_reason() {
    type Edit = fn(&mut Editor, &Value) -> Outcome;
    let set: Edit = |editor, root| editor.set(root, &["a", "b"], 2, &[]);
    let push: Edit = |editor, root| editor.push(root, &["a"], 2);
    let remove: Edit = |editor, root| editor.remove(root, "a");
    let first_string: Edit = |editor, root| editor.replace(root.strings()[0].1, "y");
    for (name, text, edit, reason) in [
        ("a.js", "export default load()", set, Reason::Unknown),
        ("a.js", "export default { ...base }", set, Reason::Unknown),
        ("a.js", "export default { a: { b: env.B } }", set, Reason::Unknown),
        ("a.js", "export default { a: { b: 1, ...more } }", set, Reason::Unknown),
        ("a.js", "const a = {}; a.b = 1; export default { a }", set, Reason::Unknown),
        ("a.js", "export default { a: list() }", push, Reason::Unknown),
        ("a.js", "export default { ...base, a: 1 }", remove, Reason::Unknown),
        ("a.js", "const x = 'x'; export default { a: join(x) }", first_string, Reason::Unknown),
        ("a.js", "const a = {}; export default { a, c: a }", set, Reason::Shared),
        ("a.js", "const b = 1, a = { b }; export default { a, c: a }", set, Reason::Shared),
        ("a.js", "export default { a: { b: require.resolve('x') } }", set, Reason::ResolvedPath),
        ("a.yml", "c: &c { b: 1 }\na: *c", set, Reason::Shared),
        ("a.yml", "a: &a [1]\nc: *a", push, Reason::Shared),
        ("a.yml", "a: &a 1\nc: *a", remove, Reason::Shared),
        ("a.yml", "? c\n: 1", set, Reason::Layout),
        ("a.json", r#"{ "a": 1 }"#, set, Reason::NotAnObject),
        ("a.json", r#"{ "a": "x" }"#, push, Reason::NotAnArray),
        ("a.json", r#"{ "a": [/* why */] }"#, remove, Reason::Comment),
    ] {
        let config = config(name, text);
        let mut editor = Editor::new(&config);
        assert_eq!(edit(&mut editor, &config.root).map_err(|it| it.reason), Err(reason), "{text}");
        assert!(editor.finish().finish().unwrap().is_empty(), "{text}");
    }
}

#[test]
fn edits_that_disagree_are_a_conflict_in_either_order() {
    type Edit = fn(&mut Editor, &Value) -> Outcome;
    let pairs: [[Edit; 2]; 6] = [
        [
            |it, root| it.set(root, &["a", "b"], 1, &[]),
            |it, root| it.set(root, &["a", "b"], 2, &[]),
        ],
        [
            |it, root| it.set(root, &["c", "d"], 1, &[]),
            |it, root| it.set(root, &["c", "d"], 2, &[]),
        ],
        [|it, root| it.set(root, &["c"], 1, &[]), |it, root| it.push(root, &["c"], 1)],
        [|it, root| it.set(root, &["a", "b"], 2, &[]), |it, root| it.remove(root, "a")],
        [|it, root| it.set(root, &["a", "c"], 2, &[]), |it, root| it.remove(root, "a")],
        [|it, root| it.set(root, &["a", "c"], 2, &[]), |it, root| it.set(root, &["a"], 2, &[])],
    ];
    for config in [config("a.json", r#"{ "a": { "b": 1 } }"#), config("a.yml", "a:\n  b: 1")] {
        for [first, second] in pairs.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
            let mut editor = Editor::new(&config);
            first(&mut editor, &config.root).unwrap();
            first(&mut editor, &config.root).unwrap();
            assert_eq!(second(&mut editor, &config.root).unwrap_err().reason, Reason::Conflict);
        }
    }
}

/// Each has an object with the keys `a`, `b` and `c`, at `o` or as the item of a list there.
const LAYOUTS: &[(&str, &str)] = &[
    ("a.json", "{\"o\":{\"a\":1,\"b\":[2],\"c\":\"é\"}}\n"),
    (
        "a.json",
        "{ \"o\": {\n  \"a\": 1, // note\n  // note\n  \"b\": [\n  ],\n  \"c\": 3 // note\n} }\n",
    ),
    (
        "a.json",
        "{ \"o\": { // note\n  \"a\": 1 /* note */, \"b\": [2,], /* note */\n  \"c\": 3,\n} }\n",
    ),
    ("a.js", "module.exports = { o: { a: 1, b: [], c: `é`, } }\n"),
    ("a.js", "module.exports = { o:\n  { a: 1 // note\n  , b: [2]\n  , c: (3)\n  }\n}\n"),
    (
        "a.ts",
        "const b = [2] as const\nexport default { o: {\n\ta: 1 as 1, b,\n\tc: {}, // note\n} }\n",
    ),
    ("a.yml", "o:\n  a: 1 # note\n  # note\n  b:\n  - 2\n\n  c: |\n    é\nz: 1\n"),
    ("a.yml", "o:\n    a:\n    b: [ 2 ] # note\n    c:\n        d: é\n"),
    (
        "a.yml",
        "---\no:\n  - a: 'x\n      y' # note\n    b: &unused\n      - - 2\n      -\n    c:\n",
    ),
    ("a.yml", "o:\n  - a: x\n    b:\n      - k: 2 # note\n    c: >-\n      é\n"),
    ("a.yml", "o: { a: , b: [2], c: é }\n"),
    ("a.yml", "o: {\n  a: 1, # note\n  b: [2],\n  c: 3 # note\n  }\n"),
];

/// Edits each layout, and does the same to its data. The two must agree, and no comment may go.
fn reads_back(edit: impl Fn(&mut Editor, &Value, &mut Json) -> Outcome) {
    for (name, text) in LAYOUTS.iter().flat_map(|(name, text)| as_saved(text).map(|it| (name, it)))
    {
        let mut expected = config(name, &text).root.to_json().unwrap();
        let pointer = if expected["o"].is_array() { "/o/0" } else { "/o" };
        let result = edited(name, &text, |editor, root| {
            let data = expected.pointer_mut(pointer).unwrap();
            edit(editor, at(root, &["o"]).items()[0], data)
        });
        assert_eq!(config(name, &result).root.to_json(), Some(expected), "{text}\n{result}");
        assert_eq!(result.matches("note").count(), text.matches("note").count(), "{result}");
        let line_ends = if text.contains('\r') { result.matches('\n').count() } else { 0 };
        assert!(!text.contains('\n') || result.matches("\r\n").count() == line_ends, "{result:?}");
        assert_eq!(result.matches('\r').count(), result.matches("\r\n").count(), "{result:?}");
    }
}

#[test]
fn any_mix_of_removals_and_additions_reads_back() {
    let chosen =
        |mask: u8| (0..3).filter(move |bit| mask >> bit & 1 == 1).map(|it| ["a", "b", "c"][it]);
    for (removed, followed) in (0..8).flat_map(|removed| (0..8).map(move |it| (removed, it))) {
        reads_back(|editor, object, data| {
            for key in chosen(removed) {
                editor.remove(object, key)?;
                data.as_object_mut().unwrap().remove(key);
            }
            for key in chosen(followed) {
                let name = format!("after {key}");
                editor.set(object, &[&name, "x"], json!([{ "y": 1 }]), &[key])?;
                data[name] = json!({ "x": [{ "y": 1 }] });
            }
            Ok(())
        });
    }
}

#[test]
fn any_new_value_reads_back() {
    let strings = [
        "",
        "word",
        "true",
        "no",
        "20.10",
        "1e3",
        "a: b",
        "a #b",
        "*.js",
        "- a",
        "it's \"é\"",
        "a\\.b$",
        "a\nb\n",
        " a",
        "a, [b]",
        "<<",
        "${{ a }}",
        "@scope/a",
        "node:20",
    ];
    let others =
        [json!(null), json!(-1.5), json!({}), json!([]), json!([[1], { "a": { "b": [] } }])];
    let objects = strings.map(|key| json!({ key: key, "z": [key] }));
    for new in strings.map(Json::from).iter().chain(&others).chain(&objects) {
        for key in ["a", "b", "c", "d"] {
            reads_back(|editor, object, data| {
                data[key] = new.clone();
                editor.set(object, &[key], new.clone(), &[])
            });
        }
        reads_back(|editor, object, data| {
            let items = data["b"].as_array_mut().unwrap();
            if !items.contains(new) {
                items.push(new.clone());
            }
            data["d"] = json!(1);
            editor.set(object, &["d"], 1, &["b"])?;
            editor.push(object, &["b"], new.clone())
        });
    }
}
