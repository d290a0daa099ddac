//! The products that are most popular with all shoppers.

use super::pool::Pool;
use crate::catalog::CatalogView;

const PRODUCTS: usize = 50;
/// The source reads no further than this, however many products the gate refuses.
const DEPTH: usize = 4 * PRODUCTS;

pub fn emit<'a>(pool: &mut Pool<'a, impl CatalogView<'a>>) {
    let signals = pool.catalog().signals();
    match pool.catalog().narrowed() {
        Some(own) => {
            pool.emit_first(PRODUCTS, own.iter().copied().take(DEPTH).filter(|no| signals.of(*no).is_some()))
        }
        None => pool.emit_first(PRODUCTS, signals.products.iter().take(DEPTH).map(|product| product.no)),
    };
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{Shop, products};

    #[test]
    fn fifty_of_the_first_two_hundred_are_taken() {
        for (sold_out, expected) in [(10, 10..60), (190, 190..200)] {
            let shop = Shop { sold_out: (0..sold_out).collect(), ..Shop::new(300) };
            let mut pool = Pool::new(&shop);
            emit(&mut pool);
            assert_eq!(products(&pool), Vec::from_iter(expected));
        }
    }
}
