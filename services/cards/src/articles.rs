//! Matching collected articles to the catalogue's interests, by their words.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use tantivy::tokenizer::{TextAnalyzer, TokenizerManager};
use vitrine_catalog::Catalog;
use vitrine_domain::catalog::collect::{CollectedItem, ItemType};
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::page::{Content, ContentKind, is_web_link};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::snapshot::articles::{ARTICLE_SLUG, Articles, ScoredArticle, top_up};
use vitrine_domain::time::days;
use vitrine_domain::{CardId, InterestId, ProductKey, Time, keep_best, limits};

use crate::input::HarvestInput;

/// Pages choose among this many of the newest articles.
const MAX_ARTICLES: usize = 2_000;
const PER_INTEREST: usize = 20;
const SUMMARY_BYTES: usize = 300;
/// The weight of a word in each field. An author picks a category and tags with more care than a title.
const FIELD_WEIGHTS: [(&str, f32); 3] = [("category", 1.0), ("tags", 1.0), ("title", 0.6)];
/// The weight of the name of a category's ancestor, relative to the category's own name.
const ANCESTOR_WEIGHT: f32 = 0.3;
/// An article loses up to half of its score with age.
const HALF_LIFE: Duration = days(90);
const STOP_WORDS: [&str; 9] = ["a", "and", "for", "in", "of", "s", "the", "to", "with"];

/// Returns the articles of the collectors that the shop still has.
pub fn collected(catalog: &Catalog, shop: &ShopSettings) -> Vec<Arc<CollectedItem>> {
    let names = shop.collectors.iter().filter(|(_, collector)| collector.item_type == ItemType::Article);
    let items = names.filter_map(|(name, _)| catalog.collected.get(name)).flat_map(|store| store.items());
    items.filter(|item| item.item_type == ItemType::Article).cloned().collect()
}

pub fn matched(input: &HarvestInput) -> Articles {
    let mut items: Vec<&CollectedItem> =
        input.articles.iter().map(Arc::as_ref).filter(|item| is_web_link(item.url())).collect();
    if items.is_empty() {
        return Articles::default();
    }
    keep_best(&mut items, MAX_ARTICLES, |a, b| {
        b.published_at.cmp(&a.published_at).then_with(|| a.id.cmp(&b.id))
    });
    // Two collectors may have one article.
    items.dedup_by(|a, b| a.id == b.id);
    let mut articles =
        Articles { cards: items.iter().map(|item| card(item)).collect(), ..Articles::default() };

    let mut index = WordIndex::of(&items, input.now);
    let interests = &input.table.interests;
    let mut subjects: HashMap<InterestId, u32> = HashMap::default();
    for no in 0..interests.number_bound() as u32 {
        let Some(subject) = interests.facets(no).first().copied() else { continue };
        let entry = *subjects.entry(subject.id()).or_insert_with(|| {
            articles.matches.push(index.matches(subject));
            articles.matches.len() as u32 - 1
        });
        if !articles.matches[entry as usize].is_empty() {
            articles.by_interest.insert(interests.id(no), entry);
        }
    }
    let audience = input.signals.audience.iter().map(|(interest, share)| (*interest, *share));
    let mut best = articles.best_for(audience, limits::SLOTS);
    top_up(&mut best, 0..items.len() as u32, limits::SLOTS);
    Articles { of_audience: best.into_iter().map(|(article, _)| article).collect(), ..articles }
}

fn card(item: &CollectedItem) -> Arc<Content> {
    let text = Some(item.field("description")).filter(|text| !text.is_empty());
    Arc::new(Content {
        kind: ContentKind::Article,
        id: CardId::new(ARTICLE_SLUG, InterestId(ProductKey::of(&item.id).0)),
        title: item.field("title").into(),
        url: item.url().into(),
        image_url: item.field("image_url").into(),
        text: summary(text.unwrap_or(item.field("article_text"))),
        published_at: item.published_at,
    })
}

