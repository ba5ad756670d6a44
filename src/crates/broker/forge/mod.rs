//! Pull requests on GitHub, Gitea and Forgejo, and GitLab's merge requests.

mod address;
mod push;
mod reply;

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use clap::ValueEnum;
use regraft_base::error::Result;
use regraft_host::serving::Secret;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ureq::{Agent, RequestBuilder};

use self::address::Address;
pub use self::address::web_address;
pub use self::push::explain_git_failure;
use self::reply::Reply;
use crate::BrokerError;

pub const TOKEN_VARIABLE: &str = "REGRAFT_FORGE_TOKEN";
const TIMEOUT: Duration = Duration::from_secs(60);
const PAGE_SIZE: usize = 50;
/// Gitea cannot filter by branch. The pull request of an interrupted delivery is among the newest.
const MAX_PAGES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ForgeKind {
    /// GitHub or GitHub Enterprise
    Github,
    /// GitLab
    Gitlab,
    /// Gitea or Forgejo
    #[value(alias = "forgejo")]
    #[serde(alias = "forgejo")]
    Gitea,
}

pub struct Forge {
    address: Address,
    token_file: Option<PathBuf>,
}

pub struct PullRequest<'a> {
    pub title: &'a str,
    pub body: &'a str,
    pub branch: &'a str,
    pub base: &'a str,
    pub commit: &'a str,
}

pub struct Found {
    pub url: String,
    pub is_open: bool,
}

impl Forge {
    pub fn new(url: &str, kind: Option<ForgeKind>, token_file: Option<PathBuf>) -> Result<Self> {
        Ok(Self { address: Address::parse(url, kind)?, token_file })
    }

    pub fn url(&self) -> &str {
        &self.address.web
    }

    /// The user name that goes with a token in git's requests.
    pub fn git_user(&self) -> &'static str {
        if self.address.kind == ForgeKind::Gitlab { "oauth2" } else { "x-access-token" }
    }

    /// Read at each use, so that a token in a file can be replaced without a restart.
    pub fn token(&self) -> Result<Secret> {
        let (origin, text) = match &self.token_file {
            Some(file) => {
                (file.display().to_string(), fs::read_to_string(file).map_err(|e| e.to_string()))
            }
            None => {
                (TOKEN_VARIABLE.to_owned(), env::var(TOKEN_VARIABLE).map_err(|e| e.to_string()))
            }
        };
        let token =
            text.and_then(|text| Secret::new(&text).ok_or("it is not one word of ASCII".into()));
        token.map_err(|reason| {
            let cause = format!("{origin} gives no token for the forge: {reason}");
            let remedy = "Put a token that may push and open pull requests in REGRAFT_FORGE_TOKEN, \
                          or in the file that --forge-token-file names.";
            BrokerError::Setting { cause, remedy }.into()
        })
    }

    /// The pull request for this commit, whether it is open or not.
    pub fn find(&self, token: &Secret, branch: &str, commit: &str) -> Result<Option<Found>> {
        let agent = agent();
        for page in 1..=MAX_PAGES {
            let request = agent
                .get(&self.address.pulls)
                .query("state", "all")
                .query("page", page.to_string());
            let request = match self.address.kind {
                ForgeKind::Github => {
                    request.query("head", format!("{}:{branch}", self.address.owner))
                }
                ForgeKind::Gitlab => request.query("source_branch", branch),
                ForgeKind::Gitea => request.query("limit", PAGE_SIZE.to_string()),
            };
            let reply = Reply::read(authorized(request, token).call(), token)?;
            let Some(listed) = reply.body_if(200).and_then(Value::as_array) else {
                return Err(reply.into_error());
            };
            let (head, open) = match self.address.kind {
                ForgeKind::Gitlab => ("/sha", "opened"),
                _ => ("/head/sha", "open"),
            };
            if let Some(found) =
                listed.iter().find(|it| it.pointer(head).is_some_and(|it| it == commit))
            {
                return Ok(Some(Found {
                    url: self.address_in(found)?,
                    is_open: found["state"] == open,
                }));
            }
            if listed.is_empty() || self.address.kind != ForgeKind::Gitea {
                break;
            }
        }
        Ok(None)
    }

    /// Returns its address, also if it was there already.
    pub fn open(&self, token: &Secret, new: &PullRequest<'_>) -> Result<String> {
        let PullRequest { title, body, branch, base, .. } = new;
        let body = match self.address.kind {
            ForgeKind::Gitlab => json!({
                "title": title, "description": body, "source_branch": branch, "target_branch": base
            }),
            _ => json!({ "title": title, "body": body, "head": branch, "base": base }),
        };
        let request = authorized(agent().post(&self.address.pulls), token);
        let reply =
            Reply::read(request.content_type("application/json").send(body.to_string()), token)?;
        if let Some(created) = reply.body_if(201) {
            return self.address_in(created);
        }
        if reply.says_it_exists()
            && let Some(found) = self.find(token, new.branch, new.commit)?
        {
            return Ok(found.url);
        }
        Err(reply.into_error())
    }

    /// Made from our own settings, so that no reply can put another link on the review page.
    fn address_in(&self, pull_request: &Value) -> Result<String> {
        let (key, folder) = match self.address.kind {
            ForgeKind::Github => ("number", "pull"),
            ForgeKind::Gitlab => ("iid", "-/merge_requests"),
            ForgeKind::Gitea => ("number", "pulls"),
        };
        let number = pull_request[key].as_u64().ok_or_else(|| BrokerError::Forge {
            cause: "the forge's reply has no pull request number".into(),
            remedy: "Check --forge and --forge-url.",
            retry_after: None,
        })?;
        Ok(format!("{}/{folder}/{number}", self.address.web))
    }
}

fn agent() -> Agent {
    Agent::config_builder()
        .tls_config(regraft_host::tls::config())
        .user_agent(concat!("regraft/", env!("CARGO_PKG_VERSION")))
        .timeout_global(Some(TIMEOUT))
        .max_redirects(0)
        .http_status_as_error(false)
        .build()
        .into()
}

/// Each forge takes the same headers. GitHub retires its API versions, and answers a request that
/// names none by the oldest that it still has.
fn authorized<Body>(request: RequestBuilder<Body>, token: &Secret) -> RequestBuilder<Body> {
    request
        .header("Authorization", format!("Bearer {}", token.expose()))
        .header("Accept", "application/vnd.github+json, application/json")
}
