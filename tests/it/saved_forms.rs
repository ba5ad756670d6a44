//! Files as people save them give the same migration as clean ones, or an error that names the cause.

use crate::support::{Project, assert_has};

const FILES: [(&str, &str); 5] = [
    (
        "package.json",
        "{\n  \"name\": \"a\",\n  \"private\": true,\n  \"scripts\": { \"start\": \"node NAME/a.js\" }\n}\n",
    ),
    ("tsconfig.json", "{\n  \"compilerOptions\": {\n    \"module\": \"commonjs\"\n  }\n}\n"),
    (
        "NAME/a.js",
        "#!/usr/bin/env node\n'use strict';\n\nconst { b } = require('./b'); // why\nconsole.log(b);\n",
    ),
    ("NAME/b.js", "/**\n * One.\n */\nexports.b = 1;\n"),
    ("c.ts", "import os = require('os');\nexport const c = os.EOL;\n"),
];

fn project(folder: &str, save: impl Fn(&str, &str) -> Vec<u8>) -> Project {
    let project = Project::new(&[]);
    for (path, text) in FILES {
        project.write(&path.replace("NAME", folder), save(path, &text.replace("NAME", folder)));
    }
    project
}

/// Each file after the migration.
fn migrated(folder: &str, save: impl Fn(&str, &str) -> String) -> [String; 5] {
    let project = project(folder, |path, text| save(path, text).into());
    project.apply(&project.migrate(&[]).success().stdout);
    FILES.map(|(path, _)| project.read(&path.replace("NAME", folder)))
}

#[test]
fn marks_line_ends_comments_and_odd_names_are_kept() {
    let clean = migrated("lib", |_, text| text.into());
    assert_has(
        &clean.concat(),
        &["\"type\": \"module\"", "import { b }", "export const b", "import os"],
    );
    let forms: [fn(&str, &str) -> String; 4] = [
        |_, text| format!("\u{feff}{text}"),
        |_, text| text.replace('\n', "\r\n"),
        |_, text| text.trim_end().into(),
        |path, text| match path {
            "tsconfig.json" => {
                format!("// ours\n{}", text.replace("\n  }\n", ",\n  }, /* end */\n"))
            }
            _ => text.into(),
        },
    ];
    for save in forms {
        let expected: Vec<_> =
            FILES.iter().zip(&clean).map(|((path, _), text)| save(path, text)).collect();
        assert_eq!(migrated("lib", save)[..], expected);
    }
    assert_eq!(
        migrated("ma librairie é", |_, text| text.into()),
        clean.map(|text| text.replace("lib/", "ma librairie é/"))
    );
}

#[test]
fn another_encoding_is_named() {
    let latin_1 = |text: &str| {
        text.replace("\"a\"", "\"é\"")
            .replace("{\n  \"c", "{ // é\n  \"c")
            .replace("One", "é")
            .chars()
            .map(|it| it as u8)
            .collect()
    };
    let utf_16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for encode in [latin_1 as fn(&str) -> Vec<u8>, utf_16] {
        for name in ["package.json", "tsconfig.json", "b.js"] {
            let run = project(
                "lib",
                |path, text| if path.ends_with(name) { encode(text) } else { text.into() },
            )
            .migrate(&[]);
            assert_has(&run.stderr, &[name, "not UTF-8"]);
        }
    }
}

#[test]
fn typescript_waits_for_a_tsconfig_that_can_be_read() {
    for (script, reason) in [
        ("echo '[]' > tsconfig.json", Some("tsconfig.json is not usable: it is not an object")),
        ("rm tsconfig.json; mkfifo tsconfig.json", Some("it is not a regular file")),
        (r#"echo '{"extends":"./a.json"}' > tsconfig.json"#, Some("which is missing")),
        ("echo '{ <%= a %> }' > tsconfig.template.json", None),
    ] {
        let project = project("lib", |_, text| text.into());
        project.shell(script).success();
        let run = project.migrate(&[]).success();
        assert_eq!(run.stdout.contains("+import os"), reason.is_none(), "{script}");
        assert_has(&run.stderr, reason.as_slice());
    }
}
