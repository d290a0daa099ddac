//! Sizes, packed so that a page can compare them without reading a product's variants.

use serde::{Deserialize, Serialize};

use crate::catalog::attribute::AttributeKind;
use crate::catalog::product::Variant;

/// A scale wraps around after this many steps, which few products' sizes span.
const STEPS: u16 = 15;
const LETTERED: u16 = 1 << STEPS;
/// Each lettered size under its usual spellings, without spaces and hyphens.
const LETTERS: [&[&str]; 9] = [
    &["xxs", "2xs", "xxsmall"],
    &["xs", "xsmall", "extrasmall"],
    &["s", "small"],
    &["m", "medium"],
    &["l", "large"],
    &["xl", "xlarge", "extralarge"],
    &["xxl", "2xl", "xxlarge"],
    &["xxxl", "3xl", "xxxlarge"],
    &["xxxxl", "4xl"],
];

/// One size: a lettered one such as `XL`, or a number in half steps. The default is no size.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Size(pub u8);

/// A set of sizes, as a bit for each step and one that tells lettered sizes from numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sizes(pub u16);

impl Size {
    pub fn of(variant: &Variant) -> Self {
        Self::label(variant).and_then(Self::parse).unwrap_or_default()
    }

    /// Returns the variant's size in the catalogue's own words.
    pub fn label(variant: &Variant) -> Option<&str> {
        let size =
            variant.attributes.iter().find(|(name, _)| AttributeKind::of(name) == Some(AttributeKind::Size));
        size.map(|(_, value)| value.as_str())
    }

    /// Of a range such as `S/M`, the first size counts.
    pub fn parse(value: &str) -> Option<Self> {
        let first = value.split('/').next()?.to_lowercase().replace([' ', '-'], "");
        if let Some(step) = LETTERS.iter().position(|spellings| spellings.contains(&first.as_str())) {
            return Some(Self(STEPS as u8 + 1 + step as u8));
        }
        let mut numbers = value.split(|it: char| !it.is_ascii_digit() && !".,".contains(it));
        let number: f32 = numbers.find_map(|number| number.replace(',', ".").parse().ok())?;
        Some(Self(1 + ((number * 2.0) as u32 % u32::from(STEPS)) as u8))
    }
}

impl From<Size> for Sizes {
    fn from(Size(size): Size) -> Self {
        let Some(step) = u16::from(size).checked_sub(1) else { return Self(0) };
        Self(1 << (step % STEPS) | if step >= STEPS { LETTERED } else { 0 })
    }
}

impl FromIterator<Size> for Sizes {
    fn from_iter<I: IntoIterator<Item = Size>>(sizes: I) -> Self {
        Self(sizes.into_iter().fold(0, |all, size| all | Self::from(size).0))
    }
}

impl Sizes {
    pub fn count(self) -> u32 {
        (self.0 & !LETTERED).count_ones()
    }

    pub fn are_lettered(self) -> bool {
        self.0 & LETTERED != 0
    }

    /// Returns `None` if the two are on different scales, or this set is empty.
    pub fn contain(self, size: Size) -> Option<bool> {
        let wanted = Self::from(size);
        (self.0 != 0 && self.are_lettered() == wanted.are_lettered()).then_some(self.0 & wanted.0 == wanted.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_size_are_equal_and_its_neighbours_are_not() {
        let size = |text| Size::parse(text).unwrap();
        assert_eq!(
            [size("X-Large"), size("Italian 38"), size("7,5"), size("S/M")],
            ["xl", "38", "7.5", "small"].map(size)
        );
        assert_eq!(Size::parse("One Size"), None);
        let shoes: Sizes = ["36", "37.5", "42"].map(size).into_iter().collect();
        assert_eq!(["37.5", "38", "M"].map(|it| shoes.contain(size(it))), [Some(true), Some(false), None]);
        assert_eq!(shoes.count(), 3);
    }
}
