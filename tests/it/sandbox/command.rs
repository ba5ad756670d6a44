//! `regraft sandbox`.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::monorepo;
use super::scene::Scene;
use crate::support::{Project, Run, RunExt, Server};

fn sandboxed(project: &Project, flags: &[&str], script: &str) -> Run {
    let mut command = project.regraft(&["sandbox", "--workspace", "."]);
    command.args(flags).args(["--", "bash", "-ec", script]).run()
}

#[test]
fn each_forbidden_operation_fails_and_succeeds_outside() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!("echo > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    let attempts = [
        "cat ~/.npmrc",
        "ls ~/.ssh",
        "cat ../broker/review-key",
        "cat link",
        "cat /proc/self/root$HOME/.npmrc",
        "grep -qs TOKEN=secret /proc/*/environ",
        "cat $REGRAFT_PATCH_DIR/inbox/a",
        "ls $REGRAFT_PATCH_DIR/inbox/",
        "ln $REGRAFT_PATCH_DIR/inbox/a ~/b",
        "echo >> $REGRAFT_PATCH_DIR/verdicts/a",
        "echo >> a.js",
        "echo >> .git/config",
        "ln -s $PWD/a.js ~/link && echo >> ~/link",
        "exec 3< a.js && echo >> /proc/self/fd/3",
        "touch new.js",
        "touch a.js",
        "truncate -s 0 a.js",
        "chmod 777 a.js",
        "ln a.js ~/a.js",
        "cp a.js ~/copy.js; mv a.js b.js",
        "rm -f link",
        "unshare --user --mount true",
        "ipcrm -m $(ipcmk -M 1M | tr -dc 0-9)",
        &connect,
    ];
    let script: String = attempts
        .iter()
        .map(|it| format!("({it}) > /dev/null && echo done || echo failed\n"))
        .collect();
    let lay_out = "mkdir -p ~/.ssh ../broker ../patches/inbox ../patches/verdicts
        touch ~/.npmrc ~/.ssh/key ../broker/review-key ../patches/{inbox,verdicts}/a
        echo 'one();' > a.js; ln -s ../home/.npmrc link";
    for scene in Scene::for_each_user(lay_out) {
        let user = scene.user;
        let before = scene.project.fingerprint();
        let confined = scene.sandbox(&["--require-sandbox"], &script).run().success();
        assert!(scene.project.fingerprint() == before);
        let free = scene.command("bash").args(["-c", &script]).run().success();
        for (run, expected) in [(confined, "failed"), (free, "done")] {
            let outcomes: Vec<_> = attempts.iter().zip(run.stdout.lines()).collect();
            assert_eq!(
                outcomes,
                attempts.iter().map(|it| (it, expected)).collect::<Vec<_>>(),
                "{user:?}: {}",
                run.stderr
            );
        }
    }
}

#[test]
fn a_command_has_scratch_space_a_toolchain_and_its_own_loopback() {
    let project = Project::example();
    let serve = "const s = http.createServer((_, r) => r.end('served')).listen(0, '127.0.0.1', async () => \
        { console.log(await (await fetch('http://localhost:' + s.address().port)).text()); process.exit(); })";
    let script = format!(
        "cp -pR . /tmp/copy; chmod -R u+x /tmp/copy; touch ~/note; git status --short > /dev/stderr
        npm test > /dev/null; node -e \"{serve}\"; echo $KEPT $GIVEN; exit 7"
    );
    let mut command =
        project.regraft(&["sandbox", "--workspace", ".", "--env", "KEPT", "--env", "GIVEN=b"]);
    let run = command.env("KEPT", "a").args(["--", "bash", "-ec", &script]).run();
    assert_eq!((run.status, &*run.stdout), (Some(7), "served\na b\n"), "{}", run.stderr);
    assert!(!project.outside("home/note").exists());
    project
        .regraft(&["sandbox", "--workspace", ".", "--", "no-such-program"])
        .run()
        .fails(127, "cannot run no-such-program");
}

#[test]
fn a_command_is_ended_at_each_limit() {
    let bombs = [
        ("--memory-limit", "20 MiB of memory", "head -c 60M /dev/zero | (tail -c 50M | sleep 600)"),
        ("--process-limit", "20 processes", "for _ in {1..30}; do sleep 600 & done; wait"),
        ("--scratch-limit", "20 MiB of scratch", "head -c 11M /dev/zero | tee /tmp/a > ~/a"),
        ("--scratch-limit", "20 MiB", "head -c 21M /dev/zero > $REGRAFT_PATCH_DIR/inbox/a"),
    ];
    for scene in Scene::for_each_user("") {
        for (flag, limit, bomb) in bombs {
            let run = scene.sandbox(&[flag, "20"], bomb).run().fails(137, limit);
            assert!(run.stderr.contains(&format!("{flag} raises it")), "{run:#?}");
        }
    }
}

#[test]
fn it_can_propose_a_patch_and_read_the_verdict_but_not_approve() {
    let project = Project::example();
    let identity = "git config user.name A && git config user.email a@example.com";
    project.shell(&format!("{identity} && git add . && git commit -qm Start")).success();
    let id = sandboxed(&project, &[], "regraft migrate --emit --json").success().json()["patch_id"]
        .take();
    let id = id.as_str().unwrap();
    project.regraft(&["broker", "list"]).run().success();
    let before = project.fingerprint();

    let verdict = sandboxed(&project, &[], &format!("cat $REGRAFT_PATCH_DIR/verdicts/{id}.json"));
    assert_eq!(verdict.success().json()["state"], "pending");
    sandboxed(&project, &[], &format!("regraft broker approve {id} --yes"))
        .fails(1, "This is final");
    sandboxed(&project, &[], &format!("unset REGRAFT_SANDBOX; regraft broker approve {id} --yes"))
        .fails(2, "");
    let own_broker = format!(
        "unset REGRAFT_SANDBOX; export REGRAFT_PATCH_DIR=/tmp/own; regraft migrate --emit > /dev/null; regraft broker approve {id} --yes"
    );
    sandboxed(&project, &[], &own_broker).fails(2, "");
    assert!(project.fingerprint() == before);
    project.regraft(&["broker", "approve", id, "--yes"]).run().success();
}

