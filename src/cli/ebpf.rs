//! `regraft sandbox --ebpf`. As root it attaches the program to a new cgroup, and runs itself again
//! in that, as the user who called `sudo`.

use std::path::PathBuf;

use clap::Args;
use regraft_base::workspace::Location;

#[derive(Debug, Args)]
#[command(next_help_heading = "eBPF")]
pub struct EbpfArgs {
    /// Also deny the workspace's credential files, and log each denial; needs root
    #[arg(long)]
    ebpf: bool,
    /// More names to deny, one a line. A change to it holds at once
    #[arg(long, value_name = "FILE", requires = "ebpf")]
    deny_list: Option<PathBuf>,
    /// Append the denials here [default: under the XDG state folder, per repository]
    #[arg(long, value_name = "FILE", requires = "ebpf")]
    audit_log: Option<PathBuf>,
    /// Also log attempts to write to the workspace. Only eBPF then blocks them
    #[arg(long, requires = "ebpf")]
    audit_writes: bool,
}

impl EbpfArgs {
    /// A screen would refuse writes before the program sees them.
    pub fn folder_to_screen(&self, Location { root, .. }: &Location) -> PathBuf {
        if self.audit_writes { root.join(".git") } else { root.clone() }
    }
}

#[cfg(feature = "ebpf")]
mod with_feature {
    use std::env;
    use std::os::unix::process::CommandExt;
    use std::path::PathBuf;
    use std::process::{Command, ExitStatus};

    use nix::unistd::{Uid, User};
    use rustix::process::{Signal, set_parent_process_death_signal};

    use super::EbpfArgs;
    use crate::cli::terminal::{Page, warn};
    use regraft_base::error::Result;
    use regraft_base::real_path;
    use regraft_base::secrets::credential_patterns;
    use regraft_base::workspace::Location;
    use regraft_host::exchange::{Folder, FolderError, state_home};
    use regraft_host::sandbox::SandboxError;
    use regraft_host::sandbox::ebpf::{AuditLog, DenyList, Guard, is_guarded_by_parent};
    use regraft_host::sandbox::{Policy, Terminal, signals};

    impl EbpfArgs {
        /// `None` if this process is to run the command itself.
        pub fn run_guarded(&self, location: &Location) -> Result<Option<ExitStatus>> {
            if !self.ebpf {
                return Ok(None);
            }
            // Set before the parent is checked, so that its death in between is not missed.
            set_parent_process_death_signal(Some(Signal::KILL))
                .map_err(|it| SandboxError::Start(it.into()))?;
            if is_guarded_by_parent() {
                return Ok(None);
            }
            let deny_list = DenyList::load(&credential_patterns(), self.deny_list.as_deref())?;
            let mut guard = Guard::attach(&location.root, deny_list)?;
            let (mut log, path) = self.open_log(location)?;
            let mut page = Page::for_stderr();
            page.line(&format!("eBPF is on. Denials are logged in {}", path.display()));
            page.print_to_stderr();

            let child = guard.spawn(this_command_again())?;
            signals::forward(&child, 0, Terminal::if_interactive());
            guard.attend(child, &mut log, warn).map(Some)
        }

        pub fn adjust(&self, policy: Policy, location: &Location) -> Policy {
            if self.audit_writes { policy.leaving_writes_to_ebpf(&location.root) } else { policy }
        }

        fn open_log(&self, Location { repository, .. }: &Location) -> Result<(AuditLog, PathBuf)> {
            let default = || Some(state_home("sandbox", repository)?.join("audit.jsonl"));
            let path = real_path::resolve(
                &self.audit_log.clone().or_else(default).ok_or(FolderError::NoStateDir)?,
            );
            let folder =
                Folder::outside(repository, path.parent().unwrap_or(&path), "--audit-log")?;
            folder.create()?;
            Ok((AuditLog::open(&path).map_err(|error| folder.failure(&path, error))?, path))
        }
    }

    /// The patch directory and the secrets are those of the user, and not of root.
    fn this_command_again() -> Command {
        let mut command = Command::new("/proc/self/exe");
        command.arg0("regraft").args(env::args_os().skip(1));
        let caller = env::var("SUDO_UID").ok().and_then(|number| number.parse().ok());
        if let Some(user) = caller.and_then(|number| User::from_uid(Uid::from_raw(number)).ok()?) {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw()).env("HOME", user.dir);
            command.env("USER", &user.name).env("LOGNAME", &user.name);
        }
        command
    }
}

#[cfg(not(feature = "ebpf"))]
mod without_feature {
    use std::process::ExitStatus;

    use super::EbpfArgs;
    use regraft_base::error::Result;
    use regraft_base::workspace::Location;
    use regraft_host::sandbox::SandboxError;
    use regraft_host::sandbox::{Policy, ebpf_layer};

    impl EbpfArgs {
        pub fn run_guarded(&self, _: &Location) -> Result<Option<ExitStatus>> {
            match ebpf_layer().state {
                Err(reason) if self.ebpf => Err(SandboxError::Ebpf(reason).into()),
                _ => Ok(None),
            }
        }

        pub fn adjust(&self, policy: Policy, _: &Location) -> Policy {
            policy
        }
    }
}
