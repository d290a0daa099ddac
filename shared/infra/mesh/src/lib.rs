//! gRPC between roles, through the services of `vitrine.mesh.v1`.
//!
//! A [`Peer`] calls the replicas of one role, and a [`Listener`] answers with [`Routes`]. Each module of
//! [`services`] joins one trait of `vitrine_api` to its generated client and server.

mod client;
mod convert;
mod deadline;
pub mod pb;
mod protocol;
mod server;
pub mod services;
mod snapshots;
mod stock;
mod tls;

pub use client::{Peer, Probe, probe};
pub use server::{Listener, Routes, RoutesBuilder};
pub use snapshots::{Publisher, withdraw};
pub use tls::Tls;
