//! What `regraft sandbox` shows of credential files. Each secret here has `madeup` in it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::os::unix::net::UnixListener;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;
use std::{fs, thread};

use super::scene::Scene;
use crate::support::{RunExt, eventually, watch_until};

const COMMIT: &str =
    "git config --global user.name A; git config --global user.email a@example.test
    commit() { git add -A; git commit -qm work; }";
const KEY: &str = r"key() { printf -- '-----%s PRIVATE KEY-----\n%s\n' BEGIN MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUmadeup1x END ''; }";

/// A shell in the sandbox, that takes one line at a time.
struct Session {
    sandbox: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Session {
    fn start(scene: &Scene) -> Self {
        let script = r#"while read -r line; do eval "$line" > /tmp/answer 2>&1; echo $(< /tmp/answer); done"#;
        let mut command = scene.sandbox(&[], script);
        let mut sandbox = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(sandbox.stdout.take().unwrap()).lines();
        let mut this = Self { sandbox, answers };
        this.ask("true");
        this
    }

    fn ask(&mut self, line: &str) -> String {
        writeln!(self.sandbox.stdin.as_ref().unwrap(), "{line}").unwrap();
        self.answers.next().unwrap().unwrap()
    }

    #[track_caller]
    fn await_answer(&mut self, line: &str, expected: &str) {
        watch_until(
            &format!("`{line}` prints {expected:?}"),
            || self.ask(line),
            |it| it == expected,
        );
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.sandbox.wait().unwrap();
    }
}

#[test]
fn no_credential_file_can_be_read_and_the_rest_can() {
    let lay_out = format!(
        "{KEY}; mkdir -p a/b/.aws dist node_modules/own ../extra/deep; echo dist > .gitignore
        for file in .env a/b/.env.local a/b/.aws/any dist/tls.key node_modules/own/.env ../extra/deep/id_rsa a/values
        do echo madeup > $file; done
        ln -s a/values prod.env; ln -s .env harmless; key > dist/notes.txt; mkfifo pipe
        printf 'fund=false\\n//r.example.test/:_authToken=madeup\\n' > .npmrc
        for file in .env.example a/b/c.js node_modules/own/index.js ../extra/deep/d; do echo kept > $file; done"
    );
    for scene in Scene::for_each_user(&lay_out) {
        let _socket = UnixListener::bind(scene.project.root.join("a/socket")).unwrap();
        let find = |word: &str| format!("grep -Rl -D skip {word} . ../extra | sort | xargs");
        let run = |flags: &[&str], script: &str| {
            let flags = [&["--allow-read", "../extra"], flags].concat();
            scene.sandbox(&flags, script).run().success().stdout
        };
        assert_eq!(scene.sh(&find("madeup")).split(' ').count(), 11);
        assert_eq!(run(&[], &find("madeup")), "\n");
        assert_eq!(run(&[], &find("-x kept")), scene.sh(&find("-x kept")));
        assert_eq!(run(&[], "npm config get fund; test ! -S a/socket -a ! -p pipe"), "false\n");
        assert_eq!(
            run(&["--allow-read", "prod.env", "--allow-read", "**/*.key"], &find("madeup")),
            "./a/values ./dist/tls.key ./prod.env\n"
        );
    }
}

#[test]
fn a_file_that_was_harmless_at_the_last_start_is_judged_again_once_it_changes() {
    let scene = Scene::for_each_user("echo kept > notes.txt").next().unwrap();
    let store = scene.project.outside("home/.local/state/regraft/screens");
    eventually("the file is remembered", || {
        assert_eq!(scene.sandbox(&[], "cat notes.txt").run().stdout, "kept\n");
        let found = scene.sh(&format!("find {} -name 'harmless-*' -size +0", store.display()));
        (!found.is_empty()).then_some(())
    });
    scene.sh(&format!("{KEY}; cp -p notes.txt ../old; key > notes.txt; touch -r ../old notes.txt"));
    assert_eq!(scene.sandbox(&[], "grep -c madeup notes.txt").run().stdout, "0\n");
}

#[test]
fn git_keeps_its_settings_and_loses_its_credentials() {
    let lay_out = format!(
        r#"{COMMIT}; git init -q ../lib; (cd ../lib; echo a > a; commit)
        git -c protocol.file.allow=always submodule -q add ../lib; commit; git worktree add -q ../linked
        git config extensions.worktreeConfig true; git -C ../linked config --worktree github.token madeup
        for folder in . lib; do (cd $folder
            git remote add one https://me:madeup@git.example.test/a.git
            git remote add two https://madeup@git.example.test/a.git
            git config http.https://git.example.test/.extraHeader 'AUTHORIZATION: basic madeup'
            git config credential.helper '!f() {{ echo madeup; }}; f'
            git config url.https://me:madeup@git.example.test/.insteadOf gh:
            git config alias.up '!curl -H "token: madeup" "a;b"'
            git config alias.hello '!echo "a \\ b"'
            git update-ref -m 'pull https://madeup@git.example.test/a' refs/heads/other HEAD
            printf '%s\t\tbranch of https://me:madeup@git.example.test/a\n' $(git rev-parse HEAD) > $(git rev-parse --git-path FETCH_HEAD)
        ) done; echo '# madeup' >> .git/config"#
    );
    for scene in Scene::for_each_user(&lay_out) {
        let script =
            "grep -rl madeup . $(git rev-parse --git-common-dir); git status --short; git hello
            git log --format=%s other; git remote get-url one";
        for workspace in [".", "../linked"] {
            let mut command = scene.command("../regraft");
            command.args(["sandbox", "--workspace", workspace, "--", "bash", "-c"]);
            let run = command.arg(script).run().success();
            assert_eq!(
                run.stdout, "a \\ b\nwork\nhttps://***@git.example.test/a.git\n",
                "{run:#?}"
            );
        }
    }
}

#[test]
fn a_committed_credential_is_no_change_and_is_not_in_the_history() {
    let lay_out = format!(
        "{COMMIT}; {KEY}; mkdir a; echo one > a/b.js; echo madeup-0 > gone.key; echo madeup-1 > .env
        key > a/notes; commit; git rm -q gone.key; commit; git gc -q
        echo madeup-2 > .env; commit; echo madeup-3 > .env; echo two > a/b.js"
    );
    for scene in Scene::for_each_user(&lay_out) {
        let every_object =
            "git --no-replace-objects cat-file --batch-all-objects --batch | grep -ac madeup";
        assert_eq!(scene.sh(every_object), "4\n");
        let script = format!(
            "{every_object}; git status --short; git diff --name-only; git log -p | grep -c '^commit\\|madeup'
            git show HEAD:a/b.js; git clone -q . /tmp/clone; grep -c 'regraft hides' /tmp/clone/.env"
        );
        let before = scene.project.fingerprint();
        // The second start has the first one's results.
        for _ in 0..2 {
            let run = scene.sandbox(&[], &script).run();
            assert_eq!((&*run.stdout, &*run.stderr), ("0\n M a/b.js\na/b.js\n3\none\n1\n", ""));
        }
        assert!(scene.project.fingerprint() == before);
        let allowed =
            scene.sandbox(&["--allow-read", ".env"], "git show HEAD~:.env; cat .env").run();
        assert_eq!(allowed.stdout, "madeup-1\nmadeup-3\n");
    }
}

#[test]
fn a_secret_that_is_replaced_or_made_meanwhile_is_never_seen() {
    let lay_out = format!(
        "{COMMIT}; mkdir a; echo madeup > a/.env; echo old > a/b.js; echo old > c.js; commit"
    );
    for scene in Scene::for_each_user(&lay_out) {
        let mut session = Session::start(&scene);
        let files = "a/.env .env .npmrc new/.env .git/config";
        session.ask(&format!("while :; do grep -sl madeup {files}; done > /tmp/seen & cd ."));
        scene.sh(&format!(
            r#"{COMMIT}; save() {{ echo $1 > ../draft; mv ../draft $2; }}
            mkdir ../new; echo madeup > ../new/.env; mv ../new .; echo fund=false > .npmrc
            for round in {{1..20}}; do
                save madeup a/.env; save madeup .env; echo _authToken=madeup >> .npmrc
                git config remote.a.url https://me:madeup$round@git.example.test/a.git
            done
            save new a/b.js; rm c.js; git add a/b.js c.js; git commit -qm next; git gc -q; save last d.js"#
        ));
        session.await_answer("cat d.js a/b.js; ls", "last new a d.js new");
        session.await_answer("git log --format=%s; git status -suno; git remote", "next work a");
        assert_eq!(session.ask("cat /tmp/seen"), "");
    }
}

#[test]
fn a_first_secret_in_a_folder_is_hidden_from_a_shell_that_is_in_it() {
    for scene in Scene::for_each_user("mkdir -p a/b; echo kept > a/b/c.js") {
        let mut session = Session::start(&scene);
        session.ask("cd a/b");
        scene.sh("echo madeup > a/b/.env");
        session.await_answer(
            "grep -c 'regraft hides' .env $PWD/.env | cut -d: -f2; cat c.js",
            "1 1 kept",
        );
        scene.sh("echo madeup > ../draft; mv ../draft a/b/.env; echo later > a/b/d.js");
        session.await_answer("cd $(pwd -P); cat d.js; grep -c madeup .env", "later 0");
        scene.sh("rm -r a; echo file > a");
        session.await_answer(&format!("cat {}/a", scene.project.root.display()), "file");
    }
}

#[test]
fn the_cover_for_a_shell_in_a_folder_follows_a_secret_that_was_empty_at_first() {
    for scene in Scene::for_each_user("mkdir a") {
        let mut session = Session::start(&scene);
        session.ask("cd a");
        // The top folder is a screen, so `later` shows that the empty file has been dealt with.
        scene.sh("touch a/.env; echo there > later");
        session.await_answer("cat $OLDPWD/later", "there");
        scene.sh("echo madeup > a/.env");
        session.await_answer("grep -c 'regraft hides' .env", "1");
    }
}

/// Saving the secret has the folder listed, and the delays let the other save fall in that listing.
#[test]
fn a_file_that_is_replaced_just_after_a_secret_beside_it_is_always_seen() {
    let scene = Scene::for_each_user("mkdir a; echo madeup > a/.env").next().unwrap();
    let mut session = Session::start(&scene);
    let save = |file: &str, text: &str| {
        let draft = scene.project.outside("draft");
        fs::write(&draft, text).unwrap();
        fs::rename(draft, scene.project.root.join(file)).unwrap();
    };
    for delay in (2000..6000).step_by(100) {
        save("a/.env", "madeup");
        thread::sleep(Duration::from_micros(delay));
        save("a/b.js", &delay.to_string());
        session.await_answer("cat a/b.js", &delay.to_string());
    }
}

#[test]
fn a_fixture_is_shown_as_long_as_its_secrets_are_the_committed_ones() {
    let lay_out = format!(
        "{COMMIT}; {KEY}; mkdir test examples; key > test/key.pem; key > a.test.js; echo A=b > examples/.env
        commit; echo '// more' >> a.test.js; echo B=madeup >> examples/.env; key > test/new.pem"
    );
    let scene = Scene::for_each_user(&lay_out).next().unwrap();
    let mut session = Session::start(&scene);
    let find = "grep -rl madeup * | sort";
    assert_eq!(session.ask(find), "a.test.js test/key.pem");
    assert_eq!(session.ask("git grep -l madeup HEAD"), "HEAD:a.test.js HEAD:test/key.pem");
    scene.sh("git add test; git commit -qm more");
    session.await_answer(find, "a.test.js test/key.pem test/new.pem");
}

#[test]
fn a_path_that_is_or_was_hidden_stays_so_in_the_history() {
    let lay_out = format!(
        "{COMMIT}; {KEY}; key > deploy_key; (key; echo) > notes; commit
        git rm -q --cached deploy_key; echo deploy_key > .gitignore; commit"
    );
    let scene = Scene::for_each_user(&lay_out).next().unwrap();
    let mut session = Session::start(&scene);
    let count = "git log -p | grep -c madeup";
    assert_eq!(session.ask(count), "0");
    scene.sh(&format!("{COMMIT}; rm deploy_key; echo clean > notes; commit"));
    session.await_answer("git show HEAD:notes; cat notes", "clean clean");
    assert_eq!(session.ask(count), "0");
}

#[test]
fn a_masked_script_runs_and_a_failure_names_what_was_hidden() {
    let lay_out = format!(
        "{KEY}; (echo '#!/bin/sh'; echo 'echo ran; exit $1'; key) > run.sh; chmod +x run.sh
        mkdir -p node_modules/own/test; key > node_modules/own/test/a.key
        node -e 'fs.writeFileSync(`wide.txt`, `\\ufeff${{` `.repeat(9000)}}\\n${{fs.readFileSync(0)}}`, `utf16le`)' < run.sh"
    );
    let warning = "warning: hidden from the command: run.sh, wide.txt. If it needs one, give --allow-read FILE\n";
    for scene in Scene::for_each_user(&lay_out) {
        for (status, stderr) in [(0, ""), (3, warning)] {
            let script =
                format!("cat run.sh wide.txt | tr -d '\\0' | grep -ac madeup; ./run.sh {status}");
            let run = scene.sandbox(&[], &script).run();
            assert_eq!((&*run.stdout, &*run.stderr), ("0\nran\n", stderr));
        }
    }
}
