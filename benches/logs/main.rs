//! Times `regraft logs` beside `rg -i` on a generated log of 1 GB, and compares its memory at 10 GB.

#[path = "../support/mod.rs"]
mod support;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use self::support::{REGRAFT, Result, best_of};

const RUNS: usize = 5;
const GIGABYTE: u64 = 1_000_000_000;
/// Each with the pattern that `rg` is given.
const QUERIES: &[(&str, &str, &str)] = &[
    ("one rare word", "deadlock", "deadlock"),
    ("a rare message", "connection pool exhausted", "connection pool exhausted"),
    ("a rare regex", r"/took \d{5} ms/", r"took \d{5} ms"),
    ("a tenth of the lines", "timeout", "timeout"),
    ("a question", "why did the service fail", "service|fail"),
];
const NAMES: &[&str] = &["ada", "bo", "cy", "dee", "eli", "fay", "gus", "hal", "ivy", "jo", "kit"];

fn main() -> Result<()> {
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let (small, large) = (scratch.path().join("1.log"), scratch.path().join("10.log"));
    generate(&small)?;
    println!("1 GB, best of {RUNS} runs\n{:22}{:>21}{:>21}  ratio", "", "regraft", "rg -i");
    for (name, query, pattern) in QUERIES {
        let mut rg = Command::new("rg");
        rg.args(["-i", pattern]).arg(&small).stdout(Stdio::null());
        let [ours, theirs] = best_of(RUNS, [&mut search(query, &small), &mut rg])?;
        println!("{name:22}{ours}{theirs} {:>6.2}", ours.times(theirs));
    }

    let mut copies = File::create(&large)?;
    for _ in 0..10 {
        io::copy(&mut File::open(&small)?, &mut copies)?;
    }
    println!("\n{:22}{:>21}{:>21}", "", "1 GB", "10 GB");
    for (name, query, _) in QUERIES {
        let [one, ten] = best_of(1, [&mut search(query, &small), &mut search(query, &large)])?;
        println!("{name:22}{one}{ten}");
    }
    Ok(())
}

fn search(query: &str, log: &Path) -> Command {
    let mut command = Command::new(REGRAFT);
    command.args(["logs", query]).arg(log).stdout(Stdio::null());
    command
}

/// A service's log: plain lines, JSON lines and stack traces.
fn generate(path: &Path) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let (mut written, mut state, mut record) = (0, 1_u64, Vec::new());
    for number in 0_u64.. {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let (id, small, name) = (
            state >> 24 & 0xffff_ffff,
            state >> 20 & 0x3ff,
            NAMES[(state >> 40) as usize % NAMES.len()],
        );
        let time = jiff::Timestamp::from_millisecond(1_772_323_200_000 + number.cast_signed() * 7)
            .map_err(io::Error::other)?;
        record.clear();
        match (number % 2_000_000, (state >> 33) % 1000) {
            (700_000, _) => writeln!(
                record,
                "{time:.3} ERROR deadlock detected in transaction {id:x}\n    at commit (/app/lib/db.js:41:9)"
            ),
            (900_000, _) => writeln!(
                record,
                "{time:.3} FATAL connection pool exhausted, the last query took 30012 ms"
            ),
            (_, 0..100) => writeln!(
                record,
                "{time:.3} WARN [http] upstream timeout after {small} ms for user {name}, request {id:x}"
            ),
            (_, 100..102) => writeln!(
                record,
                "{time:.3} ERROR [mail] delivery {id:x} failed\nError: socket hang up\n    at send (/app/lib/mail.js:12:5)"
            ),
            (_, 102..400) => writeln!(
                record,
                r#"{{"level":30,"time":{},"req":{{"method":"GET","url":"/orders/{id}"}},"responseTime":{small},"msg":"request completed"}}"#,
                time.as_millisecond()
            ),
            (_, 400..700) => writeln!(
                record,
                "{time:.3} DEBUG [db] connection {} from the pool: query on orders took {small} ms",
                small % 20
            ),
            _ => writeln!(
                record,
                "{time:.3} INFO [auth] user {name} signed in from 10.0.{}.{}, session {id:x}",
                small % 7,
                small % 255
            ),
        }?;
        file.write_all(&record)?;
        written += record.len() as u64;
        if written >= GIGABYTE {
            break;
        }
    }
    file.flush()
}
