//! Keeps git working in a jail, without its credentials and without the files that are hidden.

mod config;
mod history;
mod index;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use rayon::prelude::*;
use regraft_base::edit::RelPath;
use regraft_base::os::path_from_bytes;
use regraft_base::real_path::resolve;
use regraft_base::workspace::{common_git_folder, git_folder};

pub use self::config::masked_config;
use self::history::History;
use super::{Overrides, Secret, Survey};
use crate::child;
use crate::sandbox::View;

/// Each would have git start a program, visit a host or write to the repository.
const SETTINGS: &[&str] = &[
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.splitIndex=false",
    "protocol.allow=never",
];

/// The checkouts that a survey has come across.
pub struct Repositories {
    store: PathBuf,
    checkouts: BTreeMap<PathBuf, Checkout>,
}

struct Checkout {
    /// Its own, which has the index, and the one that linked worktrees share.
    git_folders: [PathBuf; 2],
    /// By their paths in it, with the names that they are judged by.
    hidden: BTreeMap<PathBuf, RelPath>,
    /// With those that were hidden earlier. A secret that moves to `.env` stays in the commits.
    ever_hidden: BTreeMap<PathBuf, RelPath>,
    overrides: Overrides,
    failure: Option<io::Error>,
}

impl Repositories {
    pub fn new(store: &Path) -> Self {
        Self { store: store.to_owned(), checkouts: BTreeMap::new() }
    }

    pub fn update(&mut self, survey: &Survey, changed: &BTreeSet<PathBuf>) {
        self.checkouts.retain(|top, _| survey.is_checkout(top));
        let tops = changed.iter().filter(|it| survey.is_checkout(it)).chain(self.checkouts.keys());
        let tops = BTreeSet::from_iter(tops.cloned());
        let renewed = tops.into_par_iter().filter_map(|top| {
            let hidden = hidden_in(&top, survey);
            let known = self.checkouts.get(&top);
            let is_current = known.is_some_and(|known| {
                let is_in_git =
                    |it: &PathBuf| known.git_folders.iter().any(|git| it.starts_with(git));
                known.hidden == hidden && !changed.iter().any(is_in_git)
            });
            (!is_current).then(|| (Checkout::new(&top, hidden, known, survey, &self.store), top))
        });
        for (checkout, top) in renewed.collect::<Vec<_>>() {
            self.checkouts.insert(top, checkout);
        }
    }

    pub fn overrides(&self) -> Overrides {
        // Worktrees share their objects, and two filtered copies of a pack would undo each other.
        let mut all = Overrides::new();
        for (folder, entries) in self.checkouts.values().flat_map(|it| &it.overrides) {
            all.entry(folder.clone()).or_insert_with(|| entries.clone());
        }
        all
    }

    pub fn failures(&self) -> impl Iterator<Item = String> {
        self.checkouts.iter().filter_map(|(top, checkout)| {
            let error = checkout.failure.as_ref()?;
            Some(format!(
                "the history of {} is hidden, as git cannot search it: {error}",
                top.display()
            ))
        })
    }
}

fn hidden_in(top: &Path, survey: &Survey) -> BTreeMap<PathBuf, RelPath> {
    let inner = |(path, secret): (PathBuf, &Secret)| {
        Some((path.strip_prefix(top).ok()?.to_owned(), secret.name.clone()))
    };
    survey.secrets_below(top).filter(|(_, secret)| !secret.is_allowed).filter_map(inner).collect()
}

impl Checkout {
    fn new(
        top: &Path,
        hidden: BTreeMap<PathBuf, RelPath>,
        earlier: Option<&Self>,
        survey: &Survey,
        store: &Path,
    ) -> Self {
        let git_folders = [git_folder(top), common_git_folder(top)].map(|folder| resolve(&folder));
        let mut ever_hidden = earlier.map(|it| it.ever_hidden.clone()).unwrap_or_default();
        ever_hidden.extend(hidden.clone());
        let mut this =
            Self { git_folders, hidden, ever_hidden, overrides: Overrides::new(), failure: None };
        let objects = this.git_folders[1].join("objects");
        if survey.is_listed(&objects)
            && let Err(error) = this.hide_from_git(top, &objects, survey, store)
        {
            let nothing = [("objects".into(), Some(View::Folder(BTreeMap::new())))];
            this.overrides = [(this.git_folders[1].clone(), nothing.into())].into();
            this.failure = Some(error);
        }
        this
    }

    fn hide_from_git(
        &mut self,
        top: &Path,
        objects: &Path,
        survey: &Survey,
        store: &Path,
    ) -> io::Result<()> {
        let listed = run(&mut call(top, &["ls-files", "-z"]), &[])?;
        let tracked =
            records(&listed, 0).map(path_from_bytes).filter(|it| self.hidden.contains_key(it));
        let tracked: BTreeSet<_> = tracked.collect();
        self.overrides = History::new(top, store)?.overrides(&self.ever_hidden, objects, survey)?;
        if !tracked.is_empty() {
            let own = &self.git_folders[0];
            let index = index::blind_to(
                tracked.iter().map(PathBuf::as_path),
                top,
                &own.join("index"),
                store,
            )?;
            let entries = self.overrides.entry(own.clone()).or_default();
            entries.insert("index".into(), Some(View::Bytes(index.into())));
        }
        Ok(())
    }
}

/// The file as HEAD has it.
pub fn committed(checkout: &Path, path: &RelPath) -> io::Result<Vec<u8>> {
    run(&mut call(checkout, &["cat-file", "blob", &format!("HEAD:{path}")]), &[])
}

/// For a file at the top of a git folder.
pub fn may_name_remote(name: &RelPath, bytes: &[u8]) -> bool {
    name.as_str() == "FETCH_HEAD" || is_config(name, bytes)
}

/// One that `config` includes can have any name.
pub fn is_config(name: &RelPath, bytes: &[u8]) -> bool {
    name.as_str().starts_with("config") || bytes.trim_ascii_start().starts_with(b"[")
}

/// As [`super::stand_in`], for a file in a git folder.
pub fn stand_in(name: &RelPath, bytes: &[u8]) -> Option<Vec<u8>> {
    let starts_with_hash = bytes.get(..40).is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit));
    if starts_with_hash {
        // `FETCH_HEAD`, or a reflog, which has the words of `git pull https://token@host/a.git`.
        let text = String::from_utf8_lossy(bytes);
        let mask = |line: &str| match line.split_once('\t') {
            Some((hashes, words)) if words.contains("://") => {
                format!("{hashes}\t{}\n", config::masked_value("url", words))
            }
            _ => format!("{line}\n"),
        };
        let masked: String = text.lines().map(mask).collect();
        return masked.lines().ne(text.lines()).then(|| masked.into());
    }
    match name.as_str() {
        "HEAD" | "packed-refs" => None,
        _ => super::stand_in(name, bytes),
    }
}

fn call(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).args(SETTINGS.iter().flat_map(|it| ["-c", it])).args(arguments);
    // These would lead it to another repository.
    for (name, _) in env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"GIT_")
            && !name.as_encoded_bytes().starts_with(b"GIT_CONFIG_")
        {
            git.env_remove(name);
        }
    }
    git.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_NO_REPLACE_OBJECTS", "1")]);
    git
}

fn run(git: &mut Command, input: &[u8]) -> io::Result<Vec<u8>> {
    let output = child::output(git, Some(input), None)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(io::Error::other(complaint.lines().next().unwrap_or("git failed").to_owned()))
}

fn records(output: &[u8], end: u8) -> impl Iterator<Item = &[u8]> {
    output.split(move |byte| *byte == end).filter(|record| !record.is_empty())
}
