//! What the settings log holds: keys, and merchandising documents.

use vitrine_domain::catalog::theme::{Collection, Filter};
use vitrine_domain::engagement::experiment::{Arm, Experiment, RankingSettings};
use vitrine_domain::merchandising::{
    Action, Audience, Banner, Campaign, FacetEdit, Layout, LayoutRow, Localised, Merchandising,
    NamedInterest, Pairing, Revision, Rule, Source, Target, Timing, TitleEdit, TraitMatch,
};
use vitrine_domain::page::criteria::{AttributeFilter, Criteria, ProductFilter};
use vitrine_domain::shop::access::{Key, Role, Scope};

use crate::{durable, enumeration, message, oneof, wrapped};

message!(Key => Key { id, name, role, scope, created_at, expires_at });
enumeration!(Role => Role { Admin, Finance, Merchandiser, Service });
oneof!(Scope => key::Scope { AllShops, Shop(shop) });

message!(Revision => Revision { number, author, saved_at, note, changes });
durable!(Merchandising => Merchandising);
message!(Merchandising => Merchandising {
    layouts, rules, banners, collections, campaigns, experiments, facets, titles, mixcards, has_all_mixcards,
    pairings,
});
message!(FacetEdit => FacetEdit { id, public, name });
message!(TitleEdit => TitleEdit { id, text });
message!(Layout => Layout { id, name, rows, slots });
message!(LayoutRow => LayoutRow { source, title, filter });
oneof!(Source => layout_row::Source {
    Automatic,
    Kind(kind),
    Collection(slug),
    Mixcard(slug),
    Banners(ids) in BannerIds,
});
message!(Localised => Localised { default_text, by_locale });
message!(Rule => Rule { id, name, action, target, timing, audience, row, column, count, strength, lists });
enumeration!(Action => RuleAction { Pin, Boost, Bury, Hide });
oneof!(Target => rule::Target { Product(id), Card(id), Brand(brand), Category(path), Filter(filter) });
message!(Timing => Timing { start, end, campaign, paused });
message!(Audience => Audience { returning, interest, traits, markets });
message!(TraitMatch => TraitMatch { name, values });
oneof!(NamedInterest => named_interest::Kind { Interest(id), Category(path), Brand(brand) });
wrapped!(NamedInterest => NamedInterest { kind });
message!(Banner => Banner { id, title, text, url, image_url, timing, audience });
message!(Collection => Collection { slug, name, product_ids, filter, starts_at, ends_at, campaign });
message!(Filter => Filter { tag, category, brand, min_price, max_price, on_sale });
message!(Campaign => Campaign { id, name, start, end, layout, replaces, paused, markets });
message!(Experiment => Experiment { id, name, layout, arms, started_at, stopped_at, lists });
message!(Arm => Arm { id, weight, layout, unpersonalised, ranking });
message!(RankingSettings => RankingSettings {
    group_share, collection_row, click_weight, conversion_weight, personal_weight,
});
message!(ProductFilter => ProductFilter { criteria, exclude_purchased });
message!(Criteria => Criteria { market, categories, brands, tags, attributes, min_price, max_price, on_sale });
message!(AttributeFilter => AttributeFilter { name, values });
message!(Pairing => Pairing { id, name, product_id, category, related_product_ids, related_categories });
