//! The one binary's command line, configuration and wiring.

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
