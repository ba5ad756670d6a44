//! Times a server's first migration, and the next ones, each after a change to one file.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::support::server::Server;
use crate::support::{Result, downloads};

const SERVERS: usize = 4;
const CHANGES: usize = 3;
const CHANGED_FILE: &str = "webpack-5.97.1/lib/Chunk.js";
/// The server does not trust the `stat` of a file that was written just now.
const SETTLING: Duration = Duration::from_secs(3);

pub fn compare(packages: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let root = scratch.path().join("project");
    downloads::copy(packages, &root)?;
    sleep(SETTLING);
    let (mut first, mut again, mut last_reply) = (Duration::MAX, Duration::MAX, String::new());
    for number in 0..SERVERS {
        let mut server = Server::start(&root, &scratch.path().join(number.to_string()))?;
        for change in 0..=CHANGES {
            writeln!(fs::File::options().append(true).open(root.join(CHANGED_FILE))?, "// more")?;
            let (time, reply) = server.call("ast_migrate_cjs_to_esm", &json!({}))?;
            if reply == last_reply || !reply.contains("patch-") {
                return Err(format!("the change gave no new patch: {reply}").into());
            }
            let best = if change == 0 { &mut first } else { &mut again };
            (*best, last_reply) = (time.min(*best), reply);
        }
    }
    let share = again.div_duration_f64(first);
    println!(
        "In a server it takes {first:.0?} at first, and {again:.0?} after a change: {share:.2}."
    );
    Ok(())
}
