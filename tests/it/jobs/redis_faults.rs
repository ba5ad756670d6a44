//! Redis as hosted services set it up: with TLS, ACLs, a memory limit and replicas.

use serde_json::json;

use super::processes::Redis;
use super::rig::{Queue, Rig, creation};
use crate::support::{Project, RunExt, Server, assert_has};

#[test]
fn a_confined_server_runs_jobs_over_tls_once_it_trusts_the_certificate() {
    let project = Project::example();
    let redis = Redis::with_tls(&project);
    let mut command = Server::command(&project);
    command.args(["--redis", &redis.url]);
    command.run().fails(2, "the certificate of Redis is not trusted");
    let server = Server::spawn(command.env("SSL_CERT_FILE", project.outside("ca.pem")));
    server.patch("source_edit", creation("a.js", None));
}

#[test]
fn doctor_and_serve_refuse_the_same_set_ups_and_name_the_cause() {
    let project = Project::example();
    let redis = Redis::start(&project);
    let url = redis.url.replace("//", "//agent:secret@");
    let allow = "ACL SETUSER agent reset on >secret ~regraft:* &regraft:* +@all -@dangerous";
    let set = |commands: &str| {
        for command in commands.split("; ") {
            redis.query::<()>(&command.split(' ').collect::<Vec<_>>());
        }
    };
    let doctor = || project.regraft(&["doctor", "--redis", &url]).run();
    for (fault, cause) in [
        ("ACL SETUSER agent resetpass >other", "another user name or password"),
        ("ACL SETUSER agent -@scripting", "the ACL of this Redis user forbids"),
        ("ACL SETUSER agent -xclaim", "the ACL of this Redis user forbids"),
        ("ACL SETUSER agent resetchannels", "the ACL of this Redis user forbids"),
        ("CONFIG SET maxmemory 1", "Redis is out of memory"),
        ("CONFIG SET min-replicas-to-write 3", "too few replicas"),
        ("REPLICAOF 127.0.0.1 0", "Redis is a read-only replica"),
    ] {
        set(&format!("{allow}; {fault}"));
        let examined = doctor();
        assert_eq!(examined.status, Some(1), "{fault}");
        assert_has(&examined.stdout, &[cause]);
        Server::command(&project).args(["--redis", &url]).run().fails(2, cause);
        set("CONFIG SET maxmemory 0; CONFIG SET min-replicas-to-write 0; REPLICAOF NO ONE");
    }
    set(allow);
    doctor().success();
    assert_eq!(redis.query::<usize>(&["DBSIZE"]), 0);
}

#[test]
fn a_job_that_waits_says_that_redis_is_out_of_memory() {
    let rig = Rig::new(Queue::Redis, Project::example(), &[]);
    let limit =
        |bytes| rig.redis.as_ref().unwrap().query::<()>(&["CONFIG", "SET", "maxmemory", bytes]);
    limit("1");
    let job = rig.submit("source_edit", creation("a.js", None));
    rig.status_once(&job, "queued, and Redis is out of memory");
    limit("0");
    assert_has(&rig.result(&job).unwrap(), &["Made patch-"]);
    assert_has(&rig.status(json!({})).unwrap(), &["Add a.js"]);
}
