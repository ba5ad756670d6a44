//! What other people's code needs of the machine: the system, and the programs on `PATH`.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::policy::Content;
use regraft_base::real_path::RealPath;

const SYSTEM: &[&str] =
    &["/bin", "/gnu/store", "/lib", "/lib32", "/lib64", "/nix/store", "/sbin", "/usr"];
/// The rest of `/etc` may hold keys.
const SETTINGS: &[&str] = &[
    "alternatives",
    "fonts",
    "group",
    "hosts",
    "inputrc",
    "ld.so.cache",
    "localtime",
    "nsswitch.conf",
    "os-release",
    "passwd",
    "protocols",
    "services",
    "ssl/certs",
    "ssl/openssl.cnf",
    "terminfo",
];
/// Often links, from a folder on `PATH` into an installation elsewhere.
const LINKED_PROGRAMS: &[&str] = &["bun", "deno", "node", "npm", "pnpm", "yarn"];
/// Below the home folder: the releases of pnpm and Yarn that Corepack's programs start.
const COREPACK: &str = ".cache/node/corepack";

/// The user's own path, so that version managers find what they installed below it.
pub fn home() -> PathBuf {
    let usable = |home: &PathBuf| home.is_absolute() && home.parent().is_some() && home.is_dir();
    env::home_dir().filter(usable).unwrap_or_else(|| "/tmp".into())
}

pub fn system() -> impl Iterator<Item = (PathBuf, Content)> {
    let folders = SYSTEM.iter().map(PathBuf::from).map(|folder| {
        let content = folder.read_link().map_or(Content::Own, Content::Symlink);
        (folder, content)
    });
    folders.chain(SETTINGS.iter().map(|name| (Path::new("/etc").join(name), Content::Own)))
}

/// The installations behind `PATH` that are no part of the system, that of `program` among them.
pub fn on_search_path(program: Option<&OsStr>) -> BTreeSet<PathBuf> {
    let name = program.and_then(OsStr::to_str).filter(|name| !name.contains('/'));
    let programs =
        LINKED_PROGRAMS.iter().copied().chain(name).filter_map(|name| find(name)?.real().ok());
    let folders = search_path().chain(programs.filter_map(|it| Some(it.parent()?.to_owned())));
    folders
        .flat_map(|folder| installation(&folder))
        .chain([home().join(COREPACK)])
        .filter_map(|folder| Some([folder.real().ok()?, folder]))
        .flatten()
        .filter(|folder| !SYSTEM.iter().any(|system| folder.starts_with(system)))
        .collect()
}

/// Those that version managers look for below the home folder: the path in it, and the whole path.
pub fn installations_in_home() -> Vec<(PathBuf, PathBuf)> {
    let (home, all) = (home(), on_search_path(None).into_iter());
    all.filter_map(|it| Some((it.strip_prefix(&home).ok()?.to_owned(), it))).collect()
}

pub fn find(program: &str) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let in_folder =
        |folder: PathBuf| endings.iter().map(move |it| folder.join([program, it].concat()));
    search_path().flat_map(in_folder).find(|file| file.is_file())
}

fn search_path() -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders.into_iter().filter(|folder| folder.is_absolute())
}

/// Not all that lies beside a `bin`: `~/.cargo` and `~/.local` hold credentials too.
fn installation(programs: &Path) -> Vec<PathBuf> {
    let Some(prefix) = programs.parent() else { return Vec::new() };
    let is_package = prefix.ancestors().any(|folder| folder.ends_with("node_modules"));
    if programs.ends_with("shims") || prefix.ends_with(".volta") || is_package {
        vec![prefix.to_owned()]
    } else if programs.ends_with("bin") {
        ["bin", "lib", "lib64", "libexec", "pyvenv.cfg"].map(|name| prefix.join(name)).into()
    } else {
        vec![programs.to_owned()]
    }
}
