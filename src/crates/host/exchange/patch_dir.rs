//! The patch directory, with patches in `inbox/` and the broker's answers in `verdicts/`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

use regraft_base::error::Result;
use regraft_base::patch::PatchId;
use regraft_base::real_path;

use super::{Folder, State, Verdict, folder_name};

const FLAG: &str = "--patch-dir";
const INBOX: &str = "inbox";
const VERDICTS: &str = "verdicts";
/// Apart from the verdicts, which a confined command may read: a diff quotes files unmasked.
const NARROWED: &str = "narrowed";
/// In `verdicts/`, which a server makes too. No verdict has a hidden name.
const BROKERS_MARK: &str = ".broker";

#[derive(Debug)]
pub struct PatchDir {
    repository: PathBuf,
    path: PathBuf,
    /// Anyone can predict the default path and make it first. A chosen one may be shared on purpose.
    must_be_private: bool,
}

impl PatchDir {
    /// Creates and checks the directory, so that a bad one fails before any work is done.
    pub fn open(repository: &Path, chosen: Option<&Path>) -> Result<Self> {
        let path = chosen.map_or_else(|| default_path(repository), real_path::resolve);
        let this =
            Self { repository: repository.to_owned(), path, must_be_private: chosen.is_none() };
        this.inbox()?;
        Ok(this)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts `<id>.patch` in the inbox, whole or not at all, and returns its path.
    pub fn publish(&self, id: &PatchId, parts: &[&str]) -> Result<PathBuf> {
        publish(&self.inbox()?, &format!("{id}.patch"), parts)
    }

    /// The broker removes a patch only after it has written the verdict.
    pub fn is_in_inbox(&self, id: &PatchId) -> bool {
        self.in_inbox(id).exists()
    }

    /// One that is no longer there counts as taken back.
    pub fn withdraw(&self, id: &PatchId) -> Result<()> {
        let path = self.in_inbox(id);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(self.inbox()?.failure(&path, error))
            }
            _ => Ok(()),
        }
    }

    fn in_inbox(&self, id: &PatchId) -> PathBuf {
        self.path.join(INBOX).join(format!("{id}.patch"))
    }

    /// Whoever drops a plain diff does not know its id, and looks under its file name instead.
    pub fn publish_verdict(&self, verdict: &Verdict, sources: &[String]) -> Result<()> {
        let json = serde_json::to_string_pretty(verdict).expect("a verdict has only string keys");
        let (folder, id) = (self.verdicts()?, &verdict.id);
        // Whoever waits for a verdict's file takes it for the result of the checks.
        if verdict.state == State::Checking {
            return publish(&folder, &interim_name(id), &[&json, "\n"]).map(drop);
        }
        publish(&folder, &format!("{id}.json"), &[&json, "\n"])?;
        self.end_checking(id);
        let is_an_id = |name: &str| PatchId::parse(&name.to_ascii_lowercase()).is_some();
        for name in sources.iter().filter(|name| !is_an_id(name) && **name != format!("{id}.patch"))
        {
            // The sender chose this name, and a bad one must not hold up other verdicts.
            let _ = publish(&folder, &format!("{name}.json"), &[&json, "\n"]);
        }
        Ok(())
    }

    pub fn end_checking(&self, id: &PatchId) {
        // There is none for most patches.
        let _ = fs::remove_file(self.path.join(VERDICTS).join(interim_name(id)));
    }

    /// `None` until the broker has seen the patch.
    pub fn verdict(&self, id: &PatchId) -> Option<Verdict> {
        let read = |name: String| fs::read(self.path.join(VERDICTS).join(name)).ok();
        Verdict::from_json(&read(interim_name(id)).or_else(|| read(format!("{id}.json")))?)
    }

    /// For a patch that the broker has made itself, so that a server can build on it.
    pub fn publish_narrowed(&self, id: &PatchId, text: &str) -> Result<()> {
        publish(&self.folder(NARROWED)?, &format!("{id}.patch"), &[text]).map(drop)
    }

    pub fn narrowed(&self, id: &PatchId) -> Option<String> {
        fs::read_to_string(self.path.join(NARROWED).join(format!("{id}.patch"))).ok()
    }

    pub fn inbox(&self) -> Result<Folder> {
        self.folder(INBOX)
    }

    pub fn verdicts(&self) -> Result<Folder> {
        self.folder(VERDICTS)
    }

    /// Makes `verdicts/` if this user may, and returns its path either way.
    pub fn verdicts_path(&self) -> PathBuf {
        self.path_of(VERDICTS)
    }

    /// Likewise for `narrowed/`.
    pub fn narrowed_path(&self) -> PathBuf {
        self.path_of(NARROWED)
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.folder(name).map_or_else(|_| self.path.join(name), |it| it.path().to_owned())
    }

    pub fn leave_brokers_mark(&self) -> Result<()> {
        publish(&self.verdicts()?, BROKERS_MARK, &[]).map(drop)
    }

    /// Whether a broker has run on the directory since it was made.
    pub fn has_brokers_mark(&self) -> bool {
        self.path.join(VERDICTS).join(BROKERS_MARK).exists()
    }

    /// systemd's cleaning of temporary folders passes over one that is locked.
    pub fn lock_against_cleaning(&self) -> Option<File> {
        File::open(&self.path).ok().filter(|folder| folder.try_lock_shared().is_ok())
    }

    /// Checked at each use: temporary folders get cleaned away under a running server.
    fn folder(&self, name: &str) -> Result<Folder> {
        let root = Folder::outside(&self.repository, &self.path, FLAG)?;
        root.create()?;
        if self.must_be_private {
            root.require_private(&self.path)?;
        }
        let folder = Folder::outside(&self.repository, &root.path().join(name), FLAG)?;
        folder.create()?;
        Ok(folder)
    }
}

fn publish(folder: &Folder, name: &str, parts: &[&str]) -> Result<PathBuf> {
    let path = folder.path().join(name);
    // The folder decides who may read: the other side can be another user.
    let published = folder.draft(0o644, parts).and_then(|draft| Ok(draft.persist(&path)?));
    published.map_err(|source| folder.failure(&path, source))?;
    Ok(path)
}

fn interim_name(id: &PatchId) -> String {
    format!(".{id}.checking")
}

fn default_path(repository: &Path) -> PathBuf {
    let user = regraft_base::os::user_id();
    env::temp_dir().join(format!("regraft-{user}-{}", folder_name(repository)))
}
