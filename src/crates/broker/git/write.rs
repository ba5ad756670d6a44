//! Makes a commit from approved bytes, and a copy of a commit, without the user's index or working tree.

use std::collections::BTreeMap;
use std::path::Path;

use regraft_base::error::Result;

use super::{Git, records};
use crate::BrokerError;
use crate::record::{Change, Content, Delivery, Side};

impl Git {
    /// The tree of the commit `parent`, with `content` applied.
    pub fn tree_with(
        &self,
        content: &Content,
        parent: &str,
        scratch_index: &Path,
    ) -> Result<String> {
        self.write_blobs(content)?;
        let with_index = |arguments| self.call(arguments).env("GIT_INDEX_FILE", scratch_index);
        let read_tree = ["read-tree", parent];
        with_index(&read_tree).run()?;
        let updates = index_updates(&content.changes);
        with_index(&["update-index", "-z", "--index-info"]).input(updates.as_bytes()).run()?;
        with_index(&["write-tree"]).line()
    }

    /// Moves no branch. Unless it `signs`, the same arguments give the same commit.
    pub fn commit_tree(&self, tree: &str, delivery: &Delivery, signs: bool) -> Result<String> {
        let mut call = self.call(&["commit-tree", "-p", &delivery.parent, tree]);
        if signs {
            call = call.arg("--gpg-sign").interactive();
        }
        for role in ["AUTHOR", "COMMITTER"] {
            call = call
                .env(&format!("GIT_{role}_NAME"), &delivery.signature.name)
                .env(&format!("GIT_{role}_EMAIL"), &delivery.signature.email)
                .env(&format!("GIT_{role}_DATE"), format!("@{}", delivery.signature.date));
        }
        call.input(delivery.message.as_bytes()).line()
    }

    /// Writes a commit's files to `folder`, as a checkout would. The checkout is left alone.
    pub fn export(&self, commit: &str, folder: &Path, scratch_index: &Path) -> Result<()> {
        // Unlike `checkout-index`, this fetches all that a partial clone lacks at once.
        let check_out =
            ["read-tree", "--reset", "-u", "--no-sparse-checkout", "--no-recurse-submodules"];
        let call = self.call(&check_out).arg(commit).env("GIT_INDEX_FILE", scratch_index);
        call.env("GIT_WORK_TREE", folder).run().map(drop)
    }

    /// One process for any number of blobs, and one that applies no filter to them.
    fn write_blobs(&self, content: &Content) -> Result<()> {
        let mut stream = Vec::new();
        for change in content.changes.iter().filter(|it| it.new.is_some() && it.alters_bytes()) {
            let [_, after] = content.texts(change);
            stream.extend_from_slice(format!("blob\ndata {}\n", after.len()).as_bytes());
            stream.extend_from_slice(after);
        }
        stream.extend_from_slice(b"done\n");
        self.call(&["fast-import", "--quiet", "--done"]).input(&stream).run().map(drop)
    }

    /// The commit must change the approved paths, to the approved bytes, and nothing else.
    pub fn require_exactly(&self, changes: &[Change], parent: &str, commit: &str) -> Result<()> {
        let describe = |side: &Side| format!("{} {}", side.mode().octal(), side.blob);
        let mut approved = BTreeMap::<&str, [Option<String>; 2]>::new();
        for change in changes {
            for (index, side) in [&change.old, &change.new].into_iter().enumerate() {
                if let Some(side) = side {
                    approved.entry(side.path.as_str()).or_default()[index] = Some(describe(side));
                }
            }
        }
        approved.retain(|_, [old, new]| old != new);

        let diff_tree =
            ["diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none"];
        let output = self.call(&diff_tree).arg(parent).arg(commit).run()?;
        let fields: Vec<_> = records(&output).map(String::from_utf8_lossy).collect();
        for [facts, path] in fields.as_chunks().0 {
            // `:MODE MODE BLOB BLOB STATUS`
            let facts: Vec<_> = facts.trim_start_matches(':').split(' ').collect();
            let actual = [0, 1].map(|side| {
                let (mode, blob) = facts.get(side).zip(facts.get(side + 2))?;
                (*mode != "000000").then(|| format!("{mode} {blob}"))
            });
            if approved.remove(&**path) != Some(actual) {
                return Err(BrokerError::UnapprovedChange(path.to_string()).into());
            }
        }
        match approved.pop_first() {
            Some((missing, _)) => Err(BrokerError::UnapprovedChange(missing.to_owned()).into()),
            None => Ok(()),
        }
    }
}

/// Removals come first, since a new file may take the name of an old one.
fn index_updates(changes: &[Change]) -> String {
    let removals = changes.iter().filter_map(|change| Some(("0", change.old.as_ref()?)));
    let additions =
        changes.iter().flat_map(|change| &change.new).map(|new| (new.mode().octal(), new));
    removals
        .chain(additions)
        .map(|(mode, side)| format!("{mode} {}\t{}\0", side.blob, side.path))
        .collect()
}
