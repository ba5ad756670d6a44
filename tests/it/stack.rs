//! `on_patch` and `--on-patch`: steps that build on a patch which has not been applied.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, RunExt, Server, TOOL};

fn edit(file: &str, old_text: &str, new_text: &str, on_patch: &str) -> Value {
    json!({ "file": file, "old_text": old_text, "new_text": new_text, "on_patch": on_patch })
}

fn header(project: &Project, id: &str) -> Value {
    serde_json::from_str(project.emitted(id).lines().next().unwrap()).unwrap()
}

fn give_verdict(project: &Project, id: &str, state: &str) {
    let folder = project.inbox()[0].ancestors().nth(2).unwrap().join("verdicts");
    let verdict = json!({
        "regraft_verdict": 1, "id": id, "state": state, "reason": "Too bold.", "next_step": "",
        "source": "",
    });
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(format!("{id}.json")), verdict.to_string()).unwrap();
}

#[test]
fn an_agent_does_a_whole_refactoring_through_the_tools_alone() {
    let project = Project::example();
    project.shell("git add -A && git -c user.name=t -c user.email=t@t commit -qm start").success();
    let before = project.fingerprint();
    let server = Server::start(&project);
    let read = |path: &str, on_patch: &str| {
        server.call("source_read", json!({ "path": path, "on_patch": on_patch }))
    };
    assert!(read("lib/money.js", "").unwrap().contains("exports"));

    let migrated = server.patch(TOOL, json!({}));
    let renamed = server.patch(
        "ast_rename_symbol",
        json!({ "file": "lib/money.js", "symbol": "parseMoney", "new_name": "toCents", "on_patch": migrated }),
    );
    let moved = server.patch(
        "ast_move_file",
        json!({ "from": "lib/money.js", "to": "lib/units/cents.js", "on_patch": renamed }),
    );
    assert!(read("lib/money.js", &moved).is_err());
    let line = "export function toCents(";
    assert!(read("lib/units/cents.js", &moved).unwrap().contains(line));
    let documented = format!("/** Reads an amount. */\n{line}");
    let edited = server.patch("source_edit", edit("lib/units/cents.js", line, &documented, &moved));
    let query = json!({ "file": "lib/units/cents.js", "symbol": "toCents", "on_patch": edited });
    assert!(server.call("ast_find_references", query).unwrap().contains("lib/cart.js:"));
    assert_eq!(project.fingerprint(), before);

    let header = header(&project, &edited);
    let steps = header["earlier_steps"].as_array().unwrap();
    assert!(steps.iter().map(|step| &step["id"]).eq([&migrated, &renamed, &moved]));
    assert_eq!(header["supersedes"], moved);
    assert_eq!(
        header["title"],
        "Migrate CommonJS to ES modules; Rename parseMoney to toCents; \
         Move lib/money.js to lib/units/cents.js; Edit lib/units/cents.js"
    );

    project.regraft(&["broker", "approve", &edited, "--yes"]).run().success();
    let listed = project.regraft(&["broker", "list", "--json"]).run().json();
    let states = listed["patches"].as_array().unwrap().iter().map(|patch| &patch["state"]);
    assert!(states.eq(["merged", "superseded", "superseded", "superseded"].iter()), "{listed}");
    assert!(read("lib/units/cents.js", &edited).unwrap().contains(line));
    assert!(project.read("lib/units/cents.js").contains(&documented));
    assert!(project.shell("node --test --test-reporter=tap").success().stdout.contains("# pass 3"));
}

