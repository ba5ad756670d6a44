//! Where a repository's API is, given its web address.

use regraft_base::error::Result;
use ureq::http::Uri;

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
        let (site, owner, name) = split(web).ok_or_else(|| BrokerError::Setting {
            cause: "--forge-url is not a repository's web address".into(),
            remedy: "Give https://HOST/OWNER/NAME, with no user name or token in it.",
        })?;
        let is_github = site.eq_ignore_ascii_case("https://github.com");
        let kind = kind.or(is_github.then_some(ForgeKind::Github)).ok_or_else(|| {
            BrokerError::Setting {
                cause: format!("it is not known which forge runs at {site}"),
                remedy: "Pass --forge gitea (also for Forgejo) or --forge github.",
            }
        })?;
        let api = match kind {
            ForgeKind::Github if is_github => "https://api.github.com".to_owned(),
            ForgeKind::Github => format!("{site}/api/v3"),
            ForgeKind::Gitea => format!("{site}/api/v1"),
        };
        let pulls = format!("{api}/repos/{owner}/{name}/pulls");
        Ok(Self { kind, web: web.to_owned(), owner: owner.to_owned(), pulls })
    }
}

/// The site, which may have a path of its own, the owner and the name.
fn split(web: &str) -> Option<(&str, &str, &str)> {
    let uri: Uri = web.parse().ok()?;
    let is_plain =
        matches!(uri.scheme_str()?, "http" | "https") && !web.contains(['@', '?', '#', '=']);
    let (rest, name) = web.rsplit_once('/')?;
    let (site, owner) = rest.rsplit_once('/')?;
    (is_plain && uri.path().matches('/').count() >= 2 && !owner.is_empty())
        .then_some((site, owner, name))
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