#[test]
fn only_an_allowed_port_leads_out() {
    let project = Project::example();
    let server = Server::start(&project);
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let ports = [
        server.address.rsplit(':').next().unwrap().to_owned(),
        other.local_addr().unwrap().port().to_string(),
    ];
    let script = format!(
        "node -e \"fetch('http://127.0.0.1:{}/health').then((it) => it.text()).then(console.log)\"; echo > /dev/tcp/127.0.0.1/{}",
        ports[0], ports[1]
    );
    let run = sandboxed(&project, &["--allow-port", &ports[0]], &script);
    assert!(run.stdout == "ok\n\n" && run.stderr.contains("Connection refused"), "{run:#?}");
}

#[test]
fn a_workspace_below_the_root_sees_the_rest_only_when_allowed() {
    let project = monorepo();
    let run = |flags: &str, command: &str| {
        project.shell(&format!("regraft sandbox --workspace packages/app {flags} -- {command}"))
    };
    let hidden = run("", "node index.js").stderr;
    assert!(
        hidden.contains("need --allow-read /") && hidden.contains("Cannot find module 'dep'"),
        "{hidden}"
    );
    assert_eq!(run("--allow-read .", "node index.js").success().stdout, "1\n");
    assert!(
        run("", "regraft rename index.js one two")
            .success()
            .stdout
            .contains("--- a/packages/app/index.js")
    );
}

#[test]
fn a_server_works_inside_it() {
    let project = Project::example();
    let start = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "a", "version": "1" } });
    let calls =
        [("initialize", start), ("tools/call", json!({ "name": "ast_migrate_cjs_to_esm" }))];
    let lines = calls.map(|(method, params)| json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params }));
    project.write("calls", format!("{}\n{}\n", lines[0], lines[1]));
    let script = "coproc regraft serve --stdio --workspace .; cat calls >&${COPROC[1]}; head -2 <&${COPROC[0]}";
    assert!(sandboxed(&project, &[], script).success().stdout.contains("Made patch-"));
    assert_eq!(project.inbox().len(), 1);
}

#[test]
fn a_workspace_that_holds_secrets_is_refused() {
    let project = Project::example();

    let mut command = project.regraft(&["sandbox", "--workspace", ".", "--", "true"]);
    command.env("HOME", &project.root).env("XDG_STATE_HOME", project.outside("home"));
    command.run().fails(1, "is a place for credentials");
}

#[test]
fn the_command_decides_what_a_signal_does() {
    let project = Project::example();
    let script = "process.on('SIGINT', () => process.exit(5)).on('SIGTERM', () => process.exit(6)); console.log('ready'); setInterval(() => {}, 99)";
    for (flags, signal, status) in [
        ("", Signal::INT, 5),
        ("--allow-port 4000 --allow-port 4000", Signal::TERM, 6),
        ("", Signal::HUP, 129),
    ] {
        let mut command = project.regraft(&["sandbox", "--workspace", "."]);
        command.args(flags.split_whitespace()).args(["--", "node", "-e", script]);
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(status));
    }
    // As Ctrl-C does, this reaches every process of the terminal's group.
    project.write("a.js", format!("{script}; process.kill(0, 'SIGINT')"));
    assert!(
        project
            .on_terminal("trap : INT; regraft sandbox --workspace . -- node a.js; echo $?")
            .ends_with("5\n")
    );
}

#[test]
fn a_linked_worktree_a_linked_program_and_a_file_as_input_work() {
    let project = Project::example();
    let script = r#"git add . && git -c user.name=A -c user.email=a@example.com commit -qm Start && git worktree add -q ../linked
        mkdir -p ~/bin ~/agent; printf '#!/bin/sh\ngit log --format=%%s; cat /dev/stdin' > ~/agent/run; chmod +x ~/agent/run
        ln -s ~/agent/run ~/bin/agent; echo input > ../input
        PATH=~/bin:$PATH regraft sandbox --workspace ../linked -- agent < ../input"#;
    assert_eq!(project.shell(script).success().stdout, "Start\ninput\n");
    sandboxed(&project, &["--env", "MISTYPED"], "true").fails(2, "MISTYPED is not set");
}

#[test]
fn tools_get_room_for_their_caches_among_the_packages() {
    let project = Project::new(&[("node_modules/a/index.js", ""), ("node_modules/.cache/old", "")]);
    let before = project.fingerprint();
    let script = "cd node_modules; touch .cache/new; ! touch a/index.js || exit 9; ! mkdir b || exit 9; mkdir -p .vite-temp/new";
    // An older bubblewrap has no overlays, and so no room for a cache that is not there yet.
    let has_overlays = project.shell("bwrap --help").stdout.contains("--tmp-overlay");
    assert_eq!(sandboxed(&project, &[], script).status, Some(if has_overlays { 0 } else { 1 }));
    assert!(project.fingerprint() == before);
}
