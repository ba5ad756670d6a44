//! A kernel without Landlock, played by a seccomp filter, and a machine without bubblewrap.

use std::thread;

use rustix::process::Signal;
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use serde_json::json;

use crate::support::{Project, RunExt, Server, TOOL};

/// What `test` starts inherits the filter.
fn without_landlock(test: impl FnOnce() + Send + 'static) {
    let filtered = thread::spawn(|| {
        let calls = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
        let absent = SeccompAction::Errno(libc::ENOSYS as u32);
        let filter = SeccompFilter::new(
            calls,
            SeccompAction::Allow,
            absent,
            std::env::consts::ARCH.try_into().unwrap(),
        );
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        test();
    });
    filtered.join().unwrap();
}

#[test]
fn regraft_runs_without_landlock_and_says_so() {
    without_landlock(|| {
        let project = Project::example();
        let server = Server::start(&project);
        server.patch(TOOL, json!({}));
        let log = server.stop(Signal::TERM);
        assert!(
            log.contains("Landlock OFF (the kernel lacks it") && log.contains("seccomp on"),
            "{log}"
        );

        let doctor = project.regraft(&["doctor"]).run().success().stdout;
        assert!(doctor.contains("warning  Landlock         off: the kernel lacks it"), "{doctor}");
        assert!(doctor.contains("ok       seccomp          on: "), "{doctor}");
        project.migrate(&[]).success();
        let sandbox = project.shell("regraft sandbox --workspace . -- touch new");
        assert!(
            sandbox.stderr.contains("Landlock OFF") && sandbox.stderr.contains("Read-only"),
            "{sandbox:#?}"
        );
    });
}

#[test]
fn require_sandbox_makes_that_fatal() {
    without_landlock(|| {
        let project = Project::example();
        for command in [
            "serve --require-sandbox --workspace . --stdio",
            "worker --require-sandbox --workspace . --redis redis+unix:///nowhere",
            "migrate --require-sandbox",
            "sandbox --require-sandbox --workspace . -- true",
        ] {
            project.shell(&format!("regraft {command}")).fails(2, "Landlock is not in force");
        }
    });
}

#[test]
fn without_bubblewrap_no_command_runs() {
    let project = Project::example();
    let only_git = r#"mkdir -p ../bin; ln -sf "$(command -v git)" "$(command -v regraft)" ../bin; PATH=$PWD/../bin regraft"#;
    project
        .shell(&format!("{only_git} sandbox --workspace . -- /bin/echo ran"))
        .fails(2, "bubblewrap is not on PATH");
    let doctor = project.shell(&format!("{only_git} doctor")).success().stdout;
    assert!(doctor.contains("warning  namespaces       off"), "{doctor}");
}
