//! Converts changes to stock.

use vitrine_domain::ShopId;

use super::{read, write};
use crate::pb;
use crate::stock::updates::{Patch, Update};

message!(Update => WatchStockResponse { confirmed_at, patches });
pair!((usize, usize) => StockWord { index, bits });
convert!(
    (ShopId, Patch) => StockPatch,
    |value| pb::StockPatch {
        shop: write(&value.0),
        position: value.1.position,
        is_first: value.1.is_first,
        products: write(&value.1.products),
        words: write(&value.1.words),
    },
    |proto| {
        let pb::StockPatch { shop, position, is_first, products, words } = proto;
        Ok((read(shop)?, Patch { position, is_first, products: read(products)?, words: read(words)? }))
    }
);
