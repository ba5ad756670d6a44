//! No tool shows what git ignores, wherever the rule stands.

use serde_json::json;

use crate::broker::repo::Repo;
use crate::support::{RunExt, Server};

#[test]
fn every_source_of_rules_counts_in_every_kind_of_checkout() {
    let set_ups = [
        "mkdir -p ~/.config/git; echo '*.local.js' > ~/.config/git/ignore",
        "echo '*.local.js' > ~/real; ln -s real ~/rules; git config core.excludesFile '~/rules'",
        "echo '*.local.js' > ~/rules; git config -f ~/more core.excludesFile '~/rules'
         git config --global include.path '~/more'",
        r"printf '# caf\351\n*.local.js\n' > .git/info/exclude",
        "echo '*.LOCAL.js' > .git/info/exclude; git config core.ignoreCase true",
    ];
    for set_up in set_ups {
        let repo = Repo::new(&[("tracked.local.js", "const key = 'shown';\n")]);
        repo.sh(&format!("mkdir -p .git/info; {set_up}; git worktree add -q ../linked"));
        for folder in [".", "../linked"] {
            repo.sh(&format!(
                "cd {folder}; echo 'const key = 1;' > keys.local.js; git check-ignore keys.local.js"
            ));
            let found = repo.regraft(&["search", "const key = $A", folder]).run().success().stdout;
            assert_eq!(found, "tracked.local.js:1:1: const key = 'shown';\n", "{set_up}");

            let serve = ["serve", "--workspace", folder, "--listen", "127.0.0.1:0"];
            let server = Server::spawn(&mut repo.regraft(&serve));
            let read = |path: &str| server.call("source_read", json!({ "path": path }));
            assert!(read("keys.local.js").unwrap_err().contains("ignore"), "{set_up}");
            assert!(read("tracked.local.js").unwrap().contains("shown"));
        }
    }
}
