//! Where a repository's API is, given its web address.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use regraft_base::error::Result;
use ureq::http::Uri;
use url::Url;

use super::ForgeKind;
use crate::BrokerError;

#[derive(Debug)]
pub struct Address {
    pub kind: ForgeKind,
    /// Without `.git` or a slash at the end.
    pub web: String,
    pub owner: String,
    /// The API's collection of pull requests.
    pub pulls: String,
}

impl Address {
    pub fn parse(url: &str, kind: Option<ForgeKind>) -> Result<Self> {
        let web = url.trim_end_matches('/').trim_end_matches(".git");
        // The error does not quote it, since it may hold a password.
        let (uri, site, owner, name) = split(web).ok_or_else(|| BrokerError::Setting {
            cause: "--forge-url is not a repository's web address".into(),
            remedy: "Give https://HOST/OWNER/NAME, with no user name or token in it.",
        })?;
        let host = uri.host().unwrap_or_default().to_ascii_lowercase();
        let is_github_cloud = host == "github.com" || host.ends_with(".ghe.com");
        let known = match &*host {
            _ if is_github_cloud => Some(ForgeKind::Github),
            "gitlab.com" => Some(ForgeKind::Gitlab),
            "codeberg.org" | "gitea.com" => Some(ForgeKind::Gitea),
            _ => None,
        };
        let kind = kind.or(known).ok_or_else(|| BrokerError::Setting {
            cause: format!("it is not known which forge runs at {site}"),
            remedy: "Pass --forge github, gitlab or gitea (also for Forgejo).",
        })?;
        let pulls = match kind {
            ForgeKind::Github if is_github_cloud => {
                format!("https://api.{host}/repos/{owner}/{name}/pulls")
            }
            ForgeKind::Github => format!("{site}/api/v3/repos/{owner}/{name}/pulls"),
            ForgeKind::Gitea => format!("{site}/api/v1/repos/{owner}/{name}/pulls"),
            // Groups nest, so the whole path names the project.
            ForgeKind::Gitlab => {
                let (root, project) = web.split_at(web.len() - uri.path().len());
                let project = utf8_percent_encode(&project[1..], NON_ALPHANUMERIC);
                format!("{root}/api/v4/projects/{project}/merge_requests")
            }
        };
        Ok(Self { kind, web: web.to_owned(), owner: owner.to_owned(), pulls })
    }
}

/// With the site, which may have a path of its own, the owner and the name.
fn split(web: &str) -> Option<(Uri, &str, &str, &str)> {
    let uri: Uri = web.parse().ok()?;
    let is_plain =
        matches!(uri.scheme_str()?, "http" | "https") && !web.contains(['@', '?', '#', '=']);
    let (rest, name) = web.rsplit_once('/')?;
    let (site, owner) = rest.rsplit_once('/')?;
    (is_plain && uri.path().matches('/').count() >= 2 && !owner.is_empty())
        .then_some((uri, site, owner, name))
}

/// The web address behind a remote's URL, without credentials. `None` if it names no host.
pub fn web_address(remote: &str) -> Option<String> {
    let url = match remote.split_once(':')? {
        (_, rest) if rest.starts_with("//") => Url::parse(remote),
        // `git@host.example:owner/name`.
        (host, path) if !host.contains('/') => {
            Url::parse(&format!("ssh://{host}/{}", path.trim_start_matches('/')))
        }
        _ => return None,
    };
    let url = url.ok()?;
    let site = match (url.scheme(), url.host_str()?) {
        ("http" | "https", _) => url.origin().ascii_serialization(),
        // Where these two offer SSH on port 443.
        (_, "ssh.github.com") => "https://github.com".to_owned(),
        (_, "altssh.gitlab.com") => "https://gitlab.com".to_owned(),
        (_, host) if is_alias(host) => return None,
        (_, host) => format!("https://{host}"),
    };
    let web = site + url.path();
    split(web.trim_end_matches('/')).is_some().then_some(web)
}

/// Such as `work` or `github.com-work`, which only the user's SSH settings can explain.
fn is_alias(host: &str) -> bool {
    host.rsplit_once('.').is_none_or(|(_, top)| !top.bytes().all(|it| it.is_ascii_alphanumeric()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_forges_api() {
        let pulls = |url, kind| Address::parse(url, kind).unwrap().pulls;
        assert_eq!(
            pulls("https://github.com/o/r.git", None),
            "https://api.github.com/repos/o/r/pulls"
        );
        assert_eq!(
            pulls("https://h.example/git/o/r/", Some(ForgeKind::Gitea)),
            "https://h.example/git/api/v1/repos/o/r/pulls"
        );
    }

    #[test]
    fn knows_the_hosted_forges() {
        let pulls = |url| Address::parse(url, None).unwrap().pulls;
        assert_eq!(pulls("https://acme.ghe.com/o/r"), "https://api.acme.ghe.com/repos/o/r/pulls");
        assert_eq!(
            pulls("https://gitlab.com/group/sub/app.git"),
            "https://gitlab.com/api/v4/projects/group%2Fsub%2Fapp/merge_requests"
        );
    }

    #[test]
    fn reads_each_spelling_of_a_remote() {
        for remote in [
            "git@github.com:o/r.git",
            "ssh://git@github.com:22/o/r.git",
            "ssh://git@ssh.github.com:443/o/r.git",
            "https://user:secret@github.com/o/r.git",
        ] {
            assert_eq!(web_address(remote).unwrap(), "https://github.com/o/r.git", "{remote}");
        }
        assert_eq!(web_address("http://h:3000/o/r").unwrap(), "http://h:3000/o/r");
        for local in [
            "../r.git",
            "/srv/a.b:o/r",
            "file:///srv/o/r",
            "gh:o/r",
            "ssh://git@work/o/r",
            "a.b@work:o/r",
            "git@github.com-work:o/r",
            "ext::sh o/r",
        ] {
            assert_eq!(web_address(local), None, "{local}");
        }
    }

    #[test]
    fn refuses_what_is_not_a_web_address_without_quoting_it() {
        for url in [
            "git@github.com:o/r",
            "https://u:secret@github.com/o/r",
            "https://github.com/o",
            "ext::sh/o/r",
        ] {
            let error = Address::parse(url, Some(ForgeKind::Github)).unwrap_err();
            assert_eq!(error.to_string(), "--forge-url is not a repository's web address");
        }
    }
}
