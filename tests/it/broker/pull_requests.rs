//! Delivery as a pull request, against the mock of GitHub and GitLab.

use std::fs;

use serde_json::json;

use super::forge::{Forge, TOKEN, Turn};
use super::repo::{Repo, assert_verdict, creation, with_header};
use super::running::{Running, await_state};

fn proposed() -> (Repo, Forge, String) {
    let repo = Repo::plain();
    let github = Forge::github(&repo);
    let id = repo.propose(&creation("c.js", "1;"));
    (repo, github, id)
}

#[test]
fn an_approval_pushes_a_branch_and_opens_a_pull_request_that_fits() {
    let repo = Repo::plain();
    let github = Forge::github(&repo);
    let finding = json!({ "level": "review", "file": "c.js", "reason": format!("@all ``` {}", "é".repeat(300)) });
    let header = json!({ "title": "Closes #1", "findings": vec![finding; 500] });
    let id = repo.propose(&with_header(header, &creation("c.js", "1;")));
    let verdict = repo.approve(&id);

    assert_eq!(verdict["url"], format!("{}/pull/1", github.url));
    let pull = github.state().pulls[0].clone();
    assert_eq!((&pull["head"]["sha"], &pull["base"]), (&verdict["commit"], &json!("main")));
    assert_eq!(pull["title"], "Closes #\u{2060}1");
    assert!(pull["body"].as_str().unwrap().contains("+1 -0 c.js (new)"));
    assert_eq!((repo.commits("main"), repo.sh("git status --short")), (1, String::new()));

    repo.broker(&["revert", &id, "--yes"]).success();
    assert_eq!(repo.sh(&format!("git -C ../forge.git rev-list --count regraft/{id}")), "3");
    assert_eq!(github.state().pulls.len(), 1);
}

#[test]
fn a_422_for_an_existing_pull_request_finds_it() {
    let (repo, github, id) = proposed();
    let gateway_error = Turn::Reply(502, String::new(), json!(null));
    github.state().script.extend([Turn::Behave, gateway_error]);
    repo.broker(&["approve", &id, "--yes"]).fails(2, "the forge has a fault (HTTP 502)");
    // It was made all the same, and the list does not have it yet.
    let sha = repo.sh(&format!("git rev-parse regraft/{id}"));
    let made = json!({ "number": 7, "state": "open", "head": { "ref": format!("regraft/{id}"), "sha": sha } });
    github.state().pulls.push(made);
    github.state().script.push_back(Turn::Reply(200, String::new(), json!([])));

    repo.broker(&["retry", &id]).success();
    assert_verdict(&repo.verdict(&id), "pull_request", "/pull/7");
    assert_eq!(github.state().pulls.len(), 1);
}

