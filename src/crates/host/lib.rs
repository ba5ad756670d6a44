//! What regraft needs of its machine: sandboxes, child processes, folders, SQLite and TLS.
//!
//! Must never know: any refactoring.

pub mod child;
pub mod exchange;
pub mod helper;
pub mod hiding;
pub mod sandbox;
pub mod serving;
pub mod sqlite;
pub mod standby;
pub mod tls;
