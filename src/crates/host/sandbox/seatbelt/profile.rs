//! A [`Policy`] in Seatbelt's language, in which the last rule that matches decides.
//!
//! What a program needs of macOS changes with each release. So regraft's own profile denies by kind
//! (file data, the network, programs, services). That of a check denies all that it does not name.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use regraft_base::real_path::resolve;

use crate::sandbox::policy::{Content, Network, Peer, Policy, Right, Starts};

const OWN_START: &str = "(version 1)
(allow default)
(deny file-read-data file-write* file-mount file-unmount network-bind network-outbound process-exec* process-info* sysctl* mach-lookup appleevent-send lsopen signal)
";
const CHECK_START: &str = r#"(version 1)
(deny default)
(allow process-fork file-read-metadata file-read-xattr file-map-executable ipc-posix-sem system-socket)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow file-ioctl (literal "/dev/null") (literal "/dev/dtracehelper"))
(allow network-bind (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
"#;
/// Of the kernel's values, `kern.procargs2` would give the environment of the user's other processes.
const COMMON: &str = r#"(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os") (sysctl-name-prefix "kern.max") (sysctl-name-prefix "kern.usrstack") (sysctl-name-prefix "net.routetable.") (sysctl-name-prefix "sysctl.") (sysctl-name "kern.argmax") (sysctl-name "kern.bootargs") (sysctl-name "kern.boottime") (sysctl-name "kern.hostname") (sysctl-name "kern.ngroups") (sysctl-name "kern.secure_kernel") (sysctl-name "kern.version") (sysctl-name "security.mac.lockdown_mode_state") (sysctl-name "vm.loadavg"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.bsd.dirhelper"))
(allow file-read-data (literal "/") (subpath "/System/Library") (subpath "/System/Cryptexes") (subpath "/System/Volumes/Preboot/Cryptexes") (subpath "/usr/lib") (subpath "/usr/share") (subpath "/private/var/db/dyld") (subpath "/private/var/db/timezone") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))
(allow file-read-data file-write-data (literal "/dev/null") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
"#;
const NAME_LOOKUP: &str = r#"(allow network-outbound (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.dnssd.service") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
"#;
/// Homebrew's databases and keys. On Intel, they lie within `/usr`.
const SERVICES: &[&str] = &["/usr/local/etc", "/usr/local/var"];
const TOOLCHAIN: &[&str] = &[
    "/Applications/Xcode.app",
    "/Library/Developer/CommandLineTools",
    "/bin",
    "/opt/homebrew/Cellar",
    "/opt/homebrew/etc/ca-certificates",
    "/opt/homebrew/etc/openssl@3/openssl.cnf",
    "/opt/homebrew/lib",
    "/private/etc/ssl",
    "/private/var/select",
    "/usr/local/etc/ca-certificates",
    "/usr/local/etc/openssl@3/openssl.cnf",
];

pub fn for_itself(policy: &Policy) -> String {
    let own = env::current_exe().ok().filter(|_| policy.starts == Starts::Itself);
    let mut profile = [OWN_START, COMMON, &grants(policy), &rule(RUN, own)].concat();
    match &policy.network {
        Network::Connect(Peer::Port(port)) => {
            profile +=
                &format!("(allow network-outbound (remote tcp \"*:{port}\"))\n{NAME_LOOKUP}");
        }
        Network::Connect(Peer::SocketFile(file)) => {
            profile += &rule("allow network-outbound", [file])
        }
        Network::Any => profile += &format!("(allow network-outbound)\n{NAME_LOOKUP}"),
        Network::None | Network::Private { .. } => {}
    }
    profile
}

/// A check gets the machine's own loopback, but none of the ports that are `taken` there already.
pub fn for_check(policy: &Policy, scratch: &[&Path], hidden: &[PathBuf], taken: &[u16]) -> String {
    let closed = taken
        .iter()
        .map(|port| format!("(deny network-outbound (remote tcp \"localhost:{port}\"))\n"));
    // esbuild and Bun list each folder above a file that they read.
    let readable = scratch.iter().copied().chain(policy.opened.iter().map(PathBuf::as_path));
    let above: BTreeSet<_> = readable.flat_map(|it| it.ancestors().skip(1)).collect();
    [
        [CHECK_START, COMMON].concat(),
        grants(policy),
        rule("deny file-read-data", SERVICES),
        rule(RUN, TOOLCHAIN),
        rule_by("literal", "allow file-read-data", above),
        rule("allow file-read-data file-write* file-ioctl process-exec* network*", scratch),
        rule("deny file-read-data", hidden),
        closed.collect(),
    ]
    .concat()
}

const RUN: &str = "allow file-read-data process-exec*";

/// Seatbelt cannot show a folder with other contents, so such a grant gives nothing.
fn grants(policy: &Policy) -> String {
    let rights = [
        (Right::Read, "allow file-read-data"),
        (Right::Run, RUN),
        (Right::Write, "allow file-read-data file-write*"),
        (Right::Deposit, "allow file-write*"),
    ];
    let rules = rights.map(|(right, operations)| {
        let own = policy.grants.iter().filter(|it| it.right == right && it.content == Content::Own);
        rule(operations, own.map(|grant| &grant.path))
    });
    rules.concat()
}

fn rule(operations: &str, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    rule_by("subpath", operations, paths)
}

/// Empty for no paths, since a rule with no filter would hold for all.
fn rule_by(
    kind: &str,
    operations: &str,
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
) -> String {
    let filter = |path: &Path| {
        let text = resolve(path).to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
        format!(" ({kind} \"{text}\")")
    };
    let filters: String = paths.into_iter().map(|path| filter(path.as_ref())).collect();
    if filters.is_empty() { filters } else { format!("({operations}{filters})\n") }
}

/// From lines of `netstat` such as `tcp4  0  0  127.0.0.1.5432  *.*  LISTEN`.
pub fn listening_ports(netstat: &str) -> Vec<u16> {
    let listening = netstat.lines().filter(|line| line.trim_end().ends_with("LISTEN"));
    let ports = listening
        .filter_map(|line| line.split_whitespace().nth(3)?.rsplit('.').next()?.parse().ok());
    BTreeSet::from_iter(ports).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::{CheckPaths, Limits, Secrets, Storage};

    #[test]
    fn a_server_writes_only_to_its_storage_and_a_name_stays_text() {
        let storage = Storage {
            inbox: "/p/inbox".into(),
            verdicts: "/p/verdicts".into(),
            narrowed: "/p/narrowed".into(),
            state: Some("/state".into()),
        };
        let workspace = [r#"/a") (subpath "/"#.into()];
        let policy = Policy::server(&workspace, Some(&storage), None, &Secrets::default()).unwrap();
        let profile = for_itself(&policy);
        let (_, own) = profile.split_once(COMMON).unwrap();
        assert!(own.starts_with(r#"(allow file-read-data (subpath "/a\") (subpath \"")"#), "{own}");
        assert_eq!(
            own.lines()
                .filter(|it| it.contains("write") || it.contains("network"))
                .collect::<Vec<_>>(),
            [
                r#"(allow file-read-data file-write* (subpath "/state"))"#,
                r#"(allow file-write* (subpath "/p/inbox"))"#
            ]
        );
    }

    #[test]
    fn a_check_gets_its_copy_and_neither_the_checkout_nor_a_running_service() {
        let (copy, repository) = (Path::new("/store/copy/tree"), Path::new("/repo"));
        let paths = CheckPaths {
            copy,
            repository,
            installed: &["/repo/node_modules".into()],
            readable: &[],
        };
        let policy =
            Policy::check(&paths, Limits::chosen(None, None, None), &Secrets::default()).unwrap();
        let taken = listening_ports(
            "tcp4 0 0 127.0.0.1.5432 *.* LISTEN\ntcp4 0 0 10.0.0.2.999 10.0.0.1.443 ESTABLISHED\n",
        );
        let profile = for_check(
            &policy,
            &[Path::new("/store/copy")],
            &["/repo/node_modules/.env".into()],
            &taken,
        );
        assert!(!profile.contains(r#"(subpath "/repo")"#) && !profile.contains("999"), "{profile}");
        assert_eq!(profile.split_once(COMMON).unwrap().1.matches("file-write").count(), 1);
        let place = |text| profile.find(text).expect(text);
        assert!(
            place(r#""/repo/node_modules")"#)
                < place(r#"(deny file-read-data (subpath "/repo/node_modules/.env"))"#)
        );
        assert!(
            place("localhost:*")
                < place(r#"(deny network-outbound (remote tcp "localhost:5432"))"#)
        );
    }
}