#[test]
fn a_bad_token_is_named_and_never_shown() {
    let (repo, github, id) = proposed();
    let token_file = repo.outside("broker/token");
    fs::remove_file(&token_file).unwrap();
    repo.broker(&["approve", &id, "--yes"]).fails(2, "gives no token");
    assert_eq!(repo.verdict(&id)["state"], "pending");

    fs::write(&token_file, "ghp_expired").unwrap();
    github.state().script.push_back(Turn::Reply(
        401,
        String::new(),
        json!({ "message": "No ghp_expired here" }),
    ));
    repo.broker(&["approve", &id, "--yes"])
        .fails(2, "does not accept the token (HTTP 401 No *** here)");
    assert_verdict(&repo.verdict(&id), "approved", "supply a new one");

    fs::write(&token_file, TOKEN).unwrap();
    let path = repo.with_git_wrapper(r#"echo "$@" >> "$HOME/../arguments"; "$GIT" "$@""#);
    let running = Running::spawn(
        Running::command(&repo).env("PATH", path).env("GIT_TRACE", repo.outside("trace")),
    );
    await_state(&repo, &id, "pull_request");
    fs::write(repo.outside("log"), running.stop()).unwrap();
    assert!(fs::read_to_string(repo.outside("arguments")).unwrap().contains(" push "));
    let encoded = repo.sh(&format!("printf x-access-token:{TOKEN} | base64"));
    assert_eq!(repo.sh(&format!("cd ..; grep -rlF -e ghp_ -e {encoded} .")), "./broker/token");
}

#[test]
fn a_rate_limit_says_how_long_and_is_waited_out() {
    let (repo, github, id) = proposed();
    let limited = |status, headers: &str| {
        Turn::Reply(status, headers.into(), json!({ "message": "API rate limit exceeded" }))
    };
    github.state().script.extend([
        limited(403, "x-ratelimit-remaining: 0\r\nx-ratelimit-reset: 99999999999\r\n"),
        limited(403, ""),
        limited(429, "retry-after: 1\r\n"),
    ]);
    repo.broker(&["approve", &id, "--yes"]).fails(2, "rate limit is used up for 9");
    repo.broker(&["retry", &id]).fails(2, "used up for 60 s");
    repo.broker(&["retry", &id]).fails(2, "used up for 1 s");
    let _running = Running::start(&repo, &[]);
    await_state(&repo, &id, "pull_request");
}

#[test]
fn commits_that_nobody_approved_are_not_pushed() {
    let (repo, github, id) = proposed();
    repo.sh("git commit -qm private --allow-empty");
    repo.broker(&["approve", &id, "--yes"]).fails(1, "commits that main on the forge lacks");
    assert_eq!(repo.verdict(&id)["state"], "pending");
    assert_eq!(repo.sh("git -C ../forge.git rev-list --count --all"), "1");

    // The forge is now ahead, by a commit that this checkout has never seen.
    repo.sh("git push -q ../forge.git main; cd ../forge.git; git branch -f main $(git commit-tree -m more -p main main^{tree})");
    repo.approve(&id);
    assert_eq!(github.state().pulls.len(), 1);
}

#[test]
fn a_merged_pull_request_is_reverted_by_a_new_one() {
    let (repo, github, id) = proposed();
    repo.approve(&id);
    repo.sh(&format!("git -C ../forge.git branch -f main regraft/{id}"));
    github.state().pulls[0]["state"] = "closed".into();
    repo.broker(&["revert", &id, "--yes"]).fails(1, "pull first");
    repo.sh("git pull -q ../forge.git main");
    repo.broker(&["revert", &id, "--yes"]).success();
    assert_eq!(github.state().pulls[1]["title"], "Revert \"Add c.js\"");
}

#[test]
fn a_pull_request_that_exists_after_all_cannot_be_rejected_in_silence() {
    let (repo, github, id) = proposed();
    github.state().script.extend([Turn::Behave, Turn::Reply(400, String::new(), json!(null))]);
    repo.broker(&["approve", &id, "--yes"]).fails(2, "HTTP 400");
    let sha = repo.sh(&format!("git rev-parse regraft/{id}"));
    github
        .state()
        .pulls
        .push(json!({ "number": 7, "head": { "ref": format!("regraft/{id}"), "sha": sha } }));
    repo.broker(&["reject", &id, "--reason", "Give up"]).fails(1, "/pull/7");
}

#[test]
fn a_delivery_that_fails_can_be_given_up() {
    let (repo, github, id) = proposed();
    github.state().script.push_back(Turn::Reply(
        404,
        String::new(),
        json!({ "message": "Not Found" }),
    ));
    repo.broker(&["approve", &id, "--yes"]).fails(2, "no such repository");
    repo.broker(&["reject", &id, "--reason", "Wrong forge"]).success();
    assert_verdict(&repo.verdict(&id), "rejected", "Wrong forge");
    assert!(github.state().pulls.is_empty());
}

#[test]
fn the_checkouts_own_header_and_url_rules_do_not_reach_the_push() {
    let (repo, github, id) = proposed();
    let site = github.url.trim_end_matches("acme/app");
    repo.sh(&format!(
        "git config http.{site}.extraheader 'AUTHORIZATION: basic b3RoZXI='; git init -q --bare ../other/acme/app.git
         git config url.../other/.insteadOf {site}; git config url.../other/.pushInsteadOf {site}"
    ));
    assert_eq!(repo.approve(&id)["url"], format!("{}/pull/1", github.url));
    assert_eq!(repo.sh("git -C ../other/acme/app.git for-each-ref"), "");
}

#[test]
fn a_push_that_a_rule_refuses_does_not_blame_the_token() {
    let (repo, _github, id) = proposed();
    repo.sh("cd ../forge.git; mkdir -p hooks; printf '#!/bin/sh\\necho No bots; exit 1' > hooks/pre-receive; chmod +x hooks/pre-receive");
    let refused = repo.broker(&["approve", &id, "--yes"]);
    assert!(
        refused.stderr.contains("No bots") && !refused.stderr.contains("token"),
        "{}",
        refused.stderr
    );
    refused.fails(2, "A ruleset, a branch protection or a hook");
}

#[test]
fn a_dropped_push_is_tried_again() {
    let (repo, github, id) = proposed();
    github.state().dropped_pushes = 1;
    repo.broker(&["approve", &id, "--yes"]).fails(2, "Check the network");
    assert_eq!(repo.verdict(&id)["next_step"], "Wait: a running broker tries the delivery again.");
    repo.broker(&["retry", &id]).success();
    assert_eq!(github.state().pulls.len(), 1);
}

#[test]
fn the_address_comes_from_the_remote_and_is_shown_before_approval() {
    let (repo, _github, id) = proposed();
    repo.sh("git remote set-url origin git@forge.example:team/shop.git");
    let shown = repo.broker(&["show", &id]).success().stdout;
    assert!(shown.contains("pull request for main at https://forge.example/team/shop"), "{shown}");
    repo.sh("git remote remove origin");
    repo.broker(&["approve", &id, "--yes"]).fails(2, "no remote gives it");
}

#[test]
fn gitlab_gets_a_merge_request_and_a_revert_goes_into_it() {
    let repo = Repo::plain();
    let gitlab = Forge::gitlab(&repo);
    let id = repo.propose(&creation("c.js", "1;"));
    let refusal = Turn::Reply(422, String::new(), json!({ "message": ["Target is locked"] }));
    gitlab.state().script.extend([Turn::Behave, refusal]);
    repo.broker(&["approve", &id, "--yes"]).fails(2, "Target is locked");
    repo.broker(&["retry", &id]).success();

    assert_eq!(repo.verdict(&id)["url"], format!("{}/-/merge_requests/1", gitlab.url));
    let opened = gitlab.state().pulls[0].clone();
    assert_eq!(opened["target_branch"], "main");
    assert!(opened["description"].as_str().unwrap().contains("+1 -0 c.js (new)"));
    repo.broker(&["revert", &id, "--yes"]).success();
    assert_eq!(repo.sh(&format!("git -C ../forge.git rev-list --count regraft/{id}")), "3");
    assert_eq!(gitlab.state().pulls.len(), 1);
}
