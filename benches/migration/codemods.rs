//! Published codemods. They change files in place, so each gets a copy, and they are slow, so each
//! runs once.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::floor;
use crate::support::{Cost, Result, downloads, measure};

const GLOB: &str = "{*.js,!(node_modules)/**/*.js}";
const TRANSFORM: &str = "commonjs-to-es-module-codemod/dist/index.js";

pub struct Codemod {
    pub name: &'static str,
    packages: &'static [&'static str],
    arguments: &'static [&'static str],
}

pub const ALL: [Codemod; 3] = [
    Codemod {
        name: "cjstoesm",
        packages: &["cjstoesm@3.0.0", "typescript@5.6.3"],
        arguments: &["transform", GLOB, "--preserve-module-specifiers", "never", "--silent"],
    },
    Codemod {
        name: "lebab",
        packages: &["lebab@3.2.9"],
        arguments: &["--replace", GLOB, "--transform", "commonjs"],
    },
    Codemod {
        name: "jscodeshift",
        packages: &["jscodeshift@17.4.0", "commonjs-to-es-module-codemod@0.5.7"],
        arguments: &["--silent"],
    },
];

impl Codemod {
    /// Its cost, and whether it finished.
    pub fn run(&self, project: &Path) -> Result<(Cost, bool)> {
        let installed = downloads::installed(self.packages)?;
        let scratch = tempfile::tempdir()?;
        let copy = scratch.path().join("project");
        downloads::copy(project, &copy)?;

        let mut command = Command::new(installed.join(".bin").join(self.name));
        command.args(self.arguments).current_dir(&copy);
        if self.name == "jscodeshift" {
            command.args(["--cpus", &rayon::current_num_threads().to_string(), "--transform"]);
            command.arg(installed.join(TRANSFORM)).args(floor::scripts(&copy, "js".as_ref())?);
        }
        let (status, cost) =
            measure(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()))?;
        Ok((cost, status.success()))
    }
}
