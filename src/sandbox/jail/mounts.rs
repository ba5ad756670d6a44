//! A policy's paths, as bubblewrap's arguments.

use std::process::Command;

use crate::sandbox::policy::{Content, Grant, Policy};

pub fn add(command: &mut Command, policy: &Policy) {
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
        match &grant.content {
            Content::Own => command.arg(bind).arg(&grant.path),
            Content::From(source) => command.arg(bind).arg(source),
            Content::Empty => command.arg("--tmpfs"),
            Content::Symlink(target) => command.arg("--symlink").arg(target),
        };
        command.arg(&grant.path);
    }
    command.args(["--remount-ro", "/"]);
}

/// Whether mounting `outer` puts `inner` in place too.
fn shows(outer: &Grant, inner: &Grant) -> bool {
    outer.content == Content::Own && inner.content == Content::Own && !inner.right.writes()
}
