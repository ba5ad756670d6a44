//! A git repository in a scratch folder that also serves as its user's home and `$TMPDIR`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use super::{Run, RunExt};
use regraft_base::real_path::RealPath;

const REGRAFT: &str = env!("CARGO_BIN_EXE_regraft");

pub struct Project {
    scratch: TempDir,
    pub root: PathBuf,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new_in(env::temp_dir().real().unwrap()).unwrap();
        for folder in ["project", "home", "tmp"] {
            fs::create_dir(scratch.path().join(folder)).unwrap();
        }
        let project = Self { root: scratch.path().join("project"), scratch };
        project.command("git").args(["init", "-q"]).run().success();
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    /// A copy of `testdata/example`.
    pub fn example() -> Self {
        let project = Self::new(&[]);
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/example/.");
        project.command("cp").args(["-R", source, "."]).run().success();
        project
    }

    /// A path next to the repository, not in it.
    pub fn outside(&self, path: &str) -> PathBuf {
        self.scratch.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// The mode and bytes of every entry, `.git` included.
    pub fn fingerprint(&self) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
        let walk = ignore::WalkBuilder::new(&self.root).standard_filters(false).build();
        let paths = walk.map(|entry| entry.unwrap().into_path());
        paths
            .map(|path| {
                let metadata = path.symlink_metadata().unwrap();
                let bytes = if metadata.is_file() { fs::read(&path).unwrap() } else { Vec::new() };
                (path, (metadata.permissions().mode(), bytes))
            })
            .collect()
    }

    /// Runs in the repository, with none of the developer's environment but `PATH`.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", search_path())
            .env("HOME", self.outside("home"))
            .env("TMPDIR", self.outside("tmp"))
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn regraft(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(REGRAFT);
        command.args(arguments);
        command
    }

    /// Like [`Self::regraft`], and bound by file modes even if the tests run as root.
    pub fn regraft_unprivileged(&self, arguments: &[&str]) -> Command {
        if !rustix::process::geteuid().is_root() {
            return self.regraft(arguments);
        }
        let mut command = self.command("setpriv");
        command.args(["--bounding-set=-dac_override,-dac_read_search", REGRAFT]).args(arguments);
        command
    }

    pub fn migrate(&self, arguments: &[&str]) -> Run {
        self.regraft(&["migrate"]).args(arguments).run()
    }

    /// Runs a shell command, with `regraft` on its `PATH`.
    pub fn shell(&self, script: &str) -> Run {
        self.command("sh").args(["-c", script]).run()
    }

    /// Like [`Self::shell`], and returns all that a terminal receives.
    pub fn on_terminal(&self, script: &str) -> String {
        let mut command = self.command("script");
        let run = command.args(["-qec", script, "/dev/null"]).env("TERM", "xterm").run();
        run.success().stdout.replace("\r\n", "\n")
    }

    pub fn apply(&self, patch: &str) {
        let file = self.outside("applied.patch");
        fs::write(&file, patch).unwrap();
        self.command("git").arg("apply").arg(file).run().success();
    }

    /// The text of a patch in the inbox.
    pub fn emitted(&self, id: &str) -> String {
        let file = self.inbox().into_iter().find(|file| file.file_stem().unwrap() == id);
        fs::read_to_string(file.expect(id)).unwrap()
    }

    /// Every file, hidden ones too, in the inbox of the default patch directory.
    pub fn inbox(&self) -> Vec<PathBuf> {
        let list = |dir: PathBuf| fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
        list(self.outside("tmp")).flat_map(|patch_dir| list(patch_dir.join("inbox"))).collect()
    }
}

fn search_path() -> OsString {
    let own = Path::new(REGRAFT).parent().unwrap().to_owned();
    let inherited = env::var_os("PATH").unwrap();
    env::join_paths([own].into_iter().chain(env::split_paths(&inherited))).unwrap()
}
