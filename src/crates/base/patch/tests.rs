//! Every form of change goes through the real `git apply`, and back from the real `git diff`.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use super::hunks::LineCounts;
use super::*;
use crate::edit::{ChangeSet, FileChange, RelPath};

/// Each file's bytes, and whether it is executable.
type Tree = BTreeMap<String, (Vec<u8>, bool)>;

/// What a file holds that is renamed without being read.
const OPAQUE: &[u8] = b"\0not text";

/// Settings that change how `git diff` prints.
const GIT_STYLES: &[&str] = &[
    "diff.context=0",
    "diff.noprefix=true",
    "diff.mnemonicPrefix=true",
    "diff.suppressBlankEmpty=true",
    "core.quotePath=false",
];

const ODD_NAMES: &[&str] = &[
    "with space.js",
    "a b/c b/d.js",
    "trailing ",
    "say \"hi\".js",
    "back\\slash.js",
    "caf\u{e9} \u{65e5}\u{672c}.js",
    "tab\tand\nnewline\r\x1b\x7f.js",
    "-dash.js",
];

fn path(text: &str) -> RelPath {
    RelPath::new(text).unwrap()
}

fn create(name: &str, text: &str) -> FileChange {
    FileChange::Create { path: path(name), text: text.into() }
}

fn delete(name: &str, text: &str, executable: bool) -> FileChange {
    FileChange::Delete { path: path(name), text: text.into(), executable }
}

fn rename(from: &str, to: &str) -> FileChange {
    FileChange::Rename { from: path(from), to: path(to) }
}

fn rewrite(from: &str, to: &str, before: &str, after: &str, executable: bool) -> FileChange {
    let (before, after) = (before.into(), after.into());
    FileChange::Edit { from: path(from), to: path(to), before, after, executable }
}

fn edit(name: &str, before: &str, after: &str) -> FileChange {
    rewrite(name, name, before, after, false)
}

/// The trees before and after `changes`.
fn trees(changes: &ChangeSet) -> (Tree, Tree) {
    let (mut old, mut new) = (Tree::new(), Tree::new());
    for change in changes.files() {
        let (before, after, executable): (&[u8], &[u8], bool) = match change {
            FileChange::Create { text, .. } => (b"", text.as_bytes(), false),
            FileChange::Delete { text, executable, .. } => (text.as_bytes(), b"", *executable),
            FileChange::Rename { .. } => (OPAQUE, OPAQUE, true),
            FileChange::Edit { before, after, executable, .. } => {
                (before.as_bytes(), after.as_bytes(), *executable)
            }
        };
        old.extend(change.old_path().map(|path| (path.to_string(), (before.into(), executable))));
        new.extend(change.new_path().map(|path| (path.to_string(), (after.into(), executable))));
    }
    (old, new)
}

fn read_tree(root: &Path) -> Tree {
    let walk = ignore::WalkBuilder::new(root).standard_filters(false).hidden(true).build();
    walk.map(Result::unwrap)
        .filter(|entry| entry.path().is_file())
        .map(|entry| {
            let name = entry.path().strip_prefix(root).unwrap().to_str().unwrap().to_owned();
            let executable = entry.metadata().unwrap().permissions().mode() & 0o100 != 0;
            (name, (fs::read(entry.path()).unwrap(), executable))
        })
        .collect()
}

fn git(dir: &Path, arguments: &[&str]) -> String {
    let output = Command::new("git")
        .current_dir(dir)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .args(arguments)
        .output()
        .unwrap();
    let complaints = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && complaints.is_empty(), "git {arguments:?}: {complaints}");
    String::from_utf8(output.stdout).unwrap()
}

/// Applies `patch` in a repository that has the old tree at `prefix`, and expects the new tree.
fn apply(changes: &ChangeSet, prefix: &str, patch: &str) -> TempDir {
    let repository = TempDir::new().unwrap();
    let workspace = repository.path().join(prefix);
    let (old, new) = trees(changes);
    for (name, (bytes, executable)) in old {
        let file = workspace.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, bytes).unwrap();
        let mode = if executable { 0o755 } else { 0o644 };
        fs::set_permissions(&file, Permissions::from_mode(mode)).unwrap();
    }
    git(repository.path(), &["init", "-q"]);
    git(repository.path(), &["add", "-A"]);
    git(repository.path(), &["-c", "user.name=t", "-c", "user.email=t@t", "commit", "-qm", "old"]);
    fs::write(repository.path().join(".git/patch"), patch).unwrap();
    git(repository.path(), &["apply", "--index", "--whitespace=nowarn", ".git/patch"]);
    assert_eq!(read_tree(&workspace), new);
    repository
}

