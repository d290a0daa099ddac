//! What the catalogue log holds.

use vitrine_domain::Time;
use vitrine_domain::catalog::collect::{CollectedItem, ItemType};
use vitrine_domain::catalog::poll::PolledCard;
use vitrine_domain::catalog::product::{Observation, Product, Translation, Variant};
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::engagement::{AttributeWeight, Coefficients, Mixcard};

use super::Convert;
use super::macros::pair;
use crate::{Result, always_present, enumeration, message, pb};

message!(Product => Product {
    id, title, url, image_url, brand, translations, handle, category, seller, published_at, tags, variants, collected, description,
});
message!(Translation => Translation { locale, title, url });
message!(Variant => Variant {
    id, sku, price, sale_price, sale_starts_at, sale_ends_at, cost, published, launches_at, stock, attributes,
});
message!(Observation => Observation { in_stock, at });
message!(Mixcard => Mixcard { slug, title, coefficients, category, brand, home_row, attributes });
message!(AttributeWeight => AttributeWeight { name, coefficient });
always_present!(Coefficients => Coefficients);
enumeration!(ItemType => ItemType { Product, Article });
message!(CollectedItem => CollectedItem {
    id, item_type, page, fields, published_at, digest, report_hash, views, created_at, changed_at, fetched_at,
});
enumeration!(ThemeKind => ThemeKind { Bestseller, Trending, Discount, New, Range, Offer, Collection });
message!(PolledCard => PolledCard { theme, interest, url, product_count, product_ids, expires_at });
pair!((u64, String) => ShopifyVariant { product, id });
pair!((Time, bool) => Tracking { at, is_tracked });

impl Convert<pb::Coefficients> for Coefficients {
    fn to_proto(&self) -> pb::Coefficients {
        let [conversion, add_to_cart_rate, revenue, margin, units, click_through, trend] = self.0;
        pb::Coefficients { conversion, add_to_cart_rate, revenue, margin, units, click_through, trend }
    }

    fn from_proto(proto: pb::Coefficients) -> Result<Self> {
        let pb::Coefficients { conversion, add_to_cart_rate, revenue, margin, units, click_through, trend } =
            proto;
        Ok(Self([conversion, add_to_cart_rate, revenue, margin, units, click_through, trend]))
    }
}
