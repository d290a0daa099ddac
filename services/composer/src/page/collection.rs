//! A collection card as a candidate for the page.

use vitrine_domain::snapshot::shelf::{CollectionCard, Listing, Shelf, ThemeMembers};

#[derive(Clone, Copy)]
pub struct Collection<'a> {
    pub card: &'a CollectionCard,
    pub theme: &'a ThemeMembers,
    /// The shopper's score for the card's interest. It is 0 for a card that came by another way.
    pub affinity: f32,
    pub score: f32,
}

impl<'a> Collection<'a> {
    pub fn new(shelf: &'a Shelf, card: &'a CollectionCard, score: f32) -> Self {
        Self { card, theme: shelf.theme_of(card), affinity: 0.0, score }
    }

    #[inline]
    pub fn holds(&self, listing: &Listing) -> bool {
        if self.card.polled_until.is_some() {
            return self.card.top_products.contains(&listing.no);
        }
        self.theme.contains(listing) && listing.matches(self.card.interest)
    }
}
