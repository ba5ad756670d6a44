//! Durable jobs. What holds for any queue is tested on both.
//!
//! A stopped engine holds a job open, so that no test races a clock.

/// Runs each function, which takes a [`rig::Queue`], once for each queue.
macro_rules! on_both_queues {
    ($($test:ident),+ $(,)?) => {
        mod sqlite {
            $(#[test]
            fn $test() {
                super::$test(crate::jobs::rig::Queue::Sqlite);
            })+
        }
        mod redis {
            $(#[test]
            fn $test() {
                super::$test(crate::jobs::rig::Queue::Redis);
            })+
        }
    };
}

mod cancelling;
mod durability;
mod engine;
mod limits;
mod mistakes;
mod processes;
mod redis_faults;
mod rig;
mod status;
mod stores;
mod tasks;
mod workers;
