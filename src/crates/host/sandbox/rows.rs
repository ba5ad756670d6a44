//! The boundaries: one policy for each kind of process.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use regraft_base::error::Result;

use super::environment::OWN_FOLDER;
use super::policy::{Content, Network, Peer, Policy, Right, Starts};
use super::{Limits, Secrets, runtime, toolchain};

/// The folders of a process that hands patches to the broker.
#[derive(Debug)]
pub struct Storage {
    pub inbox: PathBuf,
    pub verdicts: PathBuf,
    pub narrowed: PathBuf,
    pub state: Option<PathBuf>,
}

pub struct CheckPaths<'a> {
    pub copy: &'a Path,
    /// The copy takes this folder's place, so that links in `node_modules` lead into the copy.
    pub repository: &'a Path,
    pub installed: &'a [PathBuf],
    pub readable: &'a [PathBuf],
}

pub struct CommandPaths<'a> {
    pub program: &'a OsStr,
    pub workspace: &'a Path,
    pub repository: &'a Path,
    pub readable: &'a [PathBuf],
    pub inbox: &'a Path,
    pub verdicts: &'a Path,
}

impl Policy {
    /// For `serve`, and for a `worker`, which has no storage. `readable` is all that the engine
    /// reads, since a child cannot have more than its parent. A port to listen on is bound before.
    pub fn server(
        readable: &[PathBuf],
        storage: Option<&Storage>,
        redis: Option<Peer>,
        secrets: &Secrets,
    ) -> Result<Self> {
        let name_lookup =
            if matches!(redis, Some(Peer::Port(_))) { runtime::NAME_LOOKUP } else { &[] };
        Self::new(Starts::Itself, redis.map_or(Network::None, Network::Connect))
            .allow(Right::Read, readable)
            .allow(Right::Read, runtime::FILES.iter().chain(runtime::TIME_ZONES).chain(name_lookup))
            .allow(Right::Run, runtime::program())
            .storing_in(storage)
            .unless_defeated(secrets)
    }

    pub fn engine(readable: &[PathBuf]) -> Self {
        Self::new(Starts::Nothing, Network::None)
            .allow(Right::Read, readable)
            .allow(Right::Read, runtime::TIME_ZONES)
    }

    /// For a server whose engine starts `program`: a child cannot have more than its parent.
    pub fn also_starting(self, program: Option<&Path>) -> Self {
        self.allow(Right::Run, program.and_then(Path::parent))
    }

    /// For TypeScript's language server, which reads what the parser beside it does, and its own folder.
    pub fn language_server(&self, program: &Path) -> Self {
        let readable = self.grants.iter().filter(|it| it.right == Right::Read).map(|it| &it.path);
        Self::new(Starts::Successor, Network::None)
            .allow(Right::Read, readable)
            .allow(Right::Read, program.parent())
            .allow(Right::Run, [program])
    }

    /// For a parser that works for a person: a dry run, or the broker's verification. It follows
    /// dependencies wherever they are installed.
    pub fn dry_run(named: &[PathBuf], storage: Option<&Storage>, secrets: &Secrets) -> Self {
        Self::engine(&secrets.rest_of("/".into())).allow(Right::Read, named).storing_in(storage)
    }

    /// For a running broker, and the git that it starts. It reads anything: the right to a single
    /// file, such as `~/.gitconfig`, would end when git replaces that.
    pub fn broker(writable: &[PathBuf], reaches_forge: bool) -> Self {
        let network = if reaches_forge { Network::Any } else { Network::None };
        Self { moves_files: true, ..Self::new(Starts::Anything, network) }
            .allow(Right::Run, ["/"])
            .allow(Right::Write, writable)
            .allow(Right::Write, runtime::temporary_folders())
            .allow(Right::Write, ["/dev/null"])
    }

    /// For a project's own checks.
    pub fn check(paths: &CheckPaths<'_>, limits: Limits, secrets: &Secrets) -> Result<Self> {
        let policy = Self::for_other_code(&[], paths.repository, None, limits, secrets)
            .place(Right::Write, paths.repository, Content::CopyOf(paths.copy.to_owned()))
            .allow(Right::Run, paths.installed)
            .allow(Right::Run, paths.readable);
        Self { opened: paths.installed.to_vec(), ..policy }.unless_defeated(secrets)
    }

    /// For `regraft sandbox`. `ports` lead to the machine's loopback.
    pub fn command(
        paths: &CommandPaths<'_>,
        ports: &[u16],
        limits: Limits,
        secrets: &Secrets,
    ) -> Result<Self> {
        let mut policy =
            Self::for_other_code(ports, paths.workspace, Some(paths.program), limits, secrets)
                .allow(Right::Run, [paths.workspace])
                .allow(Right::Run, paths.readable);
        let installed = [paths.workspace.join("node_modules")].into_iter();
        policy
            .installed
            .extend(installed.filter(|it| it.symlink_metadata().is_ok_and(|it| it.is_dir())));
        let shows_repository = paths.readable.iter().any(|it| paths.repository.starts_with(it));
        if paths.repository != paths.workspace && !shows_repository {
            // The paths in a patch go by the folder that has this.
            policy = policy.place(Right::Read, paths.repository.join(".git"), Content::Empty);
        }
        // Below the private /tmp, the inbox would inherit the right to read.
        for (right, name, folder) in
            [(Right::Deposit, "inbox", paths.inbox), (Right::Read, "verdicts", paths.verdicts)]
        {
            let apart = Path::new(OWN_FOLDER).join(name);
            policy = policy.place(right, &apart, Content::From(folder.to_owned()));
            policy = policy.place(right, folder, Content::Symlink(apart));
        }
        policy.unless_defeated(secrets)
    }

    /// The mount and Landlock refuse a write before an eBPF program sees it. This takes them out of
    /// its way, so that it alone guards `workspace`.
    #[cfg(feature = "ebpf")]
    pub fn leaving_writes_to_ebpf(mut self, workspace: &Path) -> Self {
        let own = self.grants.iter_mut().filter(|grant| grant.path == workspace);
        own.for_each(|grant| grant.right = Right::Write);
        self
    }

    pub(super) fn for_other_code(
        relayed: &[u16],
        project: &Path,
        program: Option<&OsStr>,
        limits: Limits,
        secrets: &Secrets,
    ) -> Self {
        let relayed = BTreeSet::from_iter(relayed.iter().copied()).into_iter().collect();
        let mut policy = Self::new(Starts::Anything, Network::Private { relayed })
            .place(Right::Write, "/tmp", Content::Empty)
            .place(Right::Write, "/dev/shm", Content::Empty)
            .place(Right::Write, toolchain::home(), Content::Empty);
        policy.limits = Some(limits);
        for (path, content) in toolchain::system() {
            policy = policy.place(Right::Run, path, content);
        }
        let is_safe = |folder: &PathBuf| {
            !folder.starts_with(project) && !project.starts_with(folder) && !secrets.any_in(folder)
        };
        policy.allow(Right::Run, toolchain::on_search_path(program).into_iter().filter(is_safe))
    }

    fn storing_in(self, storage: Option<&Storage>) -> Self {
        let Some(Storage { inbox, verdicts, narrowed, state }) = storage else { return self };
        self.allow(Right::Deposit, [inbox])
            .allow(Right::Read, [verdicts, narrowed])
            .allow(Right::Write, state)
    }
}
