//! Asking the other services for the products that a document names.

use std::sync::Arc;

use foldhash::HashMap;
use futures::future::try_join_all;
use vitrine_api::Deadline;
use vitrine_api::cards::{Selection, SelectionQuery};
use vitrine_domain::engagement::Mixcard;
use vitrine_domain::merchandising::{Action, Merchandising, Source, Target};
use vitrine_domain::{InterestId, ProductKey, ProductNo, Result, ShopId, limits};

use crate::legs::Legs;

/// How many of a boosted brand's or category's products are brought onto a page.
pub const BOOSTED_PER_RULE: usize = 4;
/// This many more are fetched, since some will be hidden, excluded or sold out by the time of a page.
const SPARE: usize = 20;

#[derive(Default)]
pub struct Targets {
    pub products: HashMap<ProductKey, ProductNo>,
    /// These are the most popular products of each brand or category that is pinned or boosted.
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
    let mut saved = legs.ranking.call("mixcards", deadline, |ranking| ranking.mixcards(shop)).await?;
    saved.retain(|it| {
        document.sources().any(|source| matches!(source, Source::Mixcard(slug) if *slug == it.slug))
    });
    let top = |mixcard: Mixcard| async move {
        let slug = mixcard.slug.clone();
        let title = mixcard.title.clone();
        let ranked = legs
            .ranking
            .call("top_products", deadline, |it| it.top_products(shop, mixcard, limits::PAGE_SIZE));
        let products = ranked.await?.iter().map(|ranked| ProductKey::of(&ranked.subject.id)).collect();
        Ok((slug, MixcardTop { title, products }))
    };
    try_join_all(saved.into_iter().map(top)).await.map(HashMap::from_iter)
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
    products.extend(mixcards.values().flat_map(|top| &top.products));
    let has_a_row =
        |slug: &String| document.sources().any(|it| matches!(it, Source::Collection(own) if own == slug));
    let collections = document.collections.iter().filter(|it| has_a_row(&it.slug)).cloned().collect();
    SelectionQuery { products, interests: interests.into_iter().collect(), collections }
}
