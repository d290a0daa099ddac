//! What can happen to one process and its data folder.

mod damage;
mod folders;
pub mod full_disk;
mod kills;
mod leftovers;
mod reserve;
mod snapshots;
pub mod stalls;

/// It listens on free ports, in case a server that should be refused does start.
const SERVE: &str = "serve --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0";
