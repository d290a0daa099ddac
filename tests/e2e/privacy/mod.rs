//! What the public and merchandisers must never learn.

mod planted;
mod staff;
mod storefront;
mod sweep;
