//! What shoppers do, and what is kept and inferred of it.

pub mod affinity;
pub mod declared;
pub mod event;
pub mod fact;
pub mod lookback;
pub mod market;
pub mod message;
pub mod profile;
pub mod source;
pub mod steps;
pub mod traits;
pub mod visitor;