#[test]
fn a_stack_gives_the_tree_that_its_steps_give_one_by_one() {
    let files = [("a.js", "require('./lib/b');\n"), ("lib/b.js", "b(1);\n"), ("lib/c.txt", "c\n")];
    let moved = |from: &str, to: &str| ("ast_move_file", json!({ "from": from, "to": to }));
    let steps = [
        moved("lib", "src"),
        ("source_edit", json!({ "file": "lib/b.js", "new_text": "fresh(1);\n" })),
        ("ast_rewrite", json!({ "pattern": "$F(1)", "replacement": "$F(2)" })),
        moved("a.js", "src/a.js"),
        moved("src/b.js", "a.js"),
        moved("lib/b.js", "lib/d.js"),
        moved("src/c.txt", "lib/c.txt"),
    ];
    let stepwise = Project::new(&files);
    let stacked = Project::new(&files);
    let (one_by_one, on_top) = (Server::start(&stepwise), Server::start(&stacked));
    let mut last = String::new();
    for (tool, mut arguments) in steps {
        stepwise.apply(&stepwise.emitted(&one_by_one.patch(tool, arguments.clone())));
        arguments["on_patch"] = last.into();
        last = on_top.patch(tool, arguments);

        let fresh = Project::new(&files);
        fresh.apply(&stacked.emitted(&last));
        let tree = |project: &Project| project.shell("grep -r '' --exclude-dir=.git | sort").stdout;
        assert_eq!(tree(&fresh), tree(&stepwise), "{tool}");
    }
}

#[test]
fn a_step_is_verified_on_the_tree_that_the_patch_leaves() {
    let project = Project::new(&[("main.mjs", "// imports\n")]);
    let server = Server::start(&project);
    let import = |name: &str, on_patch: &str| {
        let line = format!("import {{ {name} }} from './new/a.mjs';");
        server.call("source_edit", edit("main.mjs", "// imports", &line, on_patch))
    };
    let created = server.patch("source_edit", edit("new/a.mjs", "", "export let a;\n", ""));
    assert!(import("a", "").unwrap_err().contains("does not resolve"));
    assert!(import("b", &created).unwrap_err().contains("has no export named"));
    assert!(import("a", &created).unwrap().contains(&format!("supersedes {created}")));
}

#[test]
fn the_command_line_stacks_too_and_keeps_earlier_findings() {
    let project = Project::new(&[
        ("app/a.js", "exports.a = old(1);\n"),
        ("app/broken.js", "function (\n"),
        ("app/package.json", "{}\n"),
    ]);
    let run = |arguments: &[&str]| project.regraft(arguments).arg("--json").run().success().json();
    let first = run(&["rewrite", "old($A)", "Math.abs($A)", "app", "--emit", "--title", "Abs"]);
    let first = first["patch_id"].as_str().unwrap();
    let second = run(&["migrate", "app", "--on-patch", first, "--emit"]);
    assert_eq!(second["supersedes"], first);
    let id = second["patch_id"].as_str().unwrap();
    assert_eq!(
        run(&["search", "export const a = Math.abs(1)", "--on-patch", id])["matches"][0]["line"],
        1
    );

    let third = run(&["rewrite", "abs", "abs", "--on-patch", id]);
    assert_eq!(third["diff"], second["diff"]);
    let fourth = run(&["rewrite", "1", "2", "--on-patch", id, "--emit"]);
    let header = header(&project, fourth["patch_id"].as_str().unwrap());
    assert_eq!(header["title"], "Abs; Migrate CommonJS to ES modules; Rewrite 1 to 2");
    assert!(header["findings"].as_array().unwrap().iter().any(|it| it["file"] == "app/broken.js"));

    project.write("other/a.js", "");
    project
        .regraft(&["search", "a", "other", "--on-patch", id])
        .run()
        .fails(1, "outside this workspace");
}

#[test]
fn the_brokers_verdict_decides() {
    let project = Project::new(&[("a.js", "f(1);\n")]);
    let server = Server::start(&project);
    let first = server.patch("source_edit", edit("a.js", "1", "2", ""));
    let next = |old_text| server.call("source_edit", edit("a.js", old_text, "9", &first));

    for state in ["pending", "refused", "branched", "reverted"] {
        give_verdict(&project, &first, state);
        assert!(next("2").unwrap().contains("supersedes"), "{state}");
    }
    give_verdict(&project, &first, "rejected");
    assert!(next("2").unwrap_err().contains(&format!("{first} was rejected: Too bold.\n")));
    give_verdict(&project, &first, "superseded");
    assert!(next("2").unwrap_err().contains("Build on the later patch"));

    give_verdict(&project, &first, "merged");
    project.write("a.js", "f(2, 3);\n");
    assert!(!next("3").unwrap().contains("supersedes"));
}

