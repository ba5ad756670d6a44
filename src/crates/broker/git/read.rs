//! Questions to git. None of them writes to the repository.

use regraft_base::edit::RelPath;
use regraft_base::error::{Error, Result};
use regraft_base::patch::{Mode, blob_hash};
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use super::{Git, records};
use crate::BrokerError;
use crate::record::{Side, Signature};

/// A commit's files, and how the checkout differs from them.
pub struct Snapshot {
    pub commit: String,
    pub files: FxHashMap<RelPath, Entry>,
    /// Changed, staged or untracked. Ignored files are not here.
    pub uncommitted: FxHashSet<RelPath>,
    /// Those among them that are not even staged.
    pub untracked: FxHashSet<RelPath>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub mode: Mode,
    pub blob: String,
}

impl Entry {
    pub fn is(&self, side: &Side) -> bool {
        self.mode == side.mode() && self.blob == side.blob
    }

    pub fn is_regular(&self) -> bool {
        matches!(self.mode, Mode::File | Mode::Executable)
    }

    pub fn at(&self, path: &RelPath) -> Side {
        Side {
            path: path.clone(),
            executable: self.mode == Mode::Executable,
            blob: self.blob.clone(),
        }
    }
}

impl Git {
    pub fn blob_hash(&self, content: &[u8]) -> String {
        if !self.uses_sha256 {
            return blob_hash(content);
        }
        let header = format!("blob {}\0", content.len());
        format!("{:x}", Sha256::new_with_prefix(header).chain_update(content).finalize())
    }

