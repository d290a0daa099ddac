//! gRPC between roles. Its messages are [`vitrine_domain::format`] bytes.
//!
//! A [`Peer`] calls the replicas of one role, and a [`Listener`] answers with [`Routes`].

mod client;
mod deadline;
mod reload;
mod server;
mod tls;
mod wire;

pub use client::{Messages, Peer, Tried};
pub use reload::reloading;
pub use server::{Listener, Methods, Routes};
pub use tls::{Tls, TlsSettings};
