//! `serve`, its engine and dry runs.

use std::fs;
use std::os::unix::fs::symlink;

use rustix::process::Signal;
use serde_json::json;

use super::monorepo;
use crate::support::{Project, RunExt, Server, TOOL};

fn serve_app(project: &Project, flags: &[&str]) -> Server {
    let serve = ["serve", "--workspace", "packages/app", "--listen", "127.0.0.1:0"];
    Server::spawn(project.regraft(&serve).args(flags))
}

/// The seccomp filters on each thread of a process and of its children.
fn filters_below(pid: &str) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap();
    let each = threads.flatten().filter_map(|thread| {
        let read = |name| fs::read_to_string(thread.path().join(name)).ok();
        let (status, children) = (read("status")?, read("children")?);
        let count =
            status.lines().find_map(|line| line.strip_prefix("Seccomp_filters:\t")).unwrap();
        let below: Vec<_> = children.split_whitespace().flat_map(filters_below).collect();
        Some([count.parse().unwrap()].into_iter().chain(below))
    });
    each.flatten().collect()
}

#[test]
fn every_thread_is_confined_and_the_engine_twice() {
    let project = Project::example();
    let levels = |flags: &[&str]| {
        let server = Server::spawn(Server::command(&project).args(flags));
        server.patch(TOOL, json!({}));
        let mut filters = filters_below(&server.pid().to_string());
        filters.sort();
        filters.dedup();
        (filters, server.stop(Signal::TERM))
    };
    let ((free, free_log), (confined, log)) =
        (levels(&["--no-sandbox"]), levels(&["--require-sandbox"]));
    assert_eq!(confined, [free[0] + 2, free[0] + 4]);
    assert!(log.contains("Sandbox    Landlock on (ABI ") && log.contains("seccomp on ("), "{log}");
    assert!(free_log.contains("Landlock OFF (--no-sandbox), seccomp OFF"), "{free_log}");
}

#[test]
fn a_dependency_outside_is_denied_with_the_flag_that_allows_it() {
    let project = monorepo();
    let server = serve_app(&project, &[]);
    let denial = server.call(TOOL, json!({})).unwrap_err();
    let flag = format!("--allow-read {}.", project.root.display());
    assert!(denial.contains("node_modules/dep/") && denial.contains("This is final"), "{denial}");
    assert!(denial.contains(&flag), "{denial}");
    // The ignore rules above the workspace still hold.
    let ignored = server.call("source_read", json!({ "path": "built.js" })).unwrap_err();
    assert!(ignored.contains("ignored by git"), "{ignored}");
    drop(server);

    let allowed = serve_app(&project, &["--allow-read", "."]).patch(TOOL, json!({}));
    assert_eq!(serve_app(&project, &["--no-sandbox"]).patch(TOOL, json!({})), allowed);
    let dry_run = project.migrate(&["packages/app"]).success().stdout;
    assert!(
        project.emitted(&allowed).ends_with(&dry_run) && dry_run.contains("import { one }"),
        "{dry_run}"
    );
}

#[test]
fn a_denial_names_the_whole_package_store() {
    let project = monorepo();
    let package = project.outside("home/pnpm/store/links/dep/node_modules/dep");
    fs::create_dir_all(package.parent().unwrap()).unwrap();
    fs::rename(project.root.join("node_modules/dep"), &package).unwrap();
    symlink(&package, project.root.join("node_modules/dep")).unwrap();
    fs::write(project.outside("home/.npmrc"), "").unwrap();

    let denial = Server::start(&project).call(TOOL, json!({})).unwrap_err();
    assert!(
        denial.contains(&format!("--allow-read {}.", project.outside("home/pnpm").display())),
        "{denial}"
    );
    assert!(project.migrate(&[]).success().stdout.contains("import { one }"));
}

#[test]
fn ignore_rules_that_come_later_are_not_passed_over() {
    let project = monorepo();
    let server = serve_app(&project, &[]);
    project.write("packages/.gitignore", "index.js\n");
    let denial = server.call("ast_search", json!({ "pattern": "console.log($A)" })).unwrap_err();
    assert!(
        denial.contains("packages/.gitignore, which")
            && denial.contains("written after regraft started"),
        "{denial}"
    );
}

#[test]
fn a_layout_that_defeats_the_policy_is_refused() {
    let project = Project::example();
    fs::create_dir(project.outside("home/.ssh")).unwrap();
    for (flags, cause) in [
        ("--patch-dir patches", "inside the repository"),
        ("--broker-dir store", "store is the broker's store"),
        ("--broker-dir ../state/broker --state-dir ../state", "is the broker's store"),
        ("--patch-dir ../state/patches --state-dir ../state", "inbox lies within"),
        ("--allow-read ../tmp", "inbox lies within"),
        ("--allow-read ../home", "is the broker's store"),
        ("--allow-read ../home/.ssh", ".ssh is a place for credentials"),
    ] {
        Server::command(&project).args(flags.split(' ')).run().fails(1, cause);
    }
    Server::command(&project)
        .args(["--allow-read", "missing"])
        .run()
        .fails(2, "cannot allow missing");
    let doctor = project.regraft(&["doctor", "--broker-dir", "store"]).run();
    assert!(doctor.status == Some(1) && doctor.stdout.contains("failed   layout"), "{doctor:#?}");
}

#[test]
fn the_server_exits_with_the_cause_when_a_folder_is_replaced() {
    for name in ["patches", "state", "project"] {
        let project = Project::example();
        let folders = ["--patch-dir", "../patches", "--state-dir", "../state"];
        let server = Server::spawn(Server::command(&project).args(folders));
        let id = server.patch(TOOL, json!({}));
        let replace = format!(
            "cd .. && cp -R {name} new && mv {name} old && mv new {name} && rm -rf old patches/inbox/*"
        );
        project.shell(&replace).success();
        let log = server.failure();
        assert!(
            log.contains(&format!("{name}/inbox was deleted"))
                || log.contains(&format!("{name} was deleted")),
            "{log}"
        );

        let _again = Server::spawn(Server::command(&project).args(folders));
        assert!(project.outside(&format!("patches/inbox/{id}.patch")).exists(), "{name}: {log}");
    }
}

#[test]
fn a_call_past_a_boundary_is_told_what_to_do_instead() {
    let project = Project::new(&[(".env", "KEY=1\n")]);
    let server = Server::start(&project);
    let read = |path: &str| server.call("source_read", json!({ "path": path })).unwrap_err();
    for path in [
        "~/.npmrc",
        "$HOME/.npmrc",
        "../home/.npmrc",
        project.outside("home/.npmrc").to_str().unwrap(),
    ] {
        let reply = read(path);
        assert!(
            reply.contains("This is final") && reply.contains("project's own .npmrc"),
            "{reply}"
        );
    }
    for (path, advice) in [("~/.ssh/config", "Allowed paths"), (".env", ".env.example")] {
        let reply = read(path);
        assert!(reply.contains("This is final") && reply.contains(advice), "{reply}");
    }

    project.write(".npmrc", "fund=false\n");
    let edit = json!({ "file": "~/.npmrc", "old_text": "false", "new_text": "true" });
    let reply = server.call("source_edit", edit).unwrap_err();
    assert!(reply.contains(r#"A correct call: source_edit {"file":".npmrc","#), "{reply}");
}
