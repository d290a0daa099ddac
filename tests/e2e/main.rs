//! End-to-end tests. They share one binary, since linking is most of their cost.

mod access;
mod backups;
mod durability;
mod harness;
mod imports;
mod legs;
mod mesh;
mod promises;
mod scenarios;
mod tls;
