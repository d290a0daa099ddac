//! The one binary's command line, configuration and wiring.

pub mod commands;
pub mod config;
pub mod node;
pub mod operator;
mod upkeep;