#[test]
fn a_change_on_disk_under_the_patch_is_refused_unless_it_is_the_patch() {
    let project = Project::new(&[("a.js", "f(1);\n"), ("other.js", "")]);
    let server = Server::start(&project);
    let edited = server.patch("source_edit", edit("a.js", "1", "2", ""));
    let both = server.patch("source_edit", edit("b.js", "", "g();\n", &edited));
    let next = || server.call("source_edit", edit("a.js", "2", "3", &both));

    for (script, conflict) in [
        ("echo 'more();' >> a.js", "a.js has changed"),
        ("rm a.js", "a.js is gone"),
        ("echo 'f(1);' > a.js; touch b.js", "b.js has appeared"),
    ] {
        project.shell(script).success();
        assert!(next().unwrap_err().contains(&format!("no longer fits the workspace: {conflict}")));
    }
    project.shell("rm b.js; echo 'more();' > other.js").success();
    assert!(next().unwrap().contains("supersedes"));
    project.apply(&project.emitted(&both));
    assert!(next().unwrap().contains("changes 1 file (+1 -1). The"));
}

#[test]
fn a_step_that_changes_nothing_or_undoes_all_makes_no_patch() {
    let project = Project::new(&[("a.js", "f(1);\n")]);
    let server = Server::start(&project);
    let first = server.patch("source_edit", edit("a.js", "1", "2", ""));
    let step = |new_text| server.call("source_edit", edit("a.js", "2", new_text, &first)).unwrap();
    assert!(step("2").starts_with(&format!("Nothing to change, and {first} stands")));
    assert!(step("1").starts_with(&format!("This undoes all of {first}")));
    let second = server.patch("source_edit", edit("a.js", "2", "3", &first));
    let back = server.call("source_edit", edit("a.js", "3", "2", &second)).unwrap();
    assert!(back.starts_with(&format!("This leads back to {first}")), "{back}");
    assert_eq!((project.inbox().len(), &header(&project, &first)["supersedes"]), (2, &Value::Null));
}

#[test]
fn a_patch_outlives_the_server_and_the_inbox() {
    let project = Project::new(&[("a.js", "f(1);\n")]);
    let id = Server::start(&project).patch("source_edit", edit("a.js", "1", "2", ""));
    fs::remove_file(&project.inbox()[0]).unwrap();
    let server = Server::start(&project);
    let read = |id: &str| server.call("source_read", json!({ "path": "a.js", "on_patch": id }));
    assert!(read(&id).unwrap().ends_with("f(2);"));
    assert!(read("patch-000000000000").unwrap_err().contains("is not among the patches"));
    assert!(
        read("x.includes").unwrap_err().contains(r#"A correct call: source_read {"path":"a.js"}"#)
    );
    assert!(read("../token").unwrap_err().contains("is not the id of a patch"));
}

#[test]
fn a_patch_is_emitted_even_if_no_copy_can_be_kept() {
    let project = Project::example();
    fs::write(project.outside("home/.local"), "").unwrap();
    let run = project.migrate(&["--emit"]).success();
    assert!(run.stderr.contains("--on-patch will not find this patch"), "{}", run.stderr);
    assert_eq!(project.inbox().len(), 1);
}

#[test]
fn a_call_without_on_patch_is_told_of_the_latest_pending_patch() {
    let project = Project::new(&[("a.js", "f(1);\n")]);
    let server = Server::start(&project);
    let read = |path: &str, on_patch: &str| {
        server.call("source_read", json!({ "path": path, "on_patch": on_patch }))
    };
    let names = |reply: String, id: &str| reply.contains(&format!("the pending {id}."));
    let first = server.patch("source_edit", json!({ "file": "b.js", "new_text": "g();\n" }));
    assert!(names(read("b.js", "").unwrap_err(), &first));
    assert!(names(read("a.js", "").unwrap(), &first));
    assert!(!names(read("b.js", &first).unwrap(), &first));
    assert!(names(server.call("source_edit", edit("a.js", "1", "2", "")).unwrap(), &first));

    let latest = server.patch("source_edit", edit("a.js", "1", "3", ""));
    assert!(names(read("a.js", "").unwrap(), &latest));
    give_verdict(&project, &latest, "rejected");
    assert!(!read("a.js", "").unwrap().contains("pending"));
}
