//! Mixcards: a merchandiser's own measure of a product.

use serde::{Deserialize, Serialize};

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
        check_coefficients(self.0.into_iter())
    }
}

fn check_coefficients(mut all: impl Iterator<Item = f32> + Clone) -> Result<()> {
    if !all.clone().all(|coefficient| coefficient.abs() <= MAX_COEFFICIENT) {
        return Err(Error::invalid("coefficients must lie between -1,000,000 and 1,000,000"));
    }
    if all.all(|coefficient| coefficient == 0.0) {
        return Err(Error::invalid("at least one metric needs a coefficient other than 0"));
    }
    Ok(())
}

/// The weight of a product's numeric attribute.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AttributeWeight {
    pub name: String,
    pub coefficient: f32,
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
    pub attributes: Vec<AttributeWeight>,
}

impl Mixcard {
    /// Returns whether its order may tell of costs. Any attribute could be one.
    pub fn is_confidential(&self) -> bool {
        self.coefficients.weighs(Metric::Margin) || !self.attributes.is_empty()
    }

    pub fn check_weights(&self) -> Result<()> {
        limits::at_most("attributes", self.attributes.len(), limits::ATTRIBUTES_PER_MIXCARD)?;
        self.attributes.iter().try_for_each(|it| limits::id("an attribute's name", &it.name))?;
        check_coefficients(
            self.coefficients.0.into_iter().chain(self.attributes.iter().map(|it| it.coefficient)),
        )
    }
}
