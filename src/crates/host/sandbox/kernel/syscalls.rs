//! The system calls that a policy denies: the ways around Landlock and the namespaces.

use libc::*;

use super::seccomp::{Argument, Denied};
use crate::sandbox::policy::{Network, Peer, Policy, Starts};

#[rustfmt::skip]
const ESCAPES: &[c_long] = &[
    // Other processes.
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_pidfd_getfd,
    // Mounts and namespaces.
    SYS_mount, SYS_umount2, SYS_pivot_root, SYS_chroot, SYS_open_tree, SYS_move_mount, SYS_fsopen,
    SYS_fsconfig, SYS_fsmount, SYS_fspick, SYS_mount_setattr, SYS_setns, SYS_unshare,
    // Operations that no filter sees, and files without a path.
    SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register, SYS_open_by_handle_at,
    // The user's keys, and the kernel's insides.
    SYS_add_key, SYS_keyctl, SYS_request_key, SYS_bpf, SYS_perf_event_open, SYS_userfaultfd,
    SYS_fanotify_init, SYS_syslog,
];

/// Landlock lets these change any file that the user owns.
#[rustfmt::skip]
const METADATA: &[c_long] = &[SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat];

#[rustfmt::skip]
const EXTENDED_ATTRIBUTES: &[c_long] = &[
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr,
];

#[rustfmt::skip]
const SHARED_MEMORY_AND_QUEUES: &[c_long] = &[
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl,
    SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl, SYS_mq_open, SYS_mq_unlink,
];

/// Calls that newer architectures have only in their `*at` form.
#[cfg(target_arch = "x86_64")]
mod legacy {
    use super::*;
    pub const METADATA: &[c_long] =
        &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
    pub const FORK: &[c_long] = &[SYS_fork, SYS_vfork];
    pub const OPEN: Option<c_long> = Some(SYS_open);
}

#[cfg(not(target_arch = "x86_64"))]
mod legacy {
    use super::c_long;
    pub const METADATA: &[c_long] = &[];
    pub const FORK: &[c_long] = &[];
    pub const OPEN: Option<c_long> = None;
}

/// `_IOW('X', 32, struct fsxattr)`, which libc does not name.
const FS_IOC_FSSETXATTR: Ioctl = 0x401c_5820;
/// PostgreSQL needs a System V segment of a few bytes. There can be 4,096 of them.
const MAX_SEGMENT_BYTES: u64 = 64 << 10;
/// The rest of a socket's type is flags.
const SOCKET_KIND: c_int = 0xf;

pub fn denied(policy: &Policy, landlock_guards_truncation: bool) -> Denied {
    let mut denied = Denied::default();
    denied.always(ESCAPES);
    // Its flags are behind a pointer.
    denied.hide(&[SYS_clone3]);
    // `cp -p` passes over these only if they seem not to exist.
    denied.hide(EXTENDED_ATTRIBUTES);
    denied.when(SYS_clone, [has_flag(0, CLONE_NEWUSER)]);

    if policy.starts == Starts::Anything {
        // Two type into the terminal, for the shell outside to read. Two set a file's attributes.
        for request in [TIOCSTI, TIOCLINUX, FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR] {
            denied.when(SYS_ioctl, [is(1, request as c_int)]);
        }
        // A segment that no process has attached is memory that no limit counts.
        denied.when(SYS_shmget, [Argument::Above { index: 1, value: MAX_SEGMENT_BYTES }]);
    } else {
        deny_changes_to_files(&mut denied, landlock_guards_truncation);
        denied.always(SHARED_MEMORY_AND_QUEUES);
        // A program in memory has no path for Landlock to judge.
        denied.always(&[SYS_memfd_create]);
    }
    if policy.starts == Starts::Nothing {
        denied.always(&[SYS_execve, SYS_execveat]);
    }
    if matches!(policy.starts, Starts::Nothing | Starts::Successor) {
        denied.always(legacy::FORK);
        denied.when(SYS_clone, [Argument::Has { index: 0, mask: CLONE_THREAD, value: 0 }]);
    }
    deny_network(&mut denied, &policy.network);
    denied
}

pub fn summary(policy: &Policy) -> &'static str {
    match policy.starts {
        Starts::Anything if policy.network == Network::None => {
            "extended attributes, sockets, ptrace, mounts, io_uring"
        }
        Starts::Anything => "extended attributes, ptrace, mounts, io_uring",
        Starts::Itself | Starts::Nothing | Starts::Successor => {
            "file metadata, sockets, ptrace, mounts, io_uring"
        }
    }
}

fn deny_changes_to_files(denied: &mut Denied, landlock_guards_truncation: bool) {
    denied.always(METADATA);
    denied.always(legacy::METADATA);
    // Others can set the attributes of a file that is open only for reading.
    let harmless = [FIOCLEX, FIONBIO, FIONREAD, TCGETS, TCGETS2, TIOCGWINSZ];
    denied.when(SYS_ioctl, is_none_of(1, harmless.map(|request| request as c_int)));
    if landlock_guards_truncation {
        return;
    }
    denied.always(&[SYS_truncate]);
    denied.hide(&[SYS_openat2]);
    for (call, index) in legacy::OPEN.map(|open| (open, 1)).into_iter().chain([(SYS_openat, 2)]) {
        // Neither mode counts as writing, and O_TRUNC empties the file all the same.
        for mode in [O_RDONLY, O_WRONLY | O_RDWR] {
            let (mask, value) = (O_WRONLY | O_RDWR | O_TRUNC, mode | O_TRUNC);
            denied.when(call, [Argument::Has { index, mask, value }]);
        }
    }
}

fn deny_network(denied: &mut Denied, network: &Network) {
    match network {
        Network::Private { .. } => {
            // A namespace does not hold every family: vsock reaches a virtual machine's host.
            return denied
                .when(SYS_socket, is_none_of(0, [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK]));
        }
        Network::Any => return,
        Network::None => denied.always(&[SYS_socket, SYS_connect]),
        Network::Connect(Peer::SocketFile(_)) => {
            denied.when(SYS_socket, is_none_of(0, [AF_UNIX]));
        }
        Network::Connect(Peer::Port(_)) => {
            denied.when(SYS_socket, is_none_of(0, [AF_INET, AF_INET6]));
            // Landlock's ports do not bind SCTP or MPTCP.
            denied.when(SYS_socket, is_none_of(2, [0, IPPROTO_TCP, IPPROTO_UDP]));
            denied.when(SYS_socket, [is_kind(SOCK_SEQPACKET)]);
        }
    }
    denied.always(&[SYS_bind, SYS_listen]);
    // One of a pair of datagram sockets can send to any other.
    for kind in [SOCK_DGRAM, SOCK_RAW] {
        denied.when(SYS_socketpair, [is_kind(kind)]);
    }
    // TCP Fast Open connects without `connect`.
    for (call, index) in [(SYS_sendto, 3), (SYS_sendmsg, 2), (SYS_sendmmsg, 3)] {
        denied.when(call, [has_flag(index, MSG_FASTOPEN)]);
    }
}

fn is(index: u8, value: c_int) -> Argument {
    Argument::Has { index, mask: !0, value }
}

fn has_flag(index: u8, flag: c_int) -> Argument {
    Argument::Has { index, mask: flag, value: flag }
}

fn is_kind(kind: c_int) -> Argument {
    Argument::Has { index: 1, mask: SOCKET_KIND, value: kind }
}

fn is_none_of<const N: usize>(index: u8, values: [c_int; N]) -> [Argument; N] {
    values.map(|value| Argument::IsNot { index, value })
}
