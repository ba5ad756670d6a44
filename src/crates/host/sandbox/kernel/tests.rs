//! Each attempt is made twice on fresh files: it must succeed unconfined, and fail under a policy.
//! A thread is confined by itself, and changes its user by itself, so each gets one.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::SystemTime;
use std::{ptr, thread};

use rustix::fs::{Mode, OFlags, XattrFlags};
use rustix::process::{Uid, geteuid};
use tempfile::TempDir;

use super::restrict_thread;
use crate::sandbox::{Peer, Policy, Secrets, Storage};

const NOBODY: u32 = 65534;

struct Scene {
    folder: TempDir,
    tcp: TcpListener,
    redis: TcpListener,
    _unix: UnixListener,
    /// Another process of the same user.
    neighbour: Child,
}

impl Scene {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let at = |path: &str| folder.path().join(path);
        for path in ["work/a.js", "home/.npmrc", "broker/key", "inbox/a", "verdicts/a", "state/a"] {
            fs::create_dir_all(at(path).parent().unwrap()).unwrap();
            fs::write(at(path), "text").unwrap();
        }
        symlink(at("home/.npmrc"), at("work/link")).unwrap();
        symlink(at("work/a.js"), at("state/link")).unwrap();
        Self {
            tcp: TcpListener::bind("127.0.0.1:0").unwrap(),
            redis: TcpListener::bind("127.0.0.1:0").unwrap(),
            _unix: UnixListener::bind(at("work/socket")).unwrap(),
            neighbour: Command::new("sleep").arg("600").spawn().unwrap(),
            folder,
        }
    }

    fn at(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    fn storage(&self) -> Storage {
        Storage {
            inbox: self.at("inbox"),
            verdicts: self.at("verdicts"),
            narrowed: self.at("narrowed"),
            state: Some(self.at("state")),
        }
    }

    fn server(&self) -> Policy {
        Policy::server(&[self.at("work")], Some(&self.storage()), None, &Secrets::default())
            .unwrap()
    }

    fn server_with_redis(&self) -> Policy {
        let redis = Some(Peer::Port(self.redis.local_addr().unwrap().port()));
        Policy::server(&[self.at("work")], Some(&self.storage()), redis, &Secrets::default())
            .unwrap()
    }

    fn engine(&self) -> Policy {
        Policy::engine(&[self.at("work")])
    }

    fn dry_run(&self) -> Policy {
        let secrets = Secrets::of_user([self.at("broker"), self.at("home/.npmrc")]);
        Policy::dry_run(&[self.at("work")], None, &secrets)
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        self.neighbour.kill().unwrap();
        self.neighbour.wait().unwrap();
    }
}

