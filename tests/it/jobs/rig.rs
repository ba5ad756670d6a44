//! A server on either queue. With Redis, a separate worker runs the jobs.

use std::path::PathBuf;

use rustix::process::Pid;
use serde_json::{Value, json};

use super::processes::{Frozen, Redis, Running, engine_of};
use crate::support::{Project, Server, watch_until};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Queue {
    Sqlite,
    Redis,
}

/// The fields are dropped in this order.
pub struct Rig {
    server: Option<Server>,
    pub worker: Option<Running>,
    pub redis: Option<Redis>,
    pub project: Project,
    flags: Vec<String>,
}

impl Rig {
    /// Every refactoring is answered with a job's id.
    pub fn new(queue: Queue, project: Project, flags: &[&str]) -> Self {
        Self::with_engine_flags(queue, project, flags, &[])
    }

    pub fn with_engine_flags(
        queue: Queue,
        project: Project,
        flags: &[&str],
        engine_flags: &[&str],
    ) -> Self {
        let redis = (queue == Queue::Redis).then(|| Redis::start(&project));
        let worker = redis.as_ref().map(|redis| Running::worker(&project, redis, engine_flags));
        let own = match &redis {
            Some(redis) => &["--redis", &redis.url, "--no-worker"],
            None => engine_flags,
        };
        let flags = [&["--reply-within", "0"], flags, own].concat();
        let flags = flags.into_iter().map(String::from).collect();
        let mut rig = Self { server: None, worker, redis, project, flags };
        rig.start();
        rig
    }

    /// Calls wait for their jobs, for longer than any test takes.
    pub fn patient() -> Self {
        let flags = ["--reply-within", "600"].map(String::from).into();
        let project = Project::example();
        let mut rig = Self { server: None, worker: None, redis: None, project, flags };
        rig.start();
        rig
    }

    pub fn server(&self) -> &Server {
        self.server.as_ref().unwrap()
    }

    /// Dropping it is `kill -9`.
    pub fn take_server(&mut self) -> Server {
        self.server.take().unwrap()
    }

    pub fn start(&mut self) {
        let mut command = Server::command(&self.project);
        command.arg("--state-dir").arg(self.project.outside("state")).args(&self.flags);
        self.server = Some(Server::spawn(&mut command));
    }

    pub fn store_path(&self) -> PathBuf {
        let files = self.project.outside("state/jobs").read_dir().unwrap();
        let mut paths = files.map(|entry| entry.unwrap().path());
        paths.find(|path| path.extension().is_some_and(|it| it == "sqlite")).unwrap()
    }

    /// The one that runs jobs.
    pub fn engine(&self) -> Pid {
        engine_of(self.worker.as_ref().map_or_else(|| self.server().pid(), Running::pid))
    }

    pub fn freeze_engine(&self) -> Frozen {
        let nothing = json!({ "pattern": "nowhere()", "replacement": "never()" });
        let reply = self.run("ast_rewrite", nothing).unwrap();
        assert!(reply.contains("no patch was made"), "{reply}");
        Frozen::new(self.engine())
    }

    /// Returns the job's id.
    #[track_caller]
    pub fn submit(&self, tool: &str, arguments: Value) -> String {
        id_in(&self.server().call(tool, arguments).unwrap(), "job-")
    }

    pub fn status(&self, arguments: Value) -> Result<String, String> {
        self.server().call("job_status", arguments)
    }

    #[track_caller]
    pub fn status_once(&self, id: &str, expected: &str) -> String {
        let status = || self.status(json!({ "id": id })).unwrap();
        watch_until(&format!("{id} says {expected:?}"), status, |it| it.contains(expected))
    }

    pub fn result(&self, job: &str) -> Result<String, String> {
        watch_until(&format!("{job} ends"), || self.status(json!({ "id": job })), |it| !is_open(it))
    }

    pub fn run(&self, tool: &str, arguments: Value) -> Result<String, String> {
        match self.server().call(tool, arguments) {
            reply if is_open(&reply) => self.result(&id_in(&reply.unwrap(), "job-")),
            reply => reply,
        }
    }

    /// Returns the id of a patch that adds this file.
    #[track_caller]
    pub fn create(&self, file: &str, on_patch: Option<&str>) -> String {
        id_in(&self.run("source_edit", creation(file, on_patch)).unwrap(), "patch-")
    }

    pub fn inbox(&self) -> Vec<String> {
        let name = |path: PathBuf| path.file_stem().unwrap().to_str().unwrap().to_owned();
        self.project.inbox().into_iter().map(name).collect()
    }
}

pub fn creation(file: &str, on_patch: Option<&str>) -> Value {
    json!({ "file": file, "new_text": "1;\n", "title": format!("Add {file}"), "on_patch": on_patch })
}

fn is_open(reply: &Result<String, String>) -> bool {
    reply.as_ref().is_ok_and(|text| text.starts_with("Not done yet"))
}

#[track_caller]
pub fn id_in(reply: &str, prefix: &str) -> String {
    let start = reply.find(prefix).unwrap_or_else(|| panic!("no {prefix} id in: {reply}"));
    reply[start..][..prefix.len() + 12].to_owned()
}
