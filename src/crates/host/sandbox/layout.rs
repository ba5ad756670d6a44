//! Keeps secrets out of a policy's reach. A right to a folder covers all that is below it, and
//! nothing can take it away there.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use regraft_base::error::Result;
use regraft_base::real_path::RealPath;
use regraft_base::real_path::resolve;

use super::policy::Policy;
use crate::sandbox::SandboxError;

#[rustfmt::skip]
const IN_HOME: &[&str] = &[
    ".aws", ".cargo/credentials.toml", ".config/gcloud", ".config/gh", ".docker/config.json",
    ".git-credentials", ".gnupg", ".kube", ".netrc", ".npmrc", ".pypirc", ".ssh", ".yarnrc.yml",
];

/// What no policy may reach, each with what it is.
#[derive(Clone, Debug, Default)]
pub struct Secrets(Vec<(PathBuf, &'static str)>);

impl Secrets {
    /// The credentials in the user's home folder, whether or not they exist yet, and these.
    pub fn of_user(broker_stores: impl IntoIterator<Item = PathBuf>) -> Self {
        let stores =
            broker_stores.into_iter().map(|it| (resolve(&it), "the broker's store or token"));
        let in_home = |name| Some(resolve(&env::home_dir()?.join(name)));
        let credentials =
            IN_HOME.iter().filter_map(in_home).map(|it| (it, "a place for credentials"));
        Self(stores.chain(credentials).collect())
    }

    pub(super) fn any_in(&self, folder: &Path) -> bool {
        self.first_in(&resolve(folder)).is_some()
    }

    /// The fewest paths that cover all of `path` but the secrets.
    pub(super) fn rest_of(&self, path: PathBuf) -> Vec<PathBuf> {
        if !self.0.iter().any(|(secret, _)| secret.starts_with(&path) && secret.exists()) {
            return vec![path];
        }
        if self.0.iter().any(|(secret, _)| *secret == path) {
            return Vec::new();
        }
        let entries = path.read_dir().into_iter().flatten().flatten();
        // What a link leads to is judged where it lies.
        let own = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
        // A folder such as /home may be closed to listing.
        let known = self.0.iter().filter_map(|(secret, _)| {
            Some(path.join(secret.strip_prefix(&path).ok()?.iter().next()?))
        });
        let children: BTreeSet<_> =
            own.map(|entry| entry.path()).chain(known.filter(|it| it.exists())).collect();
        children.into_iter().flat_map(|child| self.rest_of(child)).collect()
    }

    fn first_in(&self, folder: &Path) -> Option<&(PathBuf, &'static str)> {
        self.0.iter().find(|(secret, _)| secret.starts_with(folder))
    }
}

/// The real paths of what a user has allowed to be read.
pub fn resolve_allowed(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let resolve = |path: &PathBuf| {
        path.real().map_err(|source| SandboxError::AllowRead { path: path.clone(), source })
    };
    Ok(paths.iter().map(resolve).collect::<std::result::Result<_, _>>()?)
}

impl Policy {
    /// Refuses folders that lie so that the policy would not mean what it says.
    pub(super) fn unless_defeated(self, secrets: &Secrets) -> Result<Self> {
        let sources = self.grants.iter().filter_map(|it| Some((resolve(it.source()?), it.right)));
        let sources: Vec<_> = sources.collect();
        for (outer, outer_right) in &sources {
            if let Some((secret, what)) = secrets.first_in(outer) {
                let (secret, folder) = (secret.clone(), outer.clone());
                return Err(SandboxError::Exposed { secret, what, folder }.into());
            }
            let clash = sources.iter().find(|(inner, right)| {
                let differs = right != outer_right && (right.writes() || outer_right.writes());
                differs && inner.starts_with(outer)
            });
            if let Some((inner, _)) = clash {
                let (inner, outer) = (inner.clone(), outer.clone());
                return Err(SandboxError::Nested { inner, outer }.into());
            }
        }
        Ok(self)
    }
}
