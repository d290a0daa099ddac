//! End-to-end tests. They share one binary, since linking is most of their cost.

mod access;
mod backups;
mod collector;
mod diagnosis;
mod durability;
mod engagement;
mod evaluation;
mod experiments;
mod export;
mod faults;
mod feeds;
mod formats;
mod harness;
mod imports;
mod legs;
mod limits;
mod mcp;
mod mesh;
mod overview;
mod platforms;
mod promises;
mod random_pages;
mod related;
mod rules;
mod scenarios;
mod tls;
