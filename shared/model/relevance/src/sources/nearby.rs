//! The top products of the categories next to the shopper's, for when closer sources have found too few.

use super::Source;
use super::pool::{ENOUGH, Pool};
use crate::catalog::CatalogView;
use crate::signal::Signal;
use crate::user::UserFeatures;

pub const SIGNAL: Signal =
    Signal { name: "nearby", reason: "Its category is next to one that this shopper chose from" };
const CATEGORIES: u8 = 3;
const PRODUCTS_PER_CATEGORY: usize = 4;

pub fn emit<'a>(pool: &mut Pool<'a, impl CatalogView<'a>>, user: &UserFeatures<'a>) {
    let Some(strongest) = user.history.first().filter(|_| pool.candidates().len() < ENOUGH) else { return };
    let categories = pool.catalog().signals().similarity.categories_near(strongest.listing);
    for (place, category) in (1..=CATEGORIES).zip(categories) {
        for product in pool.catalog().top_products(*category).iter().take(PRODUCTS_PER_CATEGORY) {
            pool.emit(*product, [(Source::Nearby, 1.0 / f32::from(place))]);
        }
    }
}
