//! The processes around a server: Redis, workers, and engines.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Project, eventually};

/// Ends with the test.
pub struct Running(Child);

impl Running {
    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.0)
    }

    pub fn worker(checkout: &Project, redis: &Redis, flags: &[&str]) -> Self {
        let known = redis.workers_ever();
        let mut command = checkout.regraft(&["worker", "--workspace", ".", "--redis", &redis.url]);
        let worker = Self(command.args(flags).stderr(Stdio::null()).spawn().unwrap());
        eventually("the worker connects", || (redis.workers_ever() > known).then_some(()));
        worker
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// One that keeps nothing on disk, which is the worst case for a restart.
pub struct Redis {
    pub url: String,
    arguments: Vec<String>,
    folder: PathBuf,
    running: Option<Running>,
}

impl Redis {
    pub fn start(project: &Project) -> Self {
        // Another test may take the port between the two steps.
        eventually("redis-server starts", || {
            let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            Self::new(project, format!("redis://127.0.0.1:{port}"), &["--port", &port.to_string()])
        })
    }

    /// Its certificate is `ca.pem`'s, beside the project.
    pub fn with_tls(project: &Project) -> Self {
        let make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
        let script = format!(
            "cd ..; {make} -subj /CN=ca -keyout ca.key -out ca.pem && {make} -subj /CN=redis \
             -CA ca.pem -CAkey ca.key -keyout redis.key -out redis.pem \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        );
        project.shell(&script).success();
        eventually("redis-server starts", || {
            let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            let arguments = format!(
                "--port 0 --tls-port {port} --tls-cert-file redis.pem --tls-key-file redis.key \
                 --tls-auth-clients no"
            );
            let arguments: Vec<_> = arguments.split(' ').collect();
            Self::new(project, format!("rediss://127.0.0.1:{port}"), &arguments)
        })
    }

    pub fn on_unix_socket(project: &Project) -> Self {
        let socket = project.outside("redis.sock").display().to_string();
        let arguments = ["--port", "0", "--unixsocket", &socket];
        Self::new(project, format!("redis+unix://{socket}"), &arguments).unwrap()
    }

    fn new(project: &Project, url: String, arguments: &[&str]) -> Option<Self> {
        let arguments = arguments.iter().map(|it| it.to_string()).collect();
        let mut redis = Self { url, arguments, folder: project.outside(""), running: None };
        redis.launch().then_some(redis)
    }

    fn launch(&mut self) -> bool {
        let mut command = Command::new("redis-server");
        command.args(["--bind", "127.0.0.1", "--save", ""]).args(&self.arguments);
        let child = command.current_dir(&self.folder).stdout(Stdio::piped()).spawn();
        let running = self.running.insert(Running(child.expect("tests/install installs it")));
        let mut log = BufReader::new(running.0.stdout.as_mut().unwrap()).lines();
        log.any(|line| line.unwrap().to_lowercase().contains("ready to accept connections"))
    }

    pub fn kill(&mut self) {
        self.running = None;
    }

    pub fn start_again(&mut self) {
        eventually("redis-server starts again", || self.launch().then_some(()));
    }

    pub fn query<T: redis::FromRedisValue>(&self, words: &[&str]) -> T {
        let mut connection = redis::Client::open(&*self.url).unwrap().get_connection().unwrap();
        redis::Cmd::new().arg(words).query(&mut connection).unwrap()
    }

    fn workers_ever(&self) -> usize {
        self.query(&["ZCARD", "regraft:v1:default:workers"])
    }
}

/// The child of a process that has only one.
pub fn engine_of(parent: Pid) -> Pid {
    eventually("an engine runs", || {
        let threads = fs::read_dir(format!("/proc/{parent}/task")).unwrap().flatten();
        let lists = threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok());
        let children: String = lists.collect();
        Pid::from_raw(children.trim().parse().ok()?)
    })
}

pub fn resident_mebibytes(process: Pid) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<u64>().unwrap() >> 10
}

/// An engine that has been stopped, so that its next job stays open for as long as a test likes.
pub struct Frozen(Pid);

impl Frozen {
    pub fn new(engine: Pid) -> Self {
        kill_process(engine, Signal::STOP).unwrap();
        Self(engine)
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        let _ = kill_process(self.0, Signal::CONT);
    }
}
