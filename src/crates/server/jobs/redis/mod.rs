//! The queue for several machines: a Redis stream with one consumer group.
//!
//! Every key starts with `regraft:v1:NAME:`.
//!
//! | Key | Holds |
//! | --- | --- |
//! | `jobs` | The stream, with an entry for each job. A worker's lease is that entry's idle time |
//! | `job:ID` | A hash: the task, the server's checkout, who has declined it, and then the product |
//! | `workers` | When each worker was last heard from |
//! | `events:ORIGIN` | A channel, for the progress and the end of one server's jobs |

mod error;
mod link;
mod queue;
mod relay;

pub use error::LinkError;
pub use link::RedisAddress;
pub use queue::RedisQueue;
pub use relay::Relay;
