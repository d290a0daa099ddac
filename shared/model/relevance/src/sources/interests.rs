//! The most popular products of the shopper's best interests.

use super::pool::Pool;
use crate::catalog::CatalogView;
use crate::user::UserFeatures;

const INTERESTS: usize = 3;
const PRODUCTS_PER_INTEREST: usize = 10;

pub fn emit<'a>(pool: &mut Pool<'a, impl CatalogView<'a>>, user: &UserFeatures<'a>) {
    for affinity in user.interests.iter().take(INTERESTS) {
        let top_products = pool.catalog().top_products(affinity.interest);
        pool.emit_first(PRODUCTS_PER_INTEREST, top_products.iter().copied());
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::shopper::event::EventKind;
    use vitrine_domain::{InterestId, ProductNo};

    use super::*;
    use crate::fixture::{Shop, products, shopper};

    #[test]
    fn an_interest_brings_its_ten_top_sellable_products() {
        let mut shop =
            Shop { sold_out: vec![5], top_products: (5..30).map(ProductNo).collect(), ..Shop::new(30) };
        shop.listings[0].interests.push(InterestId::new(77 << 8, 1));
        let shopper = shopper(EventKind::View, &[0]);
        let mut pool = Pool::new(&shop);
        emit(&mut pool, &UserFeatures::new(&&shop, &shopper));
        assert_eq!(products(&pool), Vec::from_iter(6..16));
    }
}
