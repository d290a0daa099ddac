//! The product index: titles, descriptions, categories and brands in tantivy.

use tantivy::indexer::IndexWriterOptions;
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{AsciiFoldingFilter, Language, LowerCaser, Stemmer, TextAnalyzer};
use tantivy::{Index, ReloadPolicy, Searcher, TantivyDocument, TantivyError};

use vitrine_domain::catalog::product::Product;

use super::terms::Terms;

/// The writer starts another segment once it has used this much memory, so the limit is far above what the
/// products need. It allocates only as the index grows.
const WRITER_BYTES: usize = 4_000_000_000;
/// A title starts with what the product is, or with its maker and its line.
const LEADING_TERMS: usize = 4;
/// No more of a title is read for its pairs.
const PAIRED_TERMS: usize = 24;

/// A field, and its share of the similarity of two products.
pub struct WeightedField {
    pub field: Field,
    pub weight: f32,
}

/// One segment, in which a document's number is its place among the products that it was built from.
pub struct ProductIndex {
    pub searcher: Searcher,
    pub fields: [WeightedField; 5],
}

impl ProductIndex {
    pub fn build(products: impl Iterator<Item = Product>, language: &str) -> tantivy::Result<Self> {
        let mut schema = Schema::builder();
        let mut add = |name: &str, tokenizer: &str, weight: f32| {
            let indexing = TextFieldIndexing::default()
                .set_tokenizer(tokenizer)
                .set_fieldnorms(false)
                .set_index_option(IndexRecordOption::WithFreqs);
            let field = schema.add_text_field(name, TextOptions::default().set_indexing_options(indexing));
            WeightedField { field, weight }
        };
        let fields = [
            add("text", "terms", 1.0),
            add("title_pairs", "raw", 0.3),
            add("title_start", "raw", 0.2),
            add("brand", "raw", 0.2),
            add("category", "raw", 0.5),
        ];
        let [text, title_pairs, title_start, brand, category] = fields.each_ref().map(|it| it.field);
        let index = Index::create_in_ram(schema.build());
        let mut analyzer = analyzer(language);
        index.tokenizers().register("terms", analyzer.clone());

        // One worker numbers documents in the order of adding.
        let options = IndexWriterOptions::builder()
            .num_worker_threads(1)
            .num_merge_threads(1)
            .memory_budget_per_thread(WRITER_BYTES)
            .build();
        let mut writer = index.writer_with_options(options)?;
        for product in products {
            let mut document = TantivyDocument::new();
            let title = title_without_id(&product);
            let mut terms = Vec::new();
            analyzer.token_stream(&title).process(&mut |token| terms.push(token.text.clone()));
            terms.truncate(PAIRED_TERMS);
            terms.windows(2).for_each(|pair| document.add_text(title_pairs, pair.join(" ")));
            terms.iter().take(LEADING_TERMS).for_each(|term| document.add_text(title_start, term));
            [&title, &product.description].into_iter().for_each(|prose| document.add_text(text, prose));
            product.choices().for_each(|value| document.add_text(text, value));
            for depth in 1..=product.category.len() {
                document.add_text(category, product.category[..depth].join(">").to_lowercase());
            }
            if !product.brand.is_empty() {
                document.add_text(brand, product.brand.to_lowercase());
            }
            writer.add_document(document)?;
        }
        writer.commit()?;
        writer.wait_merging_threads()?;

        let searcher = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?.searcher();
        if searcher.segment_readers().len() > 1 {
            return Err(TantivyError::InternalError("the products do not fit in one segment".into()));
        }
        Ok(Self { searcher, fields })
    }
}

/// The parts of an id match other ids only by chance.
fn title_without_id(product: &Product) -> String {
    product.title.split_whitespace().filter(|word| *word != product.id).collect::<Vec<_>>().join(" ")
}

fn analyzer(language: &str) -> TextAnalyzer {
    let stemmer = Stemmer::new(match language {
        "ar" => Language::Arabic,
        "da" => Language::Danish,
        "de" => Language::German,
        "el" => Language::Greek,
        "es" => Language::Spanish,
        "fi" => Language::Finnish,
        "fr" => Language::French,
        "hu" => Language::Hungarian,
        "it" => Language::Italian,
        "nl" => Language::Dutch,
        "no" => Language::Norwegian,
        "pt" => Language::Portuguese,
        "ro" => Language::Romanian,
        "ru" => Language::Russian,
        "sv" => Language::Swedish,
        "tr" => Language::Turkish,
        _ => Language::English,
    });
    TextAnalyzer::builder(Terms::default())
        .filter(LowerCaser)
        .filter(stemmer)
        .filter(AsciiFoldingFilter)
        .build()
}
