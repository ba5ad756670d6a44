//! Times `ast_find_references` on a generated repository: a server's first call, the same call
//! again, and the call just after a file has changed. That one has to count the reference
//! that was just written, so a stale answer cannot pass for a fast one.

mod repository;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::io::Write;
use std::time::Duration;

use serde_json::json;

use self::repository::{FILES, SYMBOLS};
use self::support::Result;
use self::support::server::Server;

const CALLS: usize = 21;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let root = scratch.path().join("repository");
    let bytes = repository::write(&root)?;
    println!(
        "{FILES} files, {:.1} MB; the median and worst of {CALLS} calls\n",
        bytes as f64 / 1e6
    );
    println!("files that use it      first      repeated (worst)  after a change (worst)   ratio");
    for (symbol, every) in SYMBOLS {
        let mut server = Server::start(&root, scratch.path())?;
        let (first, mut expected) = references(&mut server, symbol)?;
        let (mut repeated, mut changed) = (Vec::new(), Vec::new());
        for _ in 0..CALLS {
            repeated.push(timed(&mut server, symbol, expected)?);
        }
        for _ in 0..CALLS {
            let mut file = fs::File::options().append(true).open(root.join(repository::path(0)))?;
            writeln!(file, "{symbol}(0);")?;
            expected += 1;
            changed.push(timed(&mut server, symbol, expected)?);
        }
        let ((again, worst_again), (after, worst_after)) = (spread(repeated), spread(changed));
        println!(
            "{:>17} {first:>10.1?} {again:>11.1?} ({worst_again:>7.1?}) {after:>13.1?} \
             ({worst_after:>7.1?}) {:>6.2}x",
            FILES / every,
            again.div_duration_f64(first)
        );
    }
    Ok(())
}

/// The median and the worst.
fn spread(mut times: Vec<Duration>) -> (Duration, Duration) {
    times.sort();
    (times[times.len() / 2], times[times.len() - 1])
}

/// How long the call took, and how many references it counts.
fn references(server: &mut Server, symbol: &str) -> Result<(Duration, usize)> {
    let arguments = json!({ "file": repository::LIBRARY, "symbol": symbol });
    let (time, reply) = server.call("ast_find_references", &arguments)?;
    let count = reply.split(' ').next().and_then(|count| count.parse().ok());
    Ok((time, count.ok_or_else(|| format!("no references in {reply}"))?))
}

fn timed(server: &mut Server, symbol: &str, expected: usize) -> Result<Duration> {
    match references(server, symbol)? {
        (time, count) if count == expected => Ok(time),
        (_, count) => Err(format!("{count} references to {symbol}, not {expected}").into()),
    }
}
