//! Each file in `testdata/moves` is a small project with commands, as described in `symbols.rs`.

use crate::support::{Project, RunExt};

crate::symbols::transcripts! {
    "moves":
    aliases
    commonjs
    companions
    manifest
    own_folder
    refusals
    typescript
    workspaces
}

#[test]
fn carries_modes_and_bytes_that_are_not_text() {
    let project = Project::new(&[("tools/run", "#!/usr/bin/env node\nrequire('../lib');\n")]);
    project.write("lib.js", "console.log('ran');\n");
    project.write("tools/logo.png", b"\x89PNG\0\xff");
    project.shell("chmod +x tools/run").success();
    project.apply(&project.regraft(&["move", "tools", "dev/tools"]).run().success().stdout);
    assert_eq!(project.shell("dev/tools/run").success().stdout, "ran\n");
    assert_eq!(std::fs::read(project.root.join("dev/tools/logo.png")).unwrap(), b"\x89PNG\0\xff");
}

#[test]
fn a_name_stays_text_in_a_specifier() {
    let project = Project::new(&[("a.js", "console.log(1);\n"), ("main.js", "require('./a');\n")]);
    project.apply(&project.regraft(&["move", "a.js", "it's é.js"]).run().success().stdout);
    assert_eq!(project.read("main.js"), "require('./it\\'s é');\n");
    assert_eq!(project.shell("node main.js").success().stdout, "1\n");
}

#[test]
fn refuses_symbolic_links() {
    let project = Project::new(&[("lib/a.js", "")]);
    project.shell("ln -s a.js lib/b.js").success();
    for from in ["lib", "lib/b.js"] {
        project.regraft(&["move", from, "other"]).run().fails(1, "lib/b.js: it is a symbolic link");
    }
}
