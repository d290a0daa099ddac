//! Generates a shop's catalogue, history, collections and sample shoppers.

use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::catalog::theme::{Collection, Filter};
use vitrine_domain::engagement::Context;
use vitrine_domain::shopper::event::Event;
use vitrine_domain::time::days;

use crate::listings::Listings;
use crate::preferences::{SAMPLES, SampleShopper};
use crate::product::{GIFT_TAG, OFFER_TAG, Product};
use crate::sessions::{History, sample_count};
use crate::shop::{SALE, Shop};

impl Shop {
    /// Returns a row for each product, or for each size of one.
    pub fn catalog(&self) -> impl Iterator<Item = CatalogRow> + use<> {
        let shop = *self;
        (0..shop.size.products).flat_map(move |number| Product::new(&shop, number).rows(&shop))
    }

    /// Returns exactly as many events as asked for, in time order, or none if
    /// there are no products or shoppers.
    pub fn events(&self) -> impl Iterator<Item = Event> + use<> {
        History::new(*self)
    }

    /// Returns the same events, with the impressions and clicks that led to some views of the last four
    /// weeks. `make_token` gives the attribution token of a listing, in a row of the home page or elsewhere.
    pub fn attributed_events<S>(&self, make_token: S) -> impl Iterator<Item = Event> + use<S>
    where
        S: FnMut(&Context, Option<u8>) -> String,
    {
        let mut listings = Listings::new(*self, make_token);
        self.events().flat_map(move |event| listings.attribute(event))
    }

    pub fn collections(&self) -> Vec<Collection> {
        let named = |slug: &str, name: &str| Collection {
            slug: slug.into(),
            name: name.into(),
            ..Collection::default()
        };
        let mut collections = vec![
            Collection {
                filter: Filter::tagged(OFFER_TAG),
                starts_at: Some(self.now - days(2)),
                ends_at: Some(self.now + days(5)),
                ..named(SALE, "Seven-Day Sale")
            },
            Collection { filter: Filter::tagged(GIFT_TAG), ..named("gift-ideas", "Gift Ideas") },
        ];
        let product_ids: Vec<_> = (0..self.size.products).step_by(7).take(48).map(Product::id).collect();
        if !product_ids.is_empty() {
            collections.push(Collection { product_ids, ..named("staff-picks", "Staff Picks") });
        }
        collections
    }

    /// Returns shoppers with long histories and distinct tastes, whom the storefront can pose as. A very
    /// small shop has fewer, or none.
    pub fn sample_shoppers(&self) -> Vec<SampleShopper> {
        let sample = |n: usize| SampleShopper { visitor_id: Self::visitor_id(n), description: SAMPLES[n].0 };
        (1..sample_count(self.size)).map(sample).collect()
    }
}