fn assert_applies(changes: Vec<FileChange>) {
    let changes = ChangeSet::new(changes);
    let diff = Diff::new(&changes, &RelPath::root());
    let repository = apply(&changes, "", diff.text());

    let (old, new) = trees(&changes);
    assert_eq!(apply_in_memory(diff.text(), &old), new);
    for setting in GIT_STYLES {
        let of_git = git(repository.path(), &["-c", setting, "diff", "--cached", "-M", "--text"]);
        assert_eq!(apply_in_memory(&of_git, &old), new, "under {setting}");
    }
}

fn apply_in_memory(patch: &str, old: &Tree) -> Tree {
    let files = Patch::parse(patch.as_bytes()).unwrap_or_else(|e| panic!("{e}\n{patch}")).files;
    let mut tree = old.clone();
    tree.retain(|name, _| files.iter().all(|file| file.old_path != Some(path(name))));
    for file in &files {
        let before = file.old_path.as_ref().map(|path| old[path.as_str()].clone());
        let (before, executable) = before.unwrap_or_default();
        let after = file.apply(&before).unwrap();
        let executable = file.new_mode.map_or(executable, |mode| mode == Mode::Executable);
        tree.extend(file.new_path.as_ref().map(|path| (path.to_string(), (after, executable))));
    }
    tree
}

#[test]
fn every_kind_of_change_keeps_bytes_and_modes() {
    assert_applies(vec![
        create("new/deep/file.js", "a\n"),
        delete("gone.js", "a\n", false),
        delete("gone.sh", "a\n", true),
        rename("moved.js", "elsewhere/moved.cjs"),
        edit("edited.js", "a\n", "b\n"),
        rewrite("bin/tool", "bin/tool", "a\n", "b\n", true),
        rewrite("bin/both.js", "bin/both.cjs", "a\nb\n", "a\nc\n", true),
    ]);
}

#[test]
fn a_new_file_may_take_the_name_of_a_renamed_one() {
    assert_applies(vec![
        create("a.js", "new\n"),
        rename("a.js", "a.cjs"),
        rewrite("b.js", "b.cjs", "x\n", "y\n", false),
        create("b.js", "new\n"),
    ]);
}

#[test]
fn empty_files() {
    assert_applies(vec![
        create("created", ""),
        delete("deleted", "", false),
        edit("emptied", "a\n", ""),
        edit("filled", "", "a\n"),
    ]);
}

#[test]
fn line_ends_and_odd_bytes() {
    assert_applies(vec![
        edit("crlf", "a\r\nb\r\nc\r\n", "a\r\nB\r\nc\r\n"),
        edit("mixed", "a\r\nb\nc\r\n", "a\nb\r\nc\r\n"),
        edit("lone-cr", "a\rb\rc\r", "a\rB\rc\r"),
        edit("bom", "\u{feff}a\nb\n", "\u{feff}A\nb\n"),
        edit("nul", "a\0b\nc\n", "a\0b\nC\n"),
        edit("unterminated", "a\nb", "a\nB"),
        edit("unterminated-context", "a\nb", "A\nb"),
        edit("gains-newline", "a", "a\n"),
        edit("loses-newline", "a\n", "a"),
        edit("looks-like-a-diff", "-- a/x\n@@ -1 +1 @@\n", "++ b/x\n\\ No newline\n"),
        create("new-unterminated", "a"),
        delete("old-unterminated", "a", false),
    ]);
}

#[test]
fn odd_names_in_every_kind_of_change() {
    let changes = ODD_NAMES.iter().flat_map(|name| {
        let at = |folder: &str| format!("{folder}/{name}");
        [
            edit(name, "a\n", "b\n"),
            create(&at("new"), "a\n"),
            create(&at("empty"), ""),
            delete(&at("gone"), "a\n", false),
            rename(&at("from"), &at("to")),
            rewrite(&at("old"), &at("renamed"), "a\n", "b\n", false),
        ]
    });
    assert_applies(changes.collect());
}

#[test]
fn random_texts() {
    let mut state = 1_u64;
    let mut below = move |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    let pieces = ["a\n", "b\n", "\n", "\t}\n", "  c\r\n", "d\r", "e"];
    let changes = (0..400).filter_map(|number| {
        let mut lines: Vec<_> = (0..below(60)).map(|_| pieces[below(pieces.len())]).collect();
        let before = lines.concat();
        for _ in 0..=below(5) {
            let start = below(lines.len() + 1);
            let end = lines.len().min(start + below(3));
            lines.splice(start..end, (0..below(3)).map(|_| pieces[below(pieces.len())]));
        }
        (lines.concat() != before).then(|| edit(&number.to_string(), &before, &lines.concat()))
    });
    assert_applies(changes.collect());
}

