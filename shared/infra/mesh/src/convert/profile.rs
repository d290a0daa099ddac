//! Converts shoppers' profiles.

use vitrine_api::profiles::{
    BoughtSize, Interaction, ProfileExport, ProfileView, Sample, ScannedShopper, ScoredInterest, ShopperPage,
    Summary,
};
use vitrine_domain::page::picks::ScanCursor;
use vitrine_domain::shopper::affinity::Strength;

message!(ProfileView => ProfileView { interests, history, updated_at, expires_at, traits, summary });
message!(Summary => ShopperSummary {
    orders, spend, unconfirmed_spend, currency, first_seen_at, last_seen_at, price_band, sizes,
});
message!(BoughtSize => BoughtSize { category, size });
wrapped!(Option<ProfileView> => ProfileResult { profile });
message!(ProfileExport => ProfileExport {
    view, engagement, passed_over, product_ids, event_hash_count, browsers, erased_at, currency,
});
message!(ScoredInterest => ScoredInterest { interest, label, strength, score });
message!(Strength => Strength { recent, historical });
message!(Interaction => Interaction { time, kind, product_id, quantity });
message!(Sample => Sample { histories, next_part });
message!(ScanCursor => ScanCursor { part, after });
message!(ShopperPage => ShopperPage { shoppers, next });
message!(ScannedShopper => ScannedShopper { key, is_user, history });
