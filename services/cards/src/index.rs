//! The card index: collection cards in tantivy, by interest, theme and text.

use std::sync::Arc;

use tantivy::indexer::IndexWriterOptions;
use tantivy::query::{AllQuery, BooleanQuery, EnableScoring, Query, TermQuery};
use tantivy::schema::{Field, INDEXED, IndexRecordOption, STRING, Schema, TextFieldIndexing, TextOptions};
use tantivy::{DocSet, Index, ReloadPolicy, Searcher, TERMINATED, TantivyDocument, TantivyError, Term};
use vitrine_api::cards::CardQuery;
use vitrine_domain::catalog::interest::Interest;
use vitrine_domain::page::titles::Titles;
use vitrine_domain::snapshot::shelf::Shelf;

/// The writer starts another segment once it has used this much memory, so the limit is far above what cards
/// need. It allocates only as the index grows.
const WRITER_BYTES: usize = 4_000_000_000;

pub struct RankedCard {
    /// An index into the shelf's cards.
    pub card: u32,
    pub interest: Arc<Interest>,
}

/// One immutable segment whose documents stand best first, so a search stops at its limit.
pub struct CardIndex {
    searcher: Searcher,
    text: Field,
    theme: Field,
    interest: Field,
}

impl CardIndex {
    pub fn build(shelf: &Shelf, best_first: &[RankedCard], titles: &Titles) -> tantivy::Result<Self> {
        let mut schema = Schema::builder();
        let stemmed = TextFieldIndexing::default().set_tokenizer("en_stem").set_fieldnorms(false);
        let text = schema.add_text_field("text", TextOptions::default().set_indexing_options(stemmed));
        let theme = schema.add_text_field("theme", STRING);
        let interest = schema.add_u64_field("interest", INDEXED);
        let index = Index::create_in_ram(schema.build());
        // One worker numbers documents in the order of adding, so a document's number is its rank.
        let options = IndexWriterOptions::builder()
            .num_worker_threads(1)
            .num_merge_threads(1)
            .memory_budget_per_thread(WRITER_BYTES)
            .build();
        let mut writer = index.writer_with_options(options)?;
        for ranked in best_first {
            let card = &shelf.cards[ranked.card as usize];
            let cards_theme = &shelf.theme_of(card).theme;
            let mut document = TantivyDocument::new();
            document.add_text(text, titles.themed(cards_theme, &card.label));
            document.add_text(theme, &cards_theme.slug);
            document.add_u64(interest, card.interest.0);
            for facet in &ranked.interest.facets {
                document.add_text(text, facet.value());
                document.add_u64(interest, facet.id().0);
            }
            writer.add_document(document)?;
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        let searcher = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?.searcher();
        if searcher.segment_readers().len() > 1 {
            return Err(TantivyError::InternalError("the cards do not fit in one segment".into()));
        }
        Ok(Self { searcher, text, theme, interest })
    }

    /// Returns the ranks of the matching cards, best first. The query's text is words, never syntax.
    pub fn search(&self, query: &CardQuery) -> tantivy::Result<impl Iterator<Item = usize>> {
        let mut terms = Vec::new();
        let mut analyzer = self.searcher.index().tokenizer_for_field(self.text)?;
        analyzer
            .token_stream(&query.text)
            .process(&mut |token| terms.push(Term::from_field_text(self.text, &token.text)));
        terms.extend(
            (!query.theme_slug.is_empty()).then(|| Term::from_field_text(self.theme, &query.theme_slug)),
        );
        terms.extend(query.interest.map(|interest| Term::from_field_u64(self.interest, interest.0)));
        let must = |term| Box::new(TermQuery::new(term, IndexRecordOption::Basic)) as Box<dyn Query>;
        let query = BooleanQuery::intersection(
            terms.into_iter().map(must).chain([Box::new(AllQuery) as _]).collect(),
        );
        let weight = query.weight(EnableScoring::disabled_from_searcher(&self.searcher))?;
        let segment = self.searcher.segment_readers().first();
        let mut matches = segment.map(|segment| weight.scorer(segment, 1.0)).transpose()?;
        Ok(std::iter::from_fn(move || {
            let matches = matches.as_mut().filter(|matches| matches.doc() != TERMINATED)?;
            let rank = matches.doc() as usize;
            matches.advance();
            Some(rank)
        }))
    }
}
