//! The composer: fans out to the other services, and composes a shopper's home page.
//!
//! `fan_out` gathers what a list is made from, `pipeline` makes one shopper's inputs of that, and `page` has the
//! stages that turn them into carousels.

mod attributes;
mod cache;
mod calls;
mod compile;
mod counters;
mod fan_out;
mod landing;
mod legs;

mod page;
mod page_counter;
mod picks;
mod pipeline;
mod preview;
mod products;
mod refresh;
mod rules;
mod served;
mod service;
mod settings;
mod start;
mod view;

pub use crate::legs::Legs;
pub use crate::service::ComposerService;
pub use crate::settings::{Settings, Variety};
