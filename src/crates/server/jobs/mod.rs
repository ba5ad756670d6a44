//! Durable jobs: a store, two queues, and the engine process that does the work.
//!
//! A server's own store is the record of every job that it has acknowledged. Redis only carries
//! jobs to workers and their products back, so whatever it loses is sent again.
//!
//! Must never know: MCP.

mod engine;
mod id;
mod lane;
mod ledger;
mod local;
mod outbox;
mod redis;
mod reviews;
mod service;
mod signal;
mod store;
mod worker;

pub use engine::{ENGINE_COMMAND, EngineLimits, EngineSettings, Task, obey_parent};
pub use id::JobId;
pub use ledger::{JOBS_KEPT_FOR, Job, JobState, Ledger, LedgerError, Limits, Ticket};
pub use redis::{LinkError, RedisAddress};
pub use reviews::PatchRecord;
pub use service::{Jobs, Route, Started, Workers, examine_store};
