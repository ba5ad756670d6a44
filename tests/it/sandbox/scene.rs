//! A project that belongs to one user, who runs `regraft sandbox` on it.

use std::fs;
use std::process::Command;

use crate::support::{Project, RunExt};

const NOBODY: &str = "65534";

pub struct Scene {
    pub project: Project,
    pub user: Option<&'static str>,
}

impl Scene {
    /// For the present user and, if that is root, for an ordinary one too. `script` makes the files.
    pub fn for_each_user(script: &str) -> impl Iterator<Item = Self> {
        let unprivileged = rustix::process::geteuid().is_root().then_some(Some(NOBODY));
        [None].into_iter().chain(unprivileged).map(move |user| {
            let project = Project::new(&[]);
            if let Some(user) = user {
                project.command("chown").args(["-Rh", user, ".."]).run().success();
            }
            // Another user may have no way to where cargo builds.
            let (built, own) = (env!("CARGO_BIN_EXE_regraft"), project.outside("regraft"));
            if fs::hard_link(built, &own).is_err() {
                Command::new("install").arg(built).arg(own).run().success();
            }
            let scene = Self { project, user };
            scene.sh(script);
            scene
        })
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = self.project.command("setpriv");
        if let Some(user) = self.user {
            command.args(["--reuid", user, "--regid", user, "--clear-groups"]);
        }
        command.arg(program).env("REGRAFT_PATCH_DIR", self.project.outside("patches"));
        command.env("REGRAFT_BROKER_DIR", self.project.outside("broker")).env("TOKEN", "secret");
        command
    }

    /// What a script prints outside the sandbox. It must succeed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.command("bash").args(["-ec", script]).run().success().stdout
    }

    pub fn sandbox(&self, flags: &[&str], script: &str) -> Command {
        let mut command = self.command("../regraft");
        command.args(["sandbox", "--workspace", "."]).args(flags);
        command.args(["--", "bash", "-c", script]);
        command
    }
}
