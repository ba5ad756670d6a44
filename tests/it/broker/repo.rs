//! A committed project with a patch directory, and an agent's and a reviewer's ways into it.

use std::fs::{self, File};
use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;
use std::time::SystemTime;

use serde_json::Value;

use crate::support::{Project, Run, RunExt};

pub struct Repo(Project);

impl Deref for Repo {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

impl Repo {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::of(Project::new(files))
    }

    pub fn plain() -> Self {
        Self::new(&[("a.js", "one();\n"), ("b.js", "two();\n")])
    }

    pub fn of(project: Project) -> Self {
        let repo = Self(project);
        fs::create_dir_all(repo.outside("patches/inbox")).unwrap();
        repo.sh(
            "git config --global user.name Reviewer; git config --global user.email r@example.com",
        );
        repo.sh(
            "git symbolic-ref HEAD refs/heads/main; git add -A; git commit -qm start --allow-empty",
        );
        repo
    }

    /// What a script prints, which must succeed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.shell(&format!("set -e; {script}")).success().stdout.trim_end().to_owned()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.regraft(&["broker"]);
        command.args(arguments).env("REGRAFT_PATCH_DIR", self.outside("patches"));
        command.env("REGRAFT_BROKER_DIR", self.outside("broker"));
        command
    }

    pub fn broker(&self, arguments: &[&str]) -> Run {
        self.command(arguments).run()
    }

    pub fn configure(&self, settings: &str) {
        fs::create_dir_all(self.outside("broker")).unwrap();
        fs::write(self.outside("broker/broker.toml"), settings).unwrap();
    }

    /// The `git diff` of what a script does. The checkout is left as it was.
    pub fn diff_of(&self, script: &str) -> String {
        let diff = format!(
            "set -e; {script}\ngit add -Af; git diff --cached -M -C --binary; git reset -q --hard"
        );
        self.shell(&diff).success().stdout
    }

    pub fn inbox_entry(&self, name: &str) -> PathBuf {
        self.outside("patches/inbox").join(name)
    }

    /// Dated back, so that the broker does not wait for its writer.
    pub fn drop_in(&self, name: &str, patch: impl AsRef<[u8]>) {
        let draft = self.inbox_entry(".draft");
        fs::write(&draft, patch).unwrap();
        File::open(&draft).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        fs::rename(draft, self.inbox_entry(name)).unwrap();
    }

    /// Returns the verdict.
    pub fn submit(&self, patch: impl AsRef<[u8]>) -> Value {
        self.drop_in("change.diff", patch);
        self.broker(&["list"]).success();
        self.verdict("change.diff")
    }

    /// Submits a patch that must pass, and returns its id.
    #[track_caller]
    pub fn propose(&self, patch: &str) -> String {
        let verdict = self.submit(patch);
        assert_eq!(verdict["state"], "pending", "{verdict:#}");
        verdict["id"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn propose_script(&self, script: &str) -> String {
        self.propose(&self.diff_of(script))
    }

    /// Runs a refactoring with `--emit` in `folder`, and returns the patch's id.
    #[track_caller]
    pub fn emit(&self, folder: &str, arguments: &[&str]) -> String {
        let mut emit = self.regraft(arguments);
        emit.args(["--emit", "--json"]).env("REGRAFT_PATCH_DIR", self.outside("patches"));
        let emitted = emit.current_dir(self.root.join(folder)).run().success().json();
        emitted["patch_id"].as_str().unwrap().to_owned()
    }

    /// Returns the verdict.
    #[track_caller]
    pub fn approve(&self, id: &str) -> Value {
        self.broker(&["approve", id, "--yes"]).success();
        self.verdict(id)
    }

    /// `null` while there is none.
    pub fn verdict(&self, name: &str) -> Value {
        let text = fs::read(self.outside(&format!("patches/verdicts/{name}.json")));
        text.map_or(Value::Null, |text| serde_json::from_slice(&text).unwrap())
    }

    /// A `PATH` on which `git` is this script. The real one is `$GIT`.
    pub fn with_git_wrapper(&self, script: &str) -> String {
        // A shell writes it: a file that this process has open for writing cannot be run.
        let install = r#"mkdir -p ../bin; printf '#!/bin/sh\nGIT=%s\n%s\n' "$(command -v git)" "$0" > ../bin/git
            chmod +x ../bin/git; printf %s "$PWD/../bin:$PATH""#;
        self.0.command("sh").args(["-ec", install, script]).run().success().stdout
    }

    pub fn commits(&self, branch: &str) -> usize {
        self.sh(&format!("git rev-list --count {branch}")).parse().unwrap()
    }
}

pub fn with_header(header: Value, diff: &str) -> String {
    let mut line = serde_json::json!({ "regraft_patch": 1 });
    line.as_object_mut().unwrap().extend(header.as_object().unwrap().clone());
    format!("{line}\n{diff}")
}

/// The diff that creates a file of one line. `path` is written as it is given.
pub fn creation(path: &str, line: &str) -> String {
    format!(
        "diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n"
    )
}

pub fn rename(from: &str, to: &str) -> String {
    format!(
        "diff --git a/{from} b/{to}\nsimilarity index 100%\nrename from {from}\nrename to {to}\n"
    )
}

#[track_caller]
pub fn assert_verdict(verdict: &Value, state_or_code: &str, words: &str) {
    let is_so = verdict["state"] == state_or_code || verdict["code"] == state_or_code;
    assert!(is_so && verdict["reason"].as_str().unwrap().contains(words), "{verdict:#}");
}
