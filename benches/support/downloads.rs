//! Downloads packages, once, into the user's cache.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use super::{Result, run};

pub const WEBPACK: &str = "webpack@5.97.1";
pub const AST_GREP: &str = "@ast-grep/cli@0.51.1";

/// The published package, with its dependencies installed.
pub fn webpack() -> Result<PathBuf> {
    cached(WEBPACK, |staging| {
        let package = staging.join("package");
        let tarball = format!("{}.tgz", WEBPACK.replace('@', "-"));
        npm(staging, &["pack", "--loglevel=error", WEBPACK])?;
        run(Command::new("tar").args(["-xzf", &tarball]).current_dir(staging))?;

        // npm resolves development dependencies even when it is told to omit them.
        let manifest = package.join("package.json");
        let published = fs::read(&manifest)?;
        npm(&package, &["pkg", "delete", "devDependencies"])?;
        install(&package, &[])?;
        fs::write(manifest, published)?;
        Ok(package)
    })
}

/// The program, which comes in a package for this platform.
pub fn ast_grep() -> Result<PathBuf> {
    let package = cached(&AST_GREP.replace('/', "-"), |staging| {
        install(staging, &["--prefix", ".", AST_GREP])?;
        let packages = fs::read_dir(staging.join("node_modules/@ast-grep"))?.flatten();
        let mut native = packages.filter(|it| it.file_name().to_string_lossy().starts_with("cli-"));
        Ok(native.next().ok_or("ast-grep has no build for this platform")?.path())
    })?;
    Ok(package.join("ast-grep"))
}

/// `make` is given a scratch folder, and returns the folder in it to keep.
fn cached(name: &str, make: impl FnOnce(&Path) -> Result<PathBuf>) -> Result<PathBuf> {
    let xdg = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = xdg.or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache = cache.ok_or("there is no home folder: set XDG_CACHE_HOME")?.join("regraft-bench");
    let dir = cache.join(name);
    if !dir.exists() {
        fs::create_dir_all(&cache)?;
        let staging = tempfile::tempdir_in(&cache)?;
        fs::rename(make(staging.path())?, &dir)?;
    }
    Ok(dir)
}

fn install(dir: &Path, arguments: &[&str]) -> Result<()> {
    let quiet = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"];
    npm(dir, &[&quiet, arguments].concat())
}

fn npm(dir: &Path, arguments: &[&str]) -> Result<()> {
    run(Command::new("npm").args(arguments).current_dir(dir).stdout(Stdio::null()))
}
