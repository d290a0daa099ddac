//! Converts the types that several services use.

use vitrine_api::ranking::AudienceInterest;
use vitrine_api::{Outcome, Refusal};
use vitrine_domain::catalog::interest::{Facet, Interest, PriceBand};
use vitrine_domain::{ShopId, ShopperId};
use vitrine_runtime::changes::{Changes, Cursor};

oneof!(ShopperId => ShopperId {
    Visitor(id),
    User(id),
    UnprovenVisitor(id),
} in shopper_id);
message!(Outcome => Outcome { accepted, refused, unknown_products });
message!(Refusal => Refusal { index, reason });
message!(Cursor => Cursor { log, sequence });
message!(Changes => Changes { cursor, is_continuous, versions });
pair!((ShopId, u64) => ShopVersion { shop, version });
message!(Interest => Interest { id, facets });
oneof!(Facet => Facet {
    Category(path),
    Brand(brand),
    Seller(seller),
    Attribute { name, value } in AttributeFacet,
    Price(band),
    Tag(tag),
    Word(word),
} in facet);
wrapped!(Vec<String> => CategoryPath { levels });
message!(PriceBand => PriceBand { from, below });
message!(AudienceInterest => AudienceInterest { interest, label, share });
