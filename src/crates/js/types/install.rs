//! Finds TypeScript 7, which is one native program in a package for each platform.

use regraft_base::real_path::RealPath;
use std::env;
use std::path::{Path, PathBuf};

pub const ARGUMENTS: [&str; 2] = ["--lsp", "--stdio"];

/// The project's own, or else the one that npm has installed with regraft, or else that of a `tsc` on `PATH`.
pub fn find_program(workspace: &Path) -> Option<PathBuf> {
    let own = installed(workspace, "typescript").and_then(|it| program_of(&it));
    let brought = || program_near(&env::current_exe().ok()?.real().ok()?);
    let on_search_path = || {
        let search_path = env::var_os("PATH")?;
        // On Windows, npm's commands are scripts beside its `node_modules`, and no links.
        let package = |folder: PathBuf| match cfg!(windows) {
            true => Some(folder.join("node_modules/typescript")),
            false => folder.join("tsc").real().ok(),
        };
        env::split_paths(&search_path).filter_map(package).find_map(|it| program_of(&it))
    };
    own.or_else(brought).or_else(on_search_path)
}

/// As Node looks for a package.
fn installed(start: &Path, package: &str) -> Option<PathBuf> {
    start.ancestors().find_map(|folder| folder.join("node_modules").join(package).real().ok())
}

/// `path` is in the package `typescript`. Before version 7, that has no such dependency.
fn program_of(path: &Path) -> Option<PathBuf> {
    let manifest =
        path.ancestors().find_map(|it| std::fs::read_to_string(it.join("package.json")).ok())?;
    manifest.contains(&native_package()).then(|| program_near(path))?
}

fn program_near(path: &Path) -> Option<PathBuf> {
    let folder = installed(path, &native_package())?.join("lib");
    Some(folder.join("tsc").with_extension(env::consts::EXE_EXTENSION)).filter(|it| it.is_file())
}

fn native_package() -> String {
    let system = match env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    format!("@typescript/typescript-{system}-{processor}")
}
