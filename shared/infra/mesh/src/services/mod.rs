//! Each module has a type that implements a service's trait by calling another process, and a function
//! `serve` that answers those calls.

pub mod cards;
pub mod collector;
pub mod feeds;
pub mod ingest;
pub mod maintenance;
pub mod profiles;
pub mod ranking;
