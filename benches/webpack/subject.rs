//! Downloads webpack, once, into the user's cache.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::{Result, run};

pub const PACKAGE: &str = "webpack@5.97.1";

/// The published package, with its dependencies installed.
pub fn download() -> Result<PathBuf> {
    let xdg = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = xdg.or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache = cache.ok_or("there is no home folder: set XDG_CACHE_HOME")?.join("regraft-bench");
    let dir = cache.join(PACKAGE);
    if dir.exists() {
        return Ok(dir);
    }

    fs::create_dir_all(&cache)?;
    let staging = tempfile::tempdir_in(&cache)?;
    let package = staging.path().join("package");
    let tarball = format!("{}.tgz", PACKAGE.replace('@', "-"));
    let npm = |dir: &Path, arguments: &[&str]| {
        run(Command::new("npm").args(arguments).current_dir(dir).stdout(Stdio::null()))
    };
    npm(staging.path(), &["pack", "--loglevel=error", PACKAGE])?;
    run(Command::new("tar").args(["-xzf", &tarball]).current_dir(&staging))?;

    // npm resolves development dependencies even when it is told to omit them.
    let manifest = package.join("package.json");
    let published = fs::read(&manifest)?;
    npm(&package, &["pkg", "delete", "devDependencies"])?;
    npm(
        &package,
        &["install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"],
    )?;
    fs::write(manifest, published)?;

    fs::rename(package, &dir)?;
    Ok(dir)
}
