//! Times the broker's validation of a large migration, beside that migration.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::floor;
use crate::support::{REGRAFT, Result, downloads, measure, run};

pub fn compare(copies: &Path) -> Result<()> {
    let (repository, scratch) = (committed(copies)?, tempfile::tempdir()?);
    let regraft = |arguments: &[&str]| {
        let mut command = Command::new(REGRAFT);
        command.args(arguments).current_dir(&repository).stderr(Stdio::null());
        for folder in ["PATCH", "STATE", "BROKER"] {
            command.env(format!("REGRAFT_{folder}_DIR"), scratch.path().join(folder));
        }
        command
    };
    // This warms the page cache too.
    run(regraft(&["migrate", "--emit", "--stat"]).stdout(Stdio::null()))?;
    let (_, migration) = measure(regraft(&["migrate"]).stdout(Stdio::null()))?;
    let listing = scratch.path().join("listing.json");
    let (_, validation) =
        measure(regraft(&["broker", "list", "--json"]).stdout(fs::File::create(&listing)?))?;
    let listing: Value = serde_json::from_slice(&fs::read(listing)?)?;
    let review = &listing["patches"][0];
    if review["state"] != "pending" {
        return Err(format!("the broker did not accept the patch: {listing}").into());
    }
    println!("A patch of {} files", review["files"]);
    crate::print_row("the migration", migration, migration);
    crate::print_row("the broker", validation, migration);
    Ok(())
}

/// A packed repository of them. Each script is made unique, or git would store the copies as one.
fn committed(copies: &Path) -> Result<PathBuf> {
    downloads::cached(&format!("committed-{}", downloads::LARGE_PACKAGES.join("+")), |staging| {
        let repository = staging.join("repository");
        downloads::copy(copies, &repository)?;
        for (number, script) in floor::scripts(&repository, "js".as_ref())?.iter().enumerate() {
            writeln!(fs::File::options().append(true).open(script)?, "\n// {number}")?;
        }
        let steps: [&[&str]; 3] = [
            &["init", "--quiet"],
            // Above this size, git streams a file straight into a pack.
            &["-c", "core.bigFileThreshold=1", "add", "."],
            &["commit", "--quiet", "--no-gpg-sign", "--message", "Copies"],
        ];
        for step in steps {
            let mut git = Command::new("git");
            git.args(["-c", "user.name=benchmark", "-c", "user.email=benchmark@localhost"]);
            run(git.args(step).current_dir(&repository))?;
        }
        Ok(repository)
    })
}
