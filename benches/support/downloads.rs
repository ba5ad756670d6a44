//! Downloads packages, once, into the user's cache.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use super::{Result, run};

pub const WEBPACK: &str = "webpack@5.97.1";
pub const LARGE_PACKAGES: [&str; 4] =
    [WEBPACK, "lodash@4.17.21", "core-js@3.39.0", "eslint@8.57.1"];
pub const AST_GREP: &str = "@ast-grep/cli@0.51.1";

/// The published package, with its dependencies installed.
pub fn webpack() -> Result<PathBuf> {
    cached(WEBPACK, |staging| {
        let package = unpack(WEBPACK, staging)?;

        // npm resolves development dependencies even when it is told to omit them.
        let manifest = package.join("package.json");
        let published = fs::read(&manifest)?;
        npm(&package, &["pkg", "delete", "devDependencies"])?;
        install(&package, &[])?;
        fs::write(manifest, published)?;
        Ok(package)
    })
}

/// [`LARGE_PACKAGES`] side by side, as they are published.
pub fn large_packages() -> Result<PathBuf> {
    cached(&LARGE_PACKAGES.join("+"), |staging| {
        let all = staging.join("all");
        fs::create_dir(&all)?;
        for package in LARGE_PACKAGES {
            fs::rename(unpack(package, staging)?, all.join(package.replace('@', "-")))?;
        }
        Ok(all)
    })
}

pub fn ten_copies_of_large_packages() -> Result<PathBuf> {
    let one = large_packages()?;
    cached(&format!("ten-{}", LARGE_PACKAGES.join("+")), |staging| {
        let all = staging.join("all");
        fs::create_dir(&all)?;
        (0..10).try_for_each(|number| copy(&one, &all.join(number.to_string())))?;
        Ok(all)
    })
}

/// The `node_modules` that has these.
pub fn installed(packages: &[&str]) -> Result<PathBuf> {
    let home = cached(&packages.join("+"), |staging| {
        let home = staging.join("home");
        fs::create_dir(&home)?;
        install(&home, &[&["--loglevel=error", "--prefix", "."], packages].concat()).map(|()| home)
    })?;
    Ok(home.join("node_modules"))
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    run(Command::new("cp").arg("-R").args([from, to]))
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
pub fn cached(name: &str, make: impl FnOnce(&Path) -> Result<PathBuf>) -> Result<PathBuf> {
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

pub fn unpack(package: &str, staging: &Path) -> Result<PathBuf> {
    let tarball = format!("{}.tgz", package.replace('@', "-"));
    npm(staging, &["pack", "--loglevel=error", package])?;
    run(Command::new("tar").args(["--no-same-owner", "-xzf", &tarball]).current_dir(staging))?;
    Ok(staging.join("package"))
}

pub fn install(dir: &Path, arguments: &[&str]) -> Result<()> {
    let quiet = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"];
    npm(dir, &[&quiet, arguments].concat())
}

fn npm(dir: &Path, arguments: &[&str]) -> Result<()> {
    run(Command::new("npm").args(arguments).current_dir(dir).stdout(Stdio::null()))
}
