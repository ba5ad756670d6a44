//! Pushes a patch's branch, and opens its pull request.

use base64::prelude::{BASE64_STANDARD, Engine};
use regraft_base::error::Result;
use regraft_host::serving::Secret;

use super::message::{inert, pull_request_body};
use crate::forge::{Forge, Found, PullRequest, explain_git_failure};
use crate::record::{Delivery, Destination, Review};
use crate::{BrokerError, Turn};

/// Stands for the forge's address. Git rewrites an address once, so the user's `insteadOf` rules
/// cannot send the push elsewhere.
const ALIAS: &str = "regraft-forge:repository";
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
        let forge = self.broker.forge()?;
        if forge.url() != approved_url {
            let cause =
                format!("it was approved for {approved_url}, and the forge is now {}", forge.url());
            return Err(
                BrokerError::Setting { cause, remedy: "Give --forge-url that address." }.into()
            );
        }
        Ok(Remote { turn: self, token: forge.token()?, forge })
    }
}

/// The repository on the forge, as git reaches it.
struct Remote<'a> {
    turn: &'a Turn<'a>,
    forge: Forge,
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
        let credentials = format!("{}:{}", self.forge.git_user(), self.token.expose());
        let credentials = BASE64_STANDARD.encode(credentials);
        let settings = [
            (format!("url.{url}.insteadOf"), ALIAS.to_owned()),
            (format!("url.{url}.pushInsteadOf"), ALIAS.to_owned()),
            // An empty one drops those before it, such as the token that GitHub Actions leaves.
            (format!("http.{url}.extraHeader"), String::new()),
            (format!("http.{url}.extraHeader"), format!("Authorization: Basic {credentials}")),
        ];
        let call = self.turn.git.call_with(&settings, &[command, &[ALIAS, reference]].concat());
        let call = call.env("GIT_HTTP_LOW_SPEED_LIMIT", "1").env("GIT_HTTP_LOW_SPEED_TIME", "60");
        let output = call.holding(&self.turn.lock)?.attempt()?.map_err(|complaint| {
            let complaint =
                complaint.replace(self.token.expose(), "***").replace(&credentials, "***");
            explain_git_failure(command[0], &url, &complaint)
        })?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }
}
