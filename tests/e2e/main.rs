//! End-to-end tests. They share one binary, since linking is most of their cost.

#![cfg_attr(not(feature = "cluster"), allow(dead_code, reason = "only the mesh's tests use some helpers"))]

mod access;
mod authority;
mod backups;
mod collector;
mod diagnosis;
mod doctor;
mod durability;
mod engagement;
mod evaluation;
mod experiments;
mod exports;
mod faults;
mod feeds;
mod first_day;
mod formats;
mod harness;
mod identity;
mod idle;
mod imports;
mod legs;
mod limits;
mod lists;
mod market_events;
mod mcp;
#[cfg(feature = "cluster")]
mod mesh;
mod orders;
mod overview;
mod platforms;
mod privacy;
mod profile_export;
mod promises;
mod random_pages;
mod related;
mod rules;
mod scenarios;
mod segments;
mod tls;
mod traits;
#[cfg(not(feature = "cluster"))]
mod without_cluster;
