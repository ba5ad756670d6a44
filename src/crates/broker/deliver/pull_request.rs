//! Pushes a patch's branch, and opens its pull request.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use regraft_base::error::Result;
use regraft_host::serving::Secret;

use super::message::{inert, pull_request_body};
use crate::forge::{Forge, Found, PullRequest};
use crate::record::{Delivery, Destination, Review};
use crate::{BrokerError, Turn};

/// Holds the header for git, which reads it by name, so that no argument has the token.
const HEADER_VARIABLE: &str = "REGRAFT_GIT_AUTHORIZATION";
const PUSH: &[&str] = &[
    "push",
    "--quiet",
    "--no-verify",
    "--no-follow-tags",
    "--no-signed",
    "--no-recurse-submodules",
];

impl Turn<'_> {
    /// An approval fixes the commit's parent, so one that must not be pushed is refused before it.
    /// Any other failure is left to the delivery, which can be tried again.
    pub(crate) fn require_ready_for(&self, destination: &Destination, parent: &str) -> Result<()> {
        let Destination::PullRequest { forge_url, base } = destination else { return Ok(()) };
        match self.remote(forge_url)?.require_published(parent, base) {
            Err(error) if matches!(error.downcast(), Some(BrokerError::Forge { .. })) => Ok(()),
            result => result,
        }
    }

    pub(crate) fn find_pull_request(&self, review: &Review) -> Result<Option<Found>> {
        let Some(Delivery {
            destination: Destination::PullRequest { forge_url, .. },
            commit: Some(commit),
            branch,
            ..
        }) = &review.delivery
        else {
            return Ok(None);
        };
        let remote = self.remote(forge_url)?;
        remote.forge.find(&remote.token, branch, commit)
    }

    /// Returns its address.
    pub(super) fn open_pull_request(
        &self,
        review: &Review,
        commit: &str,
        delivery: &Delivery,
        (forge_url, base): (&str, &str),
    ) -> Result<String> {
        let (remote, branch) = (self.remote(forge_url)?, &*delivery.branch);
        let refspec = format!("{commit}:refs/heads/{branch}");
        // A revert of a pull request that is still open goes into that pull request.
        if let Some(url) = &delivery.url {
            remote.require_published(&delivery.parent, branch)?;
            return remote.run(PUSH, &refspec).map(|_| url.clone());
        }
        // Once the first is closed, a forge would accept a second.
        if let Some(found) = remote.forge.find(&remote.token, branch, commit)? {
            return Ok(found.url);
        }
        remote.require_published(&delivery.parent, base)?;
        remote.run(PUSH, &refspec)?;
        let body = pull_request_body(
            review,
            self.store.header(review)?.as_ref(),
            &self.store.changes(review)?,
            &self.store.grouping(review)?,
        );
        remote.forge.open(
            &remote.token,
            &PullRequest { title: &inert(&review.title), body: &body, branch, base, commit },
        )
    }

    fn remote(&self, approved_url: &str) -> Result<Remote<'_>> {
        let forge = self.broker.settings.forge()?;
        if forge.url() != approved_url {
            let cause =
                format!("it was approved for {approved_url}, and the forge is now {}", forge.url());
            return Err(BrokerError::Setting { cause, remedy: "Set --forge-url back." }.into());
        }
        Ok(Remote { turn: self, forge, token: forge.token()? })
    }
}

/// The repository on the forge, as git reaches it.
struct Remote<'a> {
    turn: &'a Turn<'a>,
    forge: &'a Forge,
    token: Secret,
}

impl Remote<'_> {
    /// A push takes a commit's ancestors along, and nobody approved those.
    fn require_published(&self, commit: &str, branch: &str) -> Result<()> {
        let (git, name) = (self.turn.git, format!("refs/heads/{branch}"));
        let listing = self.run(&["ls-remote"], &name)?;
        let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
        let Some((tip, _)) = refs.find(|(_, found)| *found == name) else {
            let cause = format!("{} has no branch {branch}", self.forge.url());
            return Err(BrokerError::Setting { cause, remedy: "Push that branch first." }.into());
        };
        if git.resolve(tip)?.is_none() {
            self.run(
                &[
                    "fetch",
                    "--quiet",
                    "--no-tags",
                    "--no-write-fetch-head",
                    "--no-recurse-submodules",
                ],
                &name,
            )?;
        }
        if git.is_in_history(commit, tip)? {
            Ok(())
        } else {
            Err(BrokerError::Unpushed(branch.to_owned()).into())
        }
    }

    fn run(&self, command: &[&str], reference: &str) -> Result<String> {
        let url = format!("{}.git", self.forge.url());
        let credentials = BASE64_STANDARD.encode(format!("x-access-token:{}", self.token.expose()));
        let header = format!("--config-env=http.{url}.extraHeader={HEADER_VARIABLE}");
        let call = self.turn.git.call(&[&[&*header], command, &[&url, reference]].concat());
        let call = call
            .env(HEADER_VARIABLE, format!("Authorization: Basic {credentials}"))
            .env("GIT_HTTP_LOW_SPEED_LIMIT", "1")
            .env("GIT_HTTP_LOW_SPEED_TIME", "60");
        let output = call.holding(&self.turn.lock)?.attempt()?.map_err(|complaint| {
            let is_passing = [
                "Failed to connect",
                "Could not resolve",
                "timed out",
                "too slow",
                "error: 5",
                "error: 429",
            ]
            .iter()
            .any(|sign| complaint.contains(sign));
            let complaint =
                complaint.replace(self.token.expose(), "***").replace(&credentials, "***");
            BrokerError::Forge {
                cause: format!("git {} failed for {url}: {complaint}", command[0]),
                remedy: "Check --forge-url, and that the token may push to that repository.",
                retry_after: is_passing.then_some(Duration::from_secs(30)),
            }
        })?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}