#[test]
fn prints_what_git_prints() {
    let numbers: String = (1..=30).map(|number| format!("{number}\n")).collect();
    // Six unchanged lines share a hunk, and seven do not.
    let changed = ["\n5\n", "\n12\n", "\n20\n"]
        .iter()
        .fold(numbers.clone(), |text, line| text.replace(line, "\n0\n"));
    let mut changes = vec![
        edit("hunks", &numbers, &changed),
        create("new", "no newline"),
        delete("old", "gone\n", true),
        rename("pure-1", "pure-2"),
    ];
    changes.extend(ODD_NAMES.iter().map(|name| edit(name, "1\n", "2\n")));
    let changes = ChangeSet::new(changes);
    let diff = Diff::new(&changes, &path("packages/app"));
    let repository = apply(&changes, "packages/app", diff.text());
    assert_eq!(diff.text(), git(repository.path(), &["diff", "--cached", "--full-index"]));
}

#[test]
fn counts_lines() {
    let changes = ChangeSet::new(vec![edit("a", "1\n2\n", "1\n3\n4\n"), delete("b", "1", false)]);
    let diff = Diff::new(&changes, &RelPath::root());
    assert_eq!(diff.files()[0].lines, LineCounts { added: 2, removed: 1 });
    assert_eq!(diff.total(), LineCounts { added: 2, removed: 2 });
}

#[test]
fn git_never_reads_the_header_as_a_diff() {
    let smuggled = Diff::new(&ChangeSet::new(vec![create("smuggled", "x\n")]), &RelPath::root());
    let header = Header {
        title: &format!("title\n{}", smuggled.text()),
        tool: "tool",
        arguments: serde_json::json!({}),
        workspace: &RelPath::root(),
        supersedes: None,
        earlier_steps: Vec::new(),
        report: &(),
        findings: &[(); 0],
    };
    let line = header.to_line();
    assert!(line.starts_with(r#"{"regraft_patch":1,"title":"#), "{line}");
    let changes = ChangeSet::new(vec![edit("a", "1\n", "2\n")]);
    apply(&changes, "", &(line + Diff::new(&changes, &RelPath::root()).text()));
}

const EDIT: &str = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -2,2 +2,2 @@\n b\n-c\n+d\n";

#[test]
fn a_hunk_fits_only_at_its_own_line() {
    let file = &Patch::parse(EDIT.as_bytes()).unwrap().files[0];
    assert_eq!(file.apply(b"a\nb\nc\ne").unwrap(), b"a\nb\nd\ne");
    for (moved, line) in [("b\nc\n", 2), ("a\na\nb\nc\n", 2), ("a\nb\nc", 3), ("", 2)] {
        assert_eq!(file.apply(moved.as_bytes()).unwrap_err().line, line, "{moved:?}");
    }
}

#[test]
fn hunks_that_overlap_join_lines_or_leave_part_of_a_deleted_file_do_not_apply() {
    let overlapping = format!("{EDIT}@@ -3 +3 @@\n-c\n+e\n");
    let joining = format!("{EDIT}\\ No newline at end of file\n");
    let deleting =
        "diff --git a/a b/a\ndeleted file mode 100644\n--- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n";
    for patch in [&overlapping, &joining, deleting] {
        assert!(Patch::parse(patch.as_bytes()).unwrap().files[0].apply(b"a\nb\nc\ne\n").is_err());
    }
}

#[test]
fn what_git_would_not_print_is_refused_with_its_line() {
    let cases = [
        (String::new(), 1),
        (format!("Here is my patch:\n{EDIT}"), 1),
        (format!("{EDIT}+uncounted\n"), 8),
        (EDIT.trim_end().to_owned(), 7),
        (EDIT.replace("-2,2", "-2,3"), 8),
        (EDIT.replace("-2,2", "-0,2"), 4),
        (EDIT.replace("+++ b/a", "+++ b/other"), 3),
        (EDIT.replace("a/a b/a", "a/a b/b"), 1),
        (EDIT.replace("--- ", "rename from x\nrename to y\n--- "), 1),
        (EDIT.replace("--- ", "new file mode 100644\n--- "), 3),
        (EDIT.replace("--- ", "old mode 100644\nnew mode 104755\n--- "), 3),
        (format!("{{\"regraft_patch\":2}}\n{EDIT}"), 1),
        (format!("{{\"regraft_patch\":1}}\n{EDIT}junk\n"), 9),
    ];
    for (patch, line) in cases {
        assert_eq!(Patch::parse(patch.as_bytes()).unwrap_err().line, line, "{patch}");
    }
}

#[test]
fn a_path_that_needs_normalising_is_refused() {
    for name in ["../x", "/etc/x", "x/../y", "./x", "x//y", "x/"] {
        let patch = format!("diff --git a/{name} b/{name}\nnew file mode 100644\n");
        assert_eq!(Patch::parse(patch.as_bytes()).unwrap_err().problem, Problem::Path(name.into()));
    }
}
