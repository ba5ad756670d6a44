//! `regraft up`. `tests/npm` goes on from it to a commit.

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Project, RunExt, assert_has, children_of, eventually, has_ended};

struct Up {
    child: Child,
    greeting: String,
}

impl Up {
    fn start(project: &Project, flags: &[&str]) -> Self {
        let mut command = project.regraft(&["up"]);
        let mut child =
            command.args(flags).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut greeting = String::new();
        let mut printed = BufReader::new(child.stdout.take().unwrap());
        while !greeting.contains("#key=") {
            assert_ne!(printed.read_line(&mut greeting).unwrap(), 0, "{greeting}");
        }
        Self { child, greeting }
    }

    /// The server's, and the page's.
    fn addresses(&self) -> [String; 2] {
        let mut all = self
            .greeting
            .split("http://")
            .skip(1)
            .map(|it| it.split('/').next().unwrap().to_owned());
        [all.next().unwrap(), all.last().unwrap()]
    }

    fn children(&self) -> Vec<Pid> {
        children_of(Pid::from_child(&self.child))
    }
}

impl Drop for Up {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn it_starts_both_on_free_ports_and_ends_both() {
    let (project, other) = (Project::example(), Project::example());
    let mut first = Up::start(
        &project,
        &["--deliver", "branch", "--check", "node -v", "--check-time-limit", "9"],
    );
    assert_has(
        &first.greeting,
        &[
            "claude mcp add --transport http regraft http://",
            "Server       confined by Landlock and seccomp",
            "Broker       confined by Landlock and seccomp",
            "branch",
            "node -v",
        ],
    );
    let again = project.regraft(&["up"]).run().success().stdout;
    assert_eq!(again, first.greeting.replace("is up, until Ctrl-C", "is already up"));

    project.regraft(&["up", "--no-check"]).run().fails(1, "with other settings");

    let beside = Up::start(&other, &[]);
    let addresses = [first.addresses(), beside.addresses()].concat();
    assert_eq!(std::collections::BTreeSet::from_iter(&addresses).len(), 4);
    assert!(addresses.iter().all(|it| TcpStream::connect(it).is_ok()));

    let children = first.children();
    assert_eq!(children.len(), 2);
    kill_process(Pid::from_child(&first.child), Signal::INT).unwrap();
    assert!(first.child.wait().unwrap().success());
    assert!(children.into_iter().all(has_ended));

    // Also if it is killed.
    let children = beside.children();
    drop(beside);
    eventually("both end", || children.iter().copied().all(has_ended).then_some(()));

    let _taken = TcpListener::bind(&addresses[2]).unwrap();
    let mut last = Up::start(&other, &[]);
    assert_has(&last.greeting, &["is taken, so a client"]);
    assert_eq!(last.addresses()[1], addresses[3]);
    let children = last.children();
    kill_process(children[0], Signal::KILL).unwrap();
    assert!(!last.child.wait().unwrap().success());
    assert!(has_ended(children[1]));
    let log = std::io::read_to_string(last.child.stderr.take().unwrap()).unwrap();
    assert_has(&log, &["The broker was ended by signal: 9"]);
}

#[test]
fn a_setting_that_cannot_work_stops_both_with_its_cause() {
    let project = Project::example();
    project.regraft(&["up", "--deliver", "pr"]).run().fails(2, "no remote gives it");
}
