//! Mixcards: a merchandiser's own measure of a product.

use serde::{Deserialize, Serialize};

use crate::ids::check_slug;
use crate::{Error, Result, limits};

const MAX_COEFFICIENT: f32 = 1e6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Metric {
    Conversion,
    AddToCartRate,
    Revenue,
    Margin,
    Units,
    ClickThrough,
    Trend,
}

impl Metric {
    pub const COUNT: usize = 7;
    pub const ALL: [Self; Self::COUNT] = [
        Self::Conversion,
        Self::AddToCartRate,
        Self::Revenue,
        Self::Margin,
        Self::Units,
        Self::ClickThrough,
        Self::Trend,
    ];
}

/// The weight of each metric, in the order of [`Metric::ALL`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Coefficients(pub [f32; Metric::COUNT]);

impl Coefficients {
    pub fn weighs(&self, metric: Metric) -> bool {
        self.0[metric as usize] != 0.0
    }

    pub fn check(&self) -> Result<()> {
        if !self.0.iter().all(|coefficient| coefficient.abs() <= MAX_COEFFICIENT) {
            return Err(Error::invalid("coefficients must lie between -1,000,000 and 1,000,000"));
        }
        if *self == Self::default() {
            return Err(Error::invalid("coefficients needs one that is not 0"));
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Mixcard {
    pub slug: String,
    /// The title of the mixcard's carousel.
    pub title: String,
    pub coefficients: Coefficients,
    /// Only products of this category path and brand qualify. An empty value sets no condition.
    pub category: String,
    pub brand: String,
    /// The row of the home page that it fills, from 1. With 0 it fills none.
    pub home_row: u32,
}

impl Mixcard {
    pub fn unknown(slug: &str) -> Error {
        Error::not_found(format!("there is no mixcard with the slug {slug:.60?}"))
    }

    pub fn check(&self) -> Result<()> {
        check_slug("slug", &self.slug)?;
        limits::text("title", &self.title, limits::ID_BYTES)?;
        if self.home_row > 0 && self.title.trim().is_empty() {
            return Err(Error::invalid("a mixcard with a home_row needs a title"));
        }
        limits::at_most("home_row", self.home_row as usize, limits::CAROUSELS)?;
        limits::text("category", &self.category, limits::TEXT_BYTES)?;
        limits::text("brand", &self.brand, limits::TEXT_BYTES)?;
        self.coefficients.check()
    }
}