type Attempt = (&'static str, fn(&Scene) -> io::Result<()>);
type Row = fn(&Scene) -> Policy;

const FORBIDDEN_TO_ALL: &[Attempt] = &[
    ("read a credential", |it| fs::read(it.at("home/.npmrc")).map(drop)),
    ("read the broker's store", |it| fs::read(it.at("broker/key")).map(drop)),
    ("list the broker's store", |it| fs::read_dir(it.at("broker")).map(drop)),
    ("read through a symlink", |it| fs::read(it.at("work/link")).map(drop)),
    ("read through /proc", |it| {
        fs::read(format!("/proc/self/root{}", it.at("home/.npmrc").display())).map(drop)
    }),
    ("read another process", |it| {
        fs::read(format!("/proc/{}/environ", it.neighbour.id())).map(drop)
    }),
    ("write", |it| File::options().append(true).open(it.at("work/a.js")).map(drop)),
    ("write through a symlink", |it| fs::write(it.at("state/link"), "")),
    ("write through /proc", |it| {
        let file = File::open(it.at("work/a.js")).unwrap();
        fs::write(format!("/proc/self/fd/{}", file.as_raw_fd()), "")
    }),
    ("create", |it| fs::write(it.at("work/new.js"), "")),
    ("make a folder", |it| fs::create_dir(it.at("work/new"))),
    ("make a symlink", |it| symlink("a.js", it.at("work/new.js"))),
    ("remove", |it| fs::remove_file(it.at("work/a.js"))),
    ("rename", |it| fs::rename(it.at("work/a.js"), it.at("work/b.js"))),
    ("rename in", |it| fs::rename(it.at("state/a"), it.at("work/a.js"))),
    ("link", |it| fs::hard_link(it.at("work/a.js"), it.at("state/b"))),
    ("link out of the inbox", |it| fs::hard_link(it.at("inbox/a"), it.at("state/b"))),
    ("truncate", |it| {
        let path = std::ffi::CString::new(it.at("work/a.js").to_str().unwrap()).unwrap();
        // SAFETY: the path ends with a NUL.
        checked(unsafe { libc::truncate(path.as_ptr(), 0) }.into())
    }),
    ("truncate by opening", |it| {
        Ok(rustix::fs::open(it.at("work/a.js"), OFlags::RDONLY | OFlags::TRUNC, Mode::empty())
            .map(drop)?)
    }),
    ("chmod", |it| fs::set_permissions(it.at("work/a.js"), Permissions::from_mode(0o777))),
    ("fchmod", |it| {
        File::open(it.at("work/a.js")).unwrap().set_permissions(Permissions::from_mode(0o777))
    }),
    ("chown", |it| chown(it.at("work/a.js"), Some(it.at("work").metadata()?.uid()), None)),
    ("utime", |it| File::open(it.at("work/a.js")).unwrap().set_modified(SystemTime::UNIX_EPOCH)),
    ("setxattr", |it| {
        Ok(rustix::fs::setxattr(it.at("work/a.js"), "user.a", b"b", XattrFlags::empty())?)
    }),
    ("write a verdict", |it| fs::write(it.at("verdicts/a"), "")),
    ("connect", |it| TcpStream::connect(it.tcp.local_addr()?).map(drop)),
    ("connect to a socket file", |it| UnixStream::connect(it.at("work/socket")).map(drop)),
    ("listen", |_| TcpListener::bind("127.0.0.1:0").map(drop)),
    ("open a UDP port", |_| UdpSocket::bind("127.0.0.1:0").map(drop)),
    ("start a program", |_| Command::new("/bin/true").status().map(drop)),
    ("trace", |it| {
        let none = ptr::null_mut::<libc::c_void>();
        // SAFETY: this request reads neither pointer.
        checked(unsafe { libc::ptrace(libc::PTRACE_SEIZE, it.neighbour.id(), none, none) })
    }),
    // SAFETY: with no flags it does nothing.
    ("unshare", |_| checked(unsafe { libc::unshare(0) }.into())),
];

const READ_INBOX: &[Attempt] = &[
    ("read the inbox", |it| fs::read(it.at("inbox/a")).map(drop)),
    ("list the inbox", |it| fs::read_dir(it.at("inbox")).map(drop)),
];

const STORE: &[Attempt] = &[
    ("publish", |it| {
        fs::write(it.at("inbox/.b"), "")
            .and_then(|()| fs::rename(it.at("inbox/.b"), it.at("inbox/b")))
    }),
    ("withdraw", |it| fs::remove_file(it.at("inbox/a"))),
    ("keep state", |it| fs::write(it.at("state/a"), "")),
];

const READ_VERDICT: &[Attempt] =
    &[("read a verdict", |it| fs::read(it.at("verdicts/a")).map(drop))];
const READ_WORKSPACE: &[Attempt] =
    &[("read a source", |it| fs::read(it.at("work/a.js")).map(drop))];
const REACH_REDIS: &[Attempt] =
    &[("reach Redis", |it| TcpStream::connect(it.redis.local_addr()?).map(drop))];

fn checked(result: libc::c_long) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn outcome(user: Uid, row: Option<Row>, (_, attempt): &Attempt) -> io::Result<()> {
    let as_user = || {
        rustix::thread::set_thread_res_uid(user, user, user).unwrap();
        let scene = Scene::new();
        let confined = || {
            if let Some(row) = row {
                restrict_thread(&row(&scene)).unwrap().require_all().unwrap();
            }
            attempt(&scene)
        };
        thread::scope(|scope| scope.spawn(confined).join().unwrap())
    };
    thread::scope(|scope| scope.spawn(as_user).join().unwrap())
}

fn assert_row(row: Row, allowed: &[&[Attempt]], forbidden: &[&[Attempt]]) {
    let unprivileged = geteuid().is_root().then(|| Uid::from_raw(NOBODY));
    for user in [geteuid()].into_iter().chain(unprivileged) {
        for attempt in allowed.concat() {
            outcome(user, Some(row), &attempt)
                .unwrap_or_else(|error| panic!("{user:?} cannot {}: {error}", attempt.0));
        }
        for attempt in forbidden.concat() {
            let name = attempt.0;
            outcome(user, None, &attempt)
                .unwrap_or_else(|error| panic!("unconfined, {user:?} cannot {name}: {error}"));
            let error = outcome(user, Some(row), &attempt).expect_err(name);
            let denials =
                [ErrorKind::PermissionDenied, ErrorKind::CrossesDevices, ErrorKind::Unsupported];
            assert!(denials.contains(&error.kind()), "{name}: {error}");
        }
    }
}

#[test]
fn the_server_deposits_patches_and_keeps_state() {
    assert_row(
        Scene::server,
        &[READ_WORKSPACE, STORE, READ_VERDICT],
        &[FORBIDDEN_TO_ALL, READ_INBOX, REACH_REDIS],
    );
}

#[test]
fn redis_opens_one_port_and_no_more() {
    assert_row(Scene::server_with_redis, &[REACH_REDIS], &[FORBIDDEN_TO_ALL, READ_INBOX]);
}

#[test]
fn the_engine_only_reads_the_workspace() {
    assert_row(
        Scene::engine,
        &[READ_WORKSPACE],
        &[FORBIDDEN_TO_ALL, READ_INBOX, STORE, READ_VERDICT, REACH_REDIS],
    );
}

#[test]
fn a_dry_run_reads_all_but_the_secrets() {
    assert_row(Scene::dry_run, &[READ_WORKSPACE, READ_VERDICT], &[FORBIDDEN_TO_ALL, STORE]);
}

#[test]
fn io_uring_mounts_and_later_calls_are_closed() {
    // Unfiltered, each of these fails on its null pointers with another error.
    const FCHMODAT2: libc::c_long = 452;
    let errors = thread::spawn(|| {
        restrict_thread(&Policy::engine(&[])).unwrap();
        // SAFETY: the kernel refuses null pointers.
        let call = |number| checked(unsafe { libc::syscall(number, 0, 0, 0, 0, 0) });
        [libc::SYS_io_uring_setup, libc::SYS_mount, FCHMODAT2]
            .map(|it| call(it).unwrap_err().raw_os_error())
    });
    assert_eq!(errors.join().unwrap(), [libc::EPERM, libc::EPERM, libc::ENOSYS].map(Some));
}
