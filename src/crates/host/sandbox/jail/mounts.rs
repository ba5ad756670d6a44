//! A policy's paths, as bubblewrap's arguments.

use std::mem;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::sandbox::CACHES;
use crate::sandbox::limits::size_of_folder;
use crate::sandbox::policy::{Content, Grant, Policy, Right};

/// Where the jail has the folder that a [`Content::CopyOf`] is filled from.
pub const ORIGINAL: &str = "/.regraft/original";
/// Has a folder for each one that is opened, which takes that one's place.
pub const ROOMS: &str = "/.regraft/rooms";

/// bubblewrap refuses a size near the largest number.
const MAX_ROOM: u64 = 1 << 50;

/// Without an overlay, a cache that does not exist yet has no place to be mounted.
pub fn with_room_in_packages(mut policy: Policy, bubblewrap: &Path) -> Policy {
    if !policy.opened.is_empty() {
        policy = policy.place(Right::Write, ROOMS, Content::Empty);
    }
    for folder in policy.opened.clone().into_iter().filter(|it| can_overlay(bubblewrap, it)) {
        policy = policy.place(Right::Write, folder, Content::Overlay);
    }
    for folder in mem::take(&mut policy.installed) {
        let is_overlaid = can_overlay(bubblewrap, &folder);
        if is_overlaid {
            policy = policy.place(Right::Run, &folder, Content::Overlay);
        }
        for cache in CACHES.iter().map(|name| folder.join(name)) {
            if cache.symlink_metadata().map_or(is_overlaid, |found| found.is_dir()) {
                policy = policy.place(Right::Write, cache, Content::Empty);
            }
        }
    }
    policy
}

/// It takes bubblewrap 0.11, and a file system that allows it.
fn can_overlay(bubblewrap: &Path, folder: &Path) -> bool {
    let mut trial = Command::new(bubblewrap);
    trial.args(["--unshare-all", "--ro-bind", "/", "/", "--overlay-src"]).arg(folder);
    trial.args(["--tmp-overlay", "/sys", "/bin/sh", "-c", ":"]).stdin(Stdio::null());
    trial.output().is_ok_and(|output| output.status.success())
}

pub fn can_size_folders(bubblewrap: &Path) -> bool {
    let help = Command::new(bubblewrap).arg("--help").stdin(Stdio::null()).output();
    help.is_ok_and(|help| String::from_utf8_lossy(&help.stdout).contains("--size "))
}

pub fn add(command: &mut Command, policy: &Policy, can_size_folders: bool) {
    let mut grants: Vec<_> = policy.grants.iter().collect();
    // A mount hides what was mounted below it before.
    grants.sort_by_key(|grant| &grant.path);
    command.args(["--proc", "/proc", "--dev", "/dev"]);
    for (index, grant) in grants.iter().enumerate() {
        let above = grants[..index].iter().rfind(|outer| grant.path.starts_with(&outer.path));
        // The way to it may lead through a symlink, where nothing can be mounted.
        if above.is_some_and(|outer| shows(outer, grant)) {
            continue;
        }
        let bind = if grant.right.writes() { "--bind" } else { "--ro-bind-try" };
        if let Some(limits) = policy.limits
            && grant.is_scratch()
            && can_size_folders
        {
            // Above the limit, so that the watch sees it passed and can say so.
            let room = limits.scratch_bytes.min(MAX_ROOM) * 2;
            let filled = grant.source().map_or(0, size_of_folder);
            command.arg("--size").arg((filled + room).to_string());
        }
        match &grant.content {
            Content::Own => command.arg(bind).arg(&grant.path),
            Content::From(source) => command.arg(bind).arg(source),
            Content::Overlay => command.arg("--overlay-src").arg(&grant.path).arg("--tmp-overlay"),
            Content::Empty => command.arg("--tmpfs"),
            Content::CopyOf(source) => {
                command.arg("--tmpfs").arg(&grant.path);
                command.arg("--ro-bind").arg(source).arg(ORIGINAL);
                continue;
            }
            Content::Symlink(target) => command.arg("--symlink").arg(target),
        };
        command.arg(&grant.path);
    }
    let overlays = grants.iter().filter(|it| it.content == Content::Overlay && !it.right.writes());
    for folder in overlays.map(|grant| &*grant.path).chain(["/dev", "/"].map(Path::new)) {
        command.arg("--remount-ro").arg(folder);
    }
}

/// Whether mounting `outer` puts `inner` in place too.
fn shows(outer: &Grant, inner: &Grant) -> bool {
    matches!(outer.content, Content::Own | Content::Overlay)
        && inner.content == Content::Own
        && !inner.right.writes()
}
