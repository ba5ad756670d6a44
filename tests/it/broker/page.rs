//! Who gets into the review page's API. The page itself is tested in a browser.

use serde_json::{Value, json};

use super::repo::{Repo, creation};
use super::running::Running;
use crate::support::Server;

#[test]
fn only_the_page_with_the_review_key_can_read_or_approve() {
    let repo = Repo::plain();
    let id = repo.propose(&creation("c.js", "1;"));
    let (page, mcp) = (Running::start(&repo, &[]), Server::start(&repo));
    let approval = page.get(&format!("patches/{id}"))["approval"].take();
    let approve = format!("POST /api/patches/{id}/approve");
    let intruders = [
        (("Authorization", ""), 401),
        (("Authorization", mcp.authorization()), 401),
        (("Host", "rebound.example"), 403),
        (("Origin", "http://127.0.0.1:1"), 403),
        (("Origin", "null"), 403),
        (("Sec-Fetch-Site", "same-site"), 403),
    ];
    for (header, status) in intruders {
        for request in [&approve, "GET /api/queue/9", "POST /api/reviews/1/diffs"] {
            assert_eq!(
                page.send(request, &[header], &approval).status,
                status,
                "{request} {header:?}"
            );
        }
    }
    assert_eq!(page.send(&approve, &[("Origin", "")], &approval).status, 403);
    assert_eq!(page.send(&approve, &[("Content-Type", "text/plain")], &approval).status, 415);
    assert_eq!(page.send(&approve.replace("POST", "GET"), &[], &approval).status, 405);
    assert_eq!(repo.commits("--all"), 1);

    let front = page.send("GET /", &[("Authorization", "")], &Value::Null);
    assert!(
        front.head.contains("default-src 'none'") && front.head.contains("frame-ancestors 'none'")
    );
    assert_eq!(page.send(&approve, &[], &approval).status, 200);
    assert!(page.stop().contains("refused a request with 403: the Host \"rebound.example\""));
}

#[test]
fn an_approval_is_for_one_content_one_destination_and_one_use() {
    let repo = Repo::plain();
    let diff = creation("c.js", "1;");
    let (id, other) = (repo.propose(&diff), repo.propose(&creation("d.js", "1;")));
    let page = Running::start(&repo, &[]);
    let approval = page.get(&format!("patches/{id}"))["approval"].take();
    let approve = |id: &str, approval: &Value| {
        page.send(&format!("POST /api/patches/{id}/approve"), &[], approval).status
    };

    assert_eq!(approve(&other, &approval), 409);
    let mut for_other_bytes = approval.clone();
    for_other_bytes["content_hash"] = json!("0".repeat(64));
    assert_eq!(approve(&id, &for_other_bytes), 409);
    repo.sh("git checkout -qb release");
    assert_eq!(approve(&id, &approval), 409);
    repo.sh("git checkout -q main");

    let mut statuses = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| approve(&id, &approval))).map(|it| it.join().unwrap())
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 409, 409]);
    repo.broker(&["revert", &id, "--yes"]).success();
    repo.propose(&diff);
    assert_eq!(approve(&id, &approval), 409);
    assert_eq!(repo.commits("--all"), 3);
}
