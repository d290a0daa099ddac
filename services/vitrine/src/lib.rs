//! The one binary's command line, configuration and wiring.

// The standard macros panic once their reader has gone, as `head` does.
#[macro_use(eprintln, print, println)]
extern crate anstream;

mod admin_client;
pub mod backends;
mod channel;
pub mod cluster;
pub mod commands;
pub mod config;
mod health;
pub mod mesh;
pub mod node;
pub mod operator;
mod upkeep;
