//! Proves a patch with the project's own checks.
//!
//! 1. `plan`: which commands to run.
//! 2. `bench` runs them in a sandbox, on a scratch copy without the patch (`baseline`) and with it.
//! 3. `reading` takes tests, coverage and problems from the output, and `regression` compares them.
//! 4. Where one got worse, and is not flaky (`prover`), `narrow` has the patch made again with less.
//!
//! Must never know: any refactoring, reviews, MCP.

mod baseline;
mod bench;
mod blame;
mod candidate;
mod checkout;
mod narrow;
mod plan;
mod prover;
mod reading;
mod regression;
pub mod remake;
mod report;

pub use regraft_js::tools::checks::Check;

pub use self::baseline::Baseline;
pub use self::bench::{Bench, Conditions, Live, Source, Tell};
pub use self::candidate::{Candidate, Changes, FileEdit};
pub use self::checkout::Checkout;
pub use self::narrow::Narrowed;
pub use self::plan::Plan;
pub use self::prover::{Halt, Prover};
pub use self::report::{CheckReport, Run, summary};
