use std::os::unix::fs::symlink;

use tempfile::TempDir;

use super::*;

const FILES: &str = "repo/build.log repo/src/a.js repo/dist/out.log repo/.env repo/.npmrc \
    repo/node_modules/x/x.log repo/.git/gc.log repo/reports/ci.txt \
    varlog/app.log varlog/app.log.1 varlog/messages varlog/tls.key private/secret.log";

struct Server {
    workspace: PathBuf,
    scope: Scope,
}

impl Server {
    fn list(&self, path: Option<&str>) -> Result<Logs> {
        Sources { workspace: &self.workspace, is_own: &|_| true, scope: &self.scope }.list(path)
    }
}

fn server() -> (TempDir, Server) {
    let scratch = TempDir::new().unwrap();
    let at = |path: &str| scratch.path().join(path);
    for file in FILES.split(' ') {
        fs::create_dir_all(at(file).parent().unwrap()).unwrap();
        fs::write(at(file), "text\n").unwrap();
    }
    fs::write(at("repo/.gitignore"), "dist\n*.log\n").unwrap();
    symlink(at("private/secret.log"), at("varlog/link.log")).unwrap();
    symlink(at("repo/.env"), at("repo/env.log")).unwrap();
    let server = Server { workspace: at("repo"), scope: Scope::Confined(vec![at("varlog")]) };
    (scratch, server)
}

fn labels(sources: &Server, path: Option<&str>) -> String {
    let files = sources.list(path).unwrap().files;
    files.iter().map(|file| &*file.label).collect::<Vec<_>>().join(" ")
}

#[test]
fn with_no_path_it_takes_the_log_folders_and_the_workspaces_logs() {
    let (_scratch, sources) = server();
    assert_eq!(labels(&sources, None), "build.log dist/out.log app.log.1 app.log messages");
    let skipped = sources.list(None).unwrap().skipped;
    let skipped: Vec<_> = skipped.iter().map(|it| format!("{}: {}", it.label, it.reason)).collect();
    let expected = [
        "env.log: it may hold credentials",
        "link.log: it links out of the allowed folders",
        "tls.key: it may hold credentials",
    ];
    assert_eq!(skipped, expected);
}

#[test]
fn a_path_goes_by_the_workspace_or_a_log_folder() {
    let (scratch, sources) = server();
    let absolute = scratch.path().join("varlog/app.log");
    for path in ["app.log", "varlog/app.log", "../varlog/app.log", absolute.to_str().unwrap()] {
        assert_eq!(labels(&sources, Some(path)), "app.log");
    }
    assert_eq!(labels(&sources, Some("reports")), "reports/ci.txt");
}

#[test]
fn a_path_outside_is_refused_whether_or_not_it_exists() {
    let (_scratch, sources) = server();
    for path in ["../private/secret.log", "../private/none.log", "link.log", "src/../..", "/"] {
        let error = sources.list(Some(path)).unwrap_err();
        assert!(error.is_refusal() && error.to_string().contains("is outside"), "{path}: {error}");
        assert!(error.remedy().contains("/repo, ") && error.remedy().contains("/varlog."));
    }
}

#[test]
fn credentials_are_refused() {
    let (_scratch, sources) = server();
    for path in [".env", ".npmrc", "env.log", ".git", ".git/gc.log", "tls.key", "none.pem"] {
        let error = sources.list(Some(path)).unwrap_err();
        assert!(error.is_refusal() && error.to_string().contains("credentials"), "{path}: {error}");
    }
}

#[test]
fn a_missing_path_lists_the_logs() {
    let (_scratch, sources) = server();
    let remedy = sources.list(Some("ap.log")).unwrap_err().remedy();
    assert_eq!(remedy, "The logs are: build.log, dist/out.log, app.log.1, app.log, messages.");
}

#[test]
fn a_link_that_is_swapped_in_after_the_listing_is_not_followed() {
    let (scratch, sources) = server();
    let file = sources.list(Some("build.log")).unwrap().files.remove(0);
    assert!(file.open().is_ok());
    fs::remove_file(&file.path).unwrap();
    symlink(".env", scratch.path().join("repo/build.log")).unwrap();
    assert!(file.open().is_err());
}
