//! Finds TypeScript 7, which is one native program in a package for each platform.

use std::env;
use std::path::{Path, PathBuf};

pub const ARGUMENTS: [&str; 2] = ["--lsp", "--stdio"];

/// The project's own, or else one that is installed beside regraft, or else that of a `tsc` on `PATH`.
pub fn find_program(workspace: &Path) -> Option<PathBuf> {
    let starts = [workspace.to_owned()].into_iter().chain(env::current_exe());
    let packages = starts.filter_map(|start| installed(&start, "typescript"));
    let search_path = env::var_os("PATH").unwrap_or_default();
    let commands =
        env::split_paths(&search_path).filter_map(|it| it.join("tsc").canonicalize().ok());
    packages.chain(commands).find_map(|path| program_of(&path))
}

/// As Node looks for a package.
fn installed(start: &Path, package: &str) -> Option<PathBuf> {
    start
        .ancestors()
        .find_map(|folder| folder.join("node_modules").join(package).canonicalize().ok())
}

/// `path` is in the package `typescript`. Before version 7, that has no such dependency.
fn program_of(path: &Path) -> Option<PathBuf> {
    let system = if cfg!(target_os = "macos") { "darwin" } else { env::consts::OS };
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let name = format!("@typescript/typescript-{system}-{processor}");
    let manifest =
        path.ancestors().find_map(|it| std::fs::read_to_string(it.join("package.json")).ok())?;
    let program = installed(path, &name).filter(|_| manifest.contains(&name))?.join("lib/tsc");
    program.is_file().then_some(program)
}
