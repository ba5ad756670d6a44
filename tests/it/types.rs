//! TypeScript's language server, as a confined child of the command line and of the server.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::{Project, RunExt, Server, assert_has};

const INSTALLED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/types/node_modules");
const CART: &str = "export class Cart {\n  total(): number {\n    return 1;\n  }\n}\n";

fn untyped() -> Project {
    Project::new(&[
        (".gitignore", "node_modules\nlocal.ts\n"),
        ("tsconfig.json", r#"{ "compilerOptions": { "strict": true, "module": "preserve" } }"#),
        ("cart.ts", CART),
        ("main.ts", "import { Cart } from './cart';\n\nnew Cart().total().toFixed();\n"),
    ])
}

fn typed() -> Project {
    let project = untyped();
    project.command("cp").args(["-R", INSTALLED, "."]).run().success();
    project
}

fn language_servers(ancestor: Pid) -> Vec<Pid> {
    let read = |path: String| fs::read_to_string(path).unwrap_or_default();
    let threads = fs::read_dir(format!("/proc/{ancestor}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.map(|it| read(format!("{}/children", it.path().display()))).collect();
    let children = children.split_whitespace().filter_map(|it| Pid::from_raw(it.parse().ok()?));
    let is_server = read(format!("/proc/{ancestor}/cmdline")).contains("--lsp");
    children.flat_map(language_servers).chain(is_server.then_some(ancestor)).collect()
}

#[test]
fn the_projects_own_renames_a_member_and_nothing_is_written() {
    let project = typed();
    let before = project.fingerprint();
    let run = project.regraft(&["rename", "cart.ts", "Cart.total", "sum"]).run().success();
    assert_has(&run.stdout, &["+  sum(): number {", "+new Cart().sum().toFixed();"]);
    assert_has(&run.stderr, &["0 new errors in 2 files"]);
    assert_eq!(project.fingerprint(), before);
}

#[test]
fn one_on_the_path_serves_a_project_that_has_none() {
    let script = format!("PATH='{INSTALLED}/.bin':$PATH regraft rename cart.ts Cart.total sum");
    assert_has(&untyped().shell(&script).success().stdout, &["+new Cart().sum().toFixed();"]);
}

#[test]
fn without_one_a_member_names_the_install_and_the_rest_works() {
    let project = untyped();
    let run = |arguments: &str| {
        project.shell(&format!(
            "program=$(command -v regraft); PATH=$(git --exec-path) \"$program\" {arguments}"
        ))
    };
    run("rename cart.ts Cart.total sum").fails(1, "npm install --global typescript@7");
    assert_has(
        &run("rename cart.ts Cart Basket").success().stderr,
        &["not checked", "typescript@7"],
    );
}

#[test]
fn a_patch_is_answered_with_its_new_errors_and_a_pending_one_is_seen() {
    let project = typed();
    project.write("old.ts", "import './cart';\nexport const old: string = 1;\n");
    let server = Server::start(&project);
    let edit = json!({ "file": "cart.ts", "old_text": "number {\n    return 1", "new_text": "string {\n    return ''" });
    let reply = server.call("source_edit", edit.clone()).unwrap();
    assert_has(&reply, &["1 new error in 3 files", "main.ts:3", "TS2551"]);

    let errors = |arguments| server.call("source_read", arguments).unwrap();
    let patch = server.patch("source_edit", edit);
    assert_has(
        &errors(json!({ "path": "main.ts", "errors": true, "on_patch": patch })),
        &["1 type error", "toFixed"],
    );
    assert_has(&errors(json!({ "path": "main.ts", "errors": true })), &["0 type errors"]);
    project.write("cart.ts", CART.replace("total", "other"));
    assert_has(&errors(json!({ "path": "main.ts", "errors": true })), &["1 type error", "'total'"]);
}

#[test]
fn it_stays_warm_is_confined_and_comes_back_after_a_kill() {
    let project = typed();
    let server = Server::start(&project);
    let ask = |path| {
        assert_has(
            &server.call("source_read", json!({ "path": path, "errors": true })).unwrap(),
            &["0 type errors"],
        );
        language_servers(server.pid())
    };
    let first = ask("main.ts");
    assert_eq!((first.len(), &ask("cart.ts")), (1, &first));
    let status = fs::read_to_string(format!("/proc/{}/status", first[0])).unwrap();
    assert_has(&status, &["NoNewPrivs:\t1", "Seccomp:\t2"]);
    kill_process(first[0], Signal::KILL).unwrap();
    assert_ne!(ask("./main.ts"), first);
}

#[test]
fn it_cannot_read_outside_the_project() {
    let project = typed();
    fs::write(project.outside("home/private.ts"), "export const hiddenName = 1;\n").unwrap();
    project
        .write("a.ts", "import * as outside from '../home/private';\nconst a: number = outside;\n");
    let reply = Server::start(&project)
        .call("source_read", json!({ "path": "a.ts", "errors": true }))
        .unwrap();
    assert_has(&reply, &["Cannot find module"]);
}

#[test]
fn an_error_quotes_no_secret_and_nothing_of_an_ignored_file() {
    let project = typed();
    project.write("keys.ts", "export const password = 'Xk29sLq81mZp77vT';\n");
    project.write("local.ts", "export const host = 'only-in-an-ignored-file';\n");
    let code = "import { password } from './keys';\nimport { host } from './local';\nconst a: 'a' = password;\nconst b: 'b' = host;\n";
    project.write("a.ts", code);
    let reply = Server::start(&project)
        .call("source_read", json!({ "path": "a.ts", "errors": true }))
        .unwrap();
    assert_has(&reply, &["2 type errors"]);
    assert!(!reply.contains("Xk29") && !reply.contains("only-in"), "{reply}");
}
