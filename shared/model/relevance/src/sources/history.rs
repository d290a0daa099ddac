//! The shopper's own products.

use super::pool::Pool;
use crate::catalog::CatalogView;
use crate::user::UserFeatures;

pub fn emit<'a>(pool: &mut Pool<'a, impl CatalogView<'a>>, user: &UserFeatures<'a>) {
    user.history.iter().for_each(|item| pool.emit_from_history(*item));
}

#[cfg(test)]
mod tests {
    use vitrine_domain::shopper::event::EventKind;

    use super::*;
    use crate::fixture::{Shop, products, shopper};

    #[test]
    fn own_products_pass_the_gate_too_and_keep_their_interactions() {
        let shop = Shop { sold_out: vec![1], ..Shop::new(4) };
        let shopper = shopper(EventKind::View, &[3, 1, 2, 3]);
        let mut pool = Pool::new(&shop);
        emit(&mut pool, &UserFeatures::new(&&shop, &shopper));
        assert_eq!(products(&pool), [3, 2]);
        assert_eq!(pool.candidates()[0].interaction.unwrap().looks, 2);
    }
}
