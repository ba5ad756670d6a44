//! Several tools on one workspace.

use std::fs;

use regraft_base::edit::{FileChange, Range};
use regraft_base::workspace::{Location, Workspace};

use super::path;
use crate::config::{Config, Edits, EditsError, Reason};

const SCRIPT: &str = "module.exports = { a };\n";

/// What becomes of a workspace with `a.js` and a `latin.json` that is not UTF-8.
fn changes(edit: impl FnOnce(&mut Edits<'_>, &Workspace)) -> Result<Vec<FileChange>, EditsError> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.js"), SCRIPT).unwrap();
    fs::write(folder.path().join("latin.json"), b"{ \"a\": \"\xe9\" }").unwrap();
    let workspace = Workspace::list(&Location::find(folder.path()).unwrap(), None).unwrap();
    let mut edits = Edits::new(&workspace);
    edit(&mut edits, &workspace);
    edits.finish()
}

/// As a tool does, which reads the file for itself.
fn set(edits: &mut Edits<'_>, workspace: &Workspace, keys: &[&str]) {
    let config = Config::read(workspace, &path("a.js")).unwrap();
    edits.config(&config).set(&config.root, keys, true, &[]).unwrap();
}

fn range_of(part: &str) -> Range {
    let start = SCRIPT.find(part).unwrap() as u32;
    Range::new(start, start + part.len() as u32)
}

#[test]
fn tools_and_a_conversion_make_one_change() {
    let result = changes(|edits, workspace| {
        set(edits, workspace, &["env", "node"]);
        set(edits, workspace, &["root"]);
        set(edits, workspace, &["env", "mocha"]);
        set(edits, workspace, &["root"]);
        edits.replace(&path("a.js"), Range::empty(0), "// new\n");
        edits.replace(&path("a.js"), Range::empty(0), "// new\n");
        let conversion = [(range_of("module.exports ="), "export default".to_owned())];
        assert!(edits.touches(&path("a.js")) && !edits.touches(&path("latin.json")));
        edits.splice(&path("a.js"), &conversion);
        edits.rename(&path("a.js"), &path("a.mjs"));
    });
    let after = "// new\nexport default { a, env: { node: true, mocha: true }, root: true };\n";
    let (from, to, before, after) = (path("a.js"), path("a.mjs"), SCRIPT.into(), after.into());
    assert_eq!(result, Ok(vec![FileChange::Edit { from, to, before, after, executable: false }]));
}

#[test]
fn whole_files_are_created_renamed_and_deleted() {
    let result = changes(|edits, _| {
        edits.rename(&path("latin.json"), &path("c.json"));
        edits.create(&path("b.json"), "{}");
        edits.create(&path("b.json"), "{}");
        edits.delete(&path("a.js"));
    });
    let expected = vec![
        FileChange::Delete { path: path("a.js"), text: SCRIPT.into(), executable: false },
        FileChange::Create { path: path("b.json"), text: "{}".into() },
        FileChange::Rename { from: path("latin.json"), to: path("c.json") },
    ];
    assert_eq!(result, Ok(expected));
}

#[test]
fn edits_that_do_not_fit_together_are_an_error() {
    let with_key = |range, text: &str| {
        changes(|edits, workspace| {
            set(edits, workspace, &["b"]);
            edits.replace(&path("a.js"), range, text);
        })
    };
    let overlap = EditsError::Overlap { path: path("a.js"), offset: range_of("{ a").end };
    assert_eq!(with_key(range_of("{ a }"), "a"), Err(overlap));
    let named_exports = with_key(range_of("module.exports ="), "export");
    assert!(matches!(named_exports, Err(EditsError::Unparsable { .. })), "{named_exports:?}");
}

#[test]
fn a_file_has_one_fate() {
    let edited_and_deleted = changes(|edits, workspace| {
        set(edits, workspace, &["b"]);
        edits.delete(&path("a.js"));
    });
    assert_eq!(edited_and_deleted, Err(EditsError::TwoFates { path: path("a.js") }));
    let made_twice = changes(|edits, _| {
        edits.rename(&path("a.js"), &path("b.js"));
        edits.create(&path("b.js"), "");
    });
    assert_eq!(made_twice, Err(EditsError::TwoFates { path: path("b.js") }));
}

#[test]
fn a_file_that_is_not_utf8_is_read_and_never_edited() {
    let by_key = changes(|edits, workspace| {
        let config = Config::read(workspace, &path("latin.json")).unwrap();
        let refusal = edits.config(&config).set(&config.root, &["b"], 1, &[]).unwrap_err();
        assert_eq!(refusal.reason, Reason::NotUtf8);
    });
    assert_eq!(by_key, Ok(Vec::new()));
    let by_range = changes(|edits, _| edits.replace(&path("latin.json"), Range::empty(0), " "));
    assert!(matches!(by_range, Err(EditsError::Unreadable { .. })), "{by_range:?}");
}
