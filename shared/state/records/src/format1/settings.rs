//! The settings log, and the merchandising documents in it.

use super::{bytes, bytes32, fields, hash, members, present, variant};

fields! {
    SettingsRecord { change = present }
    ShopChange { shop, exists }
    DeletionChange { shop, deletion = present }
    Deletion { generation, finished }
    StoredKey { key = present, digest = bytes32, generation }
    Key { id, name, role = variant, scope = present, created_at, expires_at }
    KeyEnd { id, at }
    RestoreMark { backup }
    AttributionKeyChange { shop, rotation = present }
    Rotation { root = bytes32, previous = bytes32, at }
    SavedRevision { shop, generation, nonce, revision = present, document = bytes }
    Revision { number, author, saved_at, note, changes }

    Merchandising { layouts, rules, banners, collections, campaigns, experiments }
    Layout { id, name, rows, slots }
    LayoutRow { source = present, title = present }
    BannerIds { ids }
    Localised { default_text, by_locale }
    Rule { id, name, action = variant, target = present, timing = present, audience = present, row, column, count, strength }
    Timing { start, end, campaign, paused }
    Audience { returning, interest }
    NamedInterest { kind = present }
    Banner { id, title = present, text = present, url, image_url, timing = present, audience = present }
    Collection { slug, name, product_ids, filter = present, starts_at, ends_at, campaign }
    Filter { tag, category, brand, min_price, max_price, on_sale }
    Campaign { id, name, start, end, layout, replaces, paused }
    Experiment { id, name, layout, arms, started_at, stopped_at }
    Arm { id, weight, layout, unpersonalised, ranking = present }
    RankingSettings { group_share, collection_row, click_weight, conversion_weight }
}

members! {
    settings_record::Change {
        0: Secret = bytes32, 1: Shop, 2: Deletion, 3: Key, 4: KeyEnds, 5: Restore, 6: ProfileHome,
        7: AttributionKey, 8: Merchandising,
    }
    key::Scope { 0: AllShops, 1: Shop }
    layout_row::Source { 0: Automatic, 1: Kind = variant, 2: Collection, 3: Mixcard, 4: Banners }
    rule::Target { 0: Product, 1: Card = hash, 2: Brand, 3: Category }
    named_interest::Kind { 0: Interest = hash, 1: Category, 2: Brand }
}