    pub fn snapshot_of_head(&self) -> Result<Snapshot> {
        let commit = self.resolve("HEAD")?.ok_or(BrokerError::NoCommit)?;
        let status = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules",
        ];
        let status = self.call(&status).run()?;
        let uncommitted = records(&status).filter_map(|record| path_of(record.get(3..)?)).collect();
        let untracked =
            records(&status).filter_map(|it| path_of(it.strip_prefix(b"?? ")?)).collect();
        Ok(Snapshot { uncommitted, untracked, ..self.snapshot_of(commit)? })
    }

    /// For a commit that is not checked out.
    pub fn snapshot_of(&self, commit: String) -> Result<Snapshot> {
        let listing = self.call(&["ls-tree", "-r", "-z", "--full-tree", &commit]).run()?;
        let files = records(&listing).filter_map(|record| {
            let (facts, path) = record.split_at(memchr::memchr(b'\t', record)?);
            let mut facts = str::from_utf8(facts).ok()?.split(' ');
            let mode = Mode::parse(facts.next()?.as_bytes())?;
            Some((path_of(&path[1..])?, Entry { mode, blob: facts.nth(1)?.to_owned() }))
        });
        Ok(Snapshot {
            commit,
            files: files.collect(),
            uncommitted: FxHashSet::default(),
            untracked: FxHashSet::default(),
        })
    }

    /// The commit that `name` stands for, if there is one.
    pub fn resolve(&self, name: &str) -> Result<Option<String>> {
        self.call(&["rev-parse", "-q", "--verify", &format!("{name}^{{commit}}")]).line_if_any()
    }

    pub fn tip_of(&self, branch: &str) -> Result<Option<String>> {
        self.resolve(&format!("refs/heads/{branch}"))
    }

    /// `None` on a detached HEAD.
    pub fn checked_out_branch(&self) -> Result<Option<String>> {
        let name = self.call(&["symbolic-ref", "-q", "HEAD"]).line_if_any()?;
        Ok(name.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned())))
    }

    /// A commit in the middle of one would be dropped or repeated by it.
    pub fn require_no_operation(&self) -> Result<()> {
        let markers = [
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase or `git am`"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        match markers.into_iter().find(|(marker, _)| self.folder.join(marker).exists()) {
            Some((_, operation)) => Err(BrokerError::InProgress(operation).into()),
            None => Ok(()),
        }
    }

    pub fn is_in_history(&self, commit: &str, tip: &str) -> Result<bool> {
        Ok(self.call(&["merge-base", "--is-ancestor", commit, tip]).attempt()?.is_ok())
    }

    /// The files that `to` adds or changes. None if git no longer has `from`.
    pub fn changed_files(&self, from: &str, to: &str) -> Result<Vec<RelPath>> {
        if self.resolve(from)?.is_none() {
            return Ok(Vec::new());
        }
        let diff =
            ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=d", from, to];
        Ok(records(&self.call(&diff).run()?).filter_map(path_of).collect())
    }

    /// Whether one of `commits`, a tip or a range, has this line in its message.
    pub fn has_commit_saying(&self, line: &str, commits: &str) -> Result<bool> {
        let search = ["rev-list", "-1", "--fixed-strings", "--grep", line, commits, "--"];
        Ok(!self.call(&search).run()?.is_empty())
    }

    /// Every value, from every level of git's configuration. The last one is in force.
    pub fn config(&self, name: &str) -> Result<Vec<String>> {
        let values = self.call(&["config", "--get-all", name]).line_if_any()?.unwrap_or_default();
        Ok(values.split('\n').map(str::to_owned).collect())
    }

    pub fn converts_line_ends(&self) -> Result<bool> {
        let value = self.call(&["config", "--type=bool-or-str", "core.autocrlf"]).line_if_any()?;
        Ok(value.is_some_and(|value| value != "false"))
    }

    pub fn signs_commits(&self) -> Result<bool> {
        let setting = ["config", "--type=bool", "--default=false", "commit.gpgSign"];
        Ok(self.call(&setting).line()? == "true")
    }

    /// The user's identity and the present time, as a commit would have them.
    pub fn signature(&self) -> Result<Signature> {
        let identity = || self.call(&["var", "GIT_AUTHOR_IDENT"]);
        let line = match identity().line_if_any()? {
            Some(line) => line,
            None => identity()
                .env("GIT_AUTHOR_NAME", "regraft")
                .env("GIT_AUTHOR_EMAIL", "regraft@localhost")
                .line()?,
        };
        let parts =
            line.split_once(" <").and_then(|(name, rest)| Some((name, rest.split_once("> ")?)));
        let (name, (email, date)) = parts.ok_or_else(|| unexpected("var"))?;
        Ok(Signature { name: name.into(), email: email.into(), date: date.into() })
    }

    pub fn total_size(&self, blobs: &[&str]) -> Result<u64> {
        let input = lines(blobs);
        let sizes = self
            .call(&["cat-file", "--buffer", "--batch-check=%(objectsize)"])
            .input(&input)
            .line()?;
        sizes.lines().map(|size| size.parse::<u64>().map_err(|_| unexpected("cat-file"))).sum()
    }

    /// The content of each of `blobs`, by its hash.
    pub fn read_blobs(&self, blobs: &[&str]) -> Result<FxHashMap<String, Vec<u8>>> {
        let found = self.find_blobs(blobs)?;
        let has_all = blobs.iter().all(|blob| found.contains_key(*blob));
        if has_all { Ok(found) } else { Err(unexpected("cat-file")) }
    }

    /// Like [`Self::read_blobs`], without those that git does not have.
    pub fn find_blobs(&self, blobs: &[&str]) -> Result<FxHashMap<String, Vec<u8>>> {
        let output = self
            .call(&["cat-file", "--buffer", "--batch=%(objectsize)"])
            .input(&lines(blobs))
            .run()?;
        let mut rest = &output[..];
        // Each answer is a size and the content, or `HASH missing`.
        let next = |blob: &&str| {
            let heading = rest.split_off(..=memchr::memchr(b'\n', rest)?)?;
            let size: usize = str::from_utf8(heading).ok()?.trim_end().parse().ok()?;
            Some(((*blob).to_owned(), rest.split_off(..=size)?[..size].to_vec()))
        };
        Ok(blobs.iter().filter_map(next).collect())
    }

    /// For each path, the values of the attributes `names`: `None` if unspecified, else `set`,
    /// `unset` or a word.
    pub fn attributes<const N: usize>(
        &self,
        names: [&str; N],
        paths: &[&RelPath],
    ) -> Result<Vec<[Option<String>; N]>> {
        let input: Vec<u8> =
            paths.iter().flat_map(|path| path.as_str().bytes().chain([0])).collect();
        let arguments = [&["check-attr", "-z", "--stdin"][..], &names].concat();
        let output = self.call(&arguments).input(&input).run()?;
        // Each answer is a path, a name and a value.
        let values = records(&output).skip(2).step_by(3).map(String::from_utf8_lossy);
        let values: Vec<_> =
            values.map(|value| (value != "unspecified").then(|| value.into_owned())).collect();
        if values.len() != N * paths.len() {
            return Err(unexpected("check-attr"));
        }
        Ok(values.as_chunks().0.to_vec())
    }
}

pub(super) fn path_of(bytes: &[u8]) -> Option<RelPath> {
    RelPath::new(str::from_utf8(bytes).ok()?)
}

fn lines(words: &[&str]) -> Vec<u8> {
    words.iter().flat_map(|word| word.bytes().chain([b'\n'])).collect()
}

fn unexpected(command: &str) -> Error {
    let message = "its answer lacks what was asked for; `git fsck` may say why".into();
    BrokerError::Git { command: command.into(), message }.into()
}
