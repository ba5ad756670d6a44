//! The limits of `--check`. Each bomb is only a few times the limit that it is to pass.

use std::fs::{File, TryLockError};

use super::checks::{checking, verdict_on};
use super::repo::{Repo, assert_verdict};
use crate::support::eventually;

const BOTH_WAYS: [&str; 2] = ["", "check-unconfined = true"];

/// Each of `bombs` is a patch that the check runs, as a shell script.
fn assert_stopped(settings: &str, bombs: &[&str], limit: &str, flag: &str) {
    let repo = Repo::plain();
    let _broker = checking(&repo, "test ! -e bomb || . ./bomb", settings);
    for (number, bomb) in bombs.iter().enumerate() {
        let patch = repo.diff_of(&format!("cat > bomb <<'END'\n{bomb}\nEND"));
        let outcome = format!(
            "was stopped at its limit of {limit} with the patch, and passed without it. The \
             broker's {flag} raises that limit."
        );
        assert_verdict(&verdict_on(&repo, &number.to_string(), patch), "check-failed", &outcome);
    }
}

#[test]
fn memory_is_added_up_over_all_processes_even_orphans() {
    let bomb = "for _ in 1 2 3; do
        (setsid node -e 'b = Buffer.alloc(60e6, 1); setTimeout(() => b, 6e5)' &)
    done; sleep 600";
    for way in BOTH_WAYS {
        let settings = format!("check-memory-limit = 150\n{way}");
        assert_stopped(&settings, &[bomb], "150 MiB of memory", "--check-memory-limit");
    }
}

#[test]
fn address_space_and_what_forks_share_are_not_counted() {
    let repo = Repo::plain();
    let reserve = "m = Array.from({ length: 8 }, () => new WebAssembly.Memory({ initial: 1, maximum: 65536 }))";
    let command = format!(
        "node -e '{reserve}; b = Buffer.alloc(120e6, 1); for (i = 0; i < 20; i++) child_process.execSync(\"true\")'"
    );
    let _broker = checking(&repo, &command, "check-memory-limit = 200");
    let verdict = verdict_on(&repo, "a.diff", repo.diff_of("echo 'three();' > c.js"));
    assert_verdict(&verdict, "pending", "passed, with the patch and without it");
}

#[test]
fn processes_and_threads_are_counted() {
    let bombs = [
        "for _ in $(seq 30); do (setsid sleep 600 &); done; sleep 600",
        "UV_THREADPOOL_SIZE=30 node -e 'fs.readFile(\"a.js\", () => {}); setTimeout(() => {}, 6e5)'",
    ];
    for way in BOTH_WAYS {
        let settings = format!("check-process-limit = 20\n{way}");
        assert_stopped(&settings, &bombs, "20 processes and threads", "--check-process-limit");
    }
}

#[test]
fn all_places_for_files_share_one_limit() {
    let assert = |way: &str, bombs: &[&str]| {
        let settings = format!("check-scratch-limit = 7\n{way}");
        assert_stopped(&settings, bombs, "7 MiB of scratch space", "--check-scratch-limit");
    };
    assert(
        "",
        &[
            "for folder in . ~ /tmp /dev/shm; do head -c 2M /dev/zero > $folder/a; done",
            "head -c 30M /dev/zero > a",
            "seq 9000 | xargs touch",
        ],
    );
    assert(
        "check-unconfined = true",
        &[
            "for folder in . ~ $TMPDIR; do head -c 3M /dev/zero > $folder/a; done",
            "exec 3> a; rm a; head -c 9M /dev/zero >&3; sleep 600",
            "exec 3> ../../../stray; head -c 9M /dev/zero >&3; sleep 600",
        ],
    );
}

#[test]
fn the_commit_itself_takes_none_of_the_scratch_space() {
    for way in BOTH_WAYS {
        let repo = Repo::new(&[("large.txt", &"text\n".repeat(1 << 20))]);
        let _broker =
            checking(&repo, "test -s large.txt", &format!("check-scratch-limit = 1\n{way}"));
        let verdict = verdict_on(&repo, "a.diff", repo.diff_of("echo 'three();' > c.js"));
        assert_verdict(&verdict, "pending", "passed, with the patch and without it");
    }
}

#[test]
fn nothing_of_a_check_outlives_a_killed_broker() {
    for way in BOTH_WAYS {
        let repo = Repo::plain();
        let lock = File::create(repo.outside("lock")).unwrap();
        let daemon =
            format!("(setsid flock {} sleep 600 &); sleep 600", repo.outside("lock").display());
        let broker = checking(&repo, &daemon, &format!("allow-read = ['../lock']\n{way}"));
        repo.drop_in("a.diff", repo.diff_of("echo 'three();' > c.js"));
        let is_held = || {
            let attempt = lock.try_lock();
            lock.unlock().unwrap();
            matches!(attempt, Err(TryLockError::WouldBlock))
        };
        eventually("the daemon runs", || is_held().then_some(()));
        drop(broker);
        eventually("the daemon has ended", || (!is_held()).then_some(()));
    }
}
