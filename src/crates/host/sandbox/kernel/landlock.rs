//! A policy's paths and ports, as Landlock rules.

use std::fmt;

use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, CompatLevel, Compatible, LandlockStatus, NetPort,
    PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope,
    make_bitflags,
};

use crate::sandbox::policy::{Content, Network, Peer, Policy, Right, Starts};

/// The crate leaves out whatever of it the running kernel lacks.
const NEWEST: ABI = ABI::V10;
const DNS_PORT: u16 = 53;
/// Each with the version that brought it, and whether it is of the network.
const COVERAGE: &[(ABI, &str, bool)] = &[
    (ABI::V1, "files", false),
    (ABI::V4, "TCP", true),
    (ABI::V6, "signals", false),
    (ABI::V9, "socket files", true),
    (ABI::V10, "UDP", true),
];

#[derive(Clone, Copy)]
pub struct Version {
    abi: ABI,
    leaves_network_open: bool,
}

impl Version {
    pub fn guards_truncation(self) -> bool {
        self.abi >= ABI::V3
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ABI {}:", self.abi)?;
        for (index, (since, what, is_network)) in COVERAGE.iter().enumerate() {
            let separator = if index == 0 { "" } else { "," };
            let is_covered = self.abi >= *since && !(*is_network && self.leaves_network_open);
            write!(f, "{separator} {}{what}", if is_covered { "" } else { "not " })?;
        }
        Ok(())
    }
}

/// The inner error says why the kernel has no Landlock.
pub fn restrict(policy: &Policy) -> Result<Result<Version, &'static str>, RulesetError> {
    if policy.moves_files && is_handled(AccessFs::ReadFile) && !is_handled(AccessFs::Refer) {
        return Ok(Err("before Linux 5.19, it lets no file move to another folder"));
    }
    let mut handled = Ruleset::default()
        .handle_access(AccessFs::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?;
    if !matches!(policy.network, Network::Private { .. } | Network::Any) {
        handled = handled.handle_access(AccessNet::from_all(NEWEST))?;
    }
    let mut rules = handled.create()?;
    for grant in policy.grants.iter().filter(|it| !matches!(it.content, Content::Symlink(_))) {
        if let Ok(path) = PathFd::new(&grant.path) {
            rules = rules.add_rule(PathBeneath::new(path, access(grant.right, policy.starts)))?;
        }
    }
    rules = match &policy.network {
        Network::Connect(Peer::Port(port)) => rules
            .add_rule(NetPort::new(*port, AccessNet::ConnectTcp))?
            .add_rule(NetPort::new(DNS_PORT, AccessNet::ConnectTcp | AccessNet::ConnectSendUdp))?
            .add_rule(NetPort::new(0, AccessNet::BindUdp))?,
        // Its folder, since a server makes the file anew at each start.
        Network::Connect(Peer::SocketFile(file))
            if let Some(Ok(folder)) = file.parent().map(PathFd::new) =>
        {
            rules.add_rule(PathBeneath::new(folder, AccessFs::ResolveUnix))?
        }
        // Names may be looked up through a daemon.
        Network::Any if let Ok(root) = PathFd::new("/") => {
            rules.add_rule(PathBeneath::new(root, AccessFs::ResolveUnix))?
        }
        _ => rules,
    };
    Ok(match rules.restrict_self()?.landlock {
        LandlockStatus::Available { effective_abi, .. } => {
            Ok(Version { abi: effective_abi, leaves_network_open: policy.network == Network::Any })
        }
        LandlockStatus::NotEnabled => Err("the kernel's lsm= setting leaves it out"),
        LandlockStatus::NotImplemented => {
            Err("the kernel lacks it, or a container's filter hides it; it came with Linux 5.13")
        }
    })
}

fn is_handled(access: AccessFs) -> bool {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(access).is_ok()
}

fn access(right: Right, starts: Starts) -> BitFlags<AccessFs> {
    let read = make_bitflags!(AccessFs::{ReadFile | ReadDir});
    match right {
        Right::Read => read,
        Right::Run => read | AccessFs::Execute,
        Right::Write if starts == Starts::Anything => AccessFs::from_all(NEWEST),
        Right::Write => AccessFs::from_all(NEWEST) & !AccessFs::Execute,
        // Without `Refer`, nothing can be linked or moved to where it could be read.
        Right::Deposit => make_bitflags!(AccessFs::{MakeReg | WriteFile | Truncate | RemoveFile}),
    }
}
