//! A mock of GitHub's and GitLab's REST APIs for pull requests, built from their documented replies.
//! Git's side of it is `git http-backend`.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::repo::Repo;
use crate::support::RunExt;

pub const TOKEN: &str = "ghp_mock0123456789";

pub struct Forge {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    pub pulls: Vec<Value>,
    /// One for each of the next requests to the API. After them, it behaves.
    pub script: VecDeque<Turn>,
    /// It hangs up on this many of git's next pushes.
    pub dropped_pushes: usize,
}

pub enum Turn {
    Behave,
    /// The status, extra header lines and body.
    Reply(u16, String, Value),
    /// Does what is asked, then kills the process whose id is in this file instead of answering.
    Kill(PathBuf),
}

impl Forge {
    pub fn github(repo: &Repo) -> Self {
        Self::serve(repo, "github", "acme/app")
    }

    pub fn gitlab(repo: &Repo) -> Self {
        Self::serve(repo, "gitlab", "acme/web/app")
    }

    /// Pushes `main` to it, and sets the broker up for pull requests to the remote `origin`.
    fn serve(repo: &Repo, kind: &str, project: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/{project}", listener.local_addr().unwrap());
        let bare = repo.outside("forge.git");
        repo.sh(&format!("git clone -q --bare . ../forge.git; git remote add origin {url}.git"));
        repo.configure(&format!("deliver = 'pr'\nforge = '{kind}'\nforge-token-file = 'token'"));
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
    if let Some((method, target)) = head[0].split_once(' ').filter(|it| it.1.contains(".git/")) {
        let user = if target.contains("/web/") { "oauth2" } else { "x-access-token" };
        let expected = format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{TOKEN}")));
        let given = head.iter().filter(|it| it.to_lowercase().starts_with("authorization:"));
        let answer = match given.count() {
            2.. => b"400 Duplicate header\r\n\r\n".to_vec(),
            _ if header("authorization") != Some(&expected) => b"401 X\r\n\r\n".to_vec(),
            _ if target.contains("/git-receive-pack") && state.dropped_pushes > 0 => {
                state.dropped_pushes -= 1;
                return;
            }
            _ => serve_git(bare, method, target, header, &body),
        };
        return stream.write_all(&[b"HTTP/1.0 ", &answer[..]].concat()).unwrap();
    }
    assert_eq!(header("x-github-api-version"), None, "GitHub retires each version");
    let turn = state.script.pop_front().unwrap_or(Turn::Behave);
    let (status, answer) = match &turn {
        Turn::Reply(status, _, answer) => (*status, answer.clone()),
        _ if header("user-agent").is_none() => (403, Value::Null),
        _ if header("authorization") != Some(&format!("Bearer {TOKEN}")) => {
            (401, json!({ "message": "Bad credentials" }))
        }
        _ if head[0].contains("/api/v4/") => {
            behave_as_gitlab(&mut state.pulls, &head[0], &body, bare)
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

fn serve_git<'a>(
    bare: &Path,
    method: &str,
    target: &str,
    header: impl Fn(&str) -> Option<&'a str>,
    body: &[u8],
) -> Vec<u8> {
    let inside = target.split_once(".git").unwrap().1.split(' ').next().unwrap();
    let (path, query) = inside.split_once('?').unwrap_or((inside, ""));
    let mut backend = Command::new("git");
    backend.arg("http-backend").env("GIT_PROJECT_ROOT", bare).envs([
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", "tester"),
        ("REQUEST_METHOD", method),
        ("PATH_INFO", path),
        ("QUERY_STRING", query),
        ("CONTENT_TYPE", header("content-type").unwrap_or_default()),
        ("HTTP_CONTENT_ENCODING", header("content-encoding").unwrap_or_default()),
    ]);
    let mut backend = backend.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    backend.stdin.take().unwrap().write_all(body).unwrap();
    [b"200 OK\r\n".to_vec(), backend.wait_with_output().unwrap().stdout].concat()
}

fn behave_as_gitlab(
    pulls: &mut Vec<Value>,
    request: &str,
    body: &[u8],
    bare: &Path,
) -> (u16, Value) {
    let Some((method, rest)) =
        request.split_once(" /api/v4/projects/acme%2Fweb%2Fapp/merge_requests")
    else {
        return (404, json!({ "message": "404 Project Not Found" }));
    };
    if method == "GET" {
        let query = rest.replace("%2F", "/");
        let is_wanted = |it: &&Value| query.contains(it["source_branch"].as_str().unwrap());
        return (200, pulls.iter().filter(is_wanted).cloned().collect());
    }
    let mut pull: Value = serde_json::from_slice(body).unwrap();
    let branch = pull["source_branch"].as_str().unwrap();
    pull["sha"] = Command::new("git")
        .arg("-C")
        .arg(bare)
        .args(["rev-parse", branch])
        .run()
        .stdout
        .trim()
        .into();
    (pull["id"], pull["iid"]) = (9000.into(), (pulls.len() + 1).into());
    pull["state"] = "opened".into();
    pulls.push(pull.clone());
    (201, pull)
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
