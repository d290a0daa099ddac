//! Styles: the products that differ only in colour.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::catalog::attribute::AttributeKind;
use crate::catalog::colour::{is_colour, is_shade};

use crate::catalog::product::Product;
use crate::text::words;

/// These join a colour to a title or to another colour.
const JOINERS: [&str; 10] = ["in", "and", "or", "und", "en", "et", "y", "e", "em", "con"];
/// A title may end in `in` and the name of a colour of at most this many words.
const LONGEST_COLOUR: usize = 3;

/// A hash of what a product's colours have in common. Its lowest bit says whether the catalogue gives the
/// product a colour of its own, rather than only a word in its title.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Style(pub u32);

impl Style {
    /// A product that is known to have no other colours has this style, which it shares with nothing.
    pub const UNIQUE: Self = Self(0);

    /// `title` is the product's, in lower case.
    pub fn of(product: &Product, title: &str) -> Self {
        let attributes = product.variants.iter().take(1).flat_map(|variant| &variant.attributes);
        let mut colours =
            attributes.filter(|(name, _)| AttributeKind::of(name) == Some(AttributeKind::Colour));
        let own = colours.next().map(|(_, colour)| colour.to_lowercase());
        let is_own = |word: &str| own.as_ref().is_some_and(|own| words(own).any(|it| it == word));
        let names_colour = |word: &&str| is_colour(word) || is_own(word);

        let mut kept: SmallVec<[&str; 16]> = words(title).collect();
        // A title of one word, such as `Brooch`, is too little to go by without a colour.
        if own.is_none() && kept.len() < 2 {
            return Self::UNIQUE;
        }
        if let Some(at) = kept.iter().rposition(|word| *word == "in").filter(|at| *at > 0)
            && kept.len() - at <= LONGEST_COLOUR + 1
            && kept[at..].iter().any(names_colour)
        {
            kept.truncate(at);
        }
        let is_of_the_colour = |word: &&str| names_colour(word) || is_shade(word);
        if kept.iter().any(names_colour) && !kept.iter().all(is_of_the_colour) {
            kept.retain(|word| !is_of_the_colour(word));
        }
        kept.retain(|word| !JOINERS.contains(word));

        // One style may be filed under both `Dresses` and `Women's dresses`.
        let kind = product
            .category
            .last()
            .and_then(|name| words(name).next_back())
            .unwrap_or_default()
            .to_lowercase();
        let parts = kept.into_iter().chain([kind.trim_end_matches('s'), &product.brand]);
        let hash = parts.fold(0, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash));
        Self((hash as u32 | 2) & !1 | u32::from(own.is_some()))
    }

    /// Returns a value that is equal for the colours of one style, or `None` for a unique product.
    #[inline]
    pub fn shared(self) -> Option<u32> {
        (self != Self::UNIQUE).then_some(self.0 >> 1)
    }

    pub fn has_declared_colour(self) -> bool {
        self.0 & 1 == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::product::tests::product;

    fn style(title: &str, category: &str, colour: &str) -> Option<u32> {
        let attributes = [("Colour", colour)];
        let product = product(title, category, &attributes[..usize::from(!colour.is_empty())]);
        Style::of(&product, &title.to_lowercase()).shared()
    }

    #[test]
    fn colours_share_a_style_wherever_the_title_has_them() {
        let loafer = style("Harbour Loafer", "Shoes", "");
        for (title, colour) in [
            ("Harbour Loafer in Fresh Lime", "Lime"),
            ("Harbour Loafer - Cognac/Sand", "Cognac/Sand"),
            ("DARK BLUE HARBOUR LOAFER", ""),
            ("Harbour Loafer noir et blanc", ""),
        ] {
            assert_eq!(style(title, "Shoes", colour), loafer, "{title}");
        }
        for (title, category) in
            [("Harbour Loafer 2", "Shoes"), ("Harbour Loafer", "Toys"), ("Harbour Loafer in a Box", "Shoes")]
        {
            assert_ne!(style(title, category, ""), loafer, "{title}");
        }
        assert_ne!(style("Dark Red", "Wine", ""), style("Dark Gold", "Wine", ""));
        assert_eq!(style("Brooch", "", ""), None);
        assert_ne!(style("Spring in Paris Poster", "", "White"), style("Spring in Rome Poster", "", "White"));
    }
}
