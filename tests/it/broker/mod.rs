//! The broker, driven through its inbox, its commands and its page.

mod check_limits;
mod check_secrets;
mod checkouts;
mod checks;
mod confinement;
mod crashes;
mod delivery;
mod forge;
mod found_checks;
mod intake;
mod later_commits;
mod merges;
mod page;
mod pull_requests;
mod refusals;
pub mod repo;
mod reverts;
mod running;
mod stores;
