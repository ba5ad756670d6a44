//! The patch directory, through `regraft migrate --emit`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Project, RunExt};

/// Emits a patch, and returns the default patch directory that it went to.
fn default_patch_dir(project: &Project) -> PathBuf {
    project.migrate(&["--emit"]).success();
    project.inbox()[0].ancestors().nth(2).unwrap().to_owned()
}

#[test]
fn a_patch_is_a_header_line_above_the_diff_and_named_by_its_hash() {
    let project = Project::example();
    let run = project.migrate(&["--emit", "--target-node", "22"]).success();
    let [file] = &project.inbox()[..] else { panic!("{:?}", project.inbox()) };
    let patch = fs::read_to_string(file).unwrap();
    let (header, diff) = patch.split_once('\n').unwrap();
    assert_eq!(diff, run.stdout);

    let id = format!("patch-{}", &format!("{:x}", Sha256::digest(diff))[..12]);
    assert!(file.ends_with(format!("inbox/{id}.patch")) && run.stderr.contains(&id), "{run:?}");

    let document = project.migrate(&["--emit", "--target-node", "22", "--json"]).json();
    assert_eq!(document["patch_id"], id);
    assert_eq!(document["patch_file"], json!(file));
    assert_eq!(project.inbox().len(), 1);
    assert_eq!(
        serde_json::from_str::<Value>(header).unwrap(),
        json!({
            "regraft_patch": 1,
            "title": "Migrate CommonJS to ES modules",
            "tool": "ast_migrate_cjs_to_esm",
            "arguments": { "only": [], "target_node": "22", "esm_only": false },
            "workspace": ".",
            "supersedes": null,
            "report": document["report"],
            "findings": document["findings"],
        })
    );
    project.apply(&patch);
}

#[test]
fn the_flag_overrides_the_variable_and_an_empty_variable_is_unset() {
    let project = Project::example();
    let emit = |variable: &str, flags: &[&str]| {
        let mut command = project.regraft(&["migrate", "--emit", "--json"]);
        let document =
            command.env("REGRAFT_PATCH_DIR", variable).args(flags).run().success().json();
        PathBuf::from(document["patch_file"].as_str().unwrap())
    };
    assert!(emit("../variable", &[]).starts_with(project.outside("variable/inbox")));
    assert!(emit("../variable", &["--patch-dir", "../flag"]).starts_with(project.outside("flag")));
    assert!(emit("", &[]).starts_with(project.outside("tmp")));
}

#[test]
fn the_default_directory_goes_by_the_repository() {
    let project = Project::example();
    let patch_dir = default_patch_dir(&project);
    project.migrate(&["templates", "--emit"]).success();
    assert_eq!(fs::read_dir(patch_dir.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn the_default_directory_must_be_private() {
    let project = Project::example();
    let patch_dir = default_patch_dir(&project);
    assert_eq!(patch_dir.metadata().unwrap().permissions().mode() & 0o777, 0o700);

    fs::set_permissions(&patch_dir, Permissions::from_mode(0o755)).unwrap();
    project.migrate(&["--emit"]).fails(1, "its mode lets other users in");
    project.migrate(&["--emit", "--patch-dir", patch_dir.to_str().unwrap()]).success();

    fs::remove_dir_all(&patch_dir).unwrap();
    symlink(project.outside("home"), &patch_dir).unwrap();
    project.migrate(&["--emit"]).fails(1, "it is a symlink");
}

#[test]
fn a_directory_inside_the_repository_is_refused() {
    let project = Project::example();
    symlink(&project.root, project.outside("link")).unwrap();
    symlink(project.root.join("lib"), project.outside("home/inbox")).unwrap();
    let before = project.fingerprint();
    for dir in [".", "patches", "../missing/../project/patches", "../link/patches", "../home"] {
        project.migrate(&["lib", "--emit", "--patch-dir", dir]).fails(1, "inside the repository");
    }
    let mut command = project.regraft(&["migrate", "--emit"]);
    command.env("TMPDIR", &project.root).run().fails(1, "inside the repository");
    assert_eq!(project.fingerprint(), before);
}

#[test]
fn a_failed_write_leaves_nothing_behind() {
    let project = Project::example();
    // A limit of one block stops the write part-way, as a full disk would.
    project.shell("trap '' XFSZ; ulimit -f 1; regraft migrate --emit").fails(2, "File too large");
    assert_eq!(project.inbox(), [] as [PathBuf; 0]);
}

#[test]
fn the_inbox_must_be_writable_and_need_not_be_readable() {
    let project = Project::example();
    let inbox = default_patch_dir(&project).join("inbox");
    fs::remove_file(&project.inbox()[0]).unwrap();
    let emit_with_mode = |mode| {
        fs::set_permissions(&inbox, Permissions::from_mode(mode)).unwrap();
        let run = project.regraft_unprivileged(&["migrate", "--emit"]).run();
        fs::set_permissions(&inbox, Permissions::from_mode(0o700)).unwrap();
        run
    };
    emit_with_mode(0o500).fails(2, "Permission denied");
    emit_with_mode(0o300).success();
    assert_eq!(project.inbox().len(), 1);
}
