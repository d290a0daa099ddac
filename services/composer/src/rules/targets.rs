//! Asking the other services for the products that a document names.

use std::sync::Arc;

use foldhash::HashMap;
use futures::future::try_join_all;
use vitrine_api::Deadline;
use vitrine_api::cards::{Selection, SelectionQuery};
use vitrine_domain::engagement::Mixcard;
use vitrine_domain::merchandising::{Action, Merchandising, Source, Target, category_interest};
use vitrine_domain::{InterestId, ProductKey, ProductNo, Result, ShopId, limits};

use crate::legs::Legs;

/// How many of a boosted brand's or category's products are brought onto a page.
pub const BOOSTED_PER_RULE: usize = 4;
/// This many more are fetched, since some will be hidden, excluded or sold out by the time of a page.
const SPARE: usize = 20;
/// A related list chooses among this many of a paired category's products.
const PAIRED_PER_CATEGORY: usize = 50;
/// Up to this many of a hidden brand's or category's products are fetched, to take them off the cards' counts.
const MOST_HIDDEN: usize = 10_000;

#[derive(Default)]
pub struct Targets {
    pub products: HashMap<ProductKey, ProductNo>,
    /// These are the most popular products of each brand or category that is pinned, boosted, hidden or paired.
    pub interests: HashMap<InterestId, Vec<ProductNo>>,
    /// Collections and mixcards go by their slugs.
    pub collections: HashMap<String, Vec<ProductNo>>,
    pub mixcards: HashMap<String, MixcardTop>,
}

#[derive(Clone)]
pub struct MixcardTop {
    pub title: String,
    pub products: Vec<ProductKey>,
}

impl Targets {
    /// Also returns whether every service answered. The `last` answer stands in for one that did not.
    pub async fn resolve(
        legs: &Legs,
        shop: &ShopId,
        document: &Merchandising,
        last: Arc<Self>,
        deadline: Deadline,
    ) -> (Arc<Self>, bool) {
        let tops = tops(legs, shop, document, deadline).await;
        let has_tops = tops.is_ok();
        let mixcards = tops.unwrap_or_else(|_| last.mixcards.clone());
        let wanted = wanted(document, &mixcards);
        if wanted == SelectionQuery::default() {
            return (Arc::default(), has_tops);
        }
        let selected = legs.cards.call("select", deadline, |cards| cards.select(shop, wanted.clone())).await;
        let Ok(Selection { products, interests, collections }) = selected else {
            return (last, false);
        };
        let targets = Self {
            products: wanted
                .products
                .into_iter()
                .zip(products)
                .filter_map(|(key, no)| Some((key, no?)))
                .collect(),
            interests: wanted.interests.into_iter().map(|(id, _)| id).zip(interests).collect(),
            collections: wanted.collections.into_iter().map(|it| it.slug).zip(collections).collect(),

            mixcards,
        };
        (Arc::new(targets), has_tops)
    }
}

async fn tops(
    legs: &Legs,
    shop: &ShopId,
    document: &Merchandising,
    deadline: Deadline,
) -> Result<HashMap<String, MixcardTop>> {
    if !document.sources().any(|source| matches!(source, Source::Mixcard(_))) {
        return Ok(HashMap::default());
    }
    let others = match document.has_all_mixcards {
        true => Vec::new(),
        false => legs.ranking.call("catalog_mixcards", deadline, |it| it.catalog_mixcards(shop)).await?,
    };
    let mut tops = Vec::new();
    for mixcard in document.mixcards_with(&others).filter(|it| document.has_row_for(it)) {
        tops.push(async move {
            let products = top_products(legs, shop, mixcard, deadline).await?;
            Ok((mixcard.slug.clone(), MixcardTop { title: mixcard.title.clone(), products }))
        });
    }
    try_join_all(tops).await.map(HashMap::from_iter)
}

pub async fn top_products(
    legs: &Legs,
    shop: &ShopId,
    mixcard: &Mixcard,
    deadline: Deadline,
) -> Result<Vec<ProductKey>> {
    let ranked = legs
        .ranking
        .call("top_products", deadline, |it| it.top_products(shop, mixcard.clone(), limits::PAGE_SIZE));
    Ok(ranked.await?.iter().map(|ranked| ProductKey::of(&ranked.subject.id)).collect())
}

fn wanted(document: &Merchandising, mixcards: &HashMap<String, MixcardTop>) -> SelectionQuery {
    let mut products = Vec::new();
    let mut interests = HashMap::<InterestId, usize>::default();
    for rule in &document.rules {
        if let Target::Product(id) = &rule.target {
            products.push(ProductKey::of(id));
        } else if let (Some(interest), Action::Pin | Action::Boost) = (rule.target.interest(), rule.action) {
            let count = interests.entry(interest).or_default();
            *count = (*count).max(BOOSTED_PER_RULE.max(rule.count as usize) + SPARE);
        }
    }
    for path in document.pairings.iter().flat_map(|pairing| &pairing.related_categories) {
        let count = interests.entry(category_interest(path)).or_default();
        *count = (*count).max(PAIRED_PER_CATEGORY);
    }
    products.extend(mixcards.values().flat_map(|top| &top.products));
    let has_a_row =
        |slug: &String| document.sources().any(|it| matches!(it, Source::Collection(own) if own == slug));
    let collections = document.collections.iter().filter(|it| has_a_row(&it.slug)).cloned().collect();
    let hides = document.rules.iter().filter(|rule| rule.action == Action::Hide);
    interests.extend(hides.filter_map(|rule| Some((rule.target.interest()?, MOST_HIDDEN))));
    // A selection has a limit of listings, so the short lists that pages show come first.
    let mut interests = Vec::from_iter(interests);
    interests.sort_unstable_by_key(|(_, count)| *count);
    SelectionQuery { products, interests, collections }
}
