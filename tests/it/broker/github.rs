//! A mock of GitHub's REST API for pull requests, built from its documented replies. Git's side of
//! it is a bare repository, which `url.<base>.insteadOf` stands in for the address.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::repo::Repo;
use crate::support::RunExt;

pub const TOKEN: &str = "ghp_mock0123456789";

pub struct GitHub {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    pub pulls: Vec<Value>,
    /// One for each of the next requests. After them, it behaves.
    pub script: VecDeque<Turn>,
}

pub enum Turn {
    Behave,
    /// The status, extra header lines and body.
    Reply(u16, String, Value),
    /// Does what is asked, then kills the process whose id is in this file instead of answering.
    Kill(PathBuf),
}

impl GitHub {
    /// Pushes `main` to it, and sets the broker up for pull requests.
    pub fn serve(repo: &Repo) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/acme/app", listener.local_addr().unwrap());
        let bare = repo.outside("forge.git");
        repo.sh(&format!(
            "git clone -q --bare . ../forge.git; git config --global 'url.{}.insteadOf' {url}.git",
            bare.display()
        ));
        repo.configure(&format!(
            "deliver = 'pr'\nforge = 'github'\nforge-url = '{url}'\nforge-token-file = 'token'"
        ));
        std::fs::write(repo.outside("broker/token"), format!("{TOKEN}\n")).unwrap();

        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        thread::spawn(move || {
            listener.incoming().for_each(|stream| converse(&stream.unwrap(), &shared, &bare))
        });
        Self { url, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

fn converse(mut stream: &TcpStream, state: &Mutex<State>, bare: &Path) {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let header = |name: &str| {
        head.iter()
            .find_map(|line| line.split_once(": ").filter(|it| it.0.eq_ignore_ascii_case(name)))
            .map(|it| it.1)
    };
    let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();

    let mut state = state.lock().unwrap();
    let turn = state.script.pop_front().unwrap_or(Turn::Behave);
    let (status, answer) = match &turn {
        Turn::Reply(status, _, answer) => (*status, answer.clone()),
        _ if header("user-agent").is_none() => (403, Value::Null),
        _ if header("authorization") != Some(&format!("Bearer {TOKEN}")) => {
            (401, json!({ "message": "Bad credentials" }))
        }
        _ => behave(&mut state.pulls, &head[0], &body, bare),
    };
    let headers = match turn {
        Turn::Kill(file) => {
            let pid = std::fs::read_to_string(file).unwrap().trim().parse().unwrap();
            return kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL).unwrap();
        }
        Turn::Reply(_, headers, _) => headers,
        Turn::Behave => String::new(),
    };
    let answer = answer.to_string();
    write!(
        stream,
        "HTTP/1.1 {status} X\r\n{headers}connection: close\r\ncontent-length: {}\r\n\r\n{answer}",
        answer.len()
    )
    .unwrap();
}

fn behave(pulls: &mut Vec<Value>, request: &str, body: &[u8], bare: &Path) -> (u16, Value) {
    if let Some(query) = request.strip_prefix("GET /api/v3/repos/acme/app/pulls?") {
        let query = query.replace("%3A", ":").replace("%2F", "/");
        let is_wanted = |pull: &&Value| {
            query.contains(&format!("head=acme:{} ", pull["head"]["ref"].as_str().unwrap()))
                && (query.contains("state=all") || pull["state"] == "open")
        };
        return (200, pulls.iter().filter(is_wanted).cloned().collect());
    }
    if !request.starts_with("POST /api/v3/repos/acme/app/pulls ") {
        return (404, json!({ "message": "Not Found" }));
    }
    let mut pull: Value = serde_json::from_slice(body).unwrap();
    let branch = pull["head"].as_str().unwrap().to_owned();
    let tip =
        Command::new("git").arg("-C").arg(bare).args(["rev-parse", "--verify", &branch]).run();
    let invalid =
        |error: Value| (422, json!({ "message": "Validation Failed", "errors": [error] }));
    if tip.status != Some(0) {
        return invalid(json!({ "resource": "PullRequest", "field": "head", "code": "invalid" }));
    }
    if pull["body"].as_str().unwrap().chars().count() > 65_536 {
        return invalid(
            json!({ "code": "custom", "field": "body", "message": "body is too long (maximum is 65536 characters)" }),
        );
    }
    if pulls.iter().any(|it| it["head"]["ref"] == branch && it["state"] == "open") {
        return invalid(
            json!({ "code": "custom", "message": format!("A pull request already exists for acme:{branch}.") }),
        );
    }
    pull["head"] = json!({ "ref": branch, "sha": tip.stdout.trim() });
    (pull["number"], pull["state"]) = ((pulls.len() + 1).into(), "open".into());
    pulls.push(pull.clone());
    (201, pull)
}
