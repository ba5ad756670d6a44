//! What `--check` sees of credential files, and what its output shows of them.

use std::fs;

use serde_json::Value;

use super::checks::{checking, verdict_on};
use super::repo::{Repo, assert_verdict, creation};
use super::running::Running;

const KEY_LINE: &str = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj";

fn key() -> String {
    format!("-----BEGIN {0}-----\n{KEY_LINE}\n-----END {0}-----\n", "PRIVATE KEY")
}

/// The verdict on `patch`, and the output with it.
fn result_of(repo: &Repo, broker: &Running, patch: String) -> (Value, String) {
    let verdict = verdict_on(repo, &patch.len().to_string(), patch);
    let patch = broker.get(&format!("patches/{}", verdict["id"].as_str().unwrap()));
    (verdict, patch["project_checks"][0]["after"]["output"].as_str().unwrap().to_owned())
}

#[test]
fn it_reads_no_credential_in_the_commit_the_packages_or_an_allowed_folder() {
    let repo = Repo::new(&[
        (".gitignore", "node_modules\n"),
        (".env", "A=madeup-1\n"),
        ("app/.npmrc", "fund=false\n//r.example.test/:_authToken=madeup-2\n"),
        ("deploy/notes.txt", &key()),
        ("config/values", "madeup-3\n"),
        ("node_modules/own/.env", "madeup-4\n"),
        ("node_modules/own/index.js", "kept\n"),
    ]);
    repo.sh("ln -s ../config/values app/.env; git add .; git commit -qm link
        mkdir -p ../store/a; echo madeup-5 > ../store/a/id_rsa; echo kept > ../store/a/b");
    let count = format!(
        "grep -Rl -e madeup -e {KEY_LINE} . {0} /.regraft/original; cat node_modules/own/index.js {0}/a/b app/.npmrc",
        repo.outside("store").display()
    );
    let broker = checking(&repo, &count, "allow-read = ['../store']");
    let (_, output) = result_of(&repo, &broker, creation("c.js", "three();"));
    assert_eq!(
        output,
        "grep: /.regraft/original: Permission denied\nkept\nkept\nfund=false\n//r.example.test/:_authToken=***\n"
    );
}

#[test]
fn a_patch_cannot_uncover_a_secret_by_moving_or_copying_it() {
    let padding = "text\n".repeat(99);
    let repo = Repo::new(&[("notes.txt", &(key() + &padding))]);
    let broker = checking(&repo, &format!("grep -rl {KEY_LINE} .; echo ran"), "");
    for script in [
        "sed -i /---/d notes.txt",
        "git mv notes.txt moved; sed -i /---/d moved",
        "sed /---/d notes.txt > copied; echo more >> notes.txt",
    ] {
        assert_eq!(result_of(&repo, &broker, repo.diff_of(script)).1, "ran\n", "{script}");
    }
}

#[test]
fn an_allowed_file_is_read_and_its_values_are_masked() {
    for way in ["", "check-unconfined = true"] {
        let repo = Repo::new(&[("tls/a.pem", &key())]);
        repo.sh("echo \"DB_PASSWORD='open sesame'\" > .env");
        // The cut falls within the first value.
        let script = format!(
            ". ./.env; grep -q {KEY_LINE} tls/a.pem || exit; echo $DB_PASSWORD; yes | head -c 6140
            test ! -e c.js || echo $DB_PASSWORD $(sed -n 2p tls/a.pem) password=hunter22"
        );
        let allowed = format!("allow-read = ['../project/.env', '../project/tls/*.pem']\n{way}");
        let broker = checking(&repo, &script, &allowed);
        let (verdict, output) = result_of(&repo, &broker, creation("c.js", "three();"));
        assert_verdict(&verdict, "pending", "passed, with the patch and without it");
        assert!(output.ends_with("y\n*** *** password=***\n"), "{output}");
        let patch = broker.get(&format!("patches/{}", verdict["id"].as_str().unwrap()));
        assert!(
            patch["project_checks"][0]["before"]["output"]
                .as_str()
                .unwrap()
                .starts_with("***\ny\n")
        );
    }
}

#[test]
fn a_check_that_fails_for_lack_of_a_hidden_file_passes_no_patch() {
    let repo = Repo::new(&[("tls/key.pem", &key()), (".gitignore", ".env\n")]);
    let patch = repo.diff_of("echo 'three();' > c.js");
    fs::write(repo.root.join(".env"), "A=b\n").unwrap();
    let needs_both = format!("grep -q {KEY_LINE} tls/key.pem && grep -q A=b .env");
    let hint = "Hidden from it: tls/key.pem, .env. The broker's --allow-read FILE allows one.";

    let broker = checking(&repo, &needs_both, "");
    let verdict = verdict_on(&repo, "a.diff", patch);
    assert_verdict(&verdict, "check-failed", hint);
    assert!(verdict["next_step"].as_str().unwrap().contains("--allow-read"), "{verdict:#}");
    drop(broker);

    let id = verdict["id"].as_str().unwrap();
    let allowed = "allow-read = ['../project/.env', '../project/tls/key.pem']";
    repo.configure(&format!("check = '{needs_both}'\n{allowed}"));
    assert!(repo.broker(&["retry", id]).success().stdout.contains("passed, with the patch"));

    // One that fails anyway is left to the reviewer.
    let _broker = checking(&repo, "false", "");
    let other = creation("d.js", "four();");
    assert_verdict(&verdict_on(&repo, "b.diff", other), "pending", hint);
}

#[test]
fn a_new_file_keeps_a_word_that_is_also_a_password_and_a_copy_loses_the_password() {
    let settings = "db:\n  image: postgres\n  POSTGRES_PASSWORD: postgres\n";
    let repo = Repo::new(&[("compose.yml", settings)]);
    let broker = checking(&repo, "cat db.js; grep -c postgres copied.js; true", "");
    let patch = repo.diff_of("echo 'exports.postgres = 1;' > db.js; cp compose.yml copied.js");
    assert_eq!(result_of(&repo, &broker, patch).1, "exports.postgres = 1;\n1\n");
}

#[test]
fn committed_tests_and_their_keys_run_as_they_are() {
    let script = format!("const key = `{}`;\n", key());
    let repo = Repo::new(&[
        ("test/fixtures/key.pem", &key()),
        ("src/sign.test.js", &script),
        ("src/sign.js", &script),
        ("deploy_key", &key()),
    ]);
    let command = format!("grep -rl {KEY_LINE} . | sort; sed -n 2p test/fixtures/key.pem");
    let broker = checking(&repo, &command, "");
    let (_, output) = result_of(&repo, &broker, repo.diff_of("git mv deploy_key test/moved"));
    assert_eq!(output, "./src/sign.test.js\n./test/fixtures/key.pem\n***\n");
}

#[test]
fn only_a_secret_that_it_could_read_is_masked_by_its_value() {
    let repo = Repo::new(&[(".gitignore", ".env\n"), ("db.yml", "password: dragon\n")]);
    repo.sh("printf 'HOST=localhost\\nDB_PASSWORD=sunshine\\n' > .env");
    for (way, expected) in [
        ("", "dragon sunshine localhost\n"),
        ("allow-read = ['../project/.env']", "dragon *** localhost\n"),
        ("check-unconfined = true", "*** *** localhost\n"),
    ] {
        let broker = checking(&repo, "echo dragon sunshine localhost", way);
        let patch = creation("c.js", &format!("// {way}"));
        assert_eq!(result_of(&repo, &broker, patch).1, expected, "{way}");
    }
}

#[test]
fn a_check_that_hangs_for_lack_of_a_file_names_that_and_not_the_limit() {
    let repo = Repo::new(&[
        (".gitignore", "node_modules\n"),
        ("tls/key.pem", &key()),
        ("node_modules/own/test/server.key", &key()),
    ]);
    let command = format!("grep -q {KEY_LINE} tls/key.pem || sleep 99");
    let _broker = checking(&repo, &command, "check-time-limit = 1");
    let verdict = verdict_on(&repo, "a.diff", creation("c.js", "three();"));
    assert_verdict(&verdict, "check-failed", "either. It passes without the patch once nothing");
    assert_verdict(&verdict, "check-failed", "Hidden from it: tls/key.pem. ");
}