fn summary(text: &str) -> String {
    if text.len() <= SUMMARY_BYTES {
        return text.into();
    }
    let start = &text[..text.floor_char_boundary(SUMMARY_BYTES)];
    format!("{}…", start.rsplit_once(' ').map_or(start, |(words, _)| words))
}

struct WordIndex {
    stemmer: TextAnalyzer,
    /// Maps a stem to the articles that have it, and its weight in each.
    postings: HashMap<String, Vec<ScoredArticle>>,
    /// Each article's factor for its age.
    freshness: Vec<f32>,
}

impl WordIndex {
    fn of(items: &[&CollectedItem], now: Time) -> Self {
        let freshness =
            |item: &&CollectedItem| 0.5 + 0.5 * item.published_at.unwrap_or(now).decay(now, HALF_LIFE);
        let mut index = Self {
            stemmer: TokenizerManager::default().get("en_stem").expect("tantivy's own tokenizer"),
            postings: HashMap::default(),
            freshness: items.iter().map(freshness).collect(),
        };
        for (article, item) in (0..).zip(items) {
            for (field, weight) in FIELD_WEIGHTS {
                for stem in index.stems(item.field(field)) {
                    let posting = index.postings.entry(stem).or_default();
                    if posting.last().is_none_or(|(last, _)| *last != article) {
                        posting.push((article, weight));
                    }
                }
            }
        }
        index
    }

    fn stems(&mut self, text: &str) -> Vec<String> {
        let mut stems = Vec::new();
        self.stemmer.token_stream(text).process(&mut |token| stems.push(token.text.clone()));
        stems.retain(|stem| !STOP_WORDS.contains(&stem.as_str()));
        stems
    }

    /// Returns the articles that best suit a facet. Matching half of a name's words gives a quarter of the
    /// score.
    fn matches(&mut self, facet: &Facet) -> Vec<ScoredArticle> {
        let names = match facet {
            Facet::Category(levels) => levels.clone(),
            Facet::Attribute { value, .. } => vec![value.clone()],
            other => vec![other.value()],
        };
        let mut matches: HashMap<u32, f32> = HashMap::default();
        for (height, name) in names.iter().rev().enumerate() {
            let stems = self.stems(name);
            let mut shares = HashMap::<u32, f32>::default();
            for (article, weight) in stems.iter().filter_map(|stem| self.postings.get(stem)).flatten() {
                *shares.entry(*article).or_default() += weight.sqrt() / stems.len() as f32;
            }
            for (article, share) in shares {
                let weight = if height == 0 { 1.0 } else { ANCESTOR_WEIGHT };
                *matches.entry(article).or_default() +=
                    weight * share * share * self.freshness[article as usize];
            }
        }
        let mut matches: Vec<ScoredArticle> = matches.into_iter().collect();
        keep_best(&mut matches, PER_INTEREST, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        matches.shrink_to_fit();
        matches
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collect::tests::item;

    #[test]
    fn a_tag_beats_a_word_in_a_title_and_a_whole_name_beats_a_part() {
        let articles = [
            ("title", "Your first running shoe"),
            ("tags", "running, shoes"),
            ("category", "Shoes"),
            ("title", "The sport of kings"),
            ("title", "Tea for two"),
        ]
        .map(|(name, value)| CollectedItem { fields: vec![(name.into(), value.into())], ..item("a") });
        let facet = Facet::Category(vec!["Sports".into(), "Shoes for Running".into()]);
        let matches = WordIndex::of(&articles.each_ref(), Time(0)).matches(&facet);
        let rounded: Vec<_> =
            matches.iter().map(|(article, score)| format!("{article}: {score:.2}")).collect();
        assert_eq!(rounded, ["1: 1.00", "0: 0.60", "2: 0.25", "3: 0.18"]);
    }

    #[test]
    fn a_long_summary_ends_at_a_word() {
        assert_eq!(summary(&"wörter ".repeat(100)), "wörter ".repeat(36) + "wörter…");
    }
}
